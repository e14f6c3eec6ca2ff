/* MPI as a whole: its start, and which threads may call it. Unless it says otherwise, nothing here is
 * called with the loop's lock. */
#ifndef PRMI_COHORT_MPI_WORLD_H
#define PRMI_COHORT_MPI_WORLD_H

#include "prmi/cohort/mpi/wait.h"

/* True between MPI_Init and MPI_Finalize. */
bool prmi_world_is_running(void);
/* Starts MPI unless it runs. Raises if it has ended, or if this thread may not call it. */
bool prmi_world_start(sidl_BaseInterface *ex);
/* Whether the library started MPI. */
bool prmi_world_is_ours(void);
/* Notes that a start has left an exchange pending on a communicator of the program's. */
void prmi_world_leave_half_started(void);
bool prmi_world_is_half_started(void);

/* Whether MPI runs, and its level lets this thread call it where the program knows that it does. */
bool prmi_world_may_call(void);
/* The same where the program does not know, and so cannot keep its other threads out of MPI. */
bool prmi_world_may_call_unasked(void);
/* Raises ThreadSupportException if MPI runs and its level forbids this thread. */
bool prmi_world_check_thread(sidl_BaseInterface *ex);
/* Makes this thread, which may call MPI, the one that moves the mpi transport unless any can. */
void prmi_world_claim(void);
/* Raises ThreadSupportException if PRMI_TRANSPORT is mpi and this thread cannot move it, and what
 * sidl_may_wait raises. Otherwise it costs two tests, and the loop's lock may be held. */
bool prmi_world_check_transport(sidl_BaseInterface *ex);

#endif
