    ! The rest of a subroutine that hands `a` over.
    type(c_ptr), intent(in) :: call_
    integer, intent(in) :: index_
    type(keeper_t), pointer :: keeper
    type(sidl_view_t) :: view
    if (.not. allocated(a)) then
      call sidl_put(call_, index_)
      return
    end if
    view = sidl_view(a, lbound(a))
    allocate (keeper)
    select rank (a)
    rank (1)
      call move_alloc(a, keeper%a1)
    rank (2)
      call move_alloc(a, keeper%a2)
    rank (3)
      call move_alloc(a, keeper%a3)
    rank (4)
      call move_alloc(a, keeper%a4)
    rank (5)
      call move_alloc(a, keeper%a5)
    rank (6)
      call move_alloc(a, keeper%a6)
    rank (7)
      call move_alloc(a, keeper%a7)
    end select
    call prmi_fortran_hand_over(call_, int(index_, c_int32_t), view, c_loc(keeper), c_funloc(release))
