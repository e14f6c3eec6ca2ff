/* The start and the end of the mpi transport. */
#ifndef PROTOCOLS_NATIVE_CARRIER_MPI_WORLD_H
#define PROTOCOLS_NATIVE_CARRIER_MPI_WORLD_H

#include "protocols/native/link/failure.h"

/* These three are called without the loop's lock, from a user's thread. */

/* Starts the mpi transport on a duplicate of MPI_COMM_WORLD, before the first channel or native_listen. MPI
 * is running; the first call in a process is collective over the world. Unless MPI is thread-safe, only the
 * calling thread moves the transport's channels. Soon after an interrupt it fails with SIDL_LOSS_TIMEOUT,
 * and so does any later call. */
bool native_mpi_start(struct native_failure *failure);
/* Makes the calling thread, which may call MPI, the one that moves them. */
void native_mpi_adopt(void);
/* Posts what is queued and ends the transport's channels, waiting for no peer. MPI_Finalize does this too,
 * and then completes what was posted. Harmless if the transport is not running. */
void native_mpi_stop(void);

/* True if the transport runs, in a world on several hosts. Needs the lock. */
bool mpi_world_spans_hosts(void);
/* For a forked child, which must not use MPI. */
void mpi_world_disown(void);

#endif
