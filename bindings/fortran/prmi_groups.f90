! Calls every member of a group by a method's name.
module prmi_groups
  use, intrinsic :: iso_c_binding
  use sidl_glue
  use sidl_prmi
  use sidl_strings
  implicit none
  private
  public :: prmi_group_call

  ! enum prmi_operation
  integer, parameter, public :: prmi_sum = 1, prmi_prod = 2, prmi_min = 3, prmi_max = 4, prmi_and = 5, prmi_or = 6

  interface
    function c_begin(group, method, count, views, operation_count, operations, ex) &
      bind(C, name="prmi_fortran_group_begin")
      import
      type(c_ptr), value :: group
      character(kind=c_char), intent(in) :: method(*)
      integer(c_int32_t), value :: count, operation_count
      type(sidl_view_t) :: views(*)
      integer(c_int32_t), intent(in) :: operations(*)
      type(c_ptr), intent(out) :: ex
      type(c_ptr) :: c_begin
    end function
    function c_size(round) bind(C, name="prmi_fortran_group_size")
      import
      type(c_ptr), value :: round
      integer(c_int64_t) :: c_size
    end function
    function c_select(round, number, index_, is_put, view) bind(C, name="prmi_fortran_group_select")
      import
      type(c_ptr), value :: round
      integer(c_int64_t), value :: number
      integer(c_int32_t), value :: index_
      logical(c_bool), value :: is_put
      type(sidl_view_t), intent(inout) :: view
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
  end interface

  type :: argument_t
    class(sidl_struct_t), pointer :: struct => null(), structs(:) => null()
  end type

contains

  ! There is an argument for each parameter, then one for a result. One with a dimension more than its parameter has
  ! a value for each call. Any other is the same for all calls or, if it comes back, is combined by the next
  ! operation in `reduce`. The arguments have no intent, since the method decides that.
  recursive subroutine prmi_group_call(group, method, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, &
                                       a11, a12, a13, a14, a15, a16, reduce, exception)
    class(sidl_prmi_Group_t), intent(in) :: group
    character(*), intent(in) :: method
    class(*), optional, target :: a1(..), a2(..), a3(..), a4(..), a5(..), a6(..), a7(..), a8(..), a9(..), &
      a10(..), a11(..), a12(..), a13(..), a14(..), a15(..), a16(..)
    integer, intent(in), optional :: reduce(:)
    type(sidl_exception_t), intent(inout), optional, target :: exception
    type(sidl_view_t) :: views(16)
    type(argument_t) :: arguments(16)
    integer(c_int32_t), allocatable :: operations(:)
    integer(c_int32_t) :: count
    type(c_ptr) :: round, ex
    count = 0
    if (present(a1)) call add(a1)
    if (present(a2)) call add(a2)
    if (present(a3)) call add(a3)
    if (present(a4)) call add(a4)
    if (present(a5)) call add(a5)
    if (present(a6)) call add(a6)
    if (present(a7)) call add(a7)
    if (present(a8)) call add(a8)
    if (present(a9)) call add(a9)
    if (present(a10)) call add(a10)
    if (present(a11)) call add(a11)
    if (present(a12)) call add(a12)
    if (present(a13)) call add(a13)
    if (present(a14)) call add(a14)
    if (present(a15)) call add(a15)
    if (present(a16)) call add(a16)
    allocate (operations(0))
    if (present(reduce)) operations = int(reduce, c_int32_t)
    round = c_begin(group%sidl_pointer, sidl_c_string(method), count, views, size(operations, kind=c_int32_t), &
      operations, ex)
    if (c_associated(round)) then
      call move(round, views(:count), arguments, .true.)
      call c_invoke(round)
      call move(round, views(:count), arguments, .false.)
      ex = c_end(round)
    end if
    call sidl_report(ex, exception)
  contains
    recursive subroutine add(a)
      class(*), target :: a(..)
      count = count + 1_c_int32_t
      views(count) = sidl_view_any(a)
      select rank (a)
      rank (0)
        select type (a)
        class is (sidl_struct_t)
          arguments(count)%struct => a
        end select
      rank (1)
        select type (a)
        class is (sidl_struct_t)
          arguments(count)%structs(1:) => a
        end select
      end select
    end subroutine
  end subroutine

  recursive subroutine move(round, views, arguments, is_put)
    type(c_ptr), intent(in) :: round
    type(sidl_view_t), intent(in) :: views(:)
    type(argument_t), intent(in) :: arguments(:)
    logical, intent(in) :: is_put
    class(sidl_struct_t), pointer :: struct
    type(sidl_view_t) :: view
    type(c_ptr) :: call_
    integer(c_int64_t) :: number
    integer :: i
    do number = 1, c_size(round)
      do i = 1, size(views)
        view = views(i)
        call_ = c_select(round, number, int(i, c_int32_t), logical(is_put, c_bool), view)
        if (.not. c_associated(call_)) cycle
        struct => arguments(i)%struct
        if (associated(arguments(i)%structs) .and. view%dimen == 0) struct => arguments(i)%structs(number)
        if (associated(struct) .and. is_put) then
          call struct%sidl_put(call_, i)
        else if (associated(struct)) then
          call struct%sidl_get(call_, i)
        else if (is_put) then
          call sidl_put(call_, i, view)
        else
          call sidl_get(call_, i, view)
        end if
      end do
    end do
  end subroutine
end module
