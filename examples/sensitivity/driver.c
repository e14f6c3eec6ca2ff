/* The driver differentiates a heat run with respect to the conductivity, once by the method's twin and once
 * by centred differences.
 *     prmi run -n 3 ./solver : -n 2 ./driver */
#include <math.h>
#include <prmi.h>
#include <stdio.h>

#include "plate.h"
#include "sensitivity_Solver.h"

enum { STEPS = 20 };
static const double CONDUCTIVITY = 0.2, NUDGE = 1e-5;

/* The derivative of the run's result, and of this rank's columns of the plate. */
struct slope {
    double result;
    field u;
};

static struct slope by_tangent(sensitivity_Solver solver, sidl_BaseInterface *ex)
{
    /* The direction: the conductivity changes, and the starting temperatures do not. */
    field u = plate_create(prmi_comm());
    struct slope slope = {.u = plate_create(prmi_comm())};
    FOR_EACH (j, u, 1, 0)
        FOR_EACH (i, u, 0, 0)
            sidlArrayElem2(slope.u, i, j) = 0;
    sensitivity_Solver_run_tl(solver, &u, CONDUCTIVITY, STEPS, &slope.u, 1.0, &slope.result, ex);
    sidl_double__array_deleteRef(u);
    return slope;
}

static struct slope by_differences(sensitivity_Solver solver, sidl_BaseInterface *ex)
{
    field less = plate_create(prmi_comm());
    struct slope slope = {.u = plate_create(prmi_comm())};
    slope.result = sensitivity_Solver_run(solver, &slope.u, CONDUCTIVITY + NUDGE, STEPS, ex);
    SIDL_CHECK(*ex);
    slope.result -= sensitivity_Solver_run(solver, &less, CONDUCTIVITY - NUDGE, STEPS, ex);
    SIDL_CHECK(*ex);
    slope.result /= 2 * NUDGE;
    FOR_EACH (j, less, 1, 0)
        FOR_EACH (i, less, 0, 0)
            sidlArrayElem2(slope.u, i, j) =
                (sidlArrayElem2(slope.u, i, j) - sidlArrayElem2(less, i, j)) / (2 * NUDGE);
EXIT:
    sidl_double__array_deleteRef(less);
    return slope;
}

static bool close_to(double value, double reference)
{
    return fabs(value - reference) <= 1e-6 * (1 + fabs(reference));
}

static bool agree(struct slope tangent, struct slope differences)
{
    bool same = close_to(tangent.result, differences.result);
    FOR_EACH (j, tangent.u, 1, 0)
        FOR_EACH (i, tangent.u, 0, 0)
            same = same && close_to(sidlArrayElem2(tangent.u, i, j), sidlArrayElem2(differences.u, i, j));
    return same;
}

int main(void)
{
    sidl_BaseInterface ex;
    sensitivity_Solver solver = sensitivity_Solver__connectNamed("sensitivity", &ex);
    SIDL_REPORT(ex);
    const struct slope tangent = by_tangent(solver, &ex);
    SIDL_REPORT(ex);
    const struct slope differences = by_differences(solver, &ex);
    SIDL_REPORT(ex);

    const bool right = agree(tangent, differences);
    printf("derivative %.7e by the tangent, %.7e by centred differences; columns %d to %d %s\n",
           tangent.result, differences.result, sidlLower(tangent.u, 1), sidlUpper(tangent.u, 1),
           right ? "agree" : "DIFFER");
    sidl_double__array_deleteRef(tangent.u);
    sidl_double__array_deleteRef(differences.u);

    sensitivity_Solver_deleteRef(solver, &ex);
    SIDL_REPORT(ex);
    prmi_finalize(&ex);
    SIDL_REPORT(ex);
    return right ? 0 : 1;
EXIT:
    return 1;
}
