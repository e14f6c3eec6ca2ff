  ! DO-NOT-DELETE splicer.begin(stage.Values._use)
  use common
  ! DO-NOT-DELETE splicer.end(stage.Values._use)

    ! DO-NOT-DELETE splicer.begin(stage.Values.doBool)
    call check((a .eqv. bools(1)) .and. (c .eqv. bools(2)), "doBool")
    b = bools(2)
    c = a
    retval = a
    ! DO-NOT-DELETE splicer.end(stage.Values.doBool)

    ! DO-NOT-DELETE splicer.begin(stage.Values.doChar)
    call check(a == chars(1) .and. c == chars(2), "doChar")
    b = chars(2)
    c = a
    retval = a
    ! DO-NOT-DELETE splicer.end(stage.Values.doChar)

    ! DO-NOT-DELETE splicer.begin(stage.Values.doInt)
    call check(a == ints(1) .and. c == ints(2), "doInt")
    b = ints(2)
    c = a
    retval = a
    ! DO-NOT-DELETE splicer.end(stage.Values.doInt)

    ! DO-NOT-DELETE splicer.begin(stage.Values.doLong)
    call check(a == longs(1) .and. c == longs(2), "doLong")
    b = longs(2)
    c = a
    retval = a
    ! DO-NOT-DELETE splicer.end(stage.Values.doLong)

    ! DO-NOT-DELETE splicer.begin(stage.Values.doFloat)
    call check(a == floats(1) .and. c == floats(2), "doFloat")
    b = floats(2)
    c = a
    retval = a
    ! DO-NOT-DELETE splicer.end(stage.Values.doFloat)

    ! DO-NOT-DELETE splicer.begin(stage.Values.doDouble)
    call check(a == doubles(1) .and. c == doubles(2), "doDouble")
    b = doubles(2)
    c = a
    retval = a
    ! DO-NOT-DELETE splicer.end(stage.Values.doDouble)

    ! DO-NOT-DELETE splicer.begin(stage.Values.doFcomplex)
    call check(a == fcomplexes(1) .and. c == fcomplexes(2), "doFcomplex")
    b = fcomplexes(2)
    c = a
    retval = a
    ! DO-NOT-DELETE splicer.end(stage.Values.doFcomplex)

    ! DO-NOT-DELETE splicer.begin(stage.Values.doDcomplex)
    call check(a == dcomplexes(1) .and. c == dcomplexes(2), "doDcomplex")
    b = dcomplexes(2)
    c = a
    retval = a
    ! DO-NOT-DELETE splicer.end(stage.Values.doDcomplex)

    ! DO-NOT-DELETE splicer.begin(stage.Values.doMood)
    call check(a == moods(1) .and. c == moods(2), "doMood")
    b = moods(2)
    c = a
    retval = a
    ! DO-NOT-DELETE splicer.end(stage.Values.doMood)

    ! DO-NOT-DELETE splicer.begin(stage.Values.doOpaque)
    call check(is_opaque(a, 1) .and. is_opaque(c, 2), "doOpaque")
    b = opaque(2)
    c = a
    retval = a
    ! DO-NOT-DELETE splicer.end(stage.Values.doOpaque)

    ! DO-NOT-DELETE splicer.begin(stage.Values.doString)
    call check(is_text(a, strings(1)) .and. is_text(c, ""), "doString")
    b = strings(2)
    c = a
    retval = a//"   "
    ! DO-NOT-DELETE splicer.end(stage.Values.doString)

    ! DO-NOT-DELETE splicer.begin(stage.Values.doPoint)
    call check(is_point(a, 0.25d0, "x") .and. is_point(c, -8d0, "y"), "doPoint")
    b = c
    c = a
    retval = a
    ! DO-NOT-DELETE splicer.end(stage.Values.doPoint)

    ! DO-NOT-DELETE splicer.begin(stage.Values.doRecord)
    call check_record(a, 1)
    call check_record(c, 2)
    call c%prop%deleteRef()
    b = new_record(3)
    c = new_record(4)
    retval = new_record(0)
    ! DO-NOT-DELETE splicer.end(stage.Values.doRecord)

    ! DO-NOT-DELETE splicer.begin(stage.Values.doPacket)
    call check(all(a%fixed == [1, 2, 3]) .and. a%n == 2 .and. all(a%items == [0.5, 1.5]), "doPacket a")
    call check(all(c%fixed == [4, 5, 6]) .and. c%n == 3 .and. all(c%items == [2.5, 3.5, 4.5]), "doPacket c")
    c%fixed = -c%fixed
    c%items = -c%items
    ! DO-NOT-DELETE splicer.end(stage.Values.doPacket)

    ! DO-NOT-DELETE splicer.begin(stage.Values.doBools)
    call check(lbound(a, 1) == -1 .and. lbound(c, 1) == 5, "bounds")
    call check(all(a .eqv. bools) .and. all(c(6:5:-1) .eqv. bools), "doBools")
    allocate (b(2:3), source=c)
    c(:) = a
    allocate (retval(-4:-3), source=a)
    ! DO-NOT-DELETE splicer.end(stage.Values.doBools)

    ! DO-NOT-DELETE splicer.begin(stage.Values.doChars)
    call check(lbound(a, 1) == -1 .and. lbound(c, 1) == 5, "bounds")
    call check(all(a == chars) .and. all(c(6:5:-1) == chars), "doChars")
    allocate (b(2:3), source=c)
    c(:) = a
    allocate (retval(-4:-3), source=a)
    ! DO-NOT-DELETE splicer.end(stage.Values.doChars)

    ! DO-NOT-DELETE splicer.begin(stage.Values.doInts)
    call check(lbound(a, 1) == -1 .and. lbound(c, 1) == 5, "bounds")
    call check(all(a == ints) .and. all(c(6:5:-1) == ints), "doInts")
    allocate (b(2:3), source=c)
    c(:) = a
    allocate (retval(-4:-3), source=a)
    ! DO-NOT-DELETE splicer.end(stage.Values.doInts)

    ! DO-NOT-DELETE splicer.begin(stage.Values.doLongs)
    call check(lbound(a, 1) == -1 .and. lbound(c, 1) == 5, "bounds")
    call check(all(a == longs) .and. all(c(6:5:-1) == longs), "doLongs")
    allocate (b(2:3), source=c)
    c(:) = a
    allocate (retval(-4:-3), source=a)
    ! DO-NOT-DELETE splicer.end(stage.Values.doLongs)

    ! DO-NOT-DELETE splicer.begin(stage.Values.doFloats)
    call check(lbound(a, 1) == -1 .and. lbound(c, 1) == 5, "bounds")
    call check(all(a == floats) .and. all(c(6:5:-1) == floats), "doFloats")
    allocate (b(2:3), source=c)
    c(:) = a
    allocate (retval(-4:-3), source=a)
    ! DO-NOT-DELETE splicer.end(stage.Values.doFloats)

    ! DO-NOT-DELETE splicer.begin(stage.Values.doDoubles)
    call check(lbound(a, 1) == -1 .and. lbound(c, 1) == 5, "bounds")
    call check(all(a == doubles) .and. all(c(6:5:-1) == doubles), "doDoubles")
    allocate (b(2:3), source=c)
    c(:) = a
    allocate (retval(-4:-3), source=a)
    ! DO-NOT-DELETE splicer.end(stage.Values.doDoubles)

    ! DO-NOT-DELETE splicer.begin(stage.Values.doFcomplexes)
    call check(lbound(a, 1) == -1 .and. lbound(c, 1) == 5, "bounds")
    call check(all(a == fcomplexes) .and. all(c(6:5:-1) == fcomplexes), "doFcomplexes")
    allocate (b(2:3), source=c)
    c(:) = a
    allocate (retval(-4:-3), source=a)
    ! DO-NOT-DELETE splicer.end(stage.Values.doFcomplexes)

    ! DO-NOT-DELETE splicer.begin(stage.Values.doDcomplexes)
    call check(lbound(a, 1) == -1 .and. lbound(c, 1) == 5, "bounds")
    call check(all(a == dcomplexes) .and. all(c(6:5:-1) == dcomplexes), "doDcomplexes")
    allocate (b(2:3), source=c)
    c(:) = a
    allocate (retval(-4:-3), source=a)
    ! DO-NOT-DELETE splicer.end(stage.Values.doDcomplexes)

    ! DO-NOT-DELETE splicer.begin(stage.Values.doMoods)
    call check(lbound(a, 1) == -1 .and. lbound(c, 1) == 5, "bounds")
    call check(all(a == moods) .and. all(c(6:5:-1) == moods), "doMoods")
    allocate (b(2:3), source=c)
    c(:) = a
    allocate (retval(-4:-3), source=a)
    ! DO-NOT-DELETE splicer.end(stage.Values.doMoods)

    ! DO-NOT-DELETE splicer.begin(stage.Values.doOpaques)
    call check(lbound(a, 1) == -1 .and. lbound(c, 1) == 5, "bounds")
    call check(all(is_opaque(a, [1, 2])) .and. all(is_opaque(c, [2, 1])), "doOpaques")
    allocate (b(2:3), source=c)
    c(:) = a
    allocate (retval(-4:-3), source=a)
    ! DO-NOT-DELETE splicer.end(stage.Values.doOpaques)

    ! DO-NOT-DELETE splicer.begin(stage.Values.doStrings)
    call check(lbound(a, 1) == -1 .and. lbound(c, 1) == 5, "bounds")
    call check(all(a == strings) .and. c(6) == strings(1) .and. c(5) == strings(2), "doStrings")
    allocate (character(20) :: b(2:3), retval(-4:-3))
    b(:) = c
    c(:) = a
    retval(:) = a
    ! DO-NOT-DELETE splicer.end(stage.Values.doStrings)

    ! DO-NOT-DELETE splicer.begin(stage.Values.doProps)
    call check(lbound(a, 1) == -1 .and. lbound(c, 1) == 5, "bounds")
    call check_props(a, [1, 2])
    call check_props(c, [2, 1])
    allocate (b(2:3), retval(-4:-3))
    b(:) = c
    c(:) = [stage_props_Prop_holding(1), stage_props_Prop_holding(2)]
    retval(:) = [stage_props_Prop_holding(1), stage_props_Prop_holding(2)]
    ! DO-NOT-DELETE splicer.end(stage.Values.doProps)

    ! DO-NOT-DELETE splicer.begin(stage.Values.orders)
    call check(all(lbound(a) == [2, -1]) .and. all(lbound(b) == [2, -1]) .and. all(lbound(c) == [2, -1]), "bounds")
    call check(all(a == table) .and. all(b == table) .and. all(c == table), "orders")
    c = -c
    allocate (d(2:3, -1:1), retval(2:3, -1:1), source=table)
    ! DO-NOT-DELETE splicer.end(stage.Values.orders)

    ! DO-NOT-DELETE splicer.begin(stage.Values.dimensions.locals)
    integer :: i, j, k
    ! DO-NOT-DELETE splicer.end(stage.Values.dimensions.locals)

    ! DO-NOT-DELETE splicer.begin(stage.Values.dimensions)
    call check(all(lbound(cube) == [1, 0, -2]) .and. all(ubound(cube) == [2, 2, -1]), "cube's bounds")
    call check(all([(((cube(i, j, k) == 100 * i + 10 * j + k, i = 1, 2), j = 0, 2), k = -2, -1)]), "cube")
    call check(all([((deep(i, 2, 3, 4, 5, 6, k) == 10 * i + k, i = 1, 2), k = 7, 9)]), "deep")
    call check(all([((flags(i, j) .eqv. i + j == 2, i = 2, 3), j = -1, 1)]), "flags")
    deep = -deep
    flags = .not. flags
    allocate (character(4) :: words(2:3, -1:1))
    do concurrent (i = 2:3, j = -1:1)
      words(i, j) = repeat("w", i + j)
    end do
    ! DO-NOT-DELETE splicer.end(stage.Values.dimensions)

    ! DO-NOT-DELETE splicer.begin(stage.Values.hollow)
    call check(size(a) == 0 .and. size(b) == 0, "hollow")
    allocate (c(3:2))
    ! DO-NOT-DELETE splicer.end(stage.Values.hollow)

    ! DO-NOT-DELETE splicer.begin(stage.Values.grow)
    call check(lbound(numbers, 1) == 5 .and. all(numbers == [1, 2]), "numbers")
    call check(lbound(words, 1) == 5 .and. all(words == ["a", "b"]), "words")
    deallocate (numbers, words)
    allocate (numbers(4:6), source=[0, 1, 2])
    allocate (character(6) :: words(5:7))
    words(:) = ["a     ", "b     ", "longer"]
    ! DO-NOT-DELETE splicer.end(stage.Values.grow)

    ! DO-NOT-DELETE splicer.begin(stage.Values.anything)
    call check(all(a%lower == [2, -1]) .and. all(a%upper == [3, 1]) .and. all(a%ints == [table]), "anything")
    b%lower = [7]
    b%upper = [8]
    b%doubles = [0.5d0, 1.5d0]
    ! DO-NOT-DELETE splicer.end(stage.Values.anything)

    ! DO-NOT-DELETE splicer.begin(stage.Values.dot)
    call check(size(x) == n, "dot")
    retval = dot_product(x, y)
    ! DO-NOT-DELETE splicer.end(stage.Values.dot)

    ! DO-NOT-DELETE splicer.begin(stage.Values.blend)
    call check(all(shape(a) == [m, n]) .and. size(v) == 2 * m + 1, "blend")
    a = a + b * spread(real(v(3::2)), 2, n)
    ! DO-NOT-DELETE splicer.end(stage.Values.blend)

    ! DO-NOT-DELETE splicer.begin(stage.Values.add)
    retval = a + b
    ! DO-NOT-DELETE splicer.end(stage.Values.add)

    ! DO-NOT-DELETE splicer.begin(stage.Values.addReals)
    retval = a + b + 0.5d0
    ! DO-NOT-DELETE splicer.end(stage.Values.addReals)

    ! DO-NOT-DELETE splicer.begin(stage.Values.addText)
    retval = a//b
    ! DO-NOT-DELETE splicer.end(stage.Values.addText)
