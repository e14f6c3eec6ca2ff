! Exceptions: the variable that holds one, throwing, and what becomes of one that nobody asks for.
module sidl_exceptions
  use, intrinsic :: iso_c_binding
  use sidl_strings
  use sidl_views
  implicit none
  private
  public :: prmi_throw, sidl_report, sidl_retain, sidl_release

  ! It releases its exception by itself. Only the variable at `owner` does, so that a copy which was not made by an
  ! assignment, such as a function's result, cannot release it twice.
  type, extends(sidl_object_t), public :: sidl_exception_t
    type(c_ptr), private :: owner = c_null_ptr
  contains
    procedure :: thrown, is, name, note, trace, cause_count, cause, cause_rank, report, clear
    procedure, private :: assign
    generic :: assignment(=) => assign
    final :: finish
  end type

  ! prmi_throw(exception, "heat.Diverged", "note"), or prmi_throw(exception, object). The first one thrown stays.
  interface prmi_throw
    module procedure throw_by_name, throw_object
  end interface

  abstract interface
    function text_of(thrown, ex) bind(C)
      import
      type(c_ptr), value :: thrown
      type(c_ptr), intent(out) :: ex
      type(c_ptr) :: text_of
    end function
  end interface
  procedure(text_of), bind(C, name="sidl_BaseException_getNote") :: c_note
  procedure(text_of), bind(C, name="sidl_BaseException_getTrace") :: c_trace

  interface
    function sidl_retain(object) bind(C)
      import
      type(c_ptr), value :: object
      type(c_ptr) :: sidl_retain
    end function
    subroutine sidl_release(object) bind(C)
      import
      type(c_ptr), value :: object
    end subroutine
    subroutine sidl_report_exception(thrown) bind(C)
      import
      type(c_ptr), value :: thrown
    end subroutine
    function c_catch(thrown, class_name) bind(C, name="SIDL_CATCH")
      import
      type(c_ptr), value :: thrown
      character(kind=c_char), intent(in) :: class_name(*)
      integer(c_int) :: c_catch
    end function
    function prmi_cause_count(thrown) bind(C)
      import
      type(c_ptr), value :: thrown
      integer(c_int) :: prmi_cause_count
    end function
    function prmi_cause(thrown, i, rank) bind(C)
      import
      type(c_ptr), value :: thrown
      integer(c_int), value :: i
      integer(c_int), intent(inout) :: rank
      type(c_ptr) :: prmi_cause
    end function
    function prmi_fortran_exception(class_name, note) bind(C)
      import
      character(kind=c_char), intent(in) :: class_name(*), note(*)
      type(c_ptr) :: prmi_fortran_exception
    end function
    function prmi_fortran_class_name(object) bind(C)
      import
      type(c_ptr), value :: object
      type(c_ptr) :: prmi_fortran_class_name
    end function
  end interface

contains

  ! Takes the reference, which may be null.
  recursive subroutine hold(self, pointer)
    type(sidl_exception_t), intent(inout), target :: self
    type(c_ptr), value :: pointer
    type(c_ptr) :: old
    old = c_null_ptr
    if (c_associated(self%owner, c_loc(self%owner))) old = self%sidl_pointer
    self%sidl_pointer = pointer
    self%owner = c_null_ptr
    if (c_associated(pointer)) self%owner = c_loc(self%owner)
    call sidl_release(old)
  end subroutine

  ! Hands what C has thrown, or null, to the user. If nobody asks for a failure, it ends the program.
  recursive subroutine sidl_report(pointer, exception)
    type(c_ptr), intent(in) :: pointer
    type(sidl_exception_t), intent(inout), optional, target :: exception
    if (present(exception)) then
      call hold(exception, pointer)
    else if (c_associated(pointer)) then
      call sidl_report_exception(pointer)
      call sidl_release(pointer)
      error stop 1
    end if
  end subroutine

  recursive subroutine throw_by_name(exception, class_name, note)
    type(sidl_exception_t), intent(inout), target :: exception
    character(*), intent(in) :: class_name, note
    if (.not. thrown(exception)) &
      call hold(exception, prmi_fortran_exception(sidl_c_string(class_name), sidl_c_string(note)))
  end subroutine

  recursive subroutine throw_object(exception, object)
    type(sidl_exception_t), intent(inout), target :: exception
    class(sidl_object_t), intent(in) :: object
    if (c_catch(object%sidl_pointer, sidl_c_string("sidl.BaseException")) == 0) then
      call throw_by_name(exception, "sidl.PreViolation", "prmi_throw was given a null handle, or no exception.")
    else if (.not. thrown(exception)) then
      call hold(exception, sidl_retain(object%sidl_pointer))
    end if
  end subroutine

  elemental function thrown(self)
    class(sidl_exception_t), intent(in) :: self
    logical :: thrown
    thrown = c_associated(self%sidl_pointer)
  end function

  ! Whether one was thrown of that dotted class or interface, or of a descendant.
  recursive function is(self, class_name)
    class(sidl_exception_t), intent(in) :: self
    character(*), intent(in) :: class_name
    logical :: is
    is = c_catch(self%sidl_pointer, sidl_c_string(class_name)) /= 0
  end function

  recursive function name(self) result(text)
    class(sidl_exception_t), intent(in) :: self
    character(:), allocatable :: text
    text = ""
    if (thrown(self)) call sidl_copy_string(prmi_fortran_class_name(self%sidl_pointer), text)
  end function

  recursive subroutine ask(self, getter, text)
    class(sidl_exception_t), intent(in) :: self
    procedure(text_of) :: getter
    character(:), allocatable, intent(out) :: text
    type(c_ptr) :: answer, ex
    text = ""
    if (.not. thrown(self)) return
    answer = getter(self%sidl_pointer, ex)
    if (.not. c_associated(ex)) call sidl_take_string(answer, text)
    call sidl_release(ex)
  end subroutine

  recursive function note(self) result(text)
    class(sidl_exception_t), intent(in) :: self
    character(:), allocatable :: text
    call ask(self, c_note, text)
  end function

  recursive function trace(self) result(text)
    class(sidl_exception_t), intent(in) :: self
    character(:), allocatable :: text
    call ask(self, c_trace, text)
  end function

  ! How many callee ranks, or members of a group, threw.
  recursive function cause_count(self)
    class(sidl_exception_t), intent(in) :: self
    integer :: cause_count
    cause_count = prmi_cause_count(self%sidl_pointer)
  end function

  ! What the i-th of them threw, from 1; nothing for another i.
  recursive function cause(self, i) result(borrowed)
    class(sidl_exception_t), intent(in) :: self
    integer, intent(in) :: i
    type(sidl_exception_t) :: borrowed
    integer(c_int) :: ignored
    ignored = 0
    borrowed%sidl_pointer = prmi_cause(self%sidl_pointer, int(i - 1, c_int), ignored)
  end function

  ! Its rank, from 0; -1 for another i.
  recursive function cause_rank(self, i)
    class(sidl_exception_t), intent(in) :: self
    integer, intent(in) :: i
    integer :: cause_rank
    integer(c_int) :: found
    found = -1
    cause_rank = -1
    if (c_associated(prmi_cause(self%sidl_pointer, int(i - 1, c_int), found))) cause_rank = found
  end function

  ! Prints its class, note and trace to the standard error.
  recursive subroutine report(self)
    class(sidl_exception_t), intent(in) :: self
    call sidl_report_exception(self%sidl_pointer)
  end subroutine

  recursive subroutine clear(self)
    class(sidl_exception_t), intent(inout), target :: self
    call hold(self, c_null_ptr)
  end subroutine

  recursive impure elemental subroutine assign(self, other)
    class(sidl_exception_t), intent(inout), target :: self
    type(sidl_exception_t), intent(in) :: other
    call hold(self, sidl_retain(other%sidl_pointer))
  end subroutine

  recursive impure elemental subroutine finish(self)
    type(sidl_exception_t), intent(inout), target :: self
    call hold(self, c_null_ptr)
  end subroutine
end module
