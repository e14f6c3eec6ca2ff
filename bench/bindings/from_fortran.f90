! The calls from Fortran, which callers.h declares.
module from_fortran
  use, intrinsic :: iso_c_binding
  use work
  implicit none

  type, bind(C) :: matrix_t
    type(c_ptr) :: elements
    integer(c_int32_t) :: rows, columns, spacing, stamp
  end type

contains

  subroutine nop_from_fortran(proxy, calls) bind(C)
    type(c_ptr), value :: proxy
    integer(c_int32_t), value :: calls
    type(work_Target_t) :: handle
    integer :: i
    handle%sidl_pointer = proxy
    do i = 1, calls
      call handle%nop()
    end do
  end subroutine

  function take_from_fortran(proxy, matrix, step) result(right) bind(C)
    type(c_ptr), value :: proxy
    type(matrix_t), intent(in) :: matrix
    integer(c_int32_t), value :: step
    integer(c_int64_t) :: right
    type(work_Target_t) :: handle
    real(c_double), pointer :: a(:, :)
    handle%sidl_pointer = proxy
    call c_f_pointer(matrix%elements, a, [matrix%spacing * matrix%rows, matrix%columns])
    right = handle%take(a(::matrix%spacing, :), matrix%stamp, step)
  end function

  subroutine make_from_fortran(proxy, matrix) bind(C)
    type(c_ptr), value :: proxy
    type(matrix_t), intent(in) :: matrix
    type(work_Target_t) :: handle
    real(c_double), pointer :: a(:, :)
    handle%sidl_pointer = proxy
    call c_f_pointer(matrix%elements, a, [matrix%spacing * matrix%rows, matrix%columns])
    call handle%make(matrix%rows, matrix%columns, matrix%stamp, a(::matrix%spacing, :))
  end subroutine
end module
