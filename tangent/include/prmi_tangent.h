/* MPI operations that carry derivatives beside their values, for forward-mode differentiation.
 *
 * Each function takes the arguments of its MPI namesake, then one derivative buffer for each value buffer, of
 * the same type and length. A NULL derivative buffer stands for a variable that is not active: it sends
 * zeros, and drops what it receives. Both ends of a message, and all ranks of a collective, use these
 * functions.
 *
 * The datatype is float, double or one of their complex types, by its C, C++ or Fortran name. The result is
 * MPI's, or MPI_ERR_TYPE, MPI_ERR_OP, MPI_ERR_COUNT or MPI_ERR_NO_MEM, without a call of the error handler.
 */
#ifndef PRMI_TANGENT_H
#define PRMI_TANGENT_H

/* From C++, mpi.h would otherwise ask for the library of MPI's withdrawn C++ binding. */
#if defined(__cplusplus) && !defined(OMPI_SKIP_MPICXX)
#define OMPI_SKIP_MPICXX 1
#endif
#if defined(__cplusplus) && !defined(MPICH_SKIP_MPICXX)
#define MPICH_SKIP_MPICXX 1
#endif
#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* One message holds values and derivatives, so MPI_Get_count on its status gives twice the number of values.
 */
int prmi_send_tl(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
                 const void *buf_tl);
int prmi_recv_tl(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
                 MPI_Status *status, void *buf_tl);

/* The request is an ordinary one, for MPI_Wait, MPI_Test and their kin. It uses both buffers until it
 * completes. */
int prmi_isend_tl(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
                  MPI_Request *request, const void *buf_tl);
int prmi_irecv_tl(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
                  MPI_Request *request, void *buf_tl);

int prmi_bcast_tl(void *buffer, int count, MPI_Datatype datatype, int root, MPI_Comm comm, void *buffer_tl);

/* `op` is MPI_SUM, MPI_PROD or, for real types, MPI_MIN or MPI_MAX, where a tie takes the lowest rank's
 * derivative. If `sendbuf` is MPI_IN_PLACE, the derivatives come from `recvbuf_tl`. */
int prmi_reduce_tl(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op, int root,
                   MPI_Comm comm, const void *sendbuf_tl, void *recvbuf_tl);
int prmi_allreduce_tl(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                      MPI_Comm comm, const void *sendbuf_tl, void *recvbuf_tl);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
