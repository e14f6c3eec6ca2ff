/* The state of one rank's heat.Solver. */
#ifndef included_heat_Solver_Impl_h
#define included_heat_Solver_Impl_h

#include "heat_Solver.h"

/* DO-NOT-DELETE splicer.begin(heat.Solver._hincludes) */
#include "strip.h"
/* DO-NOT-DELETE splicer.end(heat.Solver._hincludes) */

struct heat_Solver__data {
    /* DO-NOT-DELETE splicer.begin(heat.Solver._data) */
    field strip; /* NULL until load */
    /* DO-NOT-DELETE splicer.end(heat.Solver._data) */
};

struct heat_Solver__data *heat_Solver__get_data(heat_Solver self);
void heat_Solver__set_data(heat_Solver self, struct heat_Solver__data *data);

#endif
