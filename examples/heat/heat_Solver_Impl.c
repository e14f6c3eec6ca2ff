/* The solver's methods. sidlc keeps what stands between the splicer markers when it writes this file again.
 */
#include "heat_Solver_Impl.h"

/* DO-NOT-DELETE splicer.begin(heat.Solver._includes) */
#include <prmi.h>
#include <stdio.h>
#include <stdlib.h>

static int my_rank(void)
{
    int rank;
    MPI_Comm_rank(prmi_comm(), &rank);
    return rank;
}
/* DO-NOT-DELETE splicer.end(heat.Solver._includes) */

void impl_heat_Solver__load(sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    /* DO-NOT-DELETE splicer.begin(heat.Solver._load) */
    /* DO-NOT-DELETE splicer.end(heat.Solver._load) */
}

void impl_heat_Solver__ctor2(SIDL_UNUSED heat_Solver self, SIDL_UNUSED void *private_data,
                             sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    /* DO-NOT-DELETE splicer.begin(heat.Solver._ctor2) */
    /* DO-NOT-DELETE splicer.end(heat.Solver._ctor2) */
}

void impl_heat_Solver__ctor(heat_Solver self, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    /* DO-NOT-DELETE splicer.begin(heat.Solver._ctor) */
    heat_Solver__set_data(self, calloc(1, sizeof(struct heat_Solver__data)));
    /* DO-NOT-DELETE splicer.end(heat.Solver._ctor) */
}

void impl_heat_Solver__dtor(heat_Solver self, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    /* DO-NOT-DELETE splicer.begin(heat.Solver._dtor) */
    sidl_double__array_deleteRef(heat_Solver__get_data(self)->strip);
    free(heat_Solver__get_data(self));
    /* DO-NOT-DELETE splicer.end(heat.Solver._dtor) */
}

void impl_heat_Solver_load(heat_Solver self, struct sidl_double__array *u, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    /* DO-NOT-DELETE splicer.begin(heat.Solver.load) */
    struct heat_Solver__data *data = heat_Solver__get_data(self);
    sidl_double__array_deleteRef(data->strip);
    data->strip = strip_wrap(u);
    printf("solver: rank %d has rows %d to %d\n", my_rank(), sidlLower(u, 0), sidlUpper(u, 0));
    fflush(stdout);
    /* DO-NOT-DELETE splicer.end(heat.Solver.load) */
}

double impl_heat_Solver_step(heat_Solver self, double dt, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    /* DO-NOT-DELETE splicer.begin(heat.Solver.step) */
    /* All ranks run the same call at the same point, so a method may use MPI. */
    field strip = heat_Solver__get_data(self)->strip;
    if (!strip)
        SIDL_THROW(*_ex, sidl_PreViolation, "There is no plate yet. Call load first.");
    return strip_advance_by(strip, dt, prmi_comm());
EXIT:
    return 0;
    /* DO-NOT-DELETE splicer.end(heat.Solver.step) */
}

void impl_heat_Solver_note(heat_Solver self, const char *text, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    /* DO-NOT-DELETE splicer.begin(heat.Solver.note) */
    (void)self;
    if (my_rank() == 0)
        printf("solver: %s\n", text);
    fflush(stdout);
    /* DO-NOT-DELETE splicer.end(heat.Solver.note) */
}

void impl_heat_Solver_fetch(heat_Solver self, struct sidl_double__array **u, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    /* DO-NOT-DELETE splicer.begin(heat.Solver.fetch) */
    field strip = heat_Solver__get_data(self)->strip;
    *u = strip ? strip_unwrap(strip) : NULL;
    /* DO-NOT-DELETE splicer.end(heat.Solver.fetch) */
}

int32_t impl_heat_Solver_rank(heat_Solver self, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    /* DO-NOT-DELETE splicer.begin(heat.Solver.rank) */
    (void)self;
    return my_rank();
    /* DO-NOT-DELETE splicer.end(heat.Solver.rank) */
}
