! SIDL's array<>, whose type and rank are known only when the program runs.
module sidl_arrays
  use, intrinsic :: iso_c_binding
  use sidl_calls
  use sidl_handles
  use sidl_views
  implicit none
  private

  ! One list holds the elements, the first dimension fastest; none does in a null array. Without bounds, the array
  ! has one dimension, from 1.
  type, extends(sidl_struct_t), public :: sidl_array_t
    integer, allocatable :: lower(:), upper(:)
    logical, allocatable :: bools(:)
    character, allocatable :: chars(:)
    integer(c_int32_t), allocatable :: ints(:)
    integer(c_int64_t), allocatable :: longs(:)
    real(c_float), allocatable :: floats(:)
    real(c_double), allocatable :: doubles(:)
    complex(c_float_complex), allocatable :: fcomplexes(:)
    complex(c_double_complex), allocatable :: dcomplexes(:)
    type(c_ptr), allocatable :: opaques(:)
    character(:), allocatable :: strings(:)
    type(sidl_reference_t), allocatable :: objects(:)
  contains
    procedure :: sidl_put => put
    procedure :: sidl_get => get
  end type

contains

  ! False for a null array. Bounds that do not fit the list give a view of rank 0, which C refuses.
  recursive function find_view(self, view) result(exists)
    class(sidl_array_t), target :: self
    type(sidl_view_t), intent(out) :: view
    logical :: exists
    integer(c_int64_t) :: count
    integer :: d
    exists = .true.
    if (allocated(self%bools)) then
      view = as_kind(sidl_view(self%bools), sidl_kind_bool)
    else if (allocated(self%chars)) then
      view = as_kind(sidl_view(self%chars), sidl_kind_char)
    else if (allocated(self%ints)) then
      view = as_kind(sidl_view(self%ints), sidl_kind_int)
    else if (allocated(self%longs)) then
      view = as_kind(sidl_view(self%longs), sidl_kind_long)
    else if (allocated(self%floats)) then
      view = as_kind(sidl_view(self%floats), sidl_kind_float)
    else if (allocated(self%doubles)) then
      view = as_kind(sidl_view(self%doubles), sidl_kind_double)
    else if (allocated(self%fcomplexes)) then
      view = as_kind(sidl_view(self%fcomplexes), sidl_kind_fcomplex)
    else if (allocated(self%dcomplexes)) then
      view = as_kind(sidl_view(self%dcomplexes), sidl_kind_dcomplex)
    else if (allocated(self%opaques)) then
      view = as_kind(sidl_view(self%opaques), sidl_kind_opaque)
    else if (allocated(self%strings)) then
      view = as_kind(sidl_view(self%strings), sidl_kind_string)
    else if (allocated(self%objects)) then
      view = as_kind(sidl_view(self%objects), sidl_kind_object)
    else
      exists = .false.
    end if
    if (.not. (exists .and. allocated(self%lower) .and. allocated(self%upper))) return
    count = view%length(1)
    view%dimen = 0
    if (size(self%lower) /= size(self%upper) .or. size(self%lower) > 7) return
    view%lower(:size(self%lower)) = self%lower
    view%length(:size(self%lower)) = max(int(self%upper, c_int64_t) - self%lower + 1, 0_c_int64_t)
    view%step(1) = view%size
    do d = 2, size(self%lower)
      view%step(d) = view%step(d - 1) * view%length(d - 1)
    end do
    if (product(view%length) == count) view%dimen = size(self%lower, kind=c_int32_t)
  end function

  pure recursive function as_kind(list, kind) result(view)
    type(sidl_view_t), intent(in) :: list
    integer(c_int32_t), intent(in) :: kind
    type(sidl_view_t) :: view
    view = list
    view%kind = kind
  end function

  recursive subroutine put(self, call_, index_)
    class(sidl_array_t), intent(in), target :: self
    type(c_ptr), intent(in) :: call_
    integer, intent(in) :: index_
    type(sidl_view_t) :: view
    if (find_view(self, view)) then
      call sidl_put(call_, index_, view)
    else
      call sidl_put(call_, index_)
    end if
  end subroutine

  recursive subroutine get(self, call_, index_)
    class(sidl_array_t), intent(inout), target :: self
    type(c_ptr), intent(in) :: call_
    integer, intent(in) :: index_
    type(sidl_bounds_t) :: bounds
    type(sidl_view_t) :: view
    bounds = sidl_bounds(call_, index_)
    call renew(self, bounds, product(int(bounds%length(:bounds%dimen), c_int64_t)))
    if (find_view(self, view)) call sidl_get(call_, index_, view)
  end subroutine

  recursive subroutine renew(self, bounds, count)
    type(sidl_array_t), intent(out) :: self
    type(sidl_bounds_t), intent(in) :: bounds
    integer(c_int64_t), intent(in) :: count
    allocate (self%lower(bounds%dimen), self%upper(bounds%dimen))
    self%lower(:) = bounds%lower(:bounds%dimen)
    self%upper(:) = bounds%upper(:bounds%dimen)
    select case (bounds%kind)
    case (sidl_kind_bool)
      allocate (self%bools(count))
    case (sidl_kind_char)
      allocate (self%chars(count))
    case (sidl_kind_int)
      allocate (self%ints(count))
    case (sidl_kind_long)
      allocate (self%longs(count))
    case (sidl_kind_float)
      allocate (self%floats(count))
    case (sidl_kind_double)
      allocate (self%doubles(count))
    case (sidl_kind_fcomplex)
      allocate (self%fcomplexes(count))
    case (sidl_kind_dcomplex)
      allocate (self%dcomplexes(count))
    case (sidl_kind_opaque)
      allocate (self%opaques(count))
    case (sidl_kind_string)
      allocate (character(bounds%width) :: self%strings(count))
    case (sidl_kind_object)
      allocate (self%objects(count))
    end select
  end subroutine
end module
