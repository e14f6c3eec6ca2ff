/* The geometry. Two cells overlap in a range of longitudes times a range of latitudes. */
#include "grid.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static const double PI = 3.14159265358979323846, RADIUS = 6.371e6 /* m */;

double grid_latitude(struct grid grid, int32_t j)
{
    return PI * ((j + 0.5) / grid.ny - 0.5);
}

/* The area that cell a of grid A shares with cell b of grid B. */
static double overlap(struct grid A, struct cell a, struct grid B, struct cell b)
{
    const double west = fmax((double)a.i / A.nx, (double)b.i / B.nx);
    const double east = fmin((a.i + 1.0) / A.nx, (b.i + 1.0) / B.nx);
    const double south = fmax((double)a.j / A.ny, (double)b.j / B.ny);
    const double north = fmin((a.j + 1.0) / A.ny, (b.j + 1.0) / B.ny);
    if (east <= west || north <= south)
        return 0;
    return RADIUS * RADIUS * 2 * PI * (east - west) * (cos(PI * south) - cos(PI * north));
}

static double area(struct grid grid, struct cell cell)
{
    return overlap(grid, cell, grid, cell);
}

static int64_t address(struct grid grid, struct cell cell)
{
    return cell.i + (int64_t)grid.nx * cell.j;
}

static void set_shapes(sidl_prmi_Weights weights, struct grid from, struct grid to, sidl_BaseInterface *ex)
{
    struct sidl_long__array *source = sidl_long__array_create1dInit(2, (int64_t[]){from.nx, from.ny});
    struct sidl_long__array *target = sidl_long__array_create1dInit(2, (int64_t[]){to.nx, to.ny});
    sidl_prmi_Weights_setShapes(weights, source, target, ex);
    sidl_long__array_deleteRef(source);
    sidl_long__array_deleteRef(target);
}

/* With a file from CDO, ESMF or TempestRemap, all of this is one line:
 *     return sidl_prmi_Weights_read("ocean_to_atmosphere.nc", ex);
 */
sidl_prmi_Weights grid_weights(enum direction direction, const struct cell sea[], int32_t count,
                               sidl_BaseInterface *ex)
{
    /* A cell of sea meets at most four of the coarser ones. The spare links have the weight 0. */
    struct sidl_long__array *targets = sidl_long__array_create1d(4 * count);
    struct sidl_long__array *sources = sidl_long__array_create1d(4 * count);
    struct sidl_double__array *values = sidl_double__array_create1d(4 * count);
    const bool is_up = direction == TO_ATMOSPHERE;
    const struct grid from = is_up ? OCEAN : ATMOSPHERE, to = is_up ? ATMOSPHERE : OCEAN;
    for (int32_t link = 0; link < 4 * count; link++) {
        const struct cell water = sea[link / 4];
        const struct cell air = {water.i * ATMOSPHERE.nx / OCEAN.nx + link % 2,
                                 water.j * ATMOSPHERE.ny / OCEAN.ny + link / 2 % 2};
        const struct cell source = is_up ? water : air, target = is_up ? air : water;
        sidlArrayElem1(sources, link) = address(from, source);
        sidlArrayElem1(targets, link) = address(to, target);
        sidlArrayElem1(values, link) = overlap(from, source, to, target) / area(to, target);
    }
    sidl_prmi_Weights weights = sidl_prmi_Weights_fromLinks(targets, sources, values, ex);
    SIDL_CHECK(*ex);
    set_shapes(weights, from, to, ex);
EXIT:
    sidl_long__array_deleteRef(targets);
    sidl_long__array_deleteRef(sources);
    sidl_double__array_deleteRef(values);
    return weights;
}

void budget_add(struct budget *budget, struct grid grid, struct cell cell, double capacity,
                double temperature)
{
    uint64_t bits;
    memcpy(&bits, &temperature, sizeof bits);
    budget->checksum += bits * (2 * (uint64_t)address(grid, cell) + 1);
    budget->heat += capacity * area(grid, cell) * temperature;
}

void budget_print(struct budget budget, const char *name, int day)
{
    struct budget all;
    int rank;
    MPI_Comm_rank(prmi_comm(), &rank);
    MPI_Reduce(&budget.heat, &all.heat, 1, MPI_DOUBLE, MPI_SUM, 0, prmi_comm());
    MPI_Reduce(&budget.checksum, &all.checksum, 1, MPI_UINT64_T, MPI_SUM, 0, prmi_comm());
    if (rank == 0)
        printf("%s, day %d: heat %.15e J, checksum %016" PRIx64 "\n", name, day, all.heat, all.checksum);
}
