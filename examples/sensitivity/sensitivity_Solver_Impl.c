/* A heat run, and its twin, which is the run differentiated statement by statement. */
#include "sensitivity_Solver_Impl.h"

/* DO-NOT-DELETE splicer.begin(sensitivity.Solver._includes) */
#include <prmi.h>
#include <prmi_tangent.h>

#include "strip.h"

/* Sends row `from` and its derivatives to the rank `offset` away, and receives row `to` from the other side.
 */
static void shift_tl(field strip, field strip_tl, int32_t from, int32_t to, int offset)
{
    MPI_Comm comm = prmi_comm();
    MPI_Request request;
    const int32_t width = sidlLength(strip, 1);
    prmi_irecv_tl(strip_row(strip, to), width, MPI_DOUBLE, strip_neighbour(comm, -offset), 0, comm, &request,
                  strip_row(strip_tl, to));
    prmi_send_tl(strip_row(strip, from), width, MPI_DOUBLE, strip_neighbour(comm, offset), 0, comm,
                 strip_row(strip_tl, from));
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/* One step, in place. */
static void step_tl(field u, double rate, field u_tl, double rate_tl)
{
    field strip = strip_wrap(u), strip_tl = strip_wrap(u_tl);
    shift_tl(strip, strip_tl, sidlUpper(u, 0), sidlLower(strip, 0), 1);
    shift_tl(strip, strip_tl, sidlLower(u, 0), sidlUpper(strip, 0), -1);
    FOR_EACH (i, u, 0, 0) {
        FOR_EACH (j, u, 1, 0) {
            const double laplacian = strip_laplacian(strip, i, j);
            sidlArrayElem2(u_tl, i, j) += rate_tl * laplacian + rate * strip_laplacian(strip_tl, i, j);
            sidlArrayElem2(u, i, j) += rate * laplacian;
        }
    }
    sidl_double__array_deleteRef(strip_tl);
    sidl_double__array_deleteRef(strip);
}

static double dot(field a, field b)
{
    double sum = 0;
    FOR_EACH (i, a, 0, 0)
        FOR_EACH (j, a, 1, 0)
            sum += sidlArrayElem2(a, i, j) * sidlArrayElem2(b, i, j);
    return sum;
}
/* DO-NOT-DELETE splicer.end(sensitivity.Solver._includes) */

double impl_sensitivity_Solver_run(sensitivity_Solver self, struct sidl_double__array **u,
                                   double conductivity, int32_t steps, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    /* DO-NOT-DELETE splicer.begin(sensitivity.Solver.run) */
    (void)self;
    field strip = strip_wrap(*u);
    strip_advance(strip, conductivity, steps, prmi_comm());
    sidl_double__array_copy(strip, *u);
    sidl_double__array_deleteRef(strip);
    return dot(*u, *u);
    /* DO-NOT-DELETE splicer.end(sensitivity.Solver.run) */
}

double impl_sensitivity_Solver_run_tl(sensitivity_Solver self, struct sidl_double__array **u,
                                      double conductivity, int32_t steps, struct sidl_double__array **u_tl,
                                      double conductivity_tl, double *_retval_tl, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    /* DO-NOT-DELETE splicer.begin(sensitivity.Solver.run_tl) */
    (void)self;
    for (int32_t step = 0; step < steps; step++)
        step_tl(*u, conductivity, *u_tl, conductivity_tl);
    *_retval_tl = 2 * dot(*u, *u_tl);
    return dot(*u, *u);
    /* DO-NOT-DELETE splicer.end(sensitivity.Solver.run_tl) */
}
