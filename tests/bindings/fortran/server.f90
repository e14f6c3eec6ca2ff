! Serves until it is stopped by the last of as many clients as its argument says.
program server
  use prmi
  use sea
  implicit none
  type(sea_Ocean_t) :: ocean
  character(64) :: name
  character(8) :: clients
  integer :: n

  call get_command_argument(1, clients)
  read (clients, *) n
  name = "ocean"
  call new(ocean)
  call prmi_publish(ocean, name)
  call prmi_serve_method(ocean, "noted", 1)
  call prmi_serve_clients(n)
  call prmi_stop()
  do while (.not. prmi_take_stop())
    if (prmi_poll() /= 0) error stop "a call has come after the last client"
  end do
  call prmi_unpublish(name)
  call ocean%deleteRef()
  call prmi_finalize()
end program
