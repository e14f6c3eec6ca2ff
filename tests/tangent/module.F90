! The module prmi_tangent, on two ranks: with mpi_f08 if F08 is defined, and else with mpi. An argument names a
! mistake to make, on one rank.
program tangents
#ifdef F08
    use mpi_f08
#else
    use mpi
#endif
    use prmi_tangent
    use, intrinsic :: iso_fortran_env, only: real64
    implicit none
#ifdef F08
    type(MPI_Status) :: status
    type(MPI_Request) :: requests(2)
#define TAG_OF(status) status%MPI_TAG
#else
    integer :: status(MPI_STATUS_SIZE), requests(2)
#define TAG_OF(status) status(MPI_TAG)
#endif
    type :: cell
        real(real64) :: x, x_tl
    end type
    integer :: rank, other, ierror, i
    character(16) :: mistake

    call MPI_Init(ierror)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
    other = 1 - rank
    call get_command_argument(1, mistake)
    if (mistake /= '') then
        call make_mistake()
    else
        call send_sections()
        call send_without_waiting()
        call reduce_all_types()
    end if
    call MPI_Finalize(ierror)
    if (rank == 0) print '(a)', 'done'

contains

    subroutine require(condition, what)
        logical, intent(in) :: condition
        character(*), intent(in) :: what
        if (.not. condition .or. ierror /= MPI_SUCCESS) error stop what
    end subroutine

    subroutine send_sections()
        real(real64) :: u(3, 4), u_tl(3, 4), x, x_tl
        type(cell) :: cells(4)
        integer :: n
        u = reshape([(i, i=1, 12)], [3, 4])
        u_tl = -u
        cells = cell(0, 0)
        x_tl = 1
        if (rank == 0) then
            call MPI_SENDTL(u(2, :), 4, MPI_DOUBLE_PRECISION, 1, 7, MPI_COMM_WORLD, ierror, u_tl(3, 4:1:-1))
            call MPI_SENDTL(u(1, 2), 2, MPI_DOUBLE_PRECISION, 1, 8, MPI_COMM_WORLD, ierror, u_tl(1, 2))
            call MPI_SENDTL(2.5_real64, 1, MPI_DOUBLE_PRECISION, 1, 9, MPI_COMM_WORLD, ierror, MPI_BOTTOM)
        else
            call MPI_RECVTL(cells%x, 4, MPI_DOUBLE_PRECISION, 0, MPI_ANY_TAG, MPI_COMM_WORLD, status, ierror, &
                cells%x_tl)
            call require(all(cells%x == [2, 5, 8, 11]) .and. all(cells%x_tl == [-12, -9, -6, -3]), 'components')
            call MPI_Get_count(status, MPI_DOUBLE_PRECISION, n, ierror)
            call require(n == 8 .and. TAG_OF(status) == 7, 'the status')
            call MPI_RECVTL(u(3, :), 4, MPI_DOUBLE_PRECISION, 0, 8, MPI_COMM_WORLD, MPI_STATUS_IGNORE, ierror, &
                MPI_BOTTOM)
            call require(all(u(3, :) == [4, 5, 9, 12]) .and. all(u(1, :) == [1, 4, 7, 10]), 'a short message')
            call require(TAG_OF(MPI_STATUS_IGNORE) /= 8, 'MPI_STATUS_IGNORE')
            call MPI_RECVTL(x, 1, MPI_DOUBLE_PRECISION, 0, 9, MPI_COMM_WORLD, status, ierror, x_tl)
            call require(x == 2.5 .and. x_tl == 0, 'an inactive scalar')
        end if
        u = rank
        u_tl = 10 + rank
        call broadcast(u(::2, 2:3), u_tl(2, :))
        call require(count(u == 1) == 4 + 8*rank .and. all(u(::2, 2:3) == 1), 'a broadcast of values')
        call require(all(u_tl(2, :) == 11) .and. all(u_tl(1, :) == 10 + rank), 'a broadcast of derivatives')
    end subroutine

    subroutine broadcast(values, derivatives)
        real(real64), intent(inout) :: values(:, :), derivatives(:)
        call MPI_BCASTTL(values, 4, MPI_DOUBLE_PRECISION, 1, MPI_COMM_WORLD, ierror, derivatives)
    end subroutine

    subroutine send_without_waiting()
        real, asynchronous :: u(2, 3), u_tl(2, 3), x
        u = rank + 1
        u_tl = -u
        call start_exchange(u, u_tl(:, 1), u_tl(:, 2:3))
        call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, ierror)
        call require(all(u(:, 2) == other + 1) .and. all(u_tl(:, 2) == -other - 1), 'nonblocking columns')
        call require(all(u(:, 3) == rank + 1), 'the rest of the array')

        call MPI_IRECVTL(x, 1, MPI_REAL, other, 2, MPI_COMM_WORLD, requests(1), ierror, u_tl(1, 3:3))
        call MPI_ISENDTL(u(1, 1), 1, MPI_REAL, other, 2, MPI_COMM_WORLD, requests(2), ierror, MPI_BOTTOM)
        call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, ierror)
        call require(x == other + 1 .and. u_tl(1, 3) == 0, 'a nonblocking scalar')

        call MPI_IRECVTL(u(1, 3:2), 0, MPI_REAL, other, 3, MPI_COMM_WORLD, requests(1), ierror, u_tl(1, 3:2))
        call MPI_ISENDTL(u(2, 3:2), 0, MPI_REAL, other, 3, MPI_COMM_WORLD, requests(2), ierror, u_tl(2, 3:2))
        call require(.true., 'empty sections')
        call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, ierror)
    end subroutine

    subroutine start_exchange(u, out_tl, in_tl)
        real, asynchronous :: u(2, *), out_tl(:), in_tl(:, :)
        call MPI_IRECVTL(u(:, 2), 2, MPI_REAL, other, 1, MPI_COMM_WORLD, requests(1), ierror, in_tl)
        call MPI_ISENDTL(u, 2, MPI_REAL, other, 1, MPI_COMM_WORLD, requests(2), ierror, out_tl)
    end subroutine

    subroutine reduce_all_types()
        complex(real64) :: z(3), z_tl(3), total(2), total_tl(2)
        real :: top, top_tl
        z = cmplx(rank + 2, 1, real64)
        z_tl = 1
        total = 0
        total_tl = 0
        call MPI_REDUCETL(z(::2), total, 2, MPI_DOUBLE_COMPLEX, MPI_PROD, 1, MPI_COMM_WORLD, ierror, z_tl(:2), &
            total_tl)
        call require(all(total == rank*(5, 5)) .and. all(total_tl == rank*(5, 2)), 'a product')

        top = rank
        top_tl = 10 + rank
        call MPI_ALLREDUCETL(MPI_IN_PLACE, top, 1, MPI_REAL, MPI_MAX, MPI_COMM_WORLD, ierror, MPI_IN_PLACE, top_tl)
        call require(top == 1 .and. top_tl == 11, 'a maximum in place')
#ifdef F08
        call MPI_ALLREDUCETL(1.5, top, 1, MPI_REAL, MPI_SUM, MPI_COMM_WORLD, sendbuf_tl=2.0, recvbuf_tl=top_tl)
        call require(top == 3 .and. top_tl == 4, 'a sum without ierror')
#endif
        call MPI_BCASTTL(i, 1, MPI_INTEGER, 0, MPI_COMM_WORLD, ierror, MPI_BOTTOM)
        if (ierror /= MPI_ERR_TYPE) error stop 'integers'
    end subroutine

    subroutine make_mistake()
        real(real64), asynchronous :: u(2, 2)
        type(cell), asynchronous :: cells(2)
        u = 0
        select case (mistake)
        case ('row')
            call MPI_ISENDTL(u(:, 1), 2, MPI_DOUBLE_PRECISION, MPI_PROC_NULL, 0, MPI_COMM_WORLD, requests(1), &
                ierror, u(1, :))
        case ('components')
            call MPI_IRECVTL(cells%x, 2, MPI_DOUBLE_PRECISION, MPI_PROC_NULL, 0, MPI_COMM_WORLD, requests(1), &
                ierror, u)
#ifdef F08
        case ('unheard')
            call MPI_BCASTTL(i, 1, MPI_INTEGER, 0, MPI_COMM_WORLD, buffer_tl=MPI_BOTTOM)
#endif
        end select
    end subroutine
end program
