! Describes any Fortran variable to C, by the addresses of its elements. prmi_fortran.h has C's side.
!
! No array of a user's may go to a polymorphic dummy, here or in generated code: gfortran 12 then takes a section of
! components, such as cells%depth, for the start of the whole array.
module sidl_views
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: sidl_view, sidl_view_pointer, sidl_element_at

  ! enum sidl_kind
  integer(c_int32_t), parameter, public :: sidl_kind_bool = 1, sidl_kind_char = 2, sidl_kind_dcomplex = 3, &
    sidl_kind_double = 4, sidl_kind_fcomplex = 5, sidl_kind_float = 6, sidl_kind_int = 7, sidl_kind_long = 8, &
    sidl_kind_opaque = 9, sidl_kind_string = 10, sidl_kind_object = 11

  ! struct prmi_fortran_view
  type, bind(C), public :: sidl_view_t
    integer(c_intptr_t) :: first
    integer(c_int64_t) :: size, truth
    integer(c_int32_t) :: kind, dimen, lower_count
    integer(c_int64_t) :: lower(7), length(7), step(7)
  end type

  ! Whatever refers to an object: a handle, an exception, or a method's self.
  type, public :: sidl_object_t
    type(c_ptr) :: sidl_pointer = c_null_ptr
  end type

  ! A value that moves itself to and from an argument of a call, piece by piece.
  type, abstract, public :: sidl_struct_t
  contains
    procedure(struct_put), deferred :: sidl_put
    procedure(struct_get), deferred :: sidl_get
  end type

  abstract interface
    recursive subroutine struct_put(self, call_, index_)
      import
      class(sidl_struct_t), intent(in), target :: self
      type(c_ptr), intent(in) :: call_
      integer, intent(in) :: index_
    end subroutine
    recursive subroutine struct_get(self, call_, index_)
      import
      class(sidl_struct_t), intent(inout), target :: self
      type(c_ptr), intent(in) :: call_
      integer, intent(in) :: index_
    end subroutine
  end interface

  ! sidl_view(variable [, lower]) holds for as long as the variable, which must be a target. The variable has no
  ! intent, since it may be read or written through the view.
  interface sidl_view
    module procedure view_logical, view_character, view_int, view_long, view_float, view_double, view_fcomplex, &
      view_dcomplex, view_opaque, view_object
  end interface

contains

  ! The address of an element. Also notes its type in the view.
  recursive function sidl_element_at(element, view) result(address)
    class(*), target :: element
    type(sidl_view_t), intent(inout) :: view
    integer(c_intptr_t) :: address
    type(c_ptr) :: place
    place = c_null_ptr
    select type (element)
    type is (real(c_double))
      call note(sidl_kind_double, storage_size(element), c_loc(element))
    type is (integer(c_int32_t))
      call note(sidl_kind_int, storage_size(element), c_loc(element))
    type is (integer(c_int64_t))
      call note(sidl_kind_long, storage_size(element), c_loc(element))
    type is (real(c_float))
      call note(sidl_kind_float, storage_size(element), c_loc(element))
    type is (complex(c_double_complex))
      call note(sidl_kind_dcomplex, storage_size(element), c_loc(element))
    type is (complex(c_float_complex))
      call note(sidl_kind_fcomplex, storage_size(element), c_loc(element))
    type is (logical)
      call note(sidl_kind_bool, storage_size(element), c_loc(element))
      view%truth = transfer(.true., 0)
    type is (character(*))
      view%kind = merge(sidl_kind_char, sidl_kind_string, len(element) == 1)
      view%size = len(element, c_int64_t)
      if (len(element) > 0) place = c_loc(element)
    class is (sidl_object_t)
      call note(sidl_kind_object, storage_size(place), c_loc(element%sidl_pointer))
    end select
    address = transfer(place, address)
  contains
    recursive subroutine note(kind, bits, found)
      integer(c_int32_t), intent(in) :: kind
      integer, intent(in) :: bits
      type(c_ptr), intent(in) :: found
      view%kind = kind
      view%size = bits / 8
      place = found
    end subroutine
  end function

  recursive function view_logical(a, lower) result(view)
    logical, target :: a(..)
    integer(c_int32_t), parameter :: element_kind = sidl_kind_bool
    include 'view.inc'
  end function

  recursive function view_character(a, lower) result(view)
    character(*), target :: a(..)
    integer(c_int32_t), parameter :: element_kind = sidl_kind_string
    include 'view.inc'
  end function

  recursive function view_int(a, lower) result(view)
    integer(c_int32_t), target :: a(..)
    integer(c_int32_t), parameter :: element_kind = sidl_kind_int
    include 'view.inc'
  end function

  recursive function view_long(a, lower) result(view)
    integer(c_int64_t), target :: a(..)
    integer(c_int32_t), parameter :: element_kind = sidl_kind_long
    include 'view.inc'
  end function

  recursive function view_float(a, lower) result(view)
    real(c_float), target :: a(..)
    integer(c_int32_t), parameter :: element_kind = sidl_kind_float
    include 'view.inc'
  end function

  recursive function view_double(a, lower) result(view)
    real(c_double), target :: a(..)
    integer(c_int32_t), parameter :: element_kind = sidl_kind_double
    include 'view.inc'
  end function

  recursive function view_fcomplex(a, lower) result(view)
    complex(c_float_complex), target :: a(..)
    integer(c_int32_t), parameter :: element_kind = sidl_kind_fcomplex
    include 'view.inc'
  end function

  recursive function view_dcomplex(a, lower) result(view)
    complex(c_double_complex), target :: a(..)
    integer(c_int32_t), parameter :: element_kind = sidl_kind_dcomplex
    include 'view.inc'
  end function

  recursive function view_object(a, lower) result(view)
    class(sidl_object_t), target :: a(..)
    integer(c_int32_t), parameter :: element_kind = sidl_kind_object
    include 'view.inc'
  end function

  recursive function view_opaque(a, lower) result(view)
    type(c_ptr), target :: a(..)
    integer(c_int32_t), parameter :: element_kind = sidl_kind_opaque
    include 'view.inc'
  contains
    ! This hides the module's, as select type cannot name c_ptr.
    recursive function sidl_element_at(element, view) result(address)
      type(c_ptr), target :: element
      type(sidl_view_t), intent(inout) :: view
      integer(c_intptr_t) :: address
      view%size = storage_size(element) / 8
      address = transfer(c_loc(element), address)
    end function
  end function

  ! For a single c_ptr, which gfortran passes to an assumed rank as if it were what it points to.
  recursive function sidl_view_pointer(pointer) result(view)
    type(c_ptr), target :: pointer
    type(sidl_view_t) :: view
    view = sidl_view_t(transfer(c_loc(pointer), 0_c_intptr_t), storage_size(pointer) / 8, 0, sidl_kind_opaque, 0, -1, &
      1, 1, 0)
  end function
end module
