/* One layer of cold air on a coarse grid, in bands of latitude. It works out the fluxes of heat between
 * itself and the sea. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "coupler.h"
#include "grid.h"

static const double CAPACITY = 1e7; /* J per K and square metre */
static const double TRANSFER = 15;  /* W per K and square metre */
static const double STEFAN_BOLTZMANN = 5.67e-8;

/* The arrays are Fortran's a(nx, rows) and a(nx, rows, FIELDS). */
static struct {
    int32_t first_row, rows, cells;
    double *temperature, *surface, *flux;
} air;

static struct cell cell_at(int32_t k)
{
    return (struct cell){k % ATMOSPHERE.nx, air.first_row + k / ATMOSPHERE.nx};
}

static void start_air(void)
{
    int rank, size;
    MPI_Comm_rank(prmi_comm(), &rank);
    MPI_Comm_size(prmi_comm(), &size);
    air.first_row = rank * ATMOSPHERE.ny / size;
    air.rows = (rank + 1) * ATMOSPHERE.ny / size - air.first_row;
    air.cells = air.rows * ATMOSPHERE.nx;
    /* One more, so that a rank without rows has memory to view too. */
    air.temperature = calloc((size_t)air.cells + 1, sizeof(double));
    air.surface = calloc((size_t)air.cells + 1, FIELDS * sizeof(double));
    air.flux = calloc((size_t)air.cells + 1, FIELDS * sizeof(double));
    for (int32_t k = 0; k < air.cells; k++)
        air.temperature[k] = 250 + 20 * cos(grid_latitude(ATMOSPHERE, cell_at(k).j));
}

static sidl_prmi_ParallelArrayPart describe(sidl_BaseInterface *ex)
{
    sidl_prmi_ParallelArrayPart part = sidl_prmi_ParallelArrayPart__create(ex);
    SIDL_CHECK(*ex);
    sidl_prmi_ParallelArrayPart_setPartToWhole(part, 0, ex);
    sidl_prmi_ParallelArrayPart_setPartToLength(part, 1, air.rows, ex);
    sidl_prmi_ParallelArrayPart_setPartToWhole(part, 2, ex);
    sidl_prmi_ParallelArrayPart_setBounds(part, 0, 0, ATMOSPHERE.nx - 1, ex);
    sidl_prmi_ParallelArrayPart_setBounds(part, 1, 0, ATMOSPHERE.ny - 1, ex);
EXIT:
    return part;
}

/* A west wind, of one cell a day. */
static void blow(void)
{
    for (double *row = air.temperature; row < air.temperature + air.cells; row += ATMOSPHERE.nx) {
        const double last = row[ATMOSPHERE.nx - 1];
        memmove(row + 1, row, (size_t)(ATMOSPHERE.nx - 1) * sizeof *row);
        row[0] = last;
    }
}

/* Gives up the heat that the ocean has taken today, and works out tomorrow's. The weights average over a
 * whole cell, with 0 for land: so SEA arrives as the fraction that is sea, and SST multiplied by that. */
static void exchange_heat(void)
{
    for (int32_t k = 0; k < air.cells; k++) {
        const double fraction = air.surface[SEA * air.cells + k];
        if (fraction == 0)
            continue;
        const double sst = air.surface[SST * air.cells + k] / fraction;
        double *sensible = &air.flux[SENSIBLE * air.cells + k],
               *longwave = &air.flux[LONGWAVE * air.cells + k];
        air.temperature[k] -= fraction * (*sensible + *longwave) * DAY / CAPACITY;
        *sensible = TRANSFER * (air.temperature[k] - sst);
        *longwave = STEFAN_BOLTZMANN * (pow(air.temperature[k], 4) - pow(sst, 4));
    }
}

static void print_budget(int day)
{
    struct budget budget = {0};
    for (int32_t k = 0; k < air.cells; k++)
        budget_add(&budget, ATMOSPHERE, cell_at(k), CAPACITY, air.temperature[k]);
    budget_print(budget, "atmosphere", day);
}

int main(void)
{
    sidl_BaseInterface ex;
    start_air();
    struct coupler coupler = {.exports = coupler_view(air.flux, ATMOSPHERE.nx, air.rows),
                              .imports = coupler_view(air.surface, ATMOSPHERE.nx, air.rows)};
    coupler.export_part = describe(&ex);
    SIDL_REPORT(ex);
    coupler.import_part = describe(&ex);
    SIDL_REPORT(ex);
    coupler_start(&coupler, "atmosphere", "ocean", &ex);
    SIDL_REPORT(ex);

    print_budget(0);
    for (int day = 1; day <= DAYS; day++) {
        coupler_exchange(&coupler, &ex);
        SIDL_REPORT(ex);
        blow(); /* while the ocean's fields are on their way */
        coupler_wait(&coupler, &ex);
        SIDL_REPORT(ex);
        exchange_heat();
    }
    print_budget(DAYS);

    coupler_end(&coupler, &ex);
    SIDL_REPORT(ex);
    free(air.temperature);
    free(air.surface);
    free(air.flux);
    return 0;
EXIT:
    return 1;
}
