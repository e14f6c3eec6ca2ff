/* The processes below this one, wherever their parents have gone. */
#ifndef TOOLS_RUN_RANK_DESCENDANTS_H
#define TOOLS_RUN_RANK_DESCENDANTS_H

#include <stdbool.h>
#include <sys/types.h>

/* From now on orphans below this process become its children. */
void descendants_adopt(void);
/* Those that have ended count until they are waited for. */
bool descendants_remain(void);
void descendants_signal(int signal);

/* 0 if the process has ended. */
pid_t process_parent(pid_t process);
/* The status that a shell gives for what `wait` tells. */
int process_status(int waited);
/* "exited with status 3", or "was killed by signal 9 (Killed)". It lasts until the next call. */
const char *process_fate(int waited);

#endif
