/* The solver. It serves one client, or as many as its argument says, and ends. */
#include <prmi.h>
#include <stdlib.h>

#include "heat_Solver.h"

int main(int argc, char **argv)
{
    sidl_BaseInterface ex;
    heat_Solver solver = heat_Solver__create(&ex);
    SIDL_REPORT(ex);
    prmi_publish(solver, "solver", &ex);
    SIDL_REPORT(ex);
    prmi_serve_clients(argc > 1 ? (int)strtol(argv[1], NULL, 10) : 1, &ex);
    SIDL_REPORT(ex);
    heat_Solver_deleteRef(solver, &ex);
    prmi_finalize(&ex);
    SIDL_REPORT(ex);
    return 0;
EXIT:
    return 1;
}
