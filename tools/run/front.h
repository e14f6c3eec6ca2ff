/* `prmi run` is two processes. The front is the one that the user has started, and may kill in any way; its
 * child does the work, and then still ends the programs in good order. */
#ifndef TOOLS_RUN_FRONT_H
#define TOOLS_RUN_FRONT_H

#include <signal.h>
#include <stdbool.h>

/* Those that end a run. */
sigset_t front_ending_signals(void);

/* The standard input or, if that is the terminal or `needs_pipe`, a pipe that gets it; -1 on failure. A
 * terminal is read only while the run is in the foreground. No other thread may run yet. */
int front_input(bool needs_pipe);

/* Returns in the child, which has a session of its own, and in which those signals and SIGCHLD are blocked.
 * It gets those that the front gets, and SIGTERM if the front dies. The front ends as the child does. False,
 * with errno, if there is no child. No other thread may run yet. */
bool front_fork(void);

/* Ends this process by the signal, since a shell stops a loop only for a command that has died of one. */
_Noreturn void front_die(int number);

#endif
