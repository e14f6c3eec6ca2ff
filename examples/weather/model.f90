! A west wind carries a warm spell along the middle latitudes, and eddies mix it away. It is a plain MPI program but
! for the lines marked "coupling".
!     prmi run -n 2 ./analysis : -n 4 ./model
program model
  use mpi
  use prmi                                                                                    ! coupling
  use weather                                                                                 ! coupling
  implicit none
  integer, parameter :: dp = kind(1d0), nx = 72, ny = 18, hours = 48
  type(weather_Analysis_t) :: analysis                                                        ! coupling
  real(dp), allocatable :: t(:, :), mixing(:, :)   ! this rank's cells (i0:i1, j0:j1), and a halo around them
  integer :: grid, rank, west, east, south, north, i0, i1, j0, j1, hour, error

  call MPI_Init(error)
  call cut_grid()
  call set_weather()
  call connectNamed(analysis, "analysis")                                                     ! coupling
  call prmi_set_part(analysis, "findEddies.mixing", &                                         ! coupling
                     prmi_box([i0, j0], [i1, j1], halo=[1, 1], periodic=[.true., .false.]))   ! coupling

  call report(0)
  do hour = 0, hours - 1
    ! The cells go as a section, without a copy. The answer fills the halo too.
    if (mod(hour, 6) == 0) &                                                                  ! coupling
      call analysis%findEddies(hour, t(i0:i1, j0:j1), mixing, temperature_lower=[i0, j0])     ! coupling
    call exchange_halos()
    call advance()
  end do
  call report(hours)
  deallocate (t, mixing)

  call analysis%deleteRef()                                                                   ! coupling
  call MPI_Finalize(error)

contains

  ! The grid closes on itself from east to west, and has walls in the south and north.
  subroutine cut_grid()
    integer :: ranks, tiles(2), place(2)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
    tiles = 0
    call MPI_Dims_create(ranks, 2, tiles, error)
    call MPI_Cart_create(MPI_COMM_WORLD, 2, tiles, [.true., .false.], .false., grid, error)
    call MPI_Comm_rank(grid, rank, error)
    call MPI_Cart_coords(grid, rank, 2, place, error)
    call MPI_Cart_shift(grid, 0, 1, west, east, error)
    call MPI_Cart_shift(grid, 1, 1, south, north, error)
    i0 = nx * place(1) / tiles(1) + 1
    i1 = nx * (place(1) + 1) / tiles(1)
    j0 = ny * place(2) / tiles(2) + 1
    j1 = ny * (place(2) + 1) / tiles(2)
  end subroutine

  ! Temperatures in K: colder to the north, with one warm spell.
  subroutine set_weather()
    integer :: i, j
    allocate (t(i0 - 1:i1 + 1, j0 - 1:j1 + 1), mixing(i0 - 1:i1 + 1, j0 - 1:j1 + 1), source=0.0_dp)
    do j = j0, j1
      do i = i0, i1
        t(i, j) = 300 - 2 * j + 10 * exp(-((i - 56)**2 + (j - 9)**2) / 30.0_dp)
      end do
    end do
  end subroutine

  subroutine exchange_halos()
    call shift(t(i1, j0:j1), east, t(i0 - 1, j0:j1), west)
    call shift(t(i0, j0:j1), west, t(i1 + 1, j0:j1), east)
    call shift(t(i0:i1, j1), north, t(i0:i1, j0 - 1), south)
    call shift(t(i0:i1, j0), south, t(i0:i1, j1 + 1), north)
    if (j0 == 1) t(:, 0) = t(:, 1)   ! no heat passes a wall
    if (j1 == ny) t(:, ny + 1) = t(:, ny)
  end subroutine

  subroutine shift(edge, to, halo, from)
    real(dp), intent(in) :: edge(:)
    real(dp), intent(out) :: halo(:)
    integer, intent(in) :: to, from
    real(dp) :: buffer(size(edge))
    buffer = edge
    call MPI_Sendrecv_replace(buffer, size(buffer), MPI_DOUBLE_PRECISION, to, 0, from, 0, grid, MPI_STATUS_IGNORE, error)
    halo = buffer
  end subroutine

  ! One hour. The wind, in cells an hour, is a jet in the middle.
  subroutine advance()
    real(dp) :: next(i0:i1, j0:j1), wind
    integer :: i, j
    do j = j0, j1
      wind = 2.0_dp * j * (ny + 1 - j) / ny**2
      do i = i0, i1
        next(i, j) = t(i, j) + wind * (t(i - 1, j) - t(i, j)) &
                     + inflow(i, j, i - 1, j) + inflow(i, j, i + 1, j) + inflow(i, j, i, j - 1) + inflow(i, j, i, j + 1)
      end do
    end do
    t(i0:i1, j0:j1) = next
  end subroutine

  ! What mixing brings into cell (i, j) from its neighbour (k, l).
  real(dp) function inflow(i, j, k, l)
    integer, intent(in) :: i, j, k, l
    inflow = (mixing(i, j) + mixing(k, l)) / 2 * (t(k, l) - t(i, j))
  end function

  ! Wind and mixing only move heat, so the mean stays.
  subroutine report(now)
    integer, intent(in) :: now
    real(dp) :: total
    call MPI_Reduce(sum(t(i0:i1, j0:j1)), total, 1, MPI_DOUBLE_PRECISION, MPI_SUM, 0, grid, error)
    if (rank == 0) print '(a, i0, a, f0.8, a)', "hour ", now, ": the mean is ", total / (nx * ny), " K"
  end subroutine
end program
