! Strings for C, and from it.
module sidl_strings
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: sidl_c_string, sidl_copy_string, sidl_take_string

  interface
    function strlen(string) bind(C)
      import
      type(c_ptr), value :: string
      integer(c_size_t) :: strlen
    end function
    subroutine c_free(memory) bind(C, name="free")
      import
      type(c_ptr), value :: memory
    end subroutine
  end interface

contains

  pure recursive function sidl_c_string(string) result(terminated)
    character(*), intent(in) :: string
    character(len_trim(string) + 1) :: terminated
    terminated = trim(string)//c_null_char
  end function

  ! A null pointer gives an empty string.
  recursive subroutine sidl_copy_string(pointer, string)
    type(c_ptr), intent(in) :: pointer
    character(:), allocatable, intent(out) :: string
    character(kind=c_char), pointer :: letters(:)
    integer(c_size_t) :: i, length
    length = 0
    if (c_associated(pointer)) length = strlen(pointer)
    allocate (character(length) :: string)
    if (length > 0) call c_f_pointer(pointer, letters, [length])
    do i = 1, length
      string(i:i) = letters(i)
    end do
  end subroutine

  ! The same, and frees C's.
  recursive subroutine sidl_take_string(pointer, string)
    type(c_ptr), intent(in) :: pointer
    character(:), allocatable, intent(out) :: string
    call sidl_copy_string(pointer, string)
    call c_free(pointer)
  end subroutine
end module
