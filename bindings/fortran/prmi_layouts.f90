! Layouts: parts, and a method's share of its results.
module prmi_layouts
  use, intrinsic :: iso_c_binding
  use sidl_glue
  use sidl_prmi
  use sidl_strings
  implicit none
  private
  public :: prmi_box, prmi_set_part, prmi_get_part, prmi_new_array
  public :: setProxyArrayPart, setObjectArrayPart

  ! The usual part, as a plain value: a range of global indices in each dimension.
  type, public :: prmi_box_t
    private
    integer(c_int64_t), allocatable :: lower(:), upper(:), global_lower(:), global_upper(:)
    integer, allocatable :: halo(:)
    logical, allocatable :: periodic(:)
  end type

  ! prmi_box(lower, upper [, halo, periodic, global_lower, global_upper])
  interface prmi_box
    module procedure box_int, box_long
  end interface

  ! prmi_set_part(proxy_or_object, arg [, part]), for a box or a ParallelArrayPart. None brings the default back.
  interface prmi_set_part
    module procedure set_box, set_part
  end interface

  ! prmi_new_array(arg, lower, upper, array) allocates this rank's share of an out array with those global bounds.
  interface prmi_new_array
    module procedure new_logical, new_character, new_int, new_long, new_float, new_double, new_fcomplex, &
      new_dcomplex, new_logical_64, new_character_64, new_int_64, new_long_64, new_float_64, new_double_64, &
      new_fcomplex_64, new_dcomplex_64
  end interface

  interface
    subroutine sidl_parallel_set_parts(object, is_proxy, argument, parts, ex) bind(C)
      import
      type(c_ptr), value :: object, parts
      integer(c_int), value :: is_proxy
      character(kind=c_char), intent(in) :: argument(*)
      type(c_ptr), intent(out) :: ex
    end subroutine
    subroutine c_set_part(object, arg, part, ex) bind(C, name="prmi_set_part")
      import
      type(c_ptr), value :: object, part
      character(kind=c_char), intent(in) :: arg(*)
      type(c_ptr), intent(out) :: ex
    end subroutine
    function c_get_part(arg, ex) bind(C, name="prmi_get_part")
      import
      character(kind=c_char), intent(in) :: arg(*)
      type(c_ptr), intent(out) :: ex
      type(c_ptr) :: c_get_part
    end function
    function prmi_fortran_share(arg, dimen, lower, upper, ex) bind(C)
      import
      character(kind=c_char), intent(in) :: arg(*)
      integer(c_int32_t), value :: dimen
      type(sidl_view_t) :: lower, upper
      type(c_ptr), intent(out) :: ex
      type(sidl_bounds_t) :: prmi_fortran_share
    end function
  end interface

contains

  pure recursive function box_int(lower, upper, halo, periodic, global_lower, global_upper) result(box)
    integer(c_int32_t), intent(in) :: lower(:), upper(:)
    integer(c_int32_t), intent(in), optional :: global_lower(:), global_upper(:)
    include 'box.inc'
  end function

  pure recursive function box_long(lower, upper, halo, periodic, global_lower, global_upper) result(box)
    integer(c_int64_t), intent(in) :: lower(:), upper(:)
    integer(c_int64_t), intent(in), optional :: global_lower(:), global_upper(:)
    include 'box.inc'
  end function

  pure recursive function is_whole(box)
    type(prmi_box_t), intent(in) :: box
    logical :: is_whole
    is_whole = allocated(box%lower) .and. (allocated(box%global_upper) .or. .not. allocated(box%global_lower))
    if (is_whole) is_whole = size(box%upper) == size(box%lower)
    if (is_whole .and. allocated(box%halo)) is_whole = size(box%halo) == size(box%lower)
    if (is_whole .and. allocated(box%periodic)) is_whole = size(box%periodic) == size(box%lower)
    if (is_whole .and. allocated(box%global_lower)) is_whole = size(box%global_lower) == size(box%lower)
    if (is_whole .and. allocated(box%global_upper)) is_whole = size(box%global_upper) == size(box%lower)
  end function

  recursive subroutine describe(box, d, part, failure)
    type(prmi_box_t), intent(in) :: box
    integer, intent(in) :: d
    type(sidl_prmi_ParallelArrayPart_t), intent(in) :: part
    type(sidl_exception_t), intent(inout) :: failure
    integer(c_int64_t) :: origin
    integer(c_int32_t) :: dim
    dim = int(d - 1, c_int32_t)
    call part%setPart(dim, box%lower(d), box%upper(d), 1_c_int64_t, failure)
    if (allocated(box%halo) .and. .not. failure%thrown()) then
      if (box%halo(d) /= 0) call part%setHalo(dim, int(box%halo(d), c_int32_t), int(box%halo(d), c_int32_t), failure)
    end if
    if (allocated(box%periodic) .and. .not. failure%thrown()) then
      if (box%periodic(d)) call part%setPeriodic(dim, failure)
    end if
    origin = 1
    if (allocated(box%global_lower)) origin = box%global_lower(d)
    if (allocated(box%global_upper) .and. .not. failure%thrown()) &
      call part%setBounds(dim, origin, box%global_upper(d), failure)
  end subroutine

  ! A rank whose box is wrong still takes part, so that the others do not wait for it.
  recursive subroutine set_box(proxy_or_object, arg, part, exception)
    class(sidl_object_t), intent(in) :: proxy_or_object
    character(*), intent(in) :: arg
    type(prmi_box_t), intent(in) :: part
    type(sidl_exception_t), intent(inout), optional, target :: exception
    type(sidl_prmi_ParallelArrayPart_t) :: made
    type(sidl_exception_t) :: failure
    integer :: d
    call new(made, failure)
    if (is_whole(part)) then
      do d = 1, size(part%lower)
        if (.not. failure%thrown()) call describe(part, d, made, failure)
      end do
    else
      call prmi_throw(failure, "sidl.prmi.LayoutException", "the box for '"//trim(arg)// &
        "' needs an entry for each dimension in each of its lists, and global_upper if it has global_lower.")
    end if
    if (failure%thrown()) call made%deleteRef()
    if (present(exception) .or. .not. failure%thrown()) call set_part(proxy_or_object, arg, made, exception)
    call made%deleteRef()
    if (failure%thrown()) call sidl_report(sidl_retain(failure%sidl_pointer), exception)
  end subroutine

  recursive subroutine set_part(proxy_or_object, arg, part, exception)
    class(sidl_object_t), intent(in) :: proxy_or_object
    character(*), intent(in) :: arg
    type(sidl_prmi_ParallelArrayPart_t), intent(in), optional :: part
    type(c_ptr) :: given
    type(sidl_exception_t), intent(inout), optional, target :: exception
    type(c_ptr) :: ex
    given = c_null_ptr
    if (present(part)) given = part%sidl_pointer
    call c_set_part(proxy_or_object%sidl_pointer, sidl_c_string(arg), given, ex)
    call sidl_report(ex, exception)
  end subroutine

  recursive function prmi_get_part(arg, exception) result(part)
    character(*), intent(in) :: arg
    type(sidl_exception_t), intent(inout), optional, target :: exception
    type(sidl_prmi_ParallelArrayPart_t) :: part
    type(c_ptr) :: ex
    part%sidl_pointer = c_get_part(sidl_c_string(arg), ex)
    call sidl_report(ex, exception)
  end function

  recursive subroutine set_parts(self, is_proxy, arg, parts, exception)
    class(sidl_object_t), intent(in) :: self
    character(*), intent(in) :: arg
    type(sidl_prmi_ParallelArrayPart_t), intent(in), target :: parts(:)
    integer(c_int), intent(in) :: is_proxy
    type(sidl_exception_t), intent(inout), optional, target :: exception
    type(c_ptr) :: list, ex
    list = sidl_list(sidl_view(parts), sidl_kind_object, ex)
    if (.not. c_associated(ex)) call sidl_parallel_set_parts(self%sidl_pointer, is_proxy, sidl_c_string(arg), list, ex)
    call sidl_drop_list(list)
    call sidl_report(ex, exception)
  end subroutine

  recursive subroutine setProxyArrayPart(self, arg, parts, exception)
    class(sidl_object_t), intent(in) :: self
    character(*), intent(in) :: arg
    type(sidl_prmi_ParallelArrayPart_t), intent(in), target :: parts(:)
    type(sidl_exception_t), intent(inout), optional, target :: exception
    call set_parts(self, 1_c_int, arg, parts, exception)
  end subroutine

  recursive subroutine setObjectArrayPart(self, arg, parts, exception)
    class(sidl_object_t), intent(in) :: self
    character(*), intent(in) :: arg
    type(sidl_prmi_ParallelArrayPart_t), intent(in), target :: parts(:)
    type(sidl_exception_t), intent(inout), optional, target :: exception
    call set_parts(self, 0_c_int, arg, parts, exception)
  end subroutine

  recursive subroutine new_logical(arg, lower, upper, array, exception)
    logical, allocatable, intent(out) :: array(..)
    logical, parameter :: zero = .false.
    integer(c_int32_t), intent(in), target :: lower(:), upper(:)
    include 'new_array.inc'
  end subroutine

  recursive subroutine new_character(arg, lower, upper, array, exception)
    character, allocatable, intent(out) :: array(..)
    character, parameter :: zero = c_null_char
    integer(c_int32_t), intent(in), target :: lower(:), upper(:)
    include 'new_array.inc'
  end subroutine

  recursive subroutine new_int(arg, lower, upper, array, exception)
    integer(c_int32_t), allocatable, intent(out) :: array(..)
    integer(c_int32_t), parameter :: zero = 0
    integer(c_int32_t), intent(in), target :: lower(:), upper(:)
    include 'new_array.inc'
  end subroutine

  recursive subroutine new_long(arg, lower, upper, array, exception)
    integer(c_int64_t), allocatable, intent(out) :: array(..)
    integer(c_int64_t), parameter :: zero = 0
    integer(c_int32_t), intent(in), target :: lower(:), upper(:)
    include 'new_array.inc'
  end subroutine

  recursive subroutine new_float(arg, lower, upper, array, exception)
    real(c_float), allocatable, intent(out) :: array(..)
    real(c_float), parameter :: zero = 0
    integer(c_int32_t), intent(in), target :: lower(:), upper(:)
    include 'new_array.inc'
  end subroutine

  recursive subroutine new_double(arg, lower, upper, array, exception)
    real(c_double), allocatable, intent(out) :: array(..)
    real(c_double), parameter :: zero = 0
    integer(c_int32_t), intent(in), target :: lower(:), upper(:)
    include 'new_array.inc'
  end subroutine

  recursive subroutine new_fcomplex(arg, lower, upper, array, exception)
    complex(c_float_complex), allocatable, intent(out) :: array(..)
    complex(c_float_complex), parameter :: zero = 0
    integer(c_int32_t), intent(in), target :: lower(:), upper(:)
    include 'new_array.inc'
  end subroutine

  recursive subroutine new_dcomplex(arg, lower, upper, array, exception)
    complex(c_double_complex), allocatable, intent(out) :: array(..)
    complex(c_double_complex), parameter :: zero = 0
    integer(c_int32_t), intent(in), target :: lower(:), upper(:)
    include 'new_array.inc'
  end subroutine

  recursive subroutine new_logical_64(arg, lower, upper, array, exception)
    logical, allocatable, intent(out) :: array(..)
    logical, parameter :: zero = .false.
    integer(c_int64_t), intent(in), target :: lower(:), upper(:)
    include 'new_array.inc'
  end subroutine

  recursive subroutine new_character_64(arg, lower, upper, array, exception)
    character, allocatable, intent(out) :: array(..)
    character, parameter :: zero = c_null_char
    integer(c_int64_t), intent(in), target :: lower(:), upper(:)
    include 'new_array.inc'
  end subroutine

  recursive subroutine new_int_64(arg, lower, upper, array, exception)
    integer(c_int32_t), allocatable, intent(out) :: array(..)
    integer(c_int32_t), parameter :: zero = 0
    integer(c_int64_t), intent(in), target :: lower(:), upper(:)
    include 'new_array.inc'
  end subroutine

  recursive subroutine new_long_64(arg, lower, upper, array, exception)
    integer(c_int64_t), allocatable, intent(out) :: array(..)
    integer(c_int64_t), parameter :: zero = 0
    integer(c_int64_t), intent(in), target :: lower(:), upper(:)
    include 'new_array.inc'
  end subroutine

  recursive subroutine new_float_64(arg, lower, upper, array, exception)
    real(c_float), allocatable, intent(out) :: array(..)
    real(c_float), parameter :: zero = 0
    integer(c_int64_t), intent(in), target :: lower(:), upper(:)
    include 'new_array.inc'
  end subroutine

  recursive subroutine new_double_64(arg, lower, upper, array, exception)
    real(c_double), allocatable, intent(out) :: array(..)
    real(c_double), parameter :: zero = 0
    integer(c_int64_t), intent(in), target :: lower(:), upper(:)
    include 'new_array.inc'
  end subroutine

  recursive subroutine new_fcomplex_64(arg, lower, upper, array, exception)
    complex(c_float_complex), allocatable, intent(out) :: array(..)
    complex(c_float_complex), parameter :: zero = 0
    integer(c_int64_t), intent(in), target :: lower(:), upper(:)
    include 'new_array.inc'
  end subroutine

  recursive subroutine new_dcomplex_64(arg, lower, upper, array, exception)
    complex(c_double_complex), allocatable, intent(out) :: array(..)
    complex(c_double_complex), parameter :: zero = 0
    integer(c_int64_t), intent(in), target :: lower(:), upper(:)
    include 'new_array.inc'
  end subroutine
end module
