  ! DO-NOT-DELETE splicer.begin(stage.Grid._use)
  use common
  ! DO-NOT-DELETE splicer.end(stage.Grid._use)

    ! DO-NOT-DELETE splicer.begin(stage.Grid.load)
    call check(all(u == field(lbound(u), ubound(u))) .and. lbound(u, 2) == 2 .and. ubound(u, 2) == 5, "load")
    retval = size(u)
    ! DO-NOT-DELETE splicer.end(stage.Grid.load)

    ! DO-NOT-DELETE splicer.begin(stage.Grid.fetch)
    call prmi_new_array("u", [1, 2], [6, 5], u)
    u(:, :) = field(lbound(u), ubound(u))
    ! DO-NOT-DELETE splicer.end(stage.Grid.fetch)

    ! DO-NOT-DELETE splicer.begin(stage.Grid.negate)
    call check(all(u == field(lbound(u), ubound(u))), "negate")
    u = -u
    ! DO-NOT-DELETE splicer.end(stage.Grid.negate)

    ! DO-NOT-DELETE splicer.begin(stage.Grid.squares.locals)
    integer :: i
    ! DO-NOT-DELETE splicer.end(stage.Grid.squares.locals)

    ! DO-NOT-DELETE splicer.begin(stage.Grid.squares)
    call prmi_new_array("_retval", [1], [n], retval)
    retval(:) = [(i * i, i = lbound(retval, 1), ubound(retval, 1))]
    ! DO-NOT-DELETE splicer.end(stage.Grid.squares)

    ! DO-NOT-DELETE splicer.begin(stage.Grid.deal.locals)
    type(sidl_prmi_ParallelArrayPart_t) :: part
    integer(c_int64_t) :: i
    ! DO-NOT-DELETE splicer.end(stage.Grid.deal.locals)

    ! DO-NOT-DELETE splicer.begin(stage.Grid.deal)
    part = prmi_get_part("v")
    call check(all([part%getLower(0), part%getUpper(0), part%getLength(0)] == [1, 6, size(v)]), "deal's part")
    call check(all(v == [(part%getGlobalIndex(0, i), i = 0, size(v) - 1)]), "deal")
    v = 100 * v + scenes_rank()
    call part%deleteRef()
    ! DO-NOT-DELETE splicer.end(stage.Grid.deal)

    ! DO-NOT-DELETE splicer.begin(stage.Grid.stretch)
    x = x * factor
    retval = n
    ! DO-NOT-DELETE splicer.end(stage.Grid.stretch)

    ! DO-NOT-DELETE splicer.begin(stage.Grid.moment.locals)
    integer :: i
    ! DO-NOT-DELETE splicer.end(stage.Grid.moment.locals)

    ! DO-NOT-DELETE splicer.begin(stage.Grid.moment)
    retval = sum([((i + 1) * x(i), i = lbound(x, 1), ubound(x, 1))])
    ! DO-NOT-DELETE splicer.end(stage.Grid.moment)

    ! DO-NOT-DELETE splicer.begin(stage.Grid.energy)
    retval = k * sum(x**2)
    ! DO-NOT-DELETE splicer.end(stage.Grid.energy)

    ! DO-NOT-DELETE splicer.begin(stage.Grid.energy_tl)
    retval = k * sum(x**2)
    retval_tl = k_tl * sum(x**2) + 2 * k * sum(x * x_tl)
    ! DO-NOT-DELETE splicer.end(stage.Grid.energy_tl)

    ! DO-NOT-DELETE splicer.begin(stage.Grid.rowSums)
    call prmi_new_array("y", [0], [0], y)
    y(:) = sum(x, 2)
    ! DO-NOT-DELETE splicer.end(stage.Grid.rowSums)

    ! DO-NOT-DELETE splicer.begin(stage.Grid.route)
    call check(all(modulo(owner, scenes_size()) == scenes_rank()), "route")
    id = id + 100 * scenes_rank()
    ! DO-NOT-DELETE splicer.end(stage.Grid.route)

    ! DO-NOT-DELETE splicer.begin(stage.Grid.smooth)
    associate (first => h_lower(1))
      h(first + 1:first + 2) = h(first:first + 1) + h(first + 2:first + 3)
    end associate
    ! DO-NOT-DELETE splicer.end(stage.Grid.smooth)

    ! DO-NOT-DELETE splicer.begin(stage.Grid.pick)
    call check(all(k == [105 - scenes_rank(), 100 + scenes_rank(), 0]), "pick")
    retval = sum(k)
    ! DO-NOT-DELETE splicer.end(stage.Grid.pick)

    ! DO-NOT-DELETE splicer.begin(stage.Grid.patches)
    allocate (p(0:1, 0:1))
    p(0, :) = 99
    p(1, :) = 20 * scenes_rank() + [0, 1]
    ! DO-NOT-DELETE splicer.end(stage.Grid.patches)
