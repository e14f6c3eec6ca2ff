  ! DO-NOT-DELETE splicer.begin(sea.Ocean._use)
  use, intrinsic :: ieee_arithmetic, only: ieee_is_nan
  ! DO-NOT-DELETE splicer.end(sea.Ocean._use)

    ! DO-NOT-DELETE splicer.begin(sea.Ocean._data)
    real(c_double) :: noted = 0
    ! DO-NOT-DELETE splicer.end(sea.Ocean._data)

    ! DO-NOT-DELETE splicer.begin(sea.Ocean.note.locals)
    integer :: i
    ! DO-NOT-DELETE splicer.end(sea.Ocean.note.locals)

    ! DO-NOT-DELETE splicer.begin(sea.Ocean.note)
    self%noted = self%noted + sum([(i * u(i), i = lbound(u, 1), ubound(u, 1))])
    ! DO-NOT-DELETE splicer.end(sea.Ocean.note)

    ! DO-NOT-DELETE splicer.begin(sea.Ocean.post)
    call note_impl(self, u, exception, u_lower)
    ! DO-NOT-DELETE splicer.end(sea.Ocean.post)

    ! DO-NOT-DELETE splicer.begin(sea.Ocean.noteWhole)
    call note_impl(self, u, exception, u_lower)
    ! DO-NOT-DELETE splicer.end(sea.Ocean.noteWhole)

    ! DO-NOT-DELETE splicer.begin(sea.Ocean.noted)
    retval = self%noted
    self%noted = 0
    ! DO-NOT-DELETE splicer.end(sea.Ocean.noted)

    ! DO-NOT-DELETE splicer.begin(sea.Ocean.twice)
    u = 2 * u
    ! DO-NOT-DELETE splicer.end(sea.Ocean.twice)

    ! DO-NOT-DELETE splicer.begin(sea.Ocean.ramp.locals)
    integer :: i
    ! DO-NOT-DELETE splicer.end(sea.Ocean.ramp.locals)

    ! DO-NOT-DELETE splicer.begin(sea.Ocean.ramp)
    call prmi_new_array("u", [1], [n], u)
    u(:) = [(i, i = lbound(u, 1), ubound(u, 1))]
    ! DO-NOT-DELETE splicer.end(sea.Ocean.ramp)

    ! DO-NOT-DELETE splicer.begin(sea.Ocean.ramped.locals)
    integer :: i
    ! DO-NOT-DELETE splicer.end(sea.Ocean.ramped.locals)

    ! DO-NOT-DELETE splicer.begin(sea.Ocean.ramped)
    call prmi_new_array("_retval", [1], [n], retval)
    retval(:) = [(i, i = lbound(retval, 1), ubound(retval, 1))]
    ! DO-NOT-DELETE splicer.end(sea.Ocean.ramped)

    ! DO-NOT-DELETE splicer.begin(sea.Ocean.land)
    retval = count(ieee_is_nan(u))
    most = u(ubound(u, 1))
    ! DO-NOT-DELETE splicer.end(sea.Ocean.land)

    ! DO-NOT-DELETE splicer.begin(sea.Ocean.dot)
    retval = dot_product(x, y)
    ! DO-NOT-DELETE splicer.end(sea.Ocean.dot)

    ! DO-NOT-DELETE splicer.begin(sea.Ocean.names)
    allocate (character(8) :: all(2))
    all(:) = ["Atlantic", "Arctic  "]
    call stranger%deleteRef()
    call new(stranger)
    retval = 2
    ! DO-NOT-DELETE splicer.end(sea.Ocean.names)

    ! DO-NOT-DELETE splicer.begin(sea.Ocean.echo)
    b = a
    ! DO-NOT-DELETE splicer.end(sea.Ocean.echo)

    ! DO-NOT-DELETE splicer.begin(sea.Ocean.fail)
    call prmi_throw(exception, name, "as asked")
    ! DO-NOT-DELETE splicer.end(sea.Ocean.fail)

    ! DO-NOT-DELETE splicer.begin(sea.Ocean.visit.locals)
    character(16) :: names(size(buoy%names) + 1)
    ! DO-NOT-DELETE splicer.end(sea.Ocean.visit.locals)

    ! DO-NOT-DELETE splicer.begin(sea.Ocean.visit)
    names(:size(names) - 1) = buoy%names
    names(size(names)) = name
    deallocate (buoy%names)
    allocate (character(16) :: buoy%names(size(names)))
    buoy%names(:) = names
    retval = buoy%id
    if (retval < 0) call prmi_throw(exception, "sidl.PreViolation", "no such buoy")
    ! DO-NOT-DELETE splicer.end(sea.Ocean.visit)

    ! DO-NOT-DELETE splicer.begin(sea.Ocean.count)
    retval = count(strangers%not_null())
    ! DO-NOT-DELETE splicer.end(sea.Ocean.count)
