/* The Fortran 77 entry points, MPI_SENDTL and its kin: MPI's arguments, the error code, then the derivatives.
 */
#include "prmi_tangent.h"

#include <stddef.h>

/* Fortran's MPI_BOTTOM, MPI_IN_PLACE and MPI_STATUS_IGNORE are variables, known by their addresses, and MPI-3
 * gives C no way to ask for the first two. These are their common blocks in MPICH's and Open MPI's mpif.h.
 * Open MPI's mpi_f08 has the same ones, and MPICH's its own variables. In both, its status is laid out as the
 * array of integers is. */
#ifdef OPEN_MPI
extern MPI_Fint mpi_fortran_bottom_;
extern MPI_Fint mpi_fortran_in_place_;
#define IS_BOTTOM(address) ((address) == &mpi_fortran_bottom_)
#define IS_IN_PLACE(address) ((address) == &mpi_fortran_in_place_)
#define IS_F08_STATUS_IGNORE(address) 0
#else
extern MPI_Fint mpipriv1_[] __attribute__((weak));
/* Under other names, since only some versions of mpi.h declare them. */
extern MPI_Fint f08_bottom[] __asm__("MPIR_F08_MPI_BOTTOM") __attribute__((weak));
extern MPI_Fint f08_in_place[] __asm__("MPIR_F08_MPI_IN_PLACE") __attribute__((weak));
extern MPI_Fint f08_status_ignore[] __asm__("MPIR_F08_MPI_STATUS_IGNORE_OBJ") __attribute__((weak));
#define IS_BOTTOM(address) ((address) == mpipriv1_ || (address) == f08_bottom)
#define IS_IN_PLACE(address)                                                                                 \
    ((address) && ((mpipriv1_ && (address) == &mpipriv1_[1]) || (address) == f08_in_place))
#define IS_F08_STATUS_IGNORE(address) ((address) == f08_status_ignore)
#endif

/* Fortran has no NULL, so MPI_BOTTOM marks an inactive variable. */
static void *derivatives(void *buffer_tl)
{
    return IS_BOTTOM(buffer_tl) ? NULL : buffer_tl;
}

static const void *send_buffer(const void *sendbuf)
{
    return IS_IN_PLACE(sendbuf) ? MPI_IN_PLACE : sendbuf;
}

/* No header declares these. */
#pragma GCC visibility push(default)

void mpi_sendtl_(const void *buf, const MPI_Fint *count, const MPI_Fint *datatype, const MPI_Fint *dest,
                 const MPI_Fint *tag, const MPI_Fint *comm, MPI_Fint *ierr, void *buf_tl)
{
    *ierr = prmi_send_tl(buf, *count, MPI_Type_f2c(*datatype), *dest, *tag, MPI_Comm_f2c(*comm),
                         derivatives(buf_tl));
}

void mpi_recvtl_(void *buf, const MPI_Fint *count, const MPI_Fint *datatype, const MPI_Fint *source,
                 const MPI_Fint *tag, const MPI_Fint *comm, MPI_Fint *status, MPI_Fint *ierr, void *buf_tl)
{
    MPI_Status c_status = {0};
    *ierr = prmi_recv_tl(buf, *count, MPI_Type_f2c(*datatype), *source, *tag, MPI_Comm_f2c(*comm), &c_status,
                         derivatives(buf_tl));
    if (status != MPI_F_STATUS_IGNORE && !IS_F08_STATUS_IGNORE(status)) {
        MPI_Status_c2f(&c_status, status);
    }
}

void mpi_isendtl_(const void *buf, const MPI_Fint *count, const MPI_Fint *datatype, const MPI_Fint *dest,
                  const MPI_Fint *tag, const MPI_Fint *comm, MPI_Fint *request, MPI_Fint *ierr, void *buf_tl)
{
    MPI_Request c_request;
    *ierr = prmi_isend_tl(buf, *count, MPI_Type_f2c(*datatype), *dest, *tag, MPI_Comm_f2c(*comm), &c_request,
                          derivatives(buf_tl));
    *request = MPI_Request_c2f(c_request);
}

void mpi_irecvtl_(void *buf, const MPI_Fint *count, const MPI_Fint *datatype, const MPI_Fint *source,
                  const MPI_Fint *tag, const MPI_Fint *comm, MPI_Fint *request, MPI_Fint *ierr, void *buf_tl)
{
    MPI_Request c_request;
    *ierr = prmi_irecv_tl(buf, *count, MPI_Type_f2c(*datatype), *source, *tag, MPI_Comm_f2c(*comm),
                          &c_request, derivatives(buf_tl));
    *request = MPI_Request_c2f(c_request);
}

void mpi_bcasttl_(void *buffer, const MPI_Fint *count, const MPI_Fint *datatype, const MPI_Fint *root,
                  const MPI_Fint *comm, MPI_Fint *ierr, void *buffer_tl)
{
    *ierr = prmi_bcast_tl(buffer, *count, MPI_Type_f2c(*datatype), *root, MPI_Comm_f2c(*comm),
                          derivatives(buffer_tl));
}

void mpi_reducetl_(const void *sendbuf, void *recvbuf, const MPI_Fint *count, const MPI_Fint *datatype,
                   const MPI_Fint *op, const MPI_Fint *root, const MPI_Fint *comm, MPI_Fint *ierr,
                   void *sendbuf_tl, void *recvbuf_tl)
{
    *ierr = prmi_reduce_tl(send_buffer(sendbuf), recvbuf, *count, MPI_Type_f2c(*datatype), MPI_Op_f2c(*op),
                           *root, MPI_Comm_f2c(*comm), derivatives(sendbuf_tl), derivatives(recvbuf_tl));
}

void mpi_allreducetl_(const void *sendbuf, void *recvbuf, const MPI_Fint *count, const MPI_Fint *datatype,
                      const MPI_Fint *op, const MPI_Fint *comm, MPI_Fint *ierr, void *sendbuf_tl,
                      void *recvbuf_tl)
{
    *ierr = prmi_allreduce_tl(send_buffer(sendbuf), recvbuf, *count, MPI_Type_f2c(*datatype), MPI_Op_f2c(*op),
                              MPI_Comm_f2c(*comm), derivatives(sendbuf_tl), derivatives(recvbuf_tl));
}

#pragma GCC visibility pop
