  ! DO-NOT-DELETE splicer.begin(stage.Theatre._use)
  use common
  ! DO-NOT-DELETE splicer.end(stage.Theatre._use)

    ! DO-NOT-DELETE splicer.begin(stage.Theatre._data)
    integer :: total = 0
    ! DO-NOT-DELETE splicer.end(stage.Theatre._data)

    ! DO-NOT-DELETE splicer.begin(stage.Theatre.hire.locals)
    type(stage_Actor_t) :: actor
    ! DO-NOT-DELETE splicer.end(stage.Theatre.hire.locals)

    ! DO-NOT-DELETE splicer.begin(stage.Theatre.hire)
    call new(actor)
    call cast(actor, retval)
    call actor%deleteRef()
    ! DO-NOT-DELETE splicer.end(stage.Theatre.hire)

    ! DO-NOT-DELETE splicer.begin(stage.Theatre.introduce)
    retval = player%describe()
    ! DO-NOT-DELETE splicer.end(stage.Theatre.introduce)

    ! DO-NOT-DELETE splicer.begin(stage.Theatre.make)
    retval = stage_props_Prop_holding(value)
    ! DO-NOT-DELETE splicer.end(stage.Theatre.make)

    ! DO-NOT-DELETE splicer.begin(stage.Theatre.propsAlive)
    retval = stage_props_Prop_alive()
    ! DO-NOT-DELETE splicer.end(stage.Theatre.propsAlive)

    ! DO-NOT-DELETE splicer.begin(stage.Theatre.shift)
    b = c
    c = stage_props_Prop_t()
    if (a%not_null()) c = stage_props_Prop_holding(a%getValue() + 1)
    retval = a
    call retval%addRef()
    ! DO-NOT-DELETE splicer.end(stage.Theatre.shift)

    ! DO-NOT-DELETE splicer.begin(stage.Theatre.duplicate)
    call check(prop%isLocal(), "duplicate")
    retval = stage_props_Prop_holding(2 * prop%getValue())
    ! DO-NOT-DELETE splicer.end(stage.Theatre.duplicate)

    ! DO-NOT-DELETE splicer.begin(stage.Theatre.refuse)
    call prmi_throw(exception, "sidl.PreViolation", "too early")
    ! DO-NOT-DELETE splicer.end(stage.Theatre.refuse)

    ! DO-NOT-DELETE splicer.begin(stage.Theatre.stumble.locals)
    type(stage_Flop_t) :: flop
    ! DO-NOT-DELETE splicer.end(stage.Theatre.stumble.locals)

    ! DO-NOT-DELETE splicer.begin(stage.Theatre.stumble)
    text = "lost"
    numbers = [1, 2]
    call new(prop)
    if (scenes_rank() < scenes_size() - 2) return
    call new(flop)
    call flop%setNote("flop")
    call flop%setCode(40 + scenes_rank())
    call prmi_throw(exception, flop)
    call flop%deleteRef()
    ! DO-NOT-DELETE splicer.end(stage.Theatre.stumble)

    ! DO-NOT-DELETE splicer.begin(stage.Theatre.perform.locals)
    real(c_double) :: v(3:4)
    ! DO-NOT-DELETE splicer.end(stage.Theatre.perform.locals)

    ! DO-NOT-DELETE splicer.begin(stage.Theatre.perform)
    v = [1, 2]
    retval = listener%hear(word, v, exception, v_lower=[3])
    call check(exception%thrown() .or. all(v == [2, 4]), "perform")
    if (.not. catches) return
    call check(exception%is("stage.Mishap"), "perform's class")
    call check(is_text(exception%note(), "boo"), "perform's note")
    call exception%clear()
    retval = -1
    ! DO-NOT-DELETE splicer.end(stage.Theatre.perform)

    ! DO-NOT-DELETE splicer.begin(stage.Theatre.later)
    if (a < 0) then
      call prmi_throw(exception, "stage.Mishap", "negative")
      return
    end if
    text = "later"
    allocate (b(2:3), source=[a, 2 * a])
    c = c + a
    retval = a + 1
    ! DO-NOT-DELETE splicer.end(stage.Theatre.later)

    ! DO-NOT-DELETE splicer.begin(stage.Theatre.post)
    if (amounts(amounts_lower(1)) < 0) then
      call prmi_throw(exception, "stage.Mishap", "negative")
    else
      self%total = self%total + sum(amounts)
    end if
    ! DO-NOT-DELETE splicer.end(stage.Theatre.post)

    ! DO-NOT-DELETE splicer.begin(stage.Theatre.getTotal)
    retval = self%total
    ! DO-NOT-DELETE splicer.end(stage.Theatre.getTotal)

    ! DO-NOT-DELETE splicer.begin(stage.Theatre.home)
    retval = 10 * mine + scenes_rank()
    ! DO-NOT-DELETE splicer.end(stage.Theatre.home)

    ! DO-NOT-DELETE splicer.begin(stage.Theatre.vote.locals)
    integer :: rank
    ! DO-NOT-DELETE splicer.end(stage.Theatre.vote.locals)

    ! DO-NOT-DELETE splicer.begin(stage.Theatre.vote)
    rank = scenes_rank()
    most = rank + 0.5d0
    all = rank == 0
    product = (0, 2)
    allocate (least(2:3), source=int([rank, -rank], c_int64_t))
    who = repeat("v", rank + 1)
    retval = rank + 1
    ! DO-NOT-DELETE splicer.end(stage.Theatre.vote)
