// A C++ client of the heat solver. It uses every public header, and starts MPI itself.
#include <mpi.h>
#include <prmi.h>
#include <prmi_tangent.h>
#include <sidl_rmi.h>
#include <sidlx_rmi.h>

#include <iostream>
#include <stdexcept>
#include <vector>

#include "heat.h"

static void check(sidl_BaseInterface ex)
{
    if (ex) {
        sidl_report_exception(ex);
        throw std::runtime_error("a call failed");
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    sidl_BaseInterface ex;
    heat_Solver solver = heat_Solver__connectNamed("solver", &ex);
    check(ex);

    std::vector<double> cells(81, 0.0);
    cells[40] = 10;
    const int32_t lower[] = {0, 0}, upper[] = {8, 8}, stride[] = {9, 1};
    sidl_double__array *u = sidl_double__array_borrow(cells.data(), 2, lower, upper, stride);
    heat_Solver_load(solver, u, &ex);
    check(ex);
    sidl_double__array_deleteRef(u);
    std::cout << "change " << heat_Solver_step(solver, 0.1, &ex) << '\n';
    check(ex);

    heat_Solver_deleteRef(solver, &ex);
    prmi_finalize(&ex);
    check(ex);
    MPI_Finalize();
}
