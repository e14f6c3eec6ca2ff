! It serves one client, and ends. Its work is in greenhouse_Radiation_Impl.f90.
program server
  use prmi
  use greenhouse
  implicit none
  type(greenhouse_Radiation_t) :: radiation

  call new(radiation)
  call prmi_publish(radiation, "radiation")
  call prmi_serve_clients(1)
  call radiation%deleteRef()
  call prmi_finalize()
end program
