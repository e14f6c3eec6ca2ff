    ! The rest of a function that makes a box.
    integer, intent(in), optional :: halo(:)
    logical, intent(in), optional :: periodic(:)
    type(prmi_box_t) :: box
    allocate (box%lower, source=int(lower, c_int64_t))
    allocate (box%upper, source=int(upper, c_int64_t))
    if (present(halo)) allocate (box%halo, source=halo)
    if (present(periodic)) allocate (box%periodic, source=periodic)
    if (present(global_lower)) allocate (box%global_lower, source=int(global_lower, c_int64_t))
    if (present(global_upper)) allocate (box%global_upper, source=int(global_upper, c_int64_t))
