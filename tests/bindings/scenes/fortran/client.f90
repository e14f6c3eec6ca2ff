! The Fortran client: plays the scenes of scenes.txt. The comments of stage.sidl say what each method does.
module client
  use, intrinsic :: iso_fortran_env, only: output_unit
  use audience
  use common
  implicit none

  logical :: is_local
  integer :: rank, first, last ! this rank's block of 1..6
  character(64) :: job_command
  type(stage_Values_t) :: values
  type(stage_Theatre_t) :: theatre
  type(stage_Grid_t) :: grid

contains

  subroutine scalars
    block
      logical :: b, c, r
      c = bools(2)
      r = values%doBool(bools(1), b, c)
      call check(all([c, b, r] .eqv. bools([1, 2, 1])), "doBool")
    end block
    block
      character :: b, c, r
      c = chars(2)
      r = values%doChar(chars(1), b, c)
      call check(all([c, b, r] == chars([1, 2, 1])), "doChar")
    end block
    block
      integer :: b, c, r
      c = ints(2)
      r = values%doInt(ints(1), b, c)
      call check(all([c, b, r] == ints([1, 2, 1])), "doInt")
    end block
    block
      integer(c_int64_t) :: b, c, r
      c = longs(2)
      r = values%doLong(longs(1), b, c)
      call check(all([c, b, r] == longs([1, 2, 1])), "doLong")
    end block
    block
      real :: b, c, r
      c = floats(2)
      r = values%doFloat(floats(1), b, c)
      call check(all([c, b, r] == floats([1, 2, 1])), "doFloat")
    end block
    block
      real(c_double) :: b, c, r
      c = doubles(2)
      r = values%doDouble(doubles(1), b, c)
      call check(all([c, b, r] == doubles([1, 2, 1])), "doDouble")
    end block
    block
      complex :: b, c, r
      c = fcomplexes(2)
      r = values%doFcomplex(fcomplexes(1), b, c)
      call check(all([c, b, r] == fcomplexes([1, 2, 1])), "doFcomplex")
    end block
    block
      complex(c_double) :: b, c, r
      c = dcomplexes(2)
      r = values%doDcomplex(dcomplexes(1), b, c)
      call check(all([c, b, r] == dcomplexes([1, 2, 1])), "doDcomplex")
    end block
    block
      integer :: b, c, r
      c = moods(2)
      r = values%doMood(moods(1), b, c)
      call check(all([c, b, r] == moods([1, 2, 1])), "doMood")
    end block
    block
      type(c_ptr) :: b, c, r
      c = opaque(2)
      r = values%doOpaque(opaque(1), b, c)
      call check(all(is_opaque([c, b, r], [1, 2, 1])), "doOpaque")
    end block
    block
      character(:), allocatable :: b, c, r
      c = "   "
      r = values%doString(strings(1)//"  ", b, c)
      call check(is_text(b, "") .and. is_text(c, strings(1)) .and. is_text(r, strings(1)), "doString")
    end block
  end subroutine

  subroutine structs
    type(stage_Point_t) :: q, r, p
    type(stage_Record_t) :: a, b, c, d
    type(stage_Packet_t) :: changed
    r = stage_Point_t(x=-8d0, tag="y")
    p = values%doPoint(stage_Point_t(0.25d0, "x"), q, r)
    call check(is_point(p, 0.25d0, "x") .and. is_point(q, -8d0, "y") .and. is_point(r, 0.25d0, "x"), "doPoint")

    a = new_record(1)
    c = new_record(2)
    d = values%doRecord(a, b, c)
    call check_record(b, 3)
    call check_record(c, 4)
    call check_record(d, 0)
    call a%prop%deleteRef()
    call b%prop%deleteRef()
    call c%prop%deleteRef()
    call d%prop%deleteRef()

    changed = stage_Packet_t([4, 5, 6], 3, [2.5d0, 3.5d0, 4.5d0])
    call values%doPacket(stage_Packet_t([1, 2, 3], 2, [0.5d0, 1.5d0]), changed)
    call check(all(changed%fixed == [-4, -5, -6]) .and. all(changed%items == [-2.5, -3.5, -4.5]), "doPacket")
  end subroutine

  ! Each type goes into allocatables, and then into sections that run backwards.
  subroutine arrays
    block
      logical, allocatable :: b(:), c(:), r(:)
      allocate (c(5:6), source=bools([2, 1]))
      call values%doBools_alloc(bools, b, c, r, a_lower=[-1])
      call check(all([lbound(b), lbound(c), lbound(r)] == [2, 5, -4]), "bounds of doBools")
      call check(all([b, c, r] .eqv. bools([2, 1, 1, 2, 1, 2])), "doBools")
      call values%doBools_into(bools, b(3:2:-1), c(6:5:-1), r(-3:-4:-1), a_lower=[-1], c_lower=[5])
      call check(all([b, c, r] .eqv. bools([1, 2, 2, 1, 2, 1])), "doBools in place")
    end block
    block
      character, allocatable :: b(:), c(:), r(:)
      allocate (c(5:6), source=chars([2, 1]))
      call values%doChars_alloc(chars, b, c, r, a_lower=[-1])
      call check(all([lbound(b), lbound(c), lbound(r)] == [2, 5, -4]), "bounds of doChars")
      call check(all([b, c, r] == chars([2, 1, 1, 2, 1, 2])), "doChars")
      call values%doChars_into(chars, b(3:2:-1), c(6:5:-1), r(-3:-4:-1), a_lower=[-1], c_lower=[5])
      call check(all([b, c, r] == chars([1, 2, 2, 1, 2, 1])), "doChars in place")
    end block
    block
      integer, allocatable :: b(:), c(:), r(:)
      allocate (c(5:6), source=ints([2, 1]))
      call values%doInts_alloc(ints, b, c, r, a_lower=[-1])
      call check(all([lbound(b), lbound(c), lbound(r)] == [2, 5, -4]), "bounds of doInts")
      call check(all([b, c, r] == ints([2, 1, 1, 2, 1, 2])), "doInts")
      call values%doInts_into(ints, b(3:2:-1), c(6:5:-1), r(-3:-4:-1), a_lower=[-1], c_lower=[5])
      call check(all([b, c, r] == ints([1, 2, 2, 1, 2, 1])), "doInts in place")
    end block
    block
      integer(c_int64_t), allocatable :: b(:), c(:), r(:)
      allocate (c(5:6), source=longs([2, 1]))
      call values%doLongs_alloc(longs, b, c, r, a_lower=[-1])
      call check(all([lbound(b), lbound(c), lbound(r)] == [2, 5, -4]), "bounds of doLongs")
      call check(all([b, c, r] == longs([2, 1, 1, 2, 1, 2])), "doLongs")
      call values%doLongs_into(longs, b(3:2:-1), c(6:5:-1), r(-3:-4:-1), a_lower=[-1], c_lower=[5])
      call check(all([b, c, r] == longs([1, 2, 2, 1, 2, 1])), "doLongs in place")
    end block
    block
      real, allocatable :: b(:), c(:), r(:)
      allocate (c(5:6), source=floats([2, 1]))
      call values%doFloats_alloc(floats, b, c, r, a_lower=[-1])
      call check(all([lbound(b), lbound(c), lbound(r)] == [2, 5, -4]), "bounds of doFloats")
      call check(all([b, c, r] == floats([2, 1, 1, 2, 1, 2])), "doFloats")
      call values%doFloats_into(floats, b(3:2:-1), c(6:5:-1), r(-3:-4:-1), a_lower=[-1], c_lower=[5])
      call check(all([b, c, r] == floats([1, 2, 2, 1, 2, 1])), "doFloats in place")
    end block
    block
      real(c_double), allocatable :: b(:), c(:), r(:)
      allocate (c(5:6), source=doubles([2, 1]))
      call values%doDoubles_alloc(doubles, b, c, r, a_lower=[-1])
      call check(all([lbound(b), lbound(c), lbound(r)] == [2, 5, -4]), "bounds of doDoubles")
      call check(all([b, c, r] == doubles([2, 1, 1, 2, 1, 2])), "doDoubles")
      call values%doDoubles_into(doubles, b(3:2:-1), c(6:5:-1), r(-3:-4:-1), a_lower=[-1], c_lower=[5])
      call check(all([b, c, r] == doubles([1, 2, 2, 1, 2, 1])), "doDoubles in place")
    end block
    block
      complex, allocatable :: b(:), c(:), r(:)
      allocate (c(5:6), source=fcomplexes([2, 1]))
      call values%doFcomplexes_alloc(fcomplexes, b, c, r, a_lower=[-1])
      call check(all([lbound(b), lbound(c), lbound(r)] == [2, 5, -4]), "bounds of doFcomplexes")
      call check(all([b, c, r] == fcomplexes([2, 1, 1, 2, 1, 2])), "doFcomplexes")
      call values%doFcomplexes_into(fcomplexes, b(3:2:-1), c(6:5:-1), r(-3:-4:-1), a_lower=[-1], c_lower=[5])
      call check(all([b, c, r] == fcomplexes([1, 2, 2, 1, 2, 1])), "doFcomplexes in place")
    end block
    block
      complex(c_double), allocatable :: b(:), c(:), r(:)
      allocate (c(5:6), source=dcomplexes([2, 1]))
      call values%doDcomplexes_alloc(dcomplexes, b, c, r, a_lower=[-1])
      call check(all([lbound(b), lbound(c), lbound(r)] == [2, 5, -4]), "bounds of doDcomplexes")
      call check(all([b, c, r] == dcomplexes([2, 1, 1, 2, 1, 2])), "doDcomplexes")
      call values%doDcomplexes_into(dcomplexes, b(3:2:-1), c(6:5:-1), r(-3:-4:-1), a_lower=[-1], c_lower=[5])
      call check(all([b, c, r] == dcomplexes([1, 2, 2, 1, 2, 1])), "doDcomplexes in place")
    end block
    block
      integer, allocatable :: b(:), c(:), r(:)
      allocate (c(5:6), source=moods([2, 1]))
      call values%doMoods_alloc(moods, b, c, r, a_lower=[-1])
      call check(all([lbound(b), lbound(c), lbound(r)] == [2, 5, -4]), "bounds of doMoods")
      call check(all([b, c, r] == moods([2, 1, 1, 2, 1, 2])), "doMoods")
      call values%doMoods_into(moods, b(3:2:-1), c(6:5:-1), r(-3:-4:-1), a_lower=[-1], c_lower=[5])
      call check(all([b, c, r] == moods([1, 2, 2, 1, 2, 1])), "doMoods in place")
    end block
    block
      type(c_ptr) :: b(2), c(2), r(2)
      c = opaque([2, 1])
      r = values%doOpaques(opaque([1, 2]), b, c, a_lower=[-1], c_lower=[5])
      call check(all(is_opaque([b, c, r], [2, 1, 1, 2, 1, 2])), "doOpaques")
    end block
    block
      character(12) :: b(2), c(2), r(2)
      c = strings([2, 1])
      r = values%doStrings(strings, b, c, a_lower=[-1], c_lower=[5])
      call check(all([b, c, r] == strings([2, 1, 1, 2, 1, 2])), "doStrings")
    end block
    block
      type(stage_props_Prop_t), allocatable :: a(:), b(:), c(:), r(:)
      allocate (a(2), c(5:6))
      a(:) = [stage_props_Prop_holding(1), stage_props_Prop_holding(2)]
      c(:) = [stage_props_Prop_holding(2), stage_props_Prop_holding(1)]
      call values%doProps_alloc(a, b, c, r, a_lower=[-1])
      call check(all([lbound(b), lbound(c), lbound(r)] == [2, 5, -4]), "bounds of doProps")
      call check_props([b, c, r], [2, 1, 1, 2, 1, 2])
      call release(b)
      call release(r)
      call values%doProps_into(a, b(3:2:-1), c(6:5:-1), r, a_lower=[-1], c_lower=[5])
      call check_props([b, c, r], [1, 2, 2, 1, 1, 2])
      call release(a)
      call release(b)
      call release(c)
      call release(r)
    end block
  end subroutine

  subroutine orders
    integer :: c(2, 3), d(2, 3), r(2, 3)
    c = table
    r = values%orders(table, table, c, d, a_lower=[2, -1], b_lower=[2, -1], c_lower=[2, -1])
    call check(all(c == -table) .and. all(d == table) .and. all(r == table), "orders")
  end subroutine

  subroutine dimensions
    real(c_double) :: memory(4, 3, 2)
    integer(c_int64_t) :: deep(2, 1, 1, 1, 1, 1, 3)
    logical :: flags(2, 3)
    character(6) :: words(2:3, -1:1)
    integer :: i, j, k
    memory(::2, :, :) = reshape([(((100 * i + 10 * j + k, i = 1, 2), j = 0, 2), k = -2, -1)], [2, 3, 2])
    deep = reshape([((10 * i + k, i = 1, 2), k = 7, 9)], shape(deep))
    flags = table == 29 .or. table == 20
    call values%dimensions(memory(::2, :, :), deep, flags, words, cube_lower=[1, 0, -2], &
                           deep_lower=[1, 2, 3, 4, 5, 6, 7], flags_lower=[2, -1])
    call check(all([deep] == [((-10 * i - k, i = 1, 2), k = 7, 9)]), "deep")
    call check(all(flags .neqv. (table == 29 .or. table == 20)), "flags")
    call check(all([((words(i, j) == repeat("w", i + j), i = 2, 3), j = -1, 1)]), "words")
  end subroutine

  ! Fortran reads a null array as an empty one, and gives none for an in argument.
  subroutine hollow
    integer :: none(0)
    integer, allocatable :: c(:), d(:)
    real(c_double), allocatable :: r(:)
    call values%hollow_alloc(none, none, c, d, r)
    call check(size(c) == 0 .and. size(d) == 0 .and. size(r) == 0, "hollow")
    call check(size(values%hollow(none, none, c, d)) == 0, "hollow in place")
  end subroutine

  subroutine grow
    integer, allocatable :: numbers(:)
    character(:), allocatable, save :: words(:) ! gfortran warns in error of one that is not saved
    allocate (numbers(5:6), source=[1, 2])
    allocate (character(1) :: words(5:6))
    words(:) = ["a", "b"]
    call values%grow_alloc(numbers, words)
    call check(lbound(numbers, 1) == 4 .and. all(numbers == [0, 1, 2]), "numbers")
    call check(lbound(words, 1) == 5 .and. len(words) == 6 .and. all(words == ["a     ", "b     ", "longer"]), "words")
  end subroutine

  subroutine anything
    type(sidl_array_t) :: b
    call values%anything(table, b, a_lower=[2, -1])
    call check(all(b%lower == [7]) .and. all(b%upper == [8]) .and. all(b%doubles == [0.5, 1.5]), "anything")
  end subroutine

  subroutine rarrays
    real(c_double) :: a(4, 3)
    call check(values%dot([1d0, 2d0, 3d0], [4d0, 5d0, 6d0]) == 32, "dot")
    a = -1
    a(2:3, :) = reshape([1, 2, 3, 4, 5, 6], [2, 3])
    call values%blend(2, a(2:3, :), reshape([1., 1., 2., 2., 3., 3.], [2, 3]), [0, 0, 10, 0, 100], 3)
    call check(all([a] == [-1, 11, 102, -1, -1, 23, 204, -1, -1, 35, 306, -1]), "blend")
  end subroutine

  subroutine overloads
    call check(values%add(2, 3) == 5, "add")
    call check(values%addReals(2d0, 3d0) == 5.5, "addReals")
    call check(is_text(values%addText("up ", "stage"), "upstage"), "addText")
    call check(is_text(values%addText("", ""), ""), "addText of nothing")
  end subroutine

  subroutine statics
    type(stage_props_Prop_t) :: props(2)
    call check(stage_props_Prop_alive() == 0, "none alive at first")
    call new(props(1))
    props(2) = stage_props_Prop_holding(5)
    call check_props(props, [7, 5])
    call check(stage_props_Prop_alive() == 2, "two alive")
    call release(props)
    call check(stage_props_Prop_alive() == 0, "none alive")
  end subroutine

  subroutine inheritance
    type(stage_Named_t) :: named
    type(stage_Listener_t) :: listener
    type(stage_Player_t) :: player
    type(stage_Counter_t) :: counter
    type(stage_Diary_t) :: diary
    type(stage_Actor_t) :: actor
    named = theatre%hire()
    call check(is_text(named%name(), "actor/player"), "name")
    call check(named%isType("stage.Player"), "isType")
    call cast(named, listener)
    call check(listener%is_null(), "a cast that fails")
    call cast(named, player)
    call check(player%lines() == 3, "lines")
    call check(is_text(player%describe(), "actor/player:3"), "describe")

    call cast(named, counter)
    call cast(counter, diary)
    call cast(diary, actor)
    call check(is_text(theatre%introduce(actor), "actor/player:3"), "introduce")
    call check(counter%put(5) == 105, "Counter.put")
    call check(diary%put("abc") == 108, "Diary.put")
    call check(actor%putAmount(2) == 110, "putAmount")
    call check(actor%putText("d") == 111, "putText")
    call check(is_text(actor%describe(), "actor/player:3"), "an inherited method")
    call check(actor%isSame(named), "isSame")
    call named%deleteRef()
    call player%deleteRef()
    call counter%deleteRef()
    call diary%deleteRef()
    call actor%deleteRef()
  end subroutine

  subroutine understudy
    type(audience_Understudy_t) :: extra
    call new(extra)
    call check(is_text(extra%name(), "understudy/actor/player"), "name")
    call check(is_text(theatre%introduce(extra), "understudy/actor/player:4"), "introduce")
    call check(extra%putAmount(1) == 101, "putAmount")
    call extra%deleteRef()
  end subroutine

  ! A release reaches the server in its own time.
  subroutine await_props(count)
    integer, intent(in) :: count
    integer(c_int64_t) :: start, now, rate
    call system_clock(start, rate)
    do while (theatre%propsAlive() /= count)
      call system_clock(now)
      call check(.not. is_local .and. now - start < 30 * rate, "the number of Props")
    end do
  end subroutine

  subroutine objects
    type(stage_props_Prop_t) :: a, b, c, r, none
    call await_props(0)
    a = theatre%make(1)
    c = theatre%make(5)
    call check(a%isRemote() .neqv. is_local, "isRemote")
    call await_props(2)
    r = theatre%shift(a, b, c)
    call check(r%isSame(a), "shift")
    call check_props([b, c], [5, 2])
    call await_props(3)
    call a%deleteRef()
    call b%deleteRef()
    call r%deleteRef()
    call await_props(1)

    r = theatre%shift(none, b, c)
    call check(r%is_null() .and. c%is_null(), "null results")
    call check_props([b], [2])
    call b%deleteRef()
    r = theatre%shift(none, b, c)
    call check(r%is_null() .and. b%is_null() .and. c%is_null(), "null arguments")
    call await_props(0)
  end subroutine

  subroutine copies
    type(stage_props_Prop_t) :: props(2)
    props(1) = stage_props_Prop_holding(4)
    props(2) = theatre%duplicate(props(1))
    call check(props(2)%isLocal(), "a copy")
    call check_props(props, [4, 8])
    call release(props)
  end subroutine

  integer function code_of(thrown)
    type(sidl_exception_t), intent(in) :: thrown
    type(stage_Flop_t) :: flop
    call cast(thrown, flop)
    code_of = flop%getCode()
    call flop%deleteRef()
  end function

  subroutine check_thrown(thrown, name, ancestor, note)
    type(sidl_exception_t), intent(in) :: thrown
    character(*), intent(in) :: name, ancestor, note
    call check(thrown%thrown(), name//" is thrown")
    call check(is_text(thrown%name(), name), name//", not "//thrown%name())
    call check(thrown%is(ancestor), ancestor)
    call check(.not. thrown%is("sidl.CastException"), "another class")
    call check(is_text(thrown%note(), note), note//", not "//thrown%note())
  end subroutine

  subroutine exceptions
    type(sidl_exception_t) :: e, cause
    character(:), allocatable :: text, kept
    integer, allocatable :: numbers(:)
    type(stage_props_Prop_t) :: prop
    integer :: i
    call theatre%refuse(exception=e)
    call check_thrown(e, "sidl.PreViolation", "sidl.RuntimeException", "too early")
    kept = "kept"
    call theatre%stumble_alloc(text, numbers, prop, kept, exception=e)
    call check_thrown(e, "stage.Flop", "stage.Mishap", "flop")
    call check(code_of(e) == merge(40, 41, is_local), "code")
    call check(is_text(kept, "kept") .and. len(text) == 0 .and. size(numbers) == 0 .and. prop%is_null(), "outs")
    call check(e%cause_count() == merge(0, 2, is_local), "cause_count")
    do i = 1, e%cause_count()
      cause = e%cause(i)
      call check(code_of(cause) == 40 + i, "cause")
      call check(e%cause_rank(i) == i, "cause_rank")
    end do
    i = theatre%getTotal(exception=e)
    call check(.not. e%thrown(), "a call that succeeds clears the exception")
    call await_props(0)
  end subroutine

  subroutine callbacks
    type(sidl_exception_t) :: e
    type(audience_Fan_t) :: fan
    call new(fan)
    call check(theatre%perform(fan, "bravo", .false.) == 5, "perform")
    call check(theatre%perform(fan, "bad", .true.) == -1, "perform, caught")
    call check(theatre%perform(fan, "bad", .false., e) == 0, "perform, thrown")
    call check_thrown(e, "audience.Boo", "stage.Mishap", "boo")
    call check(fan%getHeard() == 3, "getHeard")
    call fan%deleteRef()
  end subroutine

  subroutine nonblocking
    type(sidl_exception_t) :: e
    type(sidl_rmi_Ticket_t) :: good, bad
    character(:), allocatable :: text
    integer :: b(2), c(2)
    c = [1, 2]
    good = theatre%later_send(10, c)
    c(1) = -99
    bad = theatre%later_send(-1, c)
    call good%block()
    call check(good%test(), "test")
    call check(theatre%later_recv(good, text, b, c) == 11, "later_recv")
    call check(is_text(text, "later") .and. all([b, c] == [10, 20, 11, 12]) .and. good%is_null(), "its results")
    call check(theatre%later(1, text, b, c) == 2, "later")
    call check(is_text(text, "later") .and. all([b, c] == [1, 2, 12, 13]), "its results")
    call check(theatre%later_recv(bad, text, b, c, e) == 0, "a failed later_recv")
    call check_thrown(e, "stage.Mishap", "sidl.SIDLException", "negative")
    call check(all([b, c] == [1, 2, 12, 13]), "the arrays stay")
  end subroutine

  subroutine oneway
    type(sidl_exception_t) :: e
    integer :: i
    do i = 1, 3
      call theatre%post([i, 10])
    end do
    call prmi_flush(theatre)
    call check(theatre%getTotal() == 36, "post")
    call theatre%post([-1, 10])
    call prmi_flush(theatre, e)
    call check(e%is("stage.Mishap"), "prmi_flush")
    call check(theatre%getTotal() == 36, "a failed post")
  end subroutine

  subroutine independent
    type(sidl_rmi_Ticket_t) :: ticket
    integer :: i
    if (.not. is_local) call check(prmi_peer_size(theatre) == 3, "prmi_peer_size")
    do i = 0, rank
      call check(theatre%home(4 + rank) == 40 + 11 * rank, "home")
    end do
    ticket = theatre%home_send(7)
    call check(theatre%home_recv(ticket) == 70 + rank, "home_recv")
  end subroutine

  subroutine reductions
    real(c_double) :: most
    logical :: every
    complex(c_double) :: product
    integer(c_int64_t) :: least(2)
    character(:), allocatable :: who
    call check(theatre%vote(most, every, product, least, who) == merge(1, 6, is_local), "vote")
    call check(most == merge(0.5, 2.5, is_local) .and. (every .eqv. is_local) .and. is_text(who, "v"), "most")
    call check(product == cmplx(0, merge(2, -8, is_local)) .and. all(least == [0, merge(0, -2, is_local)]), "least")
  end subroutine

  subroutine layouts
    real(c_double) :: u(first:last, 2:5), x(3)
    real(c_double), allocatable :: whole(:, :)
    type(sidl_rmi_Ticket_t) :: ticket
    u = field(lbound(u), ubound(u))
    call check(grid%load(u, u_lower=lbound(u)) == 24, "load")
    call grid%fetch_alloc(whole)
    call check(all(lbound(whole) == [1, 2]) .and. all(whole == field([1, 2], [6, 5])), "fetch_alloc")
    call grid%negate(u, u_lower=lbound(u))
    call check(all(u == -whole(first:last, :)), "negate")
    call grid%fetch(u, u_lower=lbound(u))
    call check(all(u == whole(first:last, :)), "fetch, by bounds")
    ticket = grid%negate_send(u, u_lower=lbound(u))
    call grid%negate_recv(ticket, u)
    call check(all(u == -whole(first:last, :)), "negate_recv")
    call check(all(grid%squares(4) == [1, 4, 9, 16]), "squares")

    x = [1, 2, 3]
    call check(grid%stretch(x(:1 + 2 * rank), factor=2d0) == merge(1, 4, is_local), "stretch")
    call check(all(x == merge([2, 2, 3], [2, 4, 6], rank == 0)), "stretched")
  end subroutine

  subroutine cyclic
    integer(c_int64_t) :: v(3)
    v = first + [0, 1, 2]
    call grid%deal(v, v_lower=[first])
    call check(all(v == 100 * first + [0, 101, 202]), "deal")
  end subroutine

  ! This rank's block of the global array (1:6) with the elements i.
  function ramp()
    real(c_double) :: ramp(last - first + 1)
    integer :: i
    ramp = [(i, i = first, last)]
  end function

  subroutine tangent
    real(c_double) :: energy_tl
    call check(grid%energy(ramp(), 2d0, x_lower=[first]) == 182, "energy")
    call check(grid%energy_tl(ramp(), 2d0, ramp() / ramp(), 0.5d0, energy_tl, x_lower=[first], x_tl_lower=[first]) &
               == 182, "energy_tl")
    call check(energy_tl == 0.5 * 91 + 2 * 2 * 21, "the derivative")
  end subroutine

  ! Takes the part over.
  subroutine set_part(argument, part)
    character(*), intent(in) :: argument
    type(sidl_prmi_ParallelArrayPart_t), intent(inout) :: part
    call prmi_set_part(grid, argument, part)
    call part%deleteRef()
  end subroutine

  subroutine client_parts
    real(c_double) :: u(0:4, 4)
    type(sidl_prmi_ParallelArrayPart_t) :: part
    integer(c_int64_t) :: r
    r = rank
    u = -99
    u(1:3, :) = field([first, 2], [last, 5])
    call prmi_set_part(grid, "load.u", prmi_box([first, 2], [last, 5], halo=[1, 0], periodic=[.true., .false.]))
    call check(grid%load(u) == 24, "load with a halo")
    call prmi_set_part(grid, "load.u")

    call new(part)
    call part%setPartToIndices(0, [6 - r, 1 + r])
    call set_part("squares._retval", part)
    call check(all(grid%squares(6) == [6 - r, 1 + r]**2), "squares by indices")
    call prmi_set_part(grid, "squares._retval")

    call new(part)
    call part%addBox([3 * r], [3 * r + 1], [1_c_int64_t])
    call part%setBounds(0, 0_c_int64_t, 5_c_int64_t)
    call part%setFill(100d0)
    call set_part("moment.x", part)
    call check(grid%moment([-99d0, 1d0, 2d0]) == 1 + 4 + 300 + 4 + 10 + 600, "boxes")
    call prmi_set_part(grid, "moment.x")
  end subroutine

  ! Fetches into the first five rows of a local array of six, with a halo, and with the middle row masked.
  subroutine own_memory
    integer, parameter :: rows(6, 0:1) = reshape([6, 1, 0, 3, 4, 0, 3, 4, 0, 6, 1, 0], [6, 2]) ! 0: not written
    real(c_double) :: memory(6, 2:5)
    type(sidl_prmi_ParallelArrayPart_t) :: part
    integer :: j
    call new(part)
    call part%setPart(0, int(first, c_int64_t), int(last, c_int64_t), 1_c_int64_t)
    call part%setHalo(0, 1, 1)
    call part%setPeriodic(0)
    call part%setMask(0, [.true., .true., .false., .true., .true.])
    call set_part("fetch.u", part)
    memory = -99
    call grid%fetch(memory(:5, :))
    call check(all([(memory(:, j) == merge(10 * rows(:, rank) + j, -99, rows(:, rank) > 0), j = 2, 5)]), "fetch")
    call prmi_set_part(grid, "fetch.u")
  end subroutine

  subroutine server_parts
    real(c_double), parameter :: sums(6) = [8, 4, 6, 8, 10, 6]
    real(c_double) :: h(3), p(6, 2)
    h = ramp()
    call grid%smooth(h, h_lower=[first])
    call check(all(h == sums(first:last)), "smooth")
    call check(grid%pick(100 + 3 * rank + [0, 1, 2], k_lower=[3 * rank]) == 615, "pick")
    call grid%patches(p)
    call check(all([p] == [0, -1, 20, -1, 40, -1, 1, -1, 21, -1, 41, -1]), "patches")
  end subroutine

  subroutine records
    real :: x(3 - 2 * rank, 2), y(3 - 2 * rank)
    integer(c_int64_t) :: id(3)
    integer :: i
    x(:, 1) = [(real(i), i = 1, size(y))]
    x(:, 2) = real(10 + 10 * rank)
    call grid%rowSums(x, y)
    call check(all(y == sum(x, 2)), "rowSums")
    id = [1, 2, 3]
    call grid%route([2, rank, 4], id)
    call check(all(id == merge([1, 2, 3], [201, 100 * rank + 2, 103], is_local)), "route")
  end subroutine

  subroutine weights
    type(sidl_prmi_Weights_t) :: map
    type(sidl_prmi_ParallelArrayPart_t) :: part
    integer(c_int64_t) :: t
    t = rank
    map = sidl_prmi_Weights_fromLinks([t, t], [3 * t, 3 * t + 2], [0.5d0, 0.5d0])
    call map%setShapes([6_c_int64_t], [2_c_int64_t])
    call new(part)
    call part%setWeights(0, 1, map)
    call set_part("moment.x", part)
    call check(grid%moment(ramp(), x_lower=[first]) == 2 * 2 + 3 * 5, "weights")
    call prmi_set_part(grid, "moment.x")
    call map%deleteRef()
  end subroutine

  subroutine groups
    type(stage_props_Prop_t) :: members(3)
    type(sidl_prmi_Group_t) :: group
    real(c_double), target :: x(3), total(2), each(2, 3)
    integer, target :: sums(3), most
    integer :: i
    character(8), target :: labels(3)
    call new(group)
    do i = 1, 3
      if (i < 3) members(i) = theatre%make(i)
      if (i == 3) members(i) = stage_props_Prop_holding(3)
      call group%add(members(i))
    end do
    x = [0.5, 1.5, 2.5]
    call prmi_group_call(group, "apply", prmi_same(10), prmi_gather(x), prmi_gather(sums))
    call check(all(x == [0.5, 3.0, 7.5]) .and. all(sums == [11, 12, 13]), "apply")
    call prmi_group_call(group, "getValue", prmi_reduce(prmi_max, most))
    call check(most == 3, "getValue")
    call prmi_group_call(group, "label", prmi_same("no."), prmi_gather(labels))
    call check(all(labels == ["no.1", "no.2", "no.3"]), "label")
    call prmi_group_call(group, "scaled", prmi_same([1d0, 0.5d0]), prmi_reduce(prmi_sum, total))
    call check(all(total == [6, 3]), "scaled, reduced")
    call prmi_group_call(group, "scaled", prmi_each(spread([1d0, 0.5d0], 2, 3)), prmi_gather(each))
    call check(all([each] == [1.0, 0.5, 2.0, 1.0, 3.0, 1.5]), "scaled, gathered")
    call group%deleteRef()
    call release(members)
  end subroutine

  ! A server of two ranks beside that of three, under the same names.
  subroutine jobs
    type(sidl_prmi_Job_t) :: job
    type(sidl_BaseInterface_t) :: object
    type(stage_Theatre_t) :: other
    type(sidl_exception_t) :: e
    call new(job)
    call job%setRanks(2)
    call job%setMemoryPerRank(2_c_int64_t**20)
    call job%start([character(len(job_command)) :: job_command, "two words"])
    object = job%connect("theatre")
    call cast(object, other)
    call object%deleteRef()
    call check(prmi_peer_size(other) == 2, "the job's ranks")
    call check(other%getTotal() == 0, "the job's total")
    call other%deleteRef()

    call job%stop()
    call check(job%wait() == 143, "the job's status")
    object = job%connect("theatre", exception=e)
    call check(e%is("sidl.prmi.JobException") .and. object%is_null(), "a job that has ended")
    call job%deleteRef()
  end subroutine

  subroutine play(scene, name, runs)
    procedure(scalars) :: scene
    character(*), intent(in) :: name
    logical, intent(in) :: runs
    if (.not. runs) return
    call scene
    if (rank == 0) print "(a)", name
    flush (output_unit)
  end subroutine

  subroutine scenes_client(local) bind(C)
    integer(c_int), value :: local
    character(64) :: name
    is_local = local /= 0
    rank = scenes_rank()
    first = 1 + 3 * rank
    last = merge(6, first + 2, is_local)
    if (is_local) then
      call new(values)
      call new(theatre)
      call new(grid)
    else
      name = "values"
      call connectNamed(values, name)
      call connectNamed(theatre, "theatre")
      call connectNamed(grid, "grid")
    end if

    call play(scalars, "scalars", .true.)
    call play(structs, "structs", .true.)
    call play(arrays, "arrays", .true.)
    call play(orders, "orders", .true.)
    call play(dimensions, "dimensions", .true.)
    call play(hollow, "hollow", .true.)
    call play(grow, "grow", .true.)
    call play(anything, "anything", .true.)
    call play(rarrays, "rarrays", .true.)
    call play(overloads, "overloads", .true.)
    call play(statics, "statics", is_local)
    call play(inheritance, "inheritance", .true.)
    call play(understudy, "understudy", is_local)
    call play(objects, "objects", .true.)
    call play(copies, "copies", .true.)
    call play(exceptions, "exceptions", .true.)
    call play(callbacks, "callbacks", .true.)
    call play(nonblocking, "nonblocking", .true.)
    call play(oneway, "oneway", .not. is_local)
    call play(independent, "independent", .true.)
    call play(reductions, "reductions", .true.)
    call play(layouts, "layouts", .true.)
    call play(cyclic, "cyclic", .not. is_local)
    call play(tangent, "tangent", .true.)
    call play(client_parts, "client_parts", .not. is_local)
    call play(own_memory, "own_memory", .not. is_local)
    call play(server_parts, "server_parts", .not. is_local)
    call play(records, "records", .true.)
    call play(weights, "weights", .not. is_local)
    call play(groups, "groups", .true.)
    call get_environment_variable("SCENES_JOB", job_command)
    call play(jobs, "jobs", job_command /= "")

    call values%deleteRef()
    call theatre%deleteRef()
    call grid%deleteRef()
    call prmi_finalize()
    call check(stage_props_Prop_alive() == 0, "a Prop is left")
  end subroutine
end module
