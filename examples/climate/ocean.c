/* A slab of water, kept in blocks with halos. The blocks are dealt to the ranks in turn, but for those that
 * are all land. Only this side knows that there are two grids.
 *     prmi run -n 2 ./atmosphere : -n 3 ./ocean */
#include <math.h>
#include <stdio.h>

#include "coupler.h"
#include "grid.h"

enum { NX = 18, NY = 12, HALO = 1, PADDED_NX = NX + 2 * HALO, PADDED_NY = NY + 2 * HALO, MAX_BLOCKS = 12 };
static const double CAPACITY = 2e8; /* of 50 m of water, in J per K and square metre */

/* The arrays are Fortran's a(PADDED_NX, PADDED_NY, MAX_BLOCKS, FIELDS). A rank uses its first few blocks. */
static struct {
    int32_t blocks;
    struct cell corner[MAX_BLOCKS];
    sidl_bool is_wet[MAX_BLOCKS][PADDED_NY][PADDED_NX];
    double state[FIELDS][MAX_BLOCKS][PADDED_NY][PADDED_NX];
    double flux[FIELDS][MAX_BLOCKS][PADDED_NY][PADDED_NX];
} ocean;

#define FOR_EACH(b, j, i)                                                                                    \
    for (int32_t b = 0; b < ocean.blocks; b++)                                                               \
        for (int32_t j = HALO; j < HALO + NY; j++)                                                           \
            for (int32_t i = HALO; i < HALO + NX; i++)

static struct cell cell_at(int32_t b, int32_t j, int32_t i)
{
    return (struct cell){ocean.corner[b].i + i - HALO, ocean.corner[b].j + j - HALO};
}

/* There are two round continents. */
static sidl_bool is_sea(struct cell cell)
{
    return hypot(cell.i - 26.5, cell.j - 18.5) > 12 && hypot(cell.i - 62, cell.j - 4) > 12;
}

static sidl_bool has_sea(struct cell corner)
{
    for (int32_t k = 0; k < NX * NY; k++)
        if (is_sea((struct cell){corner.i + k % NX, corner.j + k / NX}))
            return TRUE;
    return FALSE;
}

static void start_ocean(void)
{
    int rank, size, dealt = 0;
    MPI_Comm_rank(prmi_comm(), &rank);
    MPI_Comm_size(prmi_comm(), &size);
    for (struct cell corner = {0, 0}; corner.j < OCEAN.ny; corner.j += NY)
        for (corner.i = 0; corner.i < OCEAN.nx; corner.i += NX)
            if (has_sea(corner) && dealt++ % size == rank)
                ocean.corner[ocean.blocks++] = corner;
    if (rank == 0)
        printf("ocean: %d of %d blocks have sea\n", dealt, MAX_BLOCKS);

    FOR_EACH (b, j, i) {
        const struct cell cell = cell_at(b, j, i);
        ocean.is_wet[b][j][i] = is_sea(cell);
        ocean.state[SEA][b][j][i] = 1;
        ocean.state[SST][b][j][i] = 272 + 30 * cos(grid_latitude(OCEAN, cell.j));
    }
}

/* To prmi, the blocks of a field are one tall array, each above the one before. */
static void add_block(sidl_prmi_ParallelArrayPart part, int32_t b, sidl_BaseInterface *ex)
{
    const int64_t i = ocean.corner[b].i, j = ocean.corner[b].j;
    struct sidl_long__array *lower = sidl_long__array_create1dInit(2, (int64_t[]){i, j});
    struct sidl_long__array *upper = sidl_long__array_create1dInit(2, (int64_t[]){i + NX - 1, j + NY - 1});
    struct sidl_long__array *at = sidl_long__array_create1dInit(2, (int64_t[]){HALO, b * PADDED_NY + HALO});
    sidl_prmi_ParallelArrayPart_addBox(part, lower, upper, at, ex);
    sidl_long__array_deleteRef(lower);
    sidl_long__array_deleteRef(upper);
    sidl_long__array_deleteRef(at);
}

static sidl_prmi_Weights make_weights(enum direction direction, sidl_BaseInterface *ex)
{
    static struct cell sea[MAX_BLOCKS * NY * NX];
    int32_t count = 0;
    FOR_EACH (b, j, i)
        if (ocean.is_wet[b][j][i])
            sea[count++] = cell_at(b, j, i);
    return grid_weights(direction, sea, count, ex);
}

/* Where this rank's sea is, and how it maps to or from the other grid. */
static sidl_prmi_ParallelArrayPart describe(enum direction direction, sidl_BaseInterface *ex)
{
    const int32_t lower[] = {0, 0}, upper[] = {PADDED_NX - 1, MAX_BLOCKS * PADDED_NY - 1};
    struct sidl_bool__array *mask =
        sidl_bool__array_borrow(&ocean.is_wet[0][0][0], 2, lower, upper, (int32_t[]){1, PADDED_NX});
    sidl_prmi_ParallelArrayPart part = sidl_prmi_ParallelArrayPart__create(ex);
    SIDL_CHECK(*ex);
    for (int32_t b = 0; b < ocean.blocks; b++) {
        add_block(part, b, ex);
        SIDL_CHECK(*ex);
    }
    sidl_prmi_ParallelArrayPart_setMask(part, 0, (struct sidl__array *)mask, ex);
    SIDL_CHECK(*ex);
    sidl_prmi_ParallelArrayPart_setFill(part, 0, ex); /* for the air above land alone */
    SIDL_CHECK(*ex);
    sidl_prmi_Weights weights = make_weights(direction, ex);
    SIDL_CHECK(*ex);
    sidl_prmi_ParallelArrayPart_setWeights(part, 0, 2, weights, ex);
    SIDL_CHECK(*ex);
    sidl_prmi_Weights_deleteRef(weights, ex);
EXIT:
    sidl_bool__array_deleteRef(mask);
    return part;
}

static void print_budget(int day)
{
    struct budget budget = {0};
    FOR_EACH (b, j, i)
        if (ocean.is_wet[b][j][i])
            budget_add(&budget, OCEAN, cell_at(b, j, i), CAPACITY, ocean.state[SST][b][j][i]);
    budget_print(budget, "ocean", day);
}

int main(void)
{
    sidl_BaseInterface ex;
    start_ocean();
    struct coupler coupler = {.exports = coupler_view(ocean.state, PADDED_NX, MAX_BLOCKS * PADDED_NY),
                              .imports = coupler_view(ocean.flux, PADDED_NX, MAX_BLOCKS * PADDED_NY)};
    coupler.export_part = describe(TO_ATMOSPHERE, &ex);
    SIDL_REPORT(ex);
    coupler.import_part = describe(TO_OCEAN, &ex);
    SIDL_REPORT(ex);
    coupler_start(&coupler, "ocean", "atmosphere", &ex);
    SIDL_REPORT(ex);

    print_budget(0);
    for (int day = 1; day <= DAYS; day++) {
        coupler_exchange(&coupler, &ex);
        SIDL_REPORT(ex);
        /* An ocean with currents would update its halos and move its water here. */
        coupler_wait(&coupler, &ex);
        SIDL_REPORT(ex);
        FOR_EACH (b, j, i)
            ocean.state[SST][b][j][i] +=
                (ocean.flux[SENSIBLE][b][j][i] + ocean.flux[LONGWAVE][b][j][i]) * DAY / CAPACITY;
    }
    print_budget(DAYS);

    coupler_end(&coupler, &ex);
    SIDL_REPORT(ex);
    return 0;
EXIT:
    return 1;
}
