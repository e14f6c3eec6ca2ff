! All that generated code uses.
module sidl_glue
  use, intrinsic :: iso_c_binding, only: c_double, c_double_complex, c_f_pointer, c_float, c_float_complex, c_funloc, &
    c_int32_t, c_int64_t, c_loc, c_ptr, c_null_ptr
  use sidl_arrays
  use sidl_calls
  use sidl_exceptions
  use sidl_handles
  use sidl_results
  use sidl_views
  implicit none
  public
end module
