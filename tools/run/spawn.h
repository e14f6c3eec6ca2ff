/* Starting other programs, never through a shell. */
#ifndef TOOLS_RUN_SPAWN_H
#define TOOLS_RUN_SPAWN_H

#include <sys/types.h>

#include "tools/run/words.h"

/* The file that PATH gives for a name without a slash; NULL unless it can be run. */
const char *spawn_find(const char *name);

/* Starts a command in a session of its own, where no signal from a terminal reaches it. `standard` has its
 * first three descriptors, or -1 for /dev/null. It gets `last_signal` if this process dies. Gives -1 and
 * errno if there is no process; a command that cannot be run says so, and exits with 127. */
pid_t spawn_start(struct words command, const int standard[3], int last_signal);

/* Runs a command, and gives all that it has printed. True if it succeeded. */
bool spawn_ask(struct words command, const char **output);

#endif
