/* MPI as a whole: its start and end, this program's place in it, and waits that leave the core to others.
 * Nothing here is called with the loop's lock. */
#ifndef PRMI_CONTEXT_WORLD_H
#define PRMI_CONTEXT_WORLD_H

#include <mpi.h>
#include <stdbool.h>

#include "sidl_BaseInterface.h"

/* True between MPI_Init and MPI_Finalize. */
bool prmi_world_is_running(void);
/* Starts MPI unless it runs; true if this call did. Raises if MPI has ended. */
bool prmi_world_start(sidl_BaseInterface *ex);
/* Raises if a launcher started several ranks and MPI knows only of this one. */
bool prmi_world_check_launcher(sidl_BaseInterface *ex);
/* A new communicator of the ranks with this rank's MPI_APPNUM. Collective over MPI_COMM_WORLD. */
MPI_Comm prmi_world_program(sidl_BaseInterface *ex);
/* Has a successful exit end MPI, if all of `cohort` exits together. Takes the communicator. */
void prmi_world_end_at_exit(MPI_Comm cohort);
/* Ends MPI, for the cohort that started it. Collective. */
void prmi_world_end(sidl_BaseInterface *ex);

/* True for MPI_SUCCESS; raises for any other code. */
bool prmi_mpi_check(int code, sidl_BaseInterface *ex);
/* Completes the request of a nonblocking call that returned `code`, and drives the loop meanwhile. */
bool prmi_mpi_complete(int code, MPI_Request *request, sidl_BaseInterface *ex);
/* MPI_Comm_dup with such a wait; MPI_COMM_NULL after an exception. */
MPI_Comm prmi_mpi_duplicate(MPI_Comm comm, sidl_BaseInterface *ex);

#endif
