/* The library's end where the program does not ask for it: in MPI_Finalize, and in an exit with status 0. */
#ifndef BOS_THREAD_EXIT_H
#define BOS_THREAD_EXIT_H

/* Has both call prmi_finalize; the exit does so before the handlers that there are now. With or without the
 * loop's lock. */
void bos_exit_watch(void);
/* Says that a channel is about to be used, which does the same if it is the first. Needs the lock. */
void bos_exit_note_channel(void);
/* Never returns on the main thread once another has called exit. That has ended its serve loop, and main
 * would otherwise go on to a second exit. */
void bos_exit_give_way(void);

#endif
