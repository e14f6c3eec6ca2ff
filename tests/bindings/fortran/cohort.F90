! A program with its own MPI_Init and MPI_Finalize, whose cohort is all ranks but the first. F08 picks MPI's module.
program cohort
#ifdef F08
  use mpi_f08
#else
  use mpi
#endif
  use prmi
  use sea
  implicit none
#ifdef F08
  type(MPI_Comm) :: comm, back
#else
  integer :: comm, back
#endif
  type(sea_Ocean_t) :: ocean
  integer :: rank, ranks, error

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Comm_split(MPI_COMM_WORLD, min(rank, 1), rank, comm, error)
  if (rank > 0) then
    call prmi_init(comm)
#ifdef F08
    back = prmi_comm_f08()
#else
    back = prmi_comm()
#endif
    call MPI_Comm_size(back, ranks, error)
    call connectNamed(ocean, "ocean")
    call ocean%note([1d0], u_lower=[rank])
    print "(i0, 1x, i0)", ranks, nint(ocean%noted())
    call ocean%deleteRef()
    call prmi_finalize()
  end if
  call MPI_Comm_free(comm, error)
  call MPI_Finalize(error)
end program
