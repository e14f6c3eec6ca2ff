/* The driver holds the plate by columns, lets the solver heat it by rows, and checks the result against a
 * serial solve. "./driver 300" takes 300 steps, slowly enough to watch.
 *     prmi run -n 3 ./solver : -n 2 ./driver */
#include <math.h>
#include <prmi.h>
#include <stdio.h>
#include <stdlib.h>
#include <threads.h>

#include "heat_Solver.h"
#include "plate.h"

static const double DT = 1.0;

struct pace {
    int steps;
    struct timespec pause;
};

/* Runs the parallel solver and, while waiting for it, the serial one. Gives the solver's plate. */
static field simulate(heat_Solver solver, field serial, struct pace pace, bool talks, sidl_BaseInterface *ex)
{
    field u = NULL;
    field my_columns = plate_create(prmi_comm());
    heat_Solver_load(solver, my_columns, ex);
    sidl_double__array_deleteRef(my_columns);
    SIDL_CHECK(*ex);
    heat_Solver_note(solver, "the plate is loaded", ex);
    SIDL_CHECK(*ex);

    for (int step = 1; step <= pace.steps; step++) {
        sidl_rmi_Ticket ticket = heat_Solver_step_send(solver, DT, ex);
        SIDL_CHECK(*ex);
        strip_advance_by(serial, DT, MPI_COMM_SELF);
        const double change = heat_Solver_step_recv(solver, ticket, ex);
        SIDL_CHECK(*ex);
        sidl_rmi_Ticket_deleteRef(ticket, ex);
        if (talks)
            printf("driver: step %d of %d, largest change %.4f\n", step, pace.steps, change);
        thrd_sleep(&pace.pause, NULL);
    }

    /* Without a layout, every rank of the driver gets the whole array. */
    heat_Solver_fetch(solver, &u, ex);
EXIT:
    return u;
}

static bool agree(field u, field serial)
{
    bool same = true;
    FOR_EACH (i, serial, 0, 1)
        FOR_EACH (j, serial, 1, 1)
            same = same && fabs(sidl_double__array_get2(u, i, j) - sidlArrayElem2(serial, i, j)) < 1e-12;
    return same;
}

static bool show(field u)
{
    plate_print(u);
    const bool saved = plate_save(u, "heat.ppm");
    if (saved)
        puts("driver: the result equals the serial solve; heat.ppm is its picture");
    else
        perror("driver: heat.ppm");
    return saved;
}

int main(int argc, char **argv)
{
    struct pace pace = {.steps = 8};
    if (argc > 1)
        pace = (struct pace){(int)strtol(argv[1], NULL, 10), .pause.tv_nsec = 200000000};

    sidl_BaseInterface ex;
    int rank;
    setvbuf(stdout, NULL, _IOLBF, BUFSIZ);
    heat_Solver solver = heat_Solver__connectNamed("solver", &ex);
    SIDL_REPORT(ex);
    MPI_Comm_rank(prmi_comm(), &rank);
    const int32_t home = heat_Solver_rank(solver, &ex);
    SIDL_REPORT(ex);
    printf("driver: rank %d is connected; its home is solver rank %d\n", rank, home);

    field whole = plate_create(MPI_COMM_SELF);
    field serial = strip_wrap(whole);
    field u = simulate(solver, serial, pace, rank == 0, &ex);
    SIDL_REPORT(ex);
    bool right = agree(u, serial);
    if (!right)
        fputs("driver: the result differs from the serial solve\n", stderr);
    else if (rank == 0)
        right = show(u);
    sidl_double__array_deleteRef(u);
    sidl_double__array_deleteRef(serial);
    sidl_double__array_deleteRef(whole);

    heat_Solver_deleteRef(solver, &ex);
    SIDL_REPORT(ex);
    prmi_finalize(&ex);
    SIDL_REPORT(ex);
    return right ? 0 : 1;
EXIT:
    return 1;
}
