    ! The rest of a function that gives the view of `a`. A step is the way from the first element to its neighbour.
    integer, intent(in), optional :: lower(:)
    type(sidl_view_t) :: view
    integer(c_intptr_t) :: address
    integer(c_int64_t) :: i(7)
    integer :: d
    view = sidl_view_t(0, 0, 0, element_kind, int(rank(a), c_int32_t), -1, 1, 1, 0)
    if (present(lower)) then
      view%lower_count = size(lower, kind=c_int32_t)
      view%lower(:min(size(lower), 7)) = lower(:min(size(lower), 7))
    end if
    do d = 1, min(rank(a), 7)
      view%length(d) = size(a, d, c_int64_t)
      if (view%length(d) <= 0) view%length(d) = 0
    end do
    if (any(view%length == 0)) return
    do d = 0, min(rank(a), 7)
      i = merge(1, 0, [1, 2, 3, 4, 5, 6, 7] == d .and. view%length > 1)
      select rank (a)
      rank (0)
        address = sidl_element_at(a, view)
      rank (1)
        i(:1) = i(:1) + lbound(a, kind=c_int64_t)
        address = sidl_element_at(a(i(1)), view)
      rank (2)
        i(:2) = i(:2) + lbound(a, kind=c_int64_t)
        address = sidl_element_at(a(i(1), i(2)), view)
      rank (3)
        i(:3) = i(:3) + lbound(a, kind=c_int64_t)
        address = sidl_element_at(a(i(1), i(2), i(3)), view)
      rank (4)
        i(:4) = i(:4) + lbound(a, kind=c_int64_t)
        address = sidl_element_at(a(i(1), i(2), i(3), i(4)), view)
      rank (5)
        i(:5) = i(:5) + lbound(a, kind=c_int64_t)
        address = sidl_element_at(a(i(1), i(2), i(3), i(4), i(5)), view)
      rank (6)
        i(:6) = i(:6) + lbound(a, kind=c_int64_t)
        address = sidl_element_at(a(i(1), i(2), i(3), i(4), i(5), i(6)), view)
      rank (7)
        i = i + lbound(a, kind=c_int64_t)
        address = sidl_element_at(a(i(1), i(2), i(3), i(4), i(5), i(6), i(7)), view)
      rank default
        address = 0
      end select
      if (d == 0) view%first = address
      view%step(max(d, 1)) = address - view%first
    end do
