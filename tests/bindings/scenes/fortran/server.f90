! The Fortran server: publishes the three objects, and serves one client.
subroutine scenes_server() bind(C)
  use common
  implicit none
  type(stage_Values_t) :: values
  type(stage_Theatre_t) :: theatre
  type(stage_Grid_t) :: grid
  type(sidl_prmi_ParallelArrayPart_t) :: parts(3)
  integer(c_int64_t), parameter :: zero = 0, one = 1
  integer(c_int64_t) :: rank
  integer :: i

  call new(values)
  call new(theatre)
  call new(grid)
  rank = scenes_rank()
  do i = 1, 3
    call new(parts(i))
  end do
  call parts(1)%setPartToBlock(0)
  call parts(1)%setHalo(0, 1, 1)
  call parts(1)%setPeriodic(0)
  call prmi_set_part(grid, "smooth.h", parts(1))
  call parts(2)%setPartToIndices(0, [5 - rank, rank, zero])
  call parts(2)%setMask(0, [.true., .true., .false.])
  call setObjectArrayPart(grid, "pick.k", parts(2:2))
  call parts(3)%addBox([2 * rank, zero], [2 * rank, one], [one, zero])
  call parts(3)%setBounds(0, zero, 5 * one)
  call parts(3)%setBounds(1, zero, one)
  call parts(3)%setFill(-1d0)
  call prmi_set_part(grid, "patches.p", parts(3))
  do i = 1, 3
    call parts(i)%deleteRef()
  end do

  call prmi_publish(values, "values")
  call prmi_publish(theatre, "theatre")
  call prmi_publish(grid, "grid")
  call prmi_serve_clients(3)
  call values%deleteRef()
  call theatre%deleteRef()
  call grid%deleteRef()
  call prmi_finalize()
  call check(stage_props_Prop_alive() == 0, "a Prop is left")
end subroutine
