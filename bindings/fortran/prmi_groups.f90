! Calls every member of a group by a method's name.
module prmi_groups
  use, intrinsic :: iso_c_binding
  use sidl_glue
  use sidl_prmi
  use sidl_strings
  implicit none
  private
  public :: prmi_group_call, prmi_same, prmi_each, prmi_gather, prmi_reduce

  ! enum prmi_operation, and enum prmi_marker_role
  integer, parameter, public :: prmi_sum = 1, prmi_prod = 2, prmi_min = 3, prmi_max = 4, prmi_and = 5, prmi_or = 6
  integer(c_int32_t), parameter :: same = 1, each = 2, gather = 3, reduce = 4

  ! struct prmi_fortran_marker
  type, bind(C) :: use_t
    integer(c_int32_t) :: role = 0, operation = 0
    integer(c_int64_t) :: count = 1
  end type

  ! A value or a list, copied, since the variable may be a temporary.
  type :: copy_t
    type(sidl_view_t) :: view
    integer(c_int64_t), allocatable :: elements(:)
  end type

  ! An argument of a group call is one marker with a copy, or else a marker for each element of the variable. Only
  ! single elements are sure to be passed as they are, and not as a temporary array.
  type, public :: prmi_marker_t
    private
    integer(c_int32_t) :: role = 0, operation = 0, kind = 0
    integer(c_intptr_t) :: address = 0, size = 0
    type(copy_t), allocatable :: copy
    class(sidl_struct_t), pointer :: struct => null()
  end type

  type :: argument_t
    type(use_t) :: use
    type(sidl_view_t) :: view
    type(prmi_marker_t), pointer :: markers(:)
  end type

  interface prmi_same
    module procedure same_logical, same_character, same_int, same_long, same_float, same_double, same_fcomplex, &
      same_dcomplex, same_opaque, same_object, same_struct
  end interface
  interface prmi_each
    module procedure each_logical, each_character, each_int, each_long, each_float, each_double, each_fcomplex, &
      each_dcomplex, each_opaque, each_object, each_struct
  end interface

  interface
    function c_begin(group, method, count, uses, ex) bind(C, name="prmi_fortran_group_begin")
      import
      type(c_ptr), value :: group
      character(kind=c_char), intent(in) :: method(*)
      integer(c_int32_t), value :: count
      type(use_t), intent(in) :: uses(*)
      type(c_ptr), intent(out) :: ex
      type(c_ptr) :: c_begin
    end function
    function c_size(round) bind(C, name="prmi_fortran_group_size")
      import
      type(c_ptr), value :: round
      integer(c_int64_t) :: c_size
    end function
    function c_select(round, number, index_, is_put) bind(C, name="prmi_fortran_group_select")
      import
      type(c_ptr), value :: round
      integer(c_int64_t), value :: number
      integer(c_int32_t), value :: index_
      logical(c_bool), value :: is_put
      type(c_ptr) :: c_select
    end function
    subroutine c_invoke(round) bind(C, name="prmi_fortran_group_invoke")
      import
      type(c_ptr), value :: round
    end subroutine
    function c_end(round) bind(C, name="prmi_fortran_group_end")
      import
      type(c_ptr), value :: round
      type(c_ptr) :: c_end
    end function
    subroutine c_pack(view, copy) bind(C, name="prmi_fortran_pack")
      import
      type(sidl_view_t), intent(inout) :: view
      integer(c_int64_t), intent(out) :: copy(*)
    end subroutine
  end interface

contains

  ! There is a marker for each parameter, then one for a result.
  recursive subroutine prmi_group_call(group, method, m1, m2, m3, m4, m5, m6, m7, m8, m9, m10, m11, m12, m13, m14, &
                                       m15, m16, exception)
    class(sidl_prmi_Group_t), intent(in) :: group
    character(*), intent(in) :: method
    type(prmi_marker_t), intent(in), optional, target :: m1(..), m2(..), m3(..), m4(..), m5(..), m6(..), m7(..), &
      m8(..), m9(..), m10(..), m11(..), m12(..), m13(..), m14(..), m15(..), m16(..)
    type(sidl_exception_t), intent(inout), optional, target :: exception
    type(argument_t) :: arguments(16)
    type(use_t) :: uses(16)
    integer(c_int32_t) :: count
    type(c_ptr) :: round, ex
    count = 0
    if (present(m1)) call add(m1)
    if (present(m2)) call add(m2)
    if (present(m3)) call add(m3)
    if (present(m4)) call add(m4)
    if (present(m5)) call add(m5)
    if (present(m6)) call add(m6)
    if (present(m7)) call add(m7)
    if (present(m8)) call add(m8)
    if (present(m9)) call add(m9)
    if (present(m10)) call add(m10)
    if (present(m11)) call add(m11)
    if (present(m12)) call add(m12)
    if (present(m13)) call add(m13)
    if (present(m14)) call add(m14)
    if (present(m15)) call add(m15)
    if (present(m16)) call add(m16)
    round = c_begin(group%sidl_pointer, sidl_c_string(method), count, uses, ex)
    if (c_associated(round)) then
      call move_all(.true._c_bool)
      call c_invoke(round)
      call move_all(.false._c_bool)
      ex = c_end(round)
    end if
    call sidl_report(ex, exception)
  contains
    recursive subroutine add(markers)
      type(prmi_marker_t), intent(in), target :: markers(..)
      count = count + 1_c_int32_t
      call describe(arguments(count), markers)
      uses(count) = arguments(count)%use
    end subroutine

    recursive subroutine move_all(is_put)
      logical(c_bool), intent(in) :: is_put
      type(c_ptr) :: call_
      integer(c_int64_t) :: number
      integer :: i
      do number = 1, c_size(round)
        do i = 1, count
          call_ = c_select(round, number, int(i, c_int32_t), is_put)
          if (c_associated(call_)) call move(arguments(i), number, call_, i, is_put)
        end do
      end do
    end subroutine
  end subroutine

  pure recursive function is_list(argument)
    type(argument_t), intent(in) :: argument
    logical :: is_list
    is_list = any(argument%use%role == [each, gather]) .and. argument%view%dimen > 0 .and. argument%view%dimen <= 7
  end function

  ! The markers are a function's result, and so contiguous.
  recursive subroutine describe(argument, markers)
    type(argument_t), intent(out) :: argument
    type(prmi_marker_t), intent(in), target :: markers(..)
    integer :: d
    associate (view => argument%view)
      view = sidl_view_t(0, 0, transfer(.true., 0), 0, int(rank(markers), c_int32_t), -1, 1, 1, 0)
      do d = 1, min(rank(markers), 7)
        view%length(d) = size(markers, d, c_int64_t)
      end do
      argument%use%role = gather
      nullify (argument%markers)
      if (size(markers) > 0) call c_f_pointer(c_loc(markers), argument%markers, [size(markers, kind=c_int64_t)])
      if (size(markers) > 0) call take_elements(argument, argument%markers(1))
      if (is_list(argument)) argument%use%count = view%length(view%dimen)
    end associate
  end subroutine

  recursive subroutine take_elements(argument, first)
    type(argument_t), intent(inout) :: argument
    type(prmi_marker_t), intent(in), target :: first
    integer :: d
    argument%use = use_t(first%role, first%operation, 1)
    if (allocated(first%copy) .and. argument%view%dimen == 0) then
      argument%view = first%copy%view
      argument%view%first = transfer(c_loc(first%copy%elements), first%address)
      return
    end if
    argument%view%first = first%address
    argument%view%size = first%size
    argument%view%kind = first%kind
    do d = 1, min(argument%view%dimen, 7_c_int32_t)
      if (argument%view%length(d) > 1) &
        argument%view%step(d) = argument%markers(1 + product(argument%view%length(:d - 1)))%address - first%address
    end do
  end subroutine

  ! Puts or gets the value for call `number`, which in a list is that of its last dimension.
  recursive subroutine move(argument, number, call_, i, is_put)
    type(argument_t), intent(in) :: argument
    integer(c_int64_t), intent(in) :: number
    type(c_ptr), intent(in) :: call_
    integer, intent(in) :: i
    logical(c_bool), intent(in) :: is_put
    class(sidl_struct_t), pointer :: struct
    type(sidl_view_t) :: view
    view = argument%view
    if (is_list(argument)) then
      view%first = view%first + (number - 1) * view%step(view%dimen)
      view%dimen = view%dimen - 1_c_int32_t
    end if
    nullify (struct)
    if (associated(argument%markers) .and. view%dimen == 0) &
      struct => argument%markers(min(number, size(argument%markers, kind=c_int64_t)))%struct
    if (associated(struct) .and. is_put) then
      call struct%sidl_put(call_, i)
    else if (associated(struct)) then
      call struct%sidl_get(call_, i)
    else if (is_put) then
      call sidl_put(call_, i, view)
    else
      call sidl_get(call_, i, view)
    end if
  end subroutine

  recursive subroutine mark(marker, role, view)
    type(prmi_marker_t), intent(inout) :: marker
    integer(c_int32_t), intent(in) :: role
    type(sidl_view_t), intent(in) :: view
    marker%role = role
    allocate (marker%copy)
    marker%copy%view = view
    allocate (marker%copy%elements(product(view%length) * view%size / 8 + 1))
    call c_pack(marker%copy%view, marker%copy%elements)
  end subroutine

  impure elemental function prmi_gather(a) result(marker)
    class(*), intent(inout), target :: a
    type(prmi_marker_t) :: marker
    type(sidl_view_t) :: view
    view%kind = 0
    view%size = 0
    marker%role = gather
    marker%address = sidl_element_at(a, view)
    marker%kind = view%kind
    marker%size = view%size
    select type (a)
    class is (sidl_struct_t)
      marker%struct => a
    end select
  end function

  impure elemental function prmi_reduce(operation, a) result(marker)
    integer, intent(in) :: operation
    class(*), intent(inout), target :: a
    type(prmi_marker_t) :: marker
    marker = prmi_gather(a)
    marker%role = reduce
    marker%operation = int(operation, c_int32_t)
  end function

  recursive function same_logical(a) result(marker)
    logical, intent(in), target :: a(..)
    type(prmi_marker_t) :: marker
    call mark(marker, same, sidl_view(a))
  end function

  recursive function same_character(a) result(marker)
    character(*), intent(in), target :: a(..)
    type(prmi_marker_t) :: marker
    call mark(marker, same, sidl_view(a))
  end function

  recursive function same_int(a) result(marker)
    integer(c_int32_t), intent(in), target :: a(..)
    type(prmi_marker_t) :: marker
    call mark(marker, same, sidl_view(a))
  end function

  recursive function same_long(a) result(marker)
    integer(c_int64_t), intent(in), target :: a(..)
    type(prmi_marker_t) :: marker
    call mark(marker, same, sidl_view(a))
  end function

  recursive function same_float(a) result(marker)
    real(c_float), intent(in), target :: a(..)
    type(prmi_marker_t) :: marker
    call mark(marker, same, sidl_view(a))
  end function

  recursive function same_double(a) result(marker)
    real(c_double), intent(in), target :: a(..)
    type(prmi_marker_t) :: marker
    call mark(marker, same, sidl_view(a))
  end function

  recursive function same_fcomplex(a) result(marker)
    complex(c_float_complex), intent(in), target :: a(..)
    type(prmi_marker_t) :: marker
    call mark(marker, same, sidl_view(a))
  end function

  recursive function same_dcomplex(a) result(marker)
    complex(c_double_complex), intent(in), target :: a(..)
    type(prmi_marker_t) :: marker
    call mark(marker, same, sidl_view(a))
  end function

  recursive function same_opaque(a) result(marker)
    type(c_ptr), intent(in), target :: a
    type(prmi_marker_t) :: marker
    call mark(marker, same, sidl_view_pointer(a))
  end function

  recursive function same_object(a) result(marker)
    class(sidl_object_t), intent(in), target :: a
    type(prmi_marker_t) :: marker
    call mark(marker, same, sidl_view(a))
  end function

  recursive function same_struct(a) result(marker)
    class(sidl_struct_t), pointer, intent(in) :: a
    type(prmi_marker_t) :: marker
    marker%role = same
    marker%struct => a
  end function

  recursive function each_logical(a) result(marker)
    logical, intent(in), target :: a(..)
    type(prmi_marker_t) :: marker
    call mark(marker, each, sidl_view(a))
  end function

  recursive function each_character(a) result(marker)
    character(*), intent(in), target :: a(..)
    type(prmi_marker_t) :: marker
    call mark(marker, each, sidl_view(a))
  end function

  recursive function each_int(a) result(marker)
    integer(c_int32_t), intent(in), target :: a(..)
    type(prmi_marker_t) :: marker
    call mark(marker, each, sidl_view(a))
  end function

  recursive function each_long(a) result(marker)
    integer(c_int64_t), intent(in), target :: a(..)
    type(prmi_marker_t) :: marker
    call mark(marker, each, sidl_view(a))
  end function

  recursive function each_float(a) result(marker)
    real(c_float), intent(in), target :: a(..)
    type(prmi_marker_t) :: marker
    call mark(marker, each, sidl_view(a))
  end function

  recursive function each_double(a) result(marker)
    real(c_double), intent(in), target :: a(..)
    type(prmi_marker_t) :: marker
    call mark(marker, each, sidl_view(a))
  end function

  recursive function each_fcomplex(a) result(marker)
    complex(c_float_complex), intent(in), target :: a(..)
    type(prmi_marker_t) :: marker
    call mark(marker, each, sidl_view(a))
  end function

  recursive function each_dcomplex(a) result(marker)
    complex(c_double_complex), intent(in), target :: a(..)
    type(prmi_marker_t) :: marker
    call mark(marker, each, sidl_view(a))
  end function

  recursive function each_opaque(a) result(marker)
    type(c_ptr), intent(in), target :: a(..)
    type(prmi_marker_t) :: marker
    call mark(marker, each, sidl_view(a))
  end function

  impure elemental function each_object(a) result(marker)
    class(sidl_object_t), intent(inout), target :: a
    type(prmi_marker_t) :: marker
    marker = prmi_gather(a)
    marker%role = each
  end function

  impure elemental function each_struct(a) result(marker)
    class(sidl_struct_t), intent(inout), target :: a
    type(prmi_marker_t) :: marker
    marker%role = each
    marker%struct => a
  end function
end module
