! What generated code does to make a call or to run one. prmi_fortran.h says what each C function promises.
module sidl_calls
  use, intrinsic :: iso_c_binding
  use sidl_exceptions
  use sidl_views
  implicit none
  private
  public :: sidl_begin, sidl_invoke, sidl_invoke_parent, sidl_send, sidl_receive, sidl_end
  public :: sidl_is_sound, sidl_put, sidl_put_copy, sidl_put_extent, sidl_put_string, sidl_aim, sidl_get
  public :: sidl_get_string, sidl_bounds, sidl_elements, sidl_enter, sidl_leave, sidl_self, sidl_has_data
  public :: sidl_new_exception, sidl_return

  ! struct prmi_fortran_bounds
  type, bind(C), public :: sidl_bounds_t
    integer(c_int32_t) :: kind, dimen, lower(7), upper(7), length(7)
    integer(c_int64_t) :: width
  end type

  ! A skeleton's array of strings. gfortran takes a local one of deferred length to be used before it is set.
  type, public :: sidl_strings_t
    character(:), allocatable :: rank1(:), rank2(:, :), rank3(:, :, :), rank4(:, :, :, :), rank5(:, :, :, :, :), &
      rank6(:, :, :, :, :, :), rank7(:, :, :, :, :, :, :)
  end type

  ! Finalizing a method's own variable would cost a tenth of an empty call.
  type(sidl_exception_t), target, save :: spare

  interface
    function c_begin(object, descriptor, position) bind(C, name="prmi_fortran_begin")
      import
      type(c_ptr), value :: object, descriptor
      integer(c_int32_t), value :: position
      type(c_ptr) :: c_begin
    end function
    subroutine sidl_invoke(call_) bind(C, name="prmi_fortran_invoke")
      import
      type(c_ptr), value :: call_
    end subroutine
    subroutine sidl_invoke_parent(call_, thunk) bind(C, name="prmi_fortran_invoke_parent")
      import
      type(c_ptr), value :: call_
      type(c_funptr), value :: thunk
    end subroutine
    function sidl_send(call_) bind(C, name="prmi_fortran_send")
      import
      type(c_ptr), value :: call_
      type(c_ptr) :: sidl_send
    end function
    subroutine sidl_receive(call_, ticket) bind(C, name="prmi_fortran_receive")
      import
      type(c_ptr), value :: call_
      type(c_ptr), intent(inout) :: ticket
    end subroutine
    function c_end(call_) bind(C, name="prmi_fortran_end")
      import
      type(c_ptr), value :: call_
      type(c_ptr) :: c_end
    end function
    function sidl_is_sound(call_) bind(C, name="prmi_fortran_is_sound")
      import
      type(c_ptr), value :: call_
      logical(c_bool) :: sidl_is_sound
    end function
    function c_take_exception() bind(C, name="prmi_fortran_take_exception")
      import
      logical(c_bool) :: c_take_exception
    end function
    subroutine c_return(call_, thrown, was_taken) bind(C, name="prmi_fortran_return")
      import
      type(c_ptr), value :: call_, thrown
      logical(c_bool), value :: was_taken
    end subroutine
    subroutine c_put(call_, index_, view) bind(C, name="prmi_fortran_put")
      import
      type(c_ptr), value :: call_
      integer(c_int32_t), value :: index_
      type(sidl_view_t), optional :: view
    end subroutine
    subroutine c_put_copy(call_, index_, view) bind(C, name="prmi_fortran_put_copy")
      import
      type(c_ptr), value :: call_
      integer(c_int32_t), value :: index_
      type(sidl_view_t) :: view
    end subroutine
    subroutine c_aim(call_, index_, view) bind(C, name="prmi_fortran_aim")
      import
      type(c_ptr), value :: call_
      integer(c_int32_t), value :: index_
      type(sidl_view_t) :: view
    end subroutine
    subroutine c_get(call_, index_, view) bind(C, name="prmi_fortran_get")
      import
      type(c_ptr), value :: call_
      integer(c_int32_t), value :: index_
      type(sidl_view_t) :: view
    end subroutine
    function c_bounds(call_, index_) bind(C, name="prmi_fortran_bounds_of")
      import
      type(c_ptr), value :: call_
      integer(c_int32_t), value :: index_
      type(sidl_bounds_t) :: c_bounds
    end function
    function c_elements(call_, index_) bind(C, name="prmi_fortran_elements")
      import
      type(c_ptr), value :: call_
      integer(c_int32_t), value :: index_
      type(c_ptr) :: c_elements
    end function
    function c_enter(call_, index_, name) bind(C, name="prmi_fortran_enter")
      import
      type(c_ptr), value :: call_
      integer(c_int32_t), value :: index_
      character(kind=c_char), intent(in) :: name(*)
      logical(c_bool) :: c_enter
    end function
    subroutine sidl_leave(call_) bind(C, name="prmi_fortran_leave")
      import
      type(c_ptr), value :: call_
    end subroutine
    function sidl_self(call_) bind(C, name="prmi_fortran_data")
      import
      type(c_ptr), value :: call_
      type(c_ptr) :: sidl_self
    end function
    function c_data(object, descriptor) bind(C, name="sidl_object_data")
      import
      type(c_ptr), value :: object, descriptor
      type(c_ptr) :: c_data
    end function
  end interface

contains

  ! A static method has no `self`.
  recursive function sidl_begin(descriptor, position, self) result(call_)
    type(c_ptr), intent(in) :: descriptor
    integer, intent(in) :: position
    class(sidl_object_t), intent(in), optional :: self
    type(c_ptr) :: call_, object
    object = c_null_ptr
    if (present(self)) object = self%sidl_pointer
    call_ = c_begin(object, descriptor, int(position, c_int32_t))
  end function

  recursive subroutine sidl_end(call_, exception)
    type(c_ptr), intent(in) :: call_
    type(sidl_exception_t), intent(inout), optional, target :: exception
    type(c_ptr) :: thrown
    thrown = c_end(call_)
    if (present(exception) .or. c_associated(thrown)) call sidl_report(thrown, exception)
  end subroutine

  ! A variable for what a method throws. sidl_return must follow.
  recursive function sidl_new_exception() result(exception)
    type(sidl_exception_t), pointer :: exception
    exception => spare
    if (.not. c_take_exception()) allocate (exception)
  end function

  recursive subroutine sidl_return(call_, exception)
    type(c_ptr), intent(in) :: call_
    type(sidl_exception_t), pointer, intent(inout) :: exception
    type(c_ptr) :: thrown
    logical(c_bool) :: is_spare
    thrown = exception%sidl_pointer
    if (c_associated(thrown)) then
      thrown = sidl_retain(thrown)
      call exception%clear()
    end if
    is_spare = logical(associated(exception, spare), c_bool)
    if (.not. is_spare) deallocate (exception)
    call c_return(call_, thrown, is_spare)
  end subroutine

  ! Without a view, the argument is an array that is not allocated.
  recursive subroutine sidl_put(call_, index_, view)
    type(c_ptr), intent(in) :: call_
    integer, intent(in) :: index_
    type(sidl_view_t), optional :: view
    call c_put(call_, int(index_, c_int32_t), view)
  end subroutine

  recursive subroutine sidl_put_copy(call_, index_, view)
    type(c_ptr), intent(in) :: call_
    integer, intent(in) :: index_
    type(sidl_view_t) :: view
    call c_put_copy(call_, int(index_, c_int32_t), view)
  end subroutine

  ! An extent that is left out follows from its rarrays.
  recursive subroutine sidl_put_extent(call_, index_, extent)
    type(c_ptr), intent(in) :: call_
    integer, intent(in) :: index_
    integer(c_int32_t), intent(in), optional, target :: extent
    if (present(extent)) call sidl_put(call_, index_, sidl_view(extent))
  end subroutine

  ! One that is not allocated is empty.
  recursive subroutine sidl_put_string(call_, index_, string)
    type(c_ptr), intent(in) :: call_
    integer, intent(in) :: index_
    character(:), allocatable, intent(in), target :: string
    character, target :: blank
    blank = " "
    if (allocated(string)) then
      call sidl_put(call_, index_, sidl_view(string))
    else
      call sidl_put(call_, index_, sidl_view(blank))
    end if
  end subroutine

  recursive subroutine sidl_aim(call_, index_, view)
    type(c_ptr), intent(in) :: call_
    integer, intent(in) :: index_
    type(sidl_view_t) :: view
    call c_aim(call_, int(index_, c_int32_t), view)
  end subroutine

  recursive subroutine sidl_get(call_, index_, view)
    type(c_ptr), intent(in) :: call_
    integer, intent(in) :: index_
    type(sidl_view_t) :: view
    call c_get(call_, int(index_, c_int32_t), view)
  end subroutine

  recursive subroutine sidl_get_string(call_, index_, string)
    type(c_ptr), intent(in) :: call_
    integer, intent(in) :: index_
    character(:), allocatable, intent(out), target :: string
    type(sidl_bounds_t) :: bounds
    bounds = sidl_bounds(call_, index_)
    allocate (character(bounds%width) :: string)
    call sidl_get(call_, index_, sidl_view(string))
  end subroutine

  recursive function sidl_bounds(call_, index_) result(bounds)
    type(c_ptr), intent(in) :: call_
    integer, intent(in) :: index_
    type(sidl_bounds_t) :: bounds
    bounds = c_bounds(call_, int(index_, c_int32_t))
  end function

  recursive function sidl_elements(call_, index_) result(elements)
    type(c_ptr), intent(in) :: call_
    integer, intent(in) :: index_
    type(c_ptr) :: elements
    elements = c_elements(call_, int(index_, c_int32_t))
  end function

  ! Finds the `self` of that class in an object. A proxy has none.
  recursive function sidl_has_data(object, descriptor, found) result(exists)
    class(sidl_object_t), intent(in) :: object
    type(c_ptr), intent(in) :: descriptor
    type(c_ptr), intent(out) :: found
    logical :: exists
    found = c_data(object%sidl_pointer, descriptor)
    exists = c_associated(found)
  end function

  recursive function sidl_enter(call_, index_, name) result(has_entered)
    type(c_ptr), intent(in) :: call_
    integer, intent(in) :: index_
    character(*), intent(in) :: name
    logical :: has_entered
    has_entered = c_enter(call_, int(index_, c_int32_t), name//c_null_char)
  end function
end module
