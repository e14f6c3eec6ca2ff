! Two ranks call the three of server.f90. The argument picks an ending; without one, all checks run.
program client
  use, intrinsic :: ieee_arithmetic
  use, intrinsic :: iso_c_binding
  use prmi
  use sea
  implicit none
  interface
    subroutine mpi_comm_rank(comm, rank, error)
      integer :: comm, rank, error
    end subroutine
  end interface
  type(sea_Ocean_t) :: ocean
  type(sidl_exception_t) :: e
  character(64) :: name
  integer :: rank, error

  call get_command_argument(1, name)
  select case (name)
  case ("heard")
    call connectNamed(ocean, "nobody", e)
    print "(l1, 1x, l1, 1x, a)", ocean%is_null(), e%is("sidl.rmi.NetworkException"), e%note()
    stop
  case ("unheard")
    call connectNamed(ocean, "nobody")
    print *, "went on"
    stop
  case ("printing")
    print *, ocean%noted()
    stop
  end select

  call mpi_comm_rank(prmi_comm(), rank, error)
  name = "ocean"
  call connectNamed(ocean, name)
  call sections_go_out
  call sections_come_back
  call masked_elements_stay
  call land_sets_off_no_trap
  call mistakes_are_exceptions
  call exceptions_can_be_kept
  call arrays_of_any_type
  call sections_of_components
  call urls
  call groups_of_structs
  call ocean%deleteRef()
  call prmi_finalize()
  if (rank == 0) print "(a)", "done"

contains

  subroutine check(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (.not. holds) error stop "wrong: "//what
  end subroutine

  subroutine check_thrown(class_name, words)
    character(*), intent(in) :: class_name, words
    call check(e%is(class_name), class_name//", not "//e%name()//": "//e%note())
    call check(index(e%note(), words) > 0, words//", not "//e%note())
  end subroutine

  ! Sends in each mode, overwrites the array at once, and compares with a sum by hand.
  subroutine give(u, wanted)
    real(c_double), intent(inout) :: u(:)
    real(c_double), intent(in) :: wanted(:)
    type(sidl_rmi_Ticket_t) :: ticket
    integer :: i, n
    n = size(u)
    call ocean%note(u, u_lower=[1 + rank * n])
    call ocean%post(u, u_lower=[1 + rank * n])
    ticket = ocean%note_send(u, u_lower=[1 + rank * n])
    call ocean%noteWhole(u)
    u = -1
    call ocean%note_recv(ticket)
    call check(ocean%noted() == 3 * sum([((3 * i + n) * wanted(i), i = 1, n)]), "a section")
    u = wanted
  end subroutine

  subroutine sections_go_out
    type :: cell_t
      integer :: flag
      real(c_double) :: depth
    end type
    real(c_double), allocatable :: a(:)
    type(cell_t), target :: cells(3)
    real(c_double), pointer :: depths(:)
    type(sidl_rmi_Ticket_t) :: ticket
    integer :: i, n
    allocate (a(10), source=[(real(i, c_double), i = 1, 10)])
    call give(a(1:10:2), [1d0, 3d0, 5d0, 7d0, 9d0])
    call give(a(3:1:-1), [3d0, 2d0, 1d0])
    call give(a(4:4), [4d0])
    call give(a(5:4), a(1:0))
    cells = [(cell_t(i, 2 * i), i = 1, 3)]
    depths => cells%depth
    call give(depths, [2d0, 4d0, 6d0])

    ! Temporaries that are large enough to be still on their way when they are freed.
    n = 300000
    a = [(1d0, i = 1, n)]
    call ocean%note(2 * a, u_lower=[1 + rank * n])
    call ocean%post(2 * a, u_lower=[1 + rank * n])
    ticket = ocean%note_send(2 * a, u_lower=[1 + rank * n])
    a = 7 * a(n:1:-1)
    call ocean%note_recv(ticket)
    call check(ocean%noted() == 3 * 2 * real(n, c_double) * (2 * n + 1), "an expression")
  end subroutine

  subroutine sections_come_back
    real(c_double) :: a(6)
    real(c_double), allocatable :: whole(:)
    type(sidl_rmi_Ticket_t) :: ticket
    a = [1, 2, 3, 4, 5, 6]
    call ocean%twice(a(5:1:-2), u_lower=[1 + 3 * rank])
    call check(all(a == [2, 2, 6, 4, 10, 6]), "an inout section")
    ticket = ocean%twice_send(a(2::2) + 1, u_lower=[1 + 3 * rank])
    call ocean%twice_recv(ticket, a(6:2:-2))
    call check(all(a == [2, 14, 6, 10, 10, 6]), "another array for m_recv")
    call ocean%twice(a(2:1))

    a = 0
    call ocean%ramp(8, a(6:1:-2), u_lower=[2 + 4 * rank])
    call check(all(a == [0, 4, 0, 3, 0, 2] + 4 * rank * [0, 1, 0, 1, 0, 1]), "the indices wanted")
    ticket = ocean%ramp_send(8)
    call ocean%ramp_recv(ticket, a(:2 * rank), u_lower=[7])
    call check(all(a(:2) == merge([0, 4], [7, 8], rank == 0)), "the indices wanted, in m_recv")
    ticket = ocean%ramp_send(3)
    call ocean%ramp_recv_alloc(ticket, whole)
    call check(all(whole == [1, 2, 3]), "m_recv_alloc")
    call check(all(ocean%ramped(3) == [1, 2, 3]), "a result")
    call ocean%ramped_into(9, a(::2), retval_lower=[4])
    call check(all(a(::2) == [4, 5, 6]), "m_into")
  end subroutine

  subroutine masked_elements_stay
    type(sidl_rmi_Ticket_t) :: ticket
    real(c_double) :: a(0:4)
    call prmi_set_part(ocean, "ramp.u", prmi_box([1 + 3 * rank], [3 + 3 * rank], halo=[1], global_upper=[6]))
    a = -1
    ticket = ocean%ramp_send(6)
    call ocean%ramp_recv(ticket, a)
    call check(all(a == merge([-1, 1, 2, 3, 4], [3, 4, 5, 6, -1], rank == 0)), "a halo outside the bounds")
    call prmi_set_part(ocean, "ramp.u")
  end subroutine

  subroutine land_sets_off_no_trap
    type(sidl_prmi_ParallelArrayPart_t) :: part
    type(sidl_prmi_Weights_t) :: weights
    type(sidl_rmi_Ticket_t) :: ticket
    real(c_double) :: u(3), quiet, most
    integer(c_int64_t) :: r
    integer :: how
    r = rank
    quiet = transfer(int(z"7ff8000000000000", c_int64_t), quiet)
    u = [1d0, quiet, transfer(int(z"7ff4000000000000", c_int64_t), quiet)] ! as -finit-real=snan leaves it
    call prmi_set_timeout(ocean, 1d3)
    call check(ocean%land(u([1, 1, 2]), most, u_lower=[1 + 3 * rank]) == 2, "NaNs")
    call check(ieee_is_nan(most), "the greatest of NaNs")
    call prmi_set_timeout(ocean, 0d0)

    call new(part)
    call part%setPartToBlock(0)
    call part%setBounds(0, 1_c_int64_t, 6_c_int64_t)
    call part%setMask(0, [.true., .true., .false.])
    call part%setFill(quiet)
    call prmi_set_part(ocean, "land.u", part)
    ticket = ocean%land_send(u)
    call check(ocean%land_recv(ticket, most) == 4, "a fill")

    weights = sidl_prmi_Weights_fromLinks([r, r, r], 3 * r + [0, 1, 2], [0.5d0, 0.25d0, 0.25d0])
    call weights%setShapes([6_c_int64_t], [3_c_int64_t])
    call weights%renormalize()
    call part%setWeights(0, 1, weights)
    call prmi_set_part(ocean, "land.u", part)
    call check(ocean%land(u, most) == 3, "weights")
    call weights%deleteRef()
    call part%deleteRef()

    do how = sidl_prmi_Combine_first, sidl_prmi_Combine_max
      call new(part)
      call part%setCombine(how)
      call prmi_set_part(ocean, "land.u", part)
      call check(ocean%land(u([1, 2, 1 + rank]), most) == merge(1, 2, how == sidl_prmi_Combine_first), "combining")
      call part%deleteRef()
    end do
  end subroutine

  ! A mistake of one rank reaches both, and the proxy goes on working.
  subroutine mistakes_are_exceptions
    type(sea_Ocean_t) :: nothing
    type(sea_Stranger_t) :: stranger
    type(sidl_rmi_Ticket_t) :: ticket
    real(c_double) :: a(3)
    character(7) :: names(2)
    a = 1
    call check(ocean%dot(a, a(:3 - rank), exception=e) == 0, "dot")
    call check_thrown("sidl.PreViolation", "argument 'x': it has 3 elements in dimension 1, but its extent comes to 2")
    call check(ocean%dot(a, a, 2, e) == 0, "dot with an extent")
    call check_thrown("sidl.PreViolation", "its extent comes to 2")
    call ocean%note(a, e, u_lower=[merge(1, huge(1), rank == 0)])
    call check_thrown("sidl.PreViolation", "do not fit 32 bits")
    call new(stranger)
    call ocean%watch(stranger, e)
    call check_thrown("sidl.CastException", "argument 'watcher': a sea.Stranger is no sea.Watcher")
    call stranger%deleteRef()
    call stranger%deleteRef()
    call ocean%ramp(3, a(:3 - rank), e)
    call check_thrown("sidl.prmi.LayoutException", "'u'")
    call new(nothing)
    call new(stranger)
    call check(nothing%names(names, stranger, e) == 0, "no result after a failure")
    call check_thrown("sidl.PreViolation", "8 characters has come, and the variable has room for 7")
    call check(stranger%isType("sea.Stranger"), "an inout object after a failure")
    call stranger%deleteRef()
    call nothing%deleteRef()
    call ocean%note_recv(ticket, e)
    call check_thrown("sidl.PreViolation", "null ticket")
    call nothing%post(a, e)
    call check_thrown("sidl.PreViolation", "sea.Ocean.post was called on a null handle")
    call prmi_set_part(ocean, "note.u", prmi_box([1], [2, 3]), e)
    call check_thrown("sidl.prmi.LayoutException", "an entry for each dimension")
    call ocean%fail("sea.Stranger", e)
    call check_thrown("sidl.PreViolation", "no exception class called 'sea.Stranger'. The note was: as asked")
    call check(ocean%dot(a, a, exception=e) == 3, "a call after the mistakes")
    call check(.not. e%thrown() .and. e%cause_count() == 0, "no exception")
  end subroutine

  subroutine exceptions_can_be_kept
    type(sidl_exception_t) :: kept(2)
    type(sidl_exception_t), allocatable :: copy
    call ocean%fail("sea.Storm", e)
    kept = e
    allocate (copy, source=e)
    deallocate (copy)
    e = e%cause(3)
    call check_thrown("sidl.io.IOException", "as asked")
    call e%clear()
    call check(kept(2)%cause_count() == 3 .and. .not. e%thrown(), "a kept exception")
    e = kept(1)%cause(4)
    call check(.not. e%thrown() .and. kept(1)%cause_rank(4) == -1, "no fourth cause")
  end subroutine

  subroutine arrays_of_any_type
    type(sidl_array_t) :: a, b
    logical :: none(0, 2)
    call ocean%echo(["ab ", "c  "], a)
    call ocean%echo(a, b)
    call check(len(b%strings) == 2 .and. all(b%strings == ["ab", "c "]), "strings")
    call ocean%echo(none, b)
    call check(allocated(b%bools) .and. all(b%upper == [0, 2]) .and. .not. allocated(b%strings), "an empty array")
    call ocean%echo(sidl_array_t(), b)
    call check(size(b%lower) == 0 .and. .not. allocated(b%bools), "a null array")
    call ocean%echo(1, b, e)
    call check_thrown("sidl.PreViolation", "got rank 0")
    call ocean%echo(none, b, e, a_lower=[1])
    call check_thrown("sidl.PreViolation", "an array of rank 2 has 1 lower bounds")
  end subroutine

  ! gfortran misplaces these where a dummy is polymorphic.
  subroutine sections_of_components
    type :: cell_t
      integer :: before = -1
      real(c_double) :: depth = 0
      integer :: id = 0
      type(sea_Stranger_t) :: stranger
      type(sea_Buoy_t) :: buoy
    end type
    type(cell_t), target :: cells(3)
    type(sidl_array_t) :: back
    type(sidl_prmi_Group_t) :: group
    type(sea_Ocean_t) :: mine
    call ocean%ramped_into(3, cells%depth)
    call ocean%echo(cells%depth, back)
    call check(all(back%doubles == [1, 2, 3]), "components for an array<>")
    call new(mine)
    call new(cells(2)%stranger)
    call check(mine%count(cells%stranger) == 1, "components that are handles")
    call new(group)
    call group%add(mine)
    cells%buoy%id = [4, 5, 6]
    call prmi_group_call(group, "visit", prmi_gather(cells%buoy), prmi_same("x"), prmi_gather(cells%id))
    call check(all(cells%id == [4, 5, 6]) .and. all(cells%before == -1), "components in a group call")
    call cells(2)%stranger%deleteRef()
    call group%deleteRef()
    call mine%deleteRef()
  end subroutine

  subroutine urls
    type(sea_Ocean_t) :: again
    character(400) :: each(3)
    each = ocean%getParallelURLs()
    call connectParallel(again, each)
    call check(again%isSame(ocean), "connectParallel")
    call again%deleteRef()
    call check(ocean%getURL() == each(1 + rank), "getURL")
  end subroutine

  subroutine groups_of_structs
    type(sidl_prmi_Group_t) :: group
    type(sea_Ocean_t) :: mine
    type(sea_Buoy_t), target :: buoys(3)
    integer, target :: ids(3), total
    integer :: i
    call new(group)
    call prmi_group_call(group, "visit", prmi_gather(buoys), prmi_same("x"), prmi_gather(ids), exception=e)
    call check_thrown("sidl.prmi.RankException", "no members")
    call new(mine)
    call group%add(ocean)
    call group%add(mine)
    do i = 1, 3
      buoys(i)%id = i
    end do
    call prmi_group_call(group, "visit", prmi_gather(buoys), prmi_each(["a", "b", "c"]), prmi_gather(ids))
    call check(all(ids == [1, 2, 3]) .and. all([(all(buoys(i)%names == [achar(96 + i)]), i = 1, 3)]), "each struct")
    call prmi_group_call(group, "visit", prmi_same(buoys(3)), prmi_same("same"), prmi_reduce(prmi_sum, total))
    call check(total == 6 .and. size(buoys(3)%names) == 1, "the same struct")
    call prmi_group_call(group, "visit", prmi_each(buoys), prmi_same("x"), prmi_gather(ids), exception=e)
    call check_thrown("sidl.PreViolation", "Use prmi_gather")
    buoys(2)%id = -2
    call prmi_group_call(group, "visit", prmi_gather(buoys), prmi_same("more"), prmi_gather(ids), exception=e)
    call check(e%cause_count() == 1 .and. e%cause_rank(1) == 1 .and. all(ids == [1, 0, 3]), "a member that throws")
    call check(all(buoys(3)%names == ["c   ", "more"]), "the others' structs")
    call prmi_group_call(group, "visit", prmi_gather(buoys), prmi_same(1), prmi_gather(ids), exception=e)
    call check_thrown("sidl.PreViolation", "argument 'name': the value has another type")
    call prmi_group_call(group, "visit", prmi_gather(buoys), prmi_same("x"), prmi_gather(ids(:2)), exception=e)
    call check_thrown("sidl.PreViolation", "too few")
    call prmi_group_call(group, "visit", prmi_gather(buoys), exception=e)
    call check_thrown("sidl.PreViolation", "but got 1")
    call prmi_group_call(group, "leave", exception=e)
    call check_thrown("sidl.PreViolation", "has no method 'leave'")
    call mine%deleteRef()
    call group%deleteRef()
  end subroutine
end program
