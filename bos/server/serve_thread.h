/* The thread that runs a serve loop: the program's own, or one in the background. Nothing here is called with
 * the loop's lock. */
#ifndef BOS_SERVER_SERVE_THREAD_H
#define BOS_SERVER_SERVE_THREAD_H

#include "bos/server/serve_loop.h"

/* Runs the loop on this thread. */
void bos_loop_run(struct bos_loop *loop, sidl_BaseInterface *ex);
/* Runs a copy of it on a new thread. Collective. */
void bos_loop_start_in_background(const struct bos_loop *loop, sidl_BaseInterface *ex);
/* True from then until bos_loop_await. */
bool bos_loop_is_in_background(void);
/* Waits for the loop that another thread runs, and raises what one in the background has raised. An interrupt
 * ends that one, on all ranks. */
void bos_loop_await(sidl_BaseInterface *ex);

#endif
