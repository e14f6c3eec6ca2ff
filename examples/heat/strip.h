/* The numerics. A strip is some rows of the plate, with their global indices and a halo one cell wide. */
#ifndef STRIP_H
#define STRIP_H

#include <mpi.h>
#include <sidl_header.h>

typedef struct sidl_double__array *field;

#define FOR_EACH(index, array, dim, margin)                                                                  \
    for (int32_t(index) = sidlLower(array, dim) + (margin); (index) <= sidlUpper(array, dim) - (margin);     \
         (index)++)

/* New row-major copies of a field: with a cold halo around it, and without the halo again. */
field strip_wrap(field u);
field strip_unwrap(field strip);

/* Row `i`, halo included. */
double *strip_row(field strip, int32_t i);
/* The rank `offset` after this one, or MPI_PROC_NULL beyond the plate's edge. */
int strip_neighbour(MPI_Comm comm, int offset);
double strip_laplacian(field strip, int32_t i, int32_t j);

/* Runs explicit steps, which are stable up to a rate of 0.25, and gives the largest change in the last one.
 * The ranks of `comm` hold the strips of the plate in order. */
double strip_advance(field strip, double rate, int steps, MPI_Comm comm);
/* The same for a span of time. */
double strip_advance_by(field strip, double dt, MPI_Comm comm);

#endif
