/* The five-point stencil, and the halo exchange in plain MPI. */
#include "strip.h"

#include <math.h>

static field resize(field from, int32_t margin)
{
    const int32_t lower[] = {sidlLower(from, 0) - margin, sidlLower(from, 1) - margin};
    const int32_t upper[] = {sidlUpper(from, 0) + margin, sidlUpper(from, 1) + margin};
    field to = sidl_double__array_createRow(2, lower, upper);
    FOR_EACH (i, to, 0, 0)
        FOR_EACH (j, to, 1, 0)
            sidlArrayElem2(to, i, j) = sidl_double__array_get2(from, i, j); /* 0 outside the bounds */
    return to;
}

field strip_wrap(field u)
{
    return resize(u, 1);
}

field strip_unwrap(field strip)
{
    return resize(strip, -1);
}

double *strip_row(field strip, int32_t i)
{
    return sidlArrayAddr2(strip, i, sidlLower(strip, 1));
}

int strip_neighbour(MPI_Comm comm, int offset)
{
    int rank, size;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    return rank + offset >= 0 && rank + offset < size ? rank + offset : MPI_PROC_NULL;
}

double strip_laplacian(field strip, int32_t i, int32_t j)
{
    const double *cell = sidlArrayAddr2(strip, i, j);
    const int32_t width = sidlLength(strip, 1);
    return cell[-width] + cell[width] + cell[-1] + cell[1] - 4 * cell[0];
}

static void exchange_halos(field strip, MPI_Comm comm)
{
    const int above = strip_neighbour(comm, -1), below = strip_neighbour(comm, 1);
    const int32_t top = sidlLower(strip, 0), bottom = sidlUpper(strip, 0), width = sidlLength(strip, 1);
    MPI_Sendrecv(strip_row(strip, bottom - 1), width, MPI_DOUBLE, below, 0, strip_row(strip, top), width,
                 MPI_DOUBLE, above, 0, comm, MPI_STATUS_IGNORE);
    MPI_Sendrecv(strip_row(strip, top + 1), width, MPI_DOUBLE, above, 0, strip_row(strip, bottom), width,
                 MPI_DOUBLE, below, 0, comm, MPI_STATUS_IGNORE);
}

double strip_advance(field strip, double rate, int steps, MPI_Comm comm)
{
    field next = strip_unwrap(strip);
    double largest = 0;
    for (int step = 0; step < steps; step++) {
        exchange_halos(strip, comm);
        largest = 0;
        FOR_EACH (i, next, 0, 0) {
            FOR_EACH (j, next, 1, 0) {
                const double change = rate * strip_laplacian(strip, i, j);
                sidlArrayElem2(next, i, j) = sidlArrayElem2(strip, i, j) + change;
                largest = fmax(largest, fabs(change));
            }
        }
        sidl_double__array_copy(next, strip);
    }
    sidl_double__array_deleteRef(next);
    return largest;
}

double strip_advance_by(field strip, double dt, MPI_Comm comm)
{
    const int steps = (int)ceil(dt / 0.2);
    return strip_advance(strip, dt / steps, steps, comm);
}
