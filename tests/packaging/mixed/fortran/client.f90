! Each rank gives two elements. The cohort is an integer, with the world's ranks in reverse.
program client
  use mpi
  use prmi
  use scales
  implicit none
  type(scales_Pan_t) :: pan
  integer :: cohort, rank, relation, error
  double precision :: moment

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, cohort, error)
  call prmi_init(cohort)
  call MPI_Comm_compare(prmi_comm(), cohort, relation, error)
  if (relation /= MPI_IDENT .and. relation /= MPI_CONGRUENT) error stop "prmi has another cohort"

  call connectNamed(pan, "pan")
  moment = pan%moment([10d0, 20d0], u_lower=[2 * rank + 1])
  print '(a, " says ", i0)', pan%language(), nint(moment)
  call pan%deleteRef()
  call prmi_finalize()
  call MPI_Finalize(error)
end program
