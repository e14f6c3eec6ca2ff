! Parcels of air rise and cool, and one after another they become clouds. A neural network on other ranks says how
! much rain each cloud gives.
!     prmi run -n 2 python3 network.py : -n 3 ./model
program model
  use mpi
  use prmi
  use surrogate
  implicit none
  integer, parameter :: dp = kind(1d0), parcels = 600, steps = 25
  real(dp), parameter :: warming = 2.5_dp     ! K, for each g/kg that condenses
  type(surrogate_Network_t) :: network
  real(dp), allocatable :: t(:), vapour(:), rain(:), water(:)   ! of this rank's parcels, in K and g/kg
  logical, allocatable :: cloudy(:)
  integer :: rank, step, error

  call MPI_Init(error)
  call connectNamed(network, "network")
  call set_parcels()

  do step = 1, steps
    t = t - 1
    cloudy = vapour > saturation(t)

    ! Only the clouds are sent: at first none, and later more on some ranks than on others.
    allocate (water(count(cloudy)))
    call network%condense(pack(t, cloudy), pack(vapour, cloudy), water)
    call rain_out(unpack(water, cloudy, 0.0_dp))
    deallocate (water)

    if (mod(step, 5) == 0) call report()
  end do

  deallocate (t, vapour, rain, cloudy)
  call network%deleteRef()
  call MPI_Finalize(error)

contains

  ! The most vapour that air can hold.
  elemental real(dp) function saturation(temperature)
    real(dp), intent(in) :: temperature
    saturation = 3.8_dp * exp(17.27_dp * (temperature - 273.15_dp) / (temperature - 35.85_dp))
  end function

  ! From a cool and damp coast to a hot desert.
  subroutine set_parcels()
    real(dp), allocatable :: inland(:)
    integer :: ranks, i
    call MPI_Comm_rank(prmi_comm(), rank, error)
    call MPI_Comm_size(prmi_comm(), ranks, error)
    allocate (inland, source=[(real(i, dp) / parcels, i = parcels * rank / ranks + 1, parcels * (rank + 1) / ranks)])
    t = 288 + 15 * inland
    vapour = (0.9_dp - 0.75_dp * inland) * saturation(t)
    allocate (rain(size(t)), source=0.0_dp)
  end subroutine

  subroutine rain_out(condensed)
    real(dp), intent(in) :: condensed(:)
    vapour = vapour - condensed
    rain = rain + condensed
    t = t + warming * condensed
  end subroutine

  subroutine report()
    real(dp) :: mine(2), total(2)
    mine = [real(count(cloudy), dp), sum(rain)]
    call MPI_Reduce(mine, total, 2, MPI_DOUBLE_PRECISION, MPI_SUM, 0, prmi_comm(), error)
    if (rank == 0) print '(a, i0, a, i0, a, f0.4, a)', "step ", step, ": ", nint(total(1)), " clouds, ", total(2), " g/kg of rain"
  end subroutine
end program
