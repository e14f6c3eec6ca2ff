! Each rank gives two elements. The cohort is a type(MPI_Comm), with the world's ranks in reverse.
program client_f08
  use mpi_f08
  use prmi
  use scales
  implicit none
  type(scales_Pan_t) :: pan
  type(MPI_Comm) :: cohort
  integer :: rank, relation
  double precision :: moment

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, cohort)
  call prmi_init(cohort)
  call MPI_Comm_compare(prmi_comm_f08(), cohort, relation)
  if (relation /= MPI_IDENT .and. relation /= MPI_CONGRUENT) error stop "prmi has another cohort"

  call connectNamed(pan, "pan")
  moment = pan%moment([10d0, 20d0], u_lower=[2 * rank + 1])
  print '(a, " says ", i0)', pan%language(), nint(moment)
  call pan%deleteRef()
  call prmi_finalize()
  call MPI_Finalize()
end program
