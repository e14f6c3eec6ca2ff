! Explicit interfaces for MPI_SENDTL and its kin, beside `use mpi` or `use mpi_f08`.
!
! Each routine hands its buffers' addresses to the Fortran 77 entry point of its name, which knows MPI_BOTTOM,
! MPI_IN_PLACE and MPI_STATUS_IGNORE by theirs. So this needs none of MPI's modules.
!
! The blocking routines have contiguous buffers, so the compiler copies a section in and out. The nonblocking
! ones must see the section itself to refuse it, and have bind(C) for that: without, gfortran passes them a
! copy of a section of components, such as cells%x.
module prmi_tangent
  use, intrinsic :: iso_c_binding, only: c_int, c_loc, c_null_ptr, c_ptr
  implicit none
  private
  public :: MPI_SENDTL, MPI_RECVTL, MPI_ISENDTL, MPI_IRECVTL, MPI_BCASTTL, MPI_REDUCETL, MPI_ALLREDUCETL

  ! By Fortran's rules these are the types of mpi_f08. Its MPI_Status differs from one MPI to the next.
  type, bind(C) :: MPI_Comm
    integer(c_int) :: MPI_VAL
  end type
  type, bind(C) :: MPI_Datatype
    integer(c_int) :: MPI_VAL
  end type
  type, bind(C) :: MPI_Op
    integer(c_int) :: MPI_VAL
  end type
  type, bind(C) :: MPI_Request
    integer(c_int) :: MPI_VAL
  end type

  interface MPI_SENDTL
    module procedure send_tl, send_tl_f08
  end interface
  interface MPI_RECVTL
    module procedure recv_tl, recv_tl_f08
  end interface
  interface MPI_ISENDTL
    module procedure isend_tl, isend_tl_f08
  end interface
  interface MPI_IRECVTL
    module procedure irecv_tl, irecv_tl_f08
  end interface
  interface MPI_BCASTTL
    module procedure bcast_tl, bcast_tl_f08
  end interface
  interface MPI_REDUCETL
    module procedure reduce_tl, reduce_tl_f08
  end interface
  interface MPI_ALLREDUCETL
    module procedure allreduce_tl, allreduce_tl_f08
  end interface

  interface
    subroutine c_send(buf, count, datatype, dest, tag, comm, ierror, buf_tl) bind(C, name='mpi_sendtl_')
      import :: c_int, c_ptr
      type(c_ptr), value :: buf, buf_tl
      integer(c_int), intent(in) :: count, datatype, dest, tag, comm
      integer(c_int), intent(out) :: ierror
    end subroutine
    subroutine c_recv(buf, count, datatype, source, tag, comm, status, ierror, buf_tl) &
        bind(C, name='mpi_recvtl_')
      import :: c_int, c_ptr
      type(c_ptr), value :: buf, status, buf_tl
      integer(c_int), intent(in) :: count, datatype, source, tag, comm
      integer(c_int), intent(out) :: ierror
    end subroutine
    subroutine c_isend(buf, count, datatype, dest, tag, comm, request, ierror, buf_tl) &
        bind(C, name='mpi_isendtl_')
      import :: c_int, c_ptr
      type(c_ptr), value :: buf, buf_tl
      integer(c_int), intent(in) :: count, datatype, dest, tag, comm
      integer(c_int), intent(out) :: request, ierror
    end subroutine
    subroutine c_irecv(buf, count, datatype, source, tag, comm, request, ierror, buf_tl) &
        bind(C, name='mpi_irecvtl_')
      import :: c_int, c_ptr
      type(c_ptr), value :: buf, buf_tl
      integer(c_int), intent(in) :: count, datatype, source, tag, comm
      integer(c_int), intent(out) :: request, ierror
    end subroutine
    subroutine c_bcast(buffer, count, datatype, root, comm, ierror, buffer_tl) &
        bind(C, name='mpi_bcasttl_')
      import :: c_int, c_ptr
      type(c_ptr), value :: buffer, buffer_tl
      integer(c_int), intent(in) :: count, datatype, root, comm
      integer(c_int), intent(out) :: ierror
    end subroutine
    subroutine c_reduce(sendbuf, recvbuf, count, datatype, op, root, comm, ierror, sendbuf_tl, &
        recvbuf_tl) bind(C, name='mpi_reducetl_')
      import :: c_int, c_ptr
      type(c_ptr), value :: sendbuf, recvbuf, sendbuf_tl, recvbuf_tl
      integer(c_int), intent(in) :: count, datatype, op, root, comm
      integer(c_int), intent(out) :: ierror
    end subroutine
    subroutine c_allreduce(sendbuf, recvbuf, count, datatype, op, comm, ierror, sendbuf_tl, &
        recvbuf_tl) bind(C, name='mpi_allreducetl_')
      import :: c_int, c_ptr
      type(c_ptr), value :: sendbuf, recvbuf, sendbuf_tl, recvbuf_tl
      integer(c_int), intent(in) :: count, datatype, op, comm
      integer(c_int), intent(out) :: ierror
    end subroutine
  end interface

contains

  type(c_ptr) function address(buffer)
    type(*), target, intent(in) :: buffer(..)
    address = c_null_ptr
    if (size(buffer) /= 0) address = c_loc(buffer)
  end function

  ! The same for a buffer that is in use after the call. Few programs would look at an error code.
  type(c_ptr) function lasting_address(buffer, name)
    type(*), target, asynchronous, intent(in) :: buffer(..)
    character(*), intent(in) :: name
    if (size(buffer) > 1 .and. .not. is_contiguous(buffer)) then
      error stop name // ' is not contiguous. A nonblocking routine uses its buffers after it has ' // &
        'returned, so copy the section to an array of its own.'
    end if
    lasting_address = address(buffer)
  end function

  ! Some errors reach no error handler, so one that has no argument to go to ends the program.
  subroutine report(code, ierror, routine)
    integer(c_int), intent(in) :: code
    integer(c_int), optional, intent(out) :: ierror
    character(*), intent(in) :: routine
    character(11) :: digits
    if (present(ierror)) then
      ierror = code
    else if (code /= 0) then
      write (digits, '(i0)') code
      error stop routine // ' has failed with the MPI error code ' // trim(digits) // '. It needs a ' // &
        'real or complex datatype, a count from 0, and MPI_SUM, MPI_PROD, MPI_MIN or MPI_MAX. ' // &
        'Give it ierror to go on.'
    end if
  end subroutine

  subroutine send_tl(buf, count, datatype, dest, tag, comm, ierror, buf_tl)
    type(*), target, contiguous, intent(in) :: buf(..), buf_tl(..)
    integer(c_int), intent(in) :: count, datatype, dest, tag, comm
    integer(c_int), intent(out) :: ierror
    call c_send(address(buf), count, datatype, dest, tag, comm, ierror, address(buf_tl))
  end subroutine

  subroutine send_tl_f08(buf, count, datatype, dest, tag, comm, ierror, buf_tl)
    type(*), target, contiguous, intent(in) :: buf(..), buf_tl(..)
    integer(c_int), intent(in) :: count, dest, tag
    type(MPI_Datatype), intent(in) :: datatype
    type(MPI_Comm), intent(in) :: comm
    integer(c_int), optional, intent(out) :: ierror
    integer(c_int) :: code
    call c_send(address(buf), count, datatype%MPI_VAL, dest, tag, comm%MPI_VAL, code, address(buf_tl))
    call report(code, ierror, 'MPI_SENDTL')
  end subroutine

  subroutine recv_tl(buf, count, datatype, source, tag, comm, status, ierror, buf_tl)
    type(*), target, contiguous, intent(inout) :: buf(..), buf_tl(..)
    integer(c_int), intent(in) :: count, datatype, source, tag, comm
    integer(c_int), target :: status(*)
    integer(c_int), intent(out) :: ierror
    call c_recv(address(buf), count, datatype, source, tag, comm, c_loc(status), ierror, address(buf_tl))
  end subroutine

  subroutine recv_tl_f08(buf, count, datatype, source, tag, comm, status, ierror, buf_tl)
    type(*), target, contiguous, intent(inout) :: buf(..), buf_tl(..)
    integer(c_int), intent(in) :: count, source, tag
    type(MPI_Datatype), intent(in) :: datatype
    type(MPI_Comm), intent(in) :: comm
    type(*), target :: status
    integer(c_int), optional, intent(out) :: ierror
    integer(c_int) :: code
    call c_recv(address(buf), count, datatype%MPI_VAL, source, tag, comm%MPI_VAL, c_loc(status), code, &
      address(buf_tl))
    call report(code, ierror, 'MPI_RECVTL')
  end subroutine

  subroutine isend_tl(buf, count, datatype, dest, tag, comm, request, ierror, buf_tl) bind(C, name='')
    type(*), target, asynchronous, intent(in) :: buf(..), buf_tl(..)
    integer(c_int), intent(in) :: count, datatype, dest, tag, comm
    integer(c_int), intent(out) :: request, ierror
    call c_isend(lasting_address(buf, 'MPI_ISENDTL: buf'), count, datatype, dest, tag, comm, request, &
      ierror, lasting_address(buf_tl, 'MPI_ISENDTL: buf_tl'))
  end subroutine

  subroutine isend_tl_f08(buf, count, datatype, dest, tag, comm, request, ierror, buf_tl) bind(C, name='')
    type(*), target, asynchronous, intent(in) :: buf(..), buf_tl(..)
    integer(c_int), intent(in) :: count, dest, tag
    type(MPI_Datatype), intent(in) :: datatype
    type(MPI_Comm), intent(in) :: comm
    type(MPI_Request), intent(out) :: request
    integer(c_int), optional, intent(out) :: ierror
    integer(c_int) :: code
    call c_isend(lasting_address(buf, 'MPI_ISENDTL: buf'), count, datatype%MPI_VAL, dest, tag, &
      comm%MPI_VAL, request%MPI_VAL, code, lasting_address(buf_tl, 'MPI_ISENDTL: buf_tl'))
    call report(code, ierror, 'MPI_ISENDTL')
  end subroutine

  subroutine irecv_tl(buf, count, datatype, source, tag, comm, request, ierror, buf_tl) bind(C, name='')
    type(*), target, asynchronous, intent(inout) :: buf(..), buf_tl(..)
    integer(c_int), intent(in) :: count, datatype, source, tag, comm
    integer(c_int), intent(out) :: request, ierror
    call c_irecv(lasting_address(buf, 'MPI_IRECVTL: buf'), count, datatype, source, tag, comm, &
      request, ierror, lasting_address(buf_tl, 'MPI_IRECVTL: buf_tl'))
  end subroutine

  subroutine irecv_tl_f08(buf, count, datatype, source, tag, comm, request, ierror, buf_tl) bind(C, name='')
    type(*), target, asynchronous, intent(inout) :: buf(..), buf_tl(..)
    integer(c_int), intent(in) :: count, source, tag
    type(MPI_Datatype), intent(in) :: datatype
    type(MPI_Comm), intent(in) :: comm
    type(MPI_Request), intent(out) :: request
    integer(c_int), optional, intent(out) :: ierror
    integer(c_int) :: code
    call c_irecv(lasting_address(buf, 'MPI_IRECVTL: buf'), count, datatype%MPI_VAL, source, tag, &
      comm%MPI_VAL, request%MPI_VAL, code, lasting_address(buf_tl, 'MPI_IRECVTL: buf_tl'))
    call report(code, ierror, 'MPI_IRECVTL')
  end subroutine

  subroutine bcast_tl(buffer, count, datatype, root, comm, ierror, buffer_tl)
    type(*), target, contiguous, intent(inout) :: buffer(..), buffer_tl(..)
    integer(c_int), intent(in) :: count, datatype, root, comm
    integer(c_int), intent(out) :: ierror
    call c_bcast(address(buffer), count, datatype, root, comm, ierror, address(buffer_tl))
  end subroutine

  subroutine bcast_tl_f08(buffer, count, datatype, root, comm, ierror, buffer_tl)
    type(*), target, contiguous, intent(inout) :: buffer(..), buffer_tl(..)
    integer(c_int), intent(in) :: count, root
    type(MPI_Datatype), intent(in) :: datatype
    type(MPI_Comm), intent(in) :: comm
    integer(c_int), optional, intent(out) :: ierror
    integer(c_int) :: code
    call c_bcast(address(buffer), count, datatype%MPI_VAL, root, comm%MPI_VAL, code, address(buffer_tl))
    call report(code, ierror, 'MPI_BCASTTL')
  end subroutine

  subroutine reduce_tl(sendbuf, recvbuf, count, datatype, op, root, comm, ierror, sendbuf_tl, recvbuf_tl)
    type(*), target, contiguous, intent(in) :: sendbuf(..), sendbuf_tl(..)
    type(*), target, contiguous, intent(inout) :: recvbuf(..), recvbuf_tl(..)
    integer(c_int), intent(in) :: count, datatype, op, root, comm
    integer(c_int), intent(out) :: ierror
    call c_reduce(address(sendbuf), address(recvbuf), count, datatype, op, root, comm, ierror, &
      address(sendbuf_tl), address(recvbuf_tl))
  end subroutine

  subroutine reduce_tl_f08(sendbuf, recvbuf, count, datatype, op, root, comm, ierror, sendbuf_tl, &
      recvbuf_tl)
    type(*), target, contiguous, intent(in) :: sendbuf(..), sendbuf_tl(..)
    type(*), target, contiguous, intent(inout) :: recvbuf(..), recvbuf_tl(..)
    integer(c_int), intent(in) :: count, root
    type(MPI_Datatype), intent(in) :: datatype
    type(MPI_Op), intent(in) :: op
    type(MPI_Comm), intent(in) :: comm
    integer(c_int), optional, intent(out) :: ierror
    integer(c_int) :: code
    call c_reduce(address(sendbuf), address(recvbuf), count, datatype%MPI_VAL, op%MPI_VAL, root, &
      comm%MPI_VAL, code, address(sendbuf_tl), address(recvbuf_tl))
    call report(code, ierror, 'MPI_REDUCETL')
  end subroutine

  subroutine allreduce_tl(sendbuf, recvbuf, count, datatype, op, comm, ierror, sendbuf_tl, recvbuf_tl)
    type(*), target, contiguous, intent(in) :: sendbuf(..), sendbuf_tl(..)
    type(*), target, contiguous, intent(inout) :: recvbuf(..), recvbuf_tl(..)
    integer(c_int), intent(in) :: count, datatype, op, comm
    integer(c_int), intent(out) :: ierror
    call c_allreduce(address(sendbuf), address(recvbuf), count, datatype, op, comm, ierror, &
      address(sendbuf_tl), address(recvbuf_tl))
  end subroutine

  subroutine allreduce_tl_f08(sendbuf, recvbuf, count, datatype, op, comm, ierror, sendbuf_tl, recvbuf_tl)
    type(*), target, contiguous, intent(in) :: sendbuf(..), sendbuf_tl(..)
    type(*), target, contiguous, intent(inout) :: recvbuf(..), recvbuf_tl(..)
    integer(c_int), intent(in) :: count
    type(MPI_Datatype), intent(in) :: datatype
    type(MPI_Op), intent(in) :: op
    type(MPI_Comm), intent(in) :: comm
    integer(c_int), optional, intent(out) :: ierror
    integer(c_int) :: code
    call c_allreduce(address(sendbuf), address(recvbuf), count, datatype%MPI_VAL, op%MPI_VAL, &
      comm%MPI_VAL, code, address(sendbuf_tl), address(recvbuf_tl))
    call report(code, ierror, 'MPI_ALLREDUCETL')
  end subroutine
end module
