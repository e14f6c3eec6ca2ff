! Gives a method's allocatable array of numbers to C without a copy.
module sidl_results
  use, intrinsic :: iso_c_binding
  use sidl_calls
  use sidl_views
  implicit none
  private
  public :: sidl_hand_over

  ! It has the array until C's last reference goes.
  type :: keeper_t
    class(*), allocatable :: a1(:), a2(:, :), a3(:, :, :), a4(:, :, :, :), a5(:, :, :, :, :), a6(:, :, :, :, :, :), &
      a7(:, :, :, :, :, :, :)
  end type

  interface sidl_hand_over
    module procedure hand_over_int, hand_over_long, hand_over_float, hand_over_double, hand_over_fcomplex, &
      hand_over_dcomplex
  end interface

  interface
    subroutine prmi_fortran_hand_over(call_, index_, view, owner, release) bind(C)
      import
      type(c_ptr), value :: call_, owner
      integer(c_int32_t), value :: index_
      type(sidl_view_t) :: view
      type(c_funptr), value :: release
    end subroutine
  end interface

contains

  recursive subroutine release(owner) bind(C, name="")
    type(c_ptr), value :: owner
    type(keeper_t), pointer :: keeper
    call c_f_pointer(owner, keeper)
    deallocate (keeper)
  end subroutine

  recursive subroutine hand_over_int(call_, index_, a)
    integer(c_int32_t), allocatable, intent(inout), target :: a(..)
    include 'hand_over.inc'
  end subroutine

  recursive subroutine hand_over_long(call_, index_, a)
    integer(c_int64_t), allocatable, intent(inout), target :: a(..)
    include 'hand_over.inc'
  end subroutine

  recursive subroutine hand_over_float(call_, index_, a)
    real(c_float), allocatable, intent(inout), target :: a(..)
    include 'hand_over.inc'
  end subroutine

  recursive subroutine hand_over_double(call_, index_, a)
    real(c_double), allocatable, intent(inout), target :: a(..)
    include 'hand_over.inc'
  end subroutine

  recursive subroutine hand_over_fcomplex(call_, index_, a)
    complex(c_float_complex), allocatable, intent(inout), target :: a(..)
    include 'hand_over.inc'
  end subroutine

  recursive subroutine hand_over_dcomplex(call_, index_, a)
    complex(c_double_complex), allocatable, intent(inout), target :: a(..)
    include 'hand_over.inc'
  end subroutine
end module
