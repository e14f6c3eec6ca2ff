c     The example of the Odyssee report, then the entry points and the
c     special arguments that it does not use. For three ranks.
      program polynomial
      implicit none
      include 'mpif.h'
      integer rank, ierr, i, request, n, world, dp
      integer status(MPI_STATUS_SIZE)
      double precision point(3), direction(3), a(3)
      double precision x, xtl, term, termtl, total, totaltl
      real top, toptl
      data point /10, 5, 2/, direction /0, 1, 0/

      call MPI_INIT(ierr)
      world = MPI_COMM_WORLD
      dp = MPI_DOUBLE_PRECISION
      call MPI_COMM_RANK(world, rank, ierr)

      if (rank .eq. 0) then
         do i = 1, 3
            a(i) = i
         end do
         x = point(1)
         xtl = direction(1)
         call MPI_SENDTL(point(2), 1, dp, 1, 7, world, ierr,
     &        direction(2))
         call MPI_ISENDTL(point(3), 1, dp, 2, 7, world, request, ierr,
     &        direction(3))
         call MPI_WAIT(request, status, ierr)
      else if (rank .eq. 1) then
         call MPI_IRECVTL(x, 1, dp, 0, 7, world, request, ierr, xtl)
         call MPI_WAIT(request, status, ierr)
      else
         call MPI_RECVTL(x, 1, dp, MPI_ANY_SOURCE, MPI_ANY_TAG, world,
     &        status, ierr, xtl)
         call MPI_GET_COUNT(status, dp, n, ierr)
         if (n .ne. 2 .or. status(MPI_TAG) .ne. 7) stop 1
      end if
      call MPI_BCASTTL(a, 3, dp, 0, world, ierr, MPI_BOTTOM)
      term = a(rank + 1) * x
      termtl = a(rank + 1) * xtl
      call MPI_REDUCETL(term, total, 1, dp, MPI_SUM, 0, world, ierr,
     &     termtl, totaltl)
      if (ierr .ne. MPI_SUCCESS) stop 2
      if (rank .eq. 0) then
         write (*, '(a, f4.1, a, f3.1)') 'value ', total,
     &        ' derivative ', totaltl
      end if

c     Ranks 1 and 2 tie.
      top = min(rank, 1)
      toptl = 10 + rank
      call MPI_ALLREDUCETL(MPI_IN_PLACE, top, 1, MPI_REAL, MPI_MAX,
     &     world, ierr, MPI_IN_PLACE, toptl)
      if (top .ne. 1 .or. toptl .ne. 11) stop 3

      call MPI_SENDTL(point(1), 1, dp, rank, 8, world, ierr, MPI_BOTTOM)
      xtl = 1
      call MPI_RECVTL(x, 1, dp, rank, 8, world, MPI_STATUS_IGNORE,
     &     ierr, xtl)
      if (x .ne. 10 .or. xtl .ne. 0) stop 4

      call MPI_BCASTTL(a, 1, MPI_INTEGER, 0, world, ierr, direction)
      if (ierr .ne. MPI_ERR_TYPE) stop 5
      call MPI_FINALIZE(ierr)
      end
