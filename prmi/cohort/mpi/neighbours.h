/* The launch's other ranks on this host. Some launchers kill them as soon as one rank exits with a failing
 * status, even after MPI_Finalize, when there is no MPI left to wait with. */
#ifndef PRMI_COHORT_MPI_NEIGHBOURS_H
#define PRMI_COHORT_MPI_NEIGHBOURS_H

#include "prmi/cohort/mpi/wait.h"

/* Finds them among the ranks of `comm`. Collective over it; without the loop's lock. */
void prmi_neighbours_find(struct prmi_series *series, MPI_Comm comm, sidl_BaseInterface *ex);
/* For a process that has nothing left to do but exit: waits until each has exited, or waits here too. */
void prmi_neighbours_await(void);

#endif
