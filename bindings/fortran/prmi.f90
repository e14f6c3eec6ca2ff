! The module that programs use: prmi.h, which has a comment on each procedure, and the built-in types.
module prmi
  use prmi_groups
  use prmi_layouts
  use prmi_library
  use sidl
  use sidl_prmi
  use sidl_rmi
  implicit none
  public
end module
