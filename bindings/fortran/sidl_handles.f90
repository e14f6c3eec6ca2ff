! What all handles have: their counts, and the ways to get one.
module sidl_handles
  use, intrinsic :: iso_c_binding
  use sidl_calls
  use sidl_exceptions
  use sidl_strings
  use sidl_views
  implicit none
  private
  public :: new, cast, connect, connectNamed, connectParallel, createRemote, createParallel
  public :: set_hooks, sidl_list, sidl_drop_list

  ! An assignment copies a handle, and does not count it.
  type, abstract, extends(sidl_object_t), public :: sidl_handle_t
  contains
    procedure(descriptor_of), deferred, nopass :: sidl_type
    procedure :: addRef, deleteRef, is_null, not_null, isRemote, isLocal, getURL, getParallelURLs
  end type

  ! A handle of any object.
  type, extends(sidl_handle_t), public :: sidl_reference_t
  contains
    procedure, nopass :: sidl_type => base_descriptor
  end type

  ! They are generic so that a program can have others of the same names.
  interface new
    module procedure new_handle
  end interface
  interface cast
    module procedure cast_handle
  end interface
  interface connect
    module procedure connect_handle
  end interface
  interface connectNamed
    module procedure connectNamed_handle
  end interface
  interface connectParallel
    module procedure connectParallel_handle
  end interface
  interface createRemote
    module procedure createRemote_handle
  end interface
  interface createParallel
    module procedure createParallel_handle
  end interface
  interface set_hooks
    module procedure set_hooks_handle
  end interface

  abstract interface
    function descriptor_of() bind(C)
      import
      type(c_ptr) :: descriptor_of
    end function
    function of_two(a, b, ex) bind(C)
      import
      type(c_ptr), value :: a, b
      type(c_ptr), intent(out) :: ex
      type(c_ptr) :: of_two
    end function
    function of_one(object, ex) bind(C)
      import
      type(c_ptr), value :: object
      type(c_ptr), intent(out) :: ex
      type(c_ptr) :: of_one
    end function
    function of_name(descriptor, name, ex) bind(C)
      import
      type(c_ptr), value :: descriptor
      character(kind=c_char), intent(in) :: name(*)
      type(c_ptr), intent(out) :: ex
      type(c_ptr) :: of_name
    end function
  end interface
  procedure(of_two), bind(C, name="sidl_create") :: sidl_create
  procedure(of_two), bind(C, name="sidl_cast") :: sidl_cast
  procedure(of_two), bind(C, name="sidl_parallel_connect") :: sidl_parallel_connect
  procedure(of_two), bind(C, name="sidl_parallel_create") :: sidl_parallel_create
  procedure(of_one), bind(C, name="sidl_rmi_url") :: sidl_rmi_url
  procedure(of_one), bind(C, name="sidl_parallel_urls") :: sidl_parallel_urls
  procedure(of_name), bind(C, name="sidl_rmi_create") :: sidl_rmi_create
  procedure(of_name), bind(C, name="sidl_rmi_connect") :: sidl_rmi_connect
  procedure(of_name), bind(C, name="sidl_parallel_connect_named") :: sidl_parallel_connect_named

  interface
    subroutine c_delete_ref(object, ex) bind(C, name="sidl_BaseInterface_deleteRef")
      import
      type(c_ptr), value :: object
      type(c_ptr), intent(out) :: ex
    end subroutine
    function sidl_is_remote(object, ex) bind(C)
      import
      type(c_ptr), value :: object
      type(c_ptr), intent(out) :: ex
      integer(c_int) :: sidl_is_remote
    end function
    subroutine sidl_set_hooks(object, on, ex) bind(C)
      import
      type(c_ptr), value :: object
      integer(c_int), value :: on
      type(c_ptr), intent(out) :: ex
    end subroutine
    function base_descriptor() bind(C, name="sidl_BaseInterface__descriptor")
      import
      type(c_ptr) :: base_descriptor
    end function
    function sidl_list(view, kind, ex) bind(C, name="prmi_fortran_list")
      import
      type(sidl_view_t) :: view
      integer(c_int32_t), value :: kind
      type(c_ptr), intent(out) :: ex
      type(c_ptr) :: sidl_list
    end function
    function c_list_bounds(list) bind(C, name="prmi_fortran_list_bounds")
      import
      type(c_ptr), value :: list
      type(sidl_bounds_t) :: c_list_bounds
    end function
    subroutine c_read_list(list, view) bind(C, name="prmi_fortran_read_list")
      import
      type(c_ptr), value :: list
      type(sidl_view_t) :: view
    end subroutine
    subroutine sidl_drop_list(list) bind(C, name="sidl__array_deleteRef")
      import
      type(c_ptr), value :: list
    end subroutine
  end interface

contains

  recursive subroutine new_handle(self, exception)
    class(sidl_handle_t), intent(out) :: self
    type(sidl_exception_t), intent(inout), optional, target :: exception
    type(c_ptr) :: ex
    self%sidl_pointer = sidl_create(self%sidl_type(), c_null_ptr, ex)
    call sidl_report(ex, exception)
  end subroutine

  ! Gives a new reference, or a null handle if the object is of another type.
  recursive subroutine cast_handle(object, self, exception)
    class(sidl_object_t), intent(in) :: object
    class(sidl_handle_t), intent(out) :: self
    type(sidl_exception_t), intent(inout), optional, target :: exception
    type(c_ptr) :: ex
    self%sidl_pointer = sidl_cast(object%sidl_pointer, self%sidl_type(), ex)
    call sidl_report(ex, exception)
  end subroutine

  recursive subroutine connect_handle(self, url, exception)
    class(sidl_handle_t), intent(out) :: self
    character(*), intent(in) :: url
    type(sidl_exception_t), intent(inout), optional, target :: exception
    type(c_ptr) :: ex
    self%sidl_pointer = sidl_rmi_connect(self%sidl_type(), sidl_c_string(url), ex)
    call sidl_report(ex, exception)
  end subroutine

  recursive subroutine createRemote_handle(self, url, exception)
    class(sidl_handle_t), intent(out) :: self
    character(*), intent(in) :: url
    type(sidl_exception_t), intent(inout), optional, target :: exception
    type(c_ptr) :: ex
    self%sidl_pointer = sidl_rmi_create(self%sidl_type(), sidl_c_string(url), ex)
    call sidl_report(ex, exception)
  end subroutine

  recursive subroutine connectNamed_handle(self, name, exception)
    class(sidl_handle_t), intent(out) :: self
    character(*), intent(in) :: name
    type(sidl_exception_t), intent(inout), optional, target :: exception
    type(c_ptr) :: ex
    self%sidl_pointer = sidl_parallel_connect_named(self%sidl_type(), sidl_c_string(name), ex)
    call sidl_report(ex, exception)
  end subroutine

  recursive subroutine by_urls(self, maker, urls, exception)
    class(sidl_handle_t), intent(inout) :: self
    procedure(of_two) :: maker
    character(*), intent(in), target :: urls(:)
    type(c_ptr) :: list
    type(sidl_exception_t), intent(inout), optional, target :: exception
    type(c_ptr) :: ex
    list = sidl_list(sidl_view(urls), sidl_kind_string, ex)
    if (.not. c_associated(ex)) self%sidl_pointer = maker(self%sidl_type(), list, ex)
    call sidl_drop_list(list)
    call sidl_report(ex, exception)
  end subroutine

  recursive subroutine connectParallel_handle(self, urls, exception)
    class(sidl_handle_t), intent(out) :: self
    character(*), intent(in) :: urls(:)
    type(sidl_exception_t), intent(inout), optional, target :: exception
    call by_urls(self, sidl_parallel_connect, urls, exception)
  end subroutine

  recursive subroutine createParallel_handle(self, urls, exception)
    class(sidl_handle_t), intent(out) :: self
    character(*), intent(in) :: urls(:)
    type(sidl_exception_t), intent(inout), optional, target :: exception
    call by_urls(self, sidl_parallel_create, urls, exception)
  end subroutine

  recursive subroutine set_hooks_handle(self, on, exception)
    class(sidl_handle_t), intent(in) :: self
    logical, intent(in) :: on
    type(sidl_exception_t), intent(inout), optional, target :: exception
    type(c_ptr) :: ex
    ex = c_null_ptr
    if (self%not_null()) call sidl_set_hooks(self%sidl_pointer, merge(1_c_int, 0_c_int, on), ex)
    call sidl_report(ex, exception)
  end subroutine

  recursive subroutine addRef(self, exception)
    class(sidl_handle_t), intent(in) :: self
    type(c_ptr) :: ignored
    type(sidl_exception_t), intent(inout), optional, target :: exception
    type(c_ptr) :: ex
    ignored = sidl_retain(self%sidl_pointer)
    ex = c_null_ptr
    call sidl_report(ex, exception)
  end subroutine

  ! Leaves the handle null, and does nothing to one that is.
  recursive subroutine deleteRef(self, exception)
    class(sidl_handle_t), intent(inout) :: self
    type(c_ptr) :: object
    type(sidl_exception_t), intent(inout), optional, target :: exception
    type(c_ptr) :: ex
    object = self%sidl_pointer
    self%sidl_pointer = c_null_ptr
    ex = c_null_ptr
    if (c_associated(object)) call c_delete_ref(object, ex)
    call sidl_report(ex, exception)
  end subroutine

  elemental function is_null(self)
    class(sidl_handle_t), intent(in) :: self
    logical :: is_null
    is_null = .not. c_associated(self%sidl_pointer)
  end function

  elemental function not_null(self)
    class(sidl_handle_t), intent(in) :: self
    logical :: not_null
    not_null = c_associated(self%sidl_pointer)
  end function

  recursive function isRemote(self)
    class(sidl_handle_t), intent(in) :: self
    logical :: isRemote
    type(c_ptr) :: ex
    isRemote = sidl_is_remote(self%sidl_pointer, ex) /= 0
  end function

  recursive function isLocal(self)
    class(sidl_handle_t), intent(in) :: self
    logical :: isLocal
    isLocal = .not. isRemote(self)
  end function

  recursive function getURL(self, exception) result(url)
    class(sidl_handle_t), intent(in) :: self
    type(sidl_exception_t), intent(inout), optional, target :: exception
    character(:), allocatable :: url
    type(c_ptr) :: ex
    call sidl_take_string(sidl_rmi_url(self%sidl_pointer, ex), url)
    call sidl_report(ex, exception)
  end function

  recursive function getParallelURLs(self, exception) result(urls)
    class(sidl_handle_t), intent(in) :: self
    type(sidl_exception_t), intent(inout), optional, target :: exception
    character(:), allocatable, target :: urls(:)
    type(sidl_bounds_t) :: bounds
    type(c_ptr) :: list, ex
    list = sidl_parallel_urls(self%sidl_pointer, ex)
    bounds = c_list_bounds(list)
    allocate (character(bounds%width) :: urls(bounds%length(1)))
    call c_read_list(list, sidl_view(urls))
    call sidl_drop_list(list)
    call sidl_report(ex, exception)
  end function
end module
