/* A client that names no symbol of libprmi or libsidlx, so that a linker which drops unused libraries would
 * break it. */
#include <sidl_Exception.h>
#include <stdio.h>

#include "heat_Solver.h"

int main(void)
{
    sidl_BaseInterface ex;
    heat_Solver solver = heat_Solver__connectNamed("solver", &ex);
    SIDL_REPORT(ex);
    printf("home %d\n", heat_Solver_rank(solver, &ex));
    SIDL_REPORT(ex);
    heat_Solver_deleteRef(solver, &ex);
    SIDL_REPORT(ex);
    return 0;
EXIT:
    return 1;
}
