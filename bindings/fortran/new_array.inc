    ! The rest of a subroutine that allocates `array`.
    character(*), intent(in) :: arg
    type(sidl_exception_t), intent(inout), optional, target :: exception
    type(sidl_bounds_t) :: bounds
    type(c_ptr) :: ex
    bounds = prmi_fortran_share(sidl_c_string(arg), int(rank(array), c_int32_t), sidl_view(lower), sidl_view(upper), ex)
    associate (l => bounds%lower, u => bounds%upper)
      select rank (array)
      rank (1)
        allocate (array(l(1):u(1)), source=zero)
      rank (2)
        allocate (array(l(1):u(1), l(2):u(2)), source=zero)
      rank (3)
        allocate (array(l(1):u(1), l(2):u(2), l(3):u(3)), source=zero)
      rank (4)
        allocate (array(l(1):u(1), l(2):u(2), l(3):u(3), l(4):u(4)), source=zero)
      rank (5)
        allocate (array(l(1):u(1), l(2):u(2), l(3):u(3), l(4):u(4), l(5):u(5)), source=zero)
      rank (6)
        allocate (array(l(1):u(1), l(2):u(2), l(3):u(3), l(4):u(4), l(5):u(5), l(6):u(6)), source=zero)
      rank (7)
        allocate (array(l(1):u(1), l(2):u(2), l(3):u(3), l(4):u(4), l(5):u(5), l(6):u(6), l(7):u(7)), source=zero)
      end select
    end associate
    call sidl_report(ex, exception)
