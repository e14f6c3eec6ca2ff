/* The solver. It serves one driver, and ends. */
#include <prmi.h>

#include "sensitivity_Solver.h"

int main(void)
{
    sidl_BaseInterface ex;
    sensitivity_Solver solver = sensitivity_Solver__create(&ex);
    SIDL_REPORT(ex);
    prmi_publish(solver, "sensitivity", &ex);
    SIDL_REPORT(ex);
    prmi_serve_clients(1, &ex);
    SIDL_REPORT(ex);
    sensitivity_Solver_deleteRef(solver, &ex);
    prmi_finalize(&ex);
    SIDL_REPORT(ex);
    return 0;
EXIT:
    return 1;
}
