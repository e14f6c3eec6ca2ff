/* What takes all ranks of a launch. Both functions are collective over MPI_COMM_WORLD, and are called without
 * the loop's lock. */
#ifndef PRMI_COHORT_MPI_LAUNCH_H
#define PRMI_COHORT_MPI_LAUNCH_H

#include "prmi/cohort/mpi/wait.h"

/* A new communicator of this program's ranks. Raises on all ranks if only some want the mpi transport. */
MPI_Comm prmi_launch_split(struct prmi_series *series, sidl_BaseInterface *ex);
/* Waits until all ranks want the mpi transport. Unless they are known to, it raises after
 * PRMI_CONNECT_SECONDS. */
bool prmi_launch_await_transport(int cohort_size, sidl_BaseInterface *ex);

#endif
