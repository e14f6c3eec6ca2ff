/* The class sidl.prmi.MPIParallelContext, beyond what SIDL can say of it. */
#ifndef PRMI_COHORT_MPI_CONTEXT_H
#define PRMI_COHORT_MPI_CONTEXT_H

#include <mpi.h>

#include "prmi/cohort/collectives.h"

/* An initialized MPIParallelContext that uses only duplicates of `cohort`. MPI_COMM_NULL stands for this
 * program's ranks in MPI_COMM_WORLD, and starts MPI if need be. Collective; without the loop's lock, like the
 * context's methods. */
sidl_prmi_ParallelContext prmi_mpi_context_create(MPI_Comm cohort, sidl_BaseInterface *ex);

/* MPI's own collective operations for a context of this very class, and the general ones for any other: a
 * subclass may have its own allGather. */
const struct prmi_collectives *prmi_collectives_for(sidl_prmi_ParallelContext context);

/* A communicator, and its handle in Fortran. */
struct prmi_users_comm {
    MPI_Comm comm;
    MPI_Fint handle;
};

/* The cohort's communicator for the user's own traffic, which stays the context's. MPI_COMM_NULL for a
 * context of another class, or one that is not initialized. */
struct prmi_users_comm prmi_mpi_context_comm(sidl_prmi_ParallelContext context);
/* That of the context which was finalized as the process or MPI began to end. */
struct prmi_users_comm prmi_mpi_context_last_comm(void);

#endif
