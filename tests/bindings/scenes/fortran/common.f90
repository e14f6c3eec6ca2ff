! What the Fortran client and server share: checks, and the samples that stage.sidl describes.
module common
  use, intrinsic :: iso_c_binding
  use prmi
  use stage
  use stage_props
  implicit none

  ! Each list is [X, Y].
  logical, parameter :: bools(2) = [.true., .false.]
  character, parameter :: chars(2) = ["~", " "]
  integer, parameter :: ints(2) = [huge(0), ibset(0, 31)]
  integer(c_int64_t), parameter :: longs(2) = [huge(0_c_int64_t), ibset(0_c_int64_t, 63)]
  real, parameter :: floats(2) = [huge(0.0), -tiny(0.0)]
  real(c_double), parameter :: doubles(2) = [huge(0d0), -tiny(0d0)]
  complex, parameter :: fcomplexes(2) = [cmplx(floats(1), floats(2)), (-1.5, 2.5)]
  complex(c_double), parameter :: dcomplexes(2) = [cmplx(doubles(1), doubles(2), c_double), (-1.5d0, 2.5d0)]
  integer(c_intptr_t), parameter :: addresses(2) = [2_c_intptr_t**40 + 8, 0_c_intptr_t]
  character(10), parameter :: strings(2) = [" two words", "          "]
  integer, parameter :: moods(2) = [stage_Mood_sour, stage_Mood_glad]
  integer, parameter :: table(2, 3) = reshape([19, 29, 20, 30, 21, 31], [2, 3])

  interface
    function scenes_rank() bind(C)
      import
      integer(c_int) :: scenes_rank
    end function
    function scenes_size() bind(C)
      import
      integer(c_int) :: scenes_size
    end function
  end interface

contains

  subroutine check(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (.not. holds) error stop "wrong: "//what
  end subroutine

  ! Unlike ==, this counts trailing blanks.
  logical function is_text(text, wanted)
    character(*), intent(in) :: text, wanted
    is_text = len(text) == len(wanted) .and. text == wanted
  end function

  elemental function opaque(i)
    integer, intent(in) :: i
    type(c_ptr) :: opaque
    opaque = transfer(addresses(i), opaque)
  end function

  elemental logical function is_opaque(pointer, i)
    type(c_ptr), intent(in) :: pointer
    integer, intent(in) :: i
    is_opaque = transfer(pointer, addresses(i)) == addresses(i)
  end function

  logical function is_point(point, x, tag)
    type(stage_Point_t), intent(in) :: point
    real(c_double), intent(in) :: x
    character, intent(in) :: tag
    is_point = point%x == x .and. point%tag == tag
  end function

  function new_record(k) result(record)
    integer, intent(in) :: k
    type(stage_Record_t) :: record
    record%flag = mod(k, 2) == 1
    record%count = k * 2_c_int64_t**40
    record%z = cmplx(k, -k, c_double)
    record%label = repeat("r", k)//"  "
    record%mood = merge(stage_Mood_glad, stage_Mood_sour, record%flag)
    record%point = stage_Point_t(k + 0.5d0, "p")
    allocate (record%list(-1:0), source=[k, k + 1])
    record%prop = stage_props_Prop_holding(k)
  end function

  subroutine check_record(record, k)
    type(stage_Record_t), intent(in) :: record
    integer, intent(in) :: k
    call check((record%flag .eqv. mod(k, 2) == 1) .and. record%count == k * 2_c_int64_t**40, "record's numbers")
    call check(record%z == cmplx(k, -k, c_double) .and. is_text(record%label, repeat("r", k)), "record's label")
    call check(record%mood == merge(stage_Mood_glad, stage_Mood_sour, record%flag), "record's mood")
    call check(is_point(record%point, k + 0.5d0, "p"), "record's point")
    call check(all(lbound(record%list) == -1) .and. all(record%list == [k, k + 1]), "record's list")
    call check(record%prop%getValue() == k, "record's prop")
  end subroutine

  subroutine check_props(props, values)
    type(stage_props_Prop_t), intent(in) :: props(:)
    integer, intent(in) :: values(:)
    integer :: i
    call check(size(props) == size(values), "number of props")
    do i = 1, size(props)
      call check(props(i)%getValue() == values(i), "props")
    end do
  end subroutine

  subroutine release(props)
    type(stage_props_Prop_t), intent(inout) :: props(:)
    integer :: i
    do i = 1, size(props)
      call props(i)%deleteRef()
    end do
  end subroutine

  ! Those rows and columns of the field.
  function field(lower, upper)
    integer, intent(in) :: lower(2), upper(2)
    real(c_double) :: field(upper(1) - lower(1) + 1, upper(2) - lower(2) + 1)
    integer :: i, j
    field = reshape([((10 * i + j, i = lower(1), upper(1)), j = lower(2), upper(2))], shape(field))
  end function
end module
