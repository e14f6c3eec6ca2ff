    ! The rest of a subroutine that has a result go into `array`.
    class(sidl_object_t), intent(in) :: proxy
    character(*), intent(in) :: arg
    type(sidl_exception_t), intent(inout), optional, target :: exception
    type(c_ptr) :: ex
    call prmi_fortran_receive_into(proxy%sidl_pointer, sidl_c_string(arg), sidl_lasting_view(array), ex)
    call sidl_report(ex, exception)
