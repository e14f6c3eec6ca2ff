/* Makes each rank's part, and the values that belong to it: an element's address, plus one. */
#include "bench/scale/scenes.h"

#include "bench/measure.h"
#include "redistrib/layout/grid.h"

enum { BLOCK = 8, PATCH = BLOCK / 2, PATCHES = 4, LAND = -1, LIST = MOST_VALUES };

static struct redist_error error;

/* The ranks stand on a grid, and the global array has a square block for each. */
struct globe {
    int32_t ranks[2];
    int64_t place[2], extent[2];
};

static struct globe globe_of(struct seat seat)
{
    struct globe globe = {0};
    require(redist_fill_grid(seat.ranks, 2, globe.ranks), "the ranks form no grid");
    globe.place[0] = seat.rank / globe.ranks[1];
    globe.place[1] = seat.rank % globe.ranks[1];
    for (int dim = 0; dim < 2; dim++)
        globe.extent[dim] = (int64_t)globe.ranks[dim] * BLOCK;
    return globe;
}

static int64_t value_at(const struct globe *globe, int64_t row, int64_t column)
{
    const int64_t *extent = globe->extent;
    return 1 + (row + extent[0]) % extent[0] + (column + extent[1]) % extent[1] * extent[0];
}

static void fill_by_bounds(const struct globe *globe, struct holding *holding)
{
    const struct redist_shape *shape = &holding->shape;
    for (int64_t i = 0; i < shape->length[0] * shape->length[1]; i++)
        holding->values[i] =
            value_at(globe, shape->lower[0] + i % shape->length[0], shape->lower[1] + i / shape->length[0]);
}

static struct redist_part *part_of_globe(const struct globe *globe)
{
    struct redist_part *part = redist_part_create();
    require(part, "out of memory");
    for (int dim = 0; dim < 2; dim++)
        require(redist_part_set_bounds(part, dim, 0, globe->extent[dim] - 1, &error), error.text);
    return part;
}

static uint64_t scramble(uint64_t number)
{
    number = (number + 1) * UINT64_C(0x9e3779b97f4a7c15);
    return (number ^ number >> 32) * UINT64_C(0xbf58476d1ce4e5b9) >> 32;
}

/* Blocks on both sides. The callee's have a periodic halo, so that each rank has nine peers. */
static void hold_by_rules(struct seat seat, struct holding *holding)
{
    const struct globe globe = globe_of(seat);
    const int32_t halo = seat.callee;
    struct redist_part *part = holding->part = part_of_globe(&globe);
    holding->shape.dims = 2;
    for (int dim = 0; dim < 2; dim++) {
        require(redist_part_set(part, dim, REDIST_BLOCKS, 0, &error), error.text);
        if (halo)
            require(redist_part_set_halo(part, dim, halo, halo, &error) &&
                        redist_part_set_periodic(part, dim, &error),
                    error.text);
        holding->shape.lower[dim] = globe.place[dim] * BLOCK - halo;
        holding->shape.length[dim] = BLOCK + 2 * halo;
    }
    fill_by_bounds(&globe, holding);
}

/* No parts. The callers' arrays are cut a little beside the callee's blocks. */
static void hold_by_bounds(struct seat seat, struct holding *holding)
{
    const struct globe globe = globe_of(seat);
    holding->shape.dims = 2;
    for (int dim = 0; dim < 2; dim++) {
        int64_t cuts[2];
        for (int i = 0; i < 2; i++) {
            const int64_t place = globe.place[dim] + i;
            cuts[i] = place * BLOCK + (seat.callee ? 0 : place % globe.ranks[dim] % 3);
        }
        holding->shape.lower[dim] = cuts[0];
        holding->shape.length[dim] = cuts[1] - cuts[0];
    }
    fill_by_bounds(&globe, holding);
}

/* A caller has the four patches of its block, with padding between them, but leaves out the quarter that are
 * land. A callee rank has four patches in a row, and a fill value. */
static void hold_boxes(struct seat seat, struct holding *holding)
{
    const struct globe globe = globe_of(seat);
    const int64_t across = globe.extent[1] / PATCH;
    const int64_t pitch = PATCH + !seat.callee;
    holding->part = part_of_globe(&globe);
    holding->shape = (struct redist_shape){2, .length = {PATCHES * pitch, PATCH}};
    if (seat.callee)
        redist_part_set_gaps(holding->part, REDIST_GAPS_FILLED, LAND);
    for (int64_t i = 0; i < PATCHES; i++) {
        const int64_t patch = seat.callee
                                  ? (int64_t)seat.rank * PATCHES + i
                                  : (2 * globe.place[0] + i / 2) * across + 2 * globe.place[1] + i % 2;
        const int64_t lower[] = {patch / across * PATCH, patch % across * PATCH};
        const int64_t upper[] = {lower[0] + PATCH - 1, lower[1] + PATCH - 1};
        const int64_t at[] = {i * pitch, 0};
        const bool is_land = scramble((uint64_t)patch) % 4 == 0;
        if (seat.callee || !is_land)
            require(redist_part_add_box(holding->part, 2, lower, upper, at, &error), error.text);
        for (int64_t column = 0; column < PATCH; column++)
            for (int64_t row = 0; row < PATCH; row++)
                holding->values[at[0] + row + column * PATCHES * pitch] =
                    is_land ? LAND : value_at(&globe, lower[0] + row, lower[1] + column);
    }
}

/* Each index of a block belongs to one of the three ranks from the block's own on, round the cohort's end. */
static void hold_list(struct seat seat, struct holding *holding)
{
    int64_t *indices = holding->values;
    const uint64_t side = (uint64_t)seat.callee << 32;
    for (uint64_t i = 0; i < LIST; i++) {
        const int64_t block = (seat.rank + seat.ranks - (int64_t)(scramble(side + i) % 3)) % seat.ranks;
        const uint64_t other = scramble(side + (uint64_t)(seat.rank + 1) * LIST + i) % (i + 1);
        indices[i] = indices[other];
        indices[other] = block * LIST + (int64_t)i;
    }
    holding->part = redist_part_create();
    holding->shape = (struct redist_shape){1, .length = {LIST}};
    require(holding->part && redist_part_set(holding->part, 0, REDIST_LISTED, 0, &error) &&
                redist_part_add_indices(holding->part, 0, &(struct redist_indices){indices, LIST, 1, false},
                                        &error),
            error.text);
    for (int i = 0; i < LIST; i++)
        holding->values[i]++;
}

const struct scene scenes[SCENES] = {{"rules", "field", false, hold_by_rules},
                                     {"bounds", "field", false, hold_by_bounds},
                                     {"boxes", "field", true, hold_boxes},
                                     {"lists", "vector", false, hold_list}};
