! Serves one client.
program server
  use prmi
  use scales
  implicit none
  type(scales_Pan_t) :: pan

  call new(pan)
  call prmi_publish(pan, "pan")
  call prmi_serve_clients(1)
  call pan%deleteRef()
  call prmi_finalize()
end program
