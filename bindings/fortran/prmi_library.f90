! Starting and ending the library, names, serve loops and proxies, as in prmi.h.
module prmi_library
  use, intrinsic :: iso_c_binding
  use sidl_exceptions
  use sidl_strings
  use sidl_views
  implicit none
  private
  public :: prmi_init, prmi_init_context, prmi_finalize, prmi_comm, prmi_comm_f08
  public :: prmi_publish, prmi_unpublish, prmi_serve, prmi_serve_clients, prmi_serve_calls, prmi_serve_method
  public :: prmi_serve_in_background, prmi_poll, prmi_take_stop, prmi_stop, prmi_interrupt
  public :: prmi_flush, prmi_set_timeout, prmi_peer_size

  ! MPI's standard defines mpi_f08's type so, and two such definitions are one type. So this module needs none of
  ! MPI's, which only the compiler that built them can read.
  type, bind(C) :: MPI_Comm
    integer(c_int) :: MPI_VAL
  end type

  interface prmi_init
    module procedure init_integer, init_typed
  end interface

  abstract interface
    subroutine of_nothing() bind(C)
    end subroutine
    subroutine of_library(ex) bind(C)
      import
      type(c_ptr), intent(out) :: ex
    end subroutine
    subroutine of_object(object, ex) bind(C)
      import
      type(c_ptr), value :: object
      type(c_ptr), intent(out) :: ex
    end subroutine
  end interface
  procedure(of_nothing), bind(C, name="prmi_stop") :: prmi_stop
  procedure(of_nothing), bind(C, name="prmi_interrupt") :: prmi_interrupt
  procedure(of_library), bind(C, name="prmi_finalize") :: c_finalize
  procedure(of_library), bind(C, name="prmi_serve") :: c_serve
  procedure(of_library), bind(C, name="prmi_serve_in_background") :: c_serve_in_background
  procedure(of_object), bind(C, name="prmi_init_context") :: c_init_context
  procedure(of_object), bind(C, name="prmi_flush") :: c_flush

  interface
    subroutine c_init_f(cohort, ex) bind(C, name="prmi_init_f")
      import
      integer(c_int), value :: cohort
      type(c_ptr), intent(out) :: ex
    end subroutine
    function c_comm_f() bind(C, name="prmi_comm_f")
      import
      integer(c_int) :: c_comm_f
    end function
    subroutine c_publish(object, name, ex) bind(C, name="prmi_publish")
      import
      type(c_ptr), value :: object
      character(kind=c_char), intent(in) :: name(*)
      type(c_ptr), intent(out) :: ex
    end subroutine
    subroutine c_unpublish(name, ex) bind(C, name="prmi_unpublish")
      import
      character(kind=c_char), intent(in) :: name(*)
      type(c_ptr), intent(out) :: ex
    end subroutine
    subroutine c_serve_clients(n, ex) bind(C, name="prmi_serve_clients")
      import
      integer(c_int), value :: n
      type(c_ptr), intent(out) :: ex
    end subroutine
    subroutine c_serve_calls(object, n, ex) bind(C, name="prmi_serve_calls")
      import
      type(c_ptr), value :: object
      integer(c_int), value :: n
      type(c_ptr), intent(out) :: ex
    end subroutine
    subroutine c_serve_method(object, name, n, ex) bind(C, name="prmi_serve_method")
      import
      type(c_ptr), value :: object
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int), value :: n
      type(c_ptr), intent(out) :: ex
    end subroutine
    function c_poll(ex) bind(C, name="prmi_poll")
      import
      type(c_ptr), intent(out) :: ex
      integer(c_int) :: c_poll
    end function
    function c_take_stop() bind(C, name="prmi_take_stop")
      import
      integer(c_int) :: c_take_stop
    end function
    subroutine c_set_timeout(object, seconds) bind(C, name="prmi_set_timeout")
      import
      type(c_ptr), value :: object
      real(c_double), value :: seconds
    end subroutine
    function c_peer_size(object) bind(C, name="prmi_peer_size")
      import
      type(c_ptr), value :: object
      integer(c_int) :: c_peer_size
    end function
  end interface

contains

  recursive subroutine init_integer(cohort, exception)
    integer, intent(in) :: cohort
    type(sidl_exception_t), intent(inout), optional, target :: exception
    type(c_ptr) :: ex
    call c_init_f(int(cohort, c_int), ex)
    call sidl_report(ex, exception)
  end subroutine

  recursive subroutine init_typed(cohort, exception)
    type(MPI_Comm), intent(in) :: cohort
    type(sidl_exception_t), intent(inout), optional, target :: exception
    call init_integer(int(cohort%MPI_VAL), exception)
  end subroutine

  recursive subroutine prmi_init_context(context, exception)
    class(sidl_object_t), intent(in) :: context
    type(sidl_exception_t), intent(inout), optional, target :: exception
    type(c_ptr) :: ex
    call c_init_context(context%sidl_pointer, ex)
    call sidl_report(ex, exception)
  end subroutine

  recursive subroutine prmi_finalize(exception)
    type(sidl_exception_t), intent(inout), optional, target :: exception
    type(c_ptr) :: ex
    call c_finalize(ex)
    call sidl_report(ex, exception)
  end subroutine

  recursive subroutine prmi_serve(exception)
    type(sidl_exception_t), intent(inout), optional, target :: exception
    type(c_ptr) :: ex
    call c_serve(ex)
    call sidl_report(ex, exception)
  end subroutine

  recursive subroutine prmi_serve_in_background(exception)
    type(sidl_exception_t), intent(inout), optional, target :: exception
    type(c_ptr) :: ex
    call c_serve_in_background(ex)
    call sidl_report(ex, exception)
  end subroutine

  recursive subroutine prmi_publish(object, name, exception)
    class(sidl_object_t), intent(in) :: object
    character(*), intent(in) :: name
    type(sidl_exception_t), intent(inout), optional, target :: exception
    type(c_ptr) :: ex
    call c_publish(object%sidl_pointer, sidl_c_string(name), ex)
    call sidl_report(ex, exception)
  end subroutine

  recursive subroutine prmi_unpublish(name, exception)
    character(*), intent(in) :: name
    type(sidl_exception_t), intent(inout), optional, target :: exception
    type(c_ptr) :: ex
    call c_unpublish(sidl_c_string(name), ex)
    call sidl_report(ex, exception)
  end subroutine

  recursive subroutine prmi_serve_clients(n, exception)
    integer, intent(in) :: n
    type(sidl_exception_t), intent(inout), optional, target :: exception
    type(c_ptr) :: ex
    call c_serve_clients(int(n, c_int), ex)
    call sidl_report(ex, exception)
  end subroutine

  recursive subroutine prmi_serve_calls(object, n, exception)
    class(sidl_object_t), intent(in) :: object
    integer, intent(in) :: n
    type(sidl_exception_t), intent(inout), optional, target :: exception
    type(c_ptr) :: ex
    call c_serve_calls(object%sidl_pointer, int(n, c_int), ex)
    call sidl_report(ex, exception)
  end subroutine

  recursive subroutine prmi_serve_method(object, method, n, exception)
    class(sidl_object_t), intent(in) :: object
    character(*), intent(in) :: method
    integer, intent(in) :: n
    type(sidl_exception_t), intent(inout), optional, target :: exception
    type(c_ptr) :: ex
    call c_serve_method(object%sidl_pointer, sidl_c_string(method), int(n, c_int), ex)
    call sidl_report(ex, exception)
  end subroutine

  recursive subroutine prmi_flush(proxy, exception)
    class(sidl_object_t), intent(in) :: proxy
    type(sidl_exception_t), intent(inout), optional, target :: exception
    type(c_ptr) :: ex
    call c_flush(proxy%sidl_pointer, ex)
    call sidl_report(ex, exception)
  end subroutine

  recursive function prmi_comm() result(cohort)
    integer :: cohort
    cohort = c_comm_f()
  end function

  recursive function prmi_comm_f08() result(cohort)
    type(MPI_Comm) :: cohort
    cohort%MPI_VAL = c_comm_f()
  end function

  recursive function prmi_poll(exception) result(calls)
    type(sidl_exception_t), intent(inout), optional, target :: exception
    integer :: calls
    type(c_ptr) :: ex
    calls = c_poll(ex)
    call sidl_report(ex, exception)
  end function

  recursive function prmi_take_stop() result(has_stopped)
    logical :: has_stopped
    has_stopped = c_take_stop() /= 0
  end function

  recursive subroutine prmi_set_timeout(proxy, seconds)
    class(sidl_object_t), intent(in) :: proxy
    real(c_double), intent(in) :: seconds
    call c_set_timeout(proxy%sidl_pointer, seconds)
  end subroutine

  recursive function prmi_peer_size(proxy) result(ranks)
    class(sidl_object_t), intent(in) :: proxy
    integer :: ranks
    ranks = c_peer_size(proxy%sidl_pointer)
  end function
end module
