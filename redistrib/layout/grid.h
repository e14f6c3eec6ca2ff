/* Rank grids: where each rank of a side stands, and the rule that it follows, in each dimension. */
#ifndef REDISTRIB_LAYOUT_GRID_H
#define REDISTRIB_LAYOUT_GRID_H

#include "redistrib/layout/exchange.h"
#include "redistrib/part/rule.h"

/* Fills in the zeros of `grid` as MPI_Dims_create does. False if the others do not fit `ranks`. */
bool redist_fill_grid(int32_t ranks, int32_t dims, int32_t grid[]);

/* The grid of a part's ranks. `preferred`, unless NULL, is used if the part sets none and it fits. */
bool redist_part_grid(const struct redist_part *part, int32_t ranks, const int32_t preferred[],
                      int32_t grid[REDIST_MAX_DIMS], struct redist_error *error);

/* Where one rank stands in one dimension. */
struct redist_placement {
    const struct redist_rule *rule; /* NULL if the rank's array has its global indices */
    int32_t coordinate, across;     /* it is one of `across` ranks */
    int64_t before;                 /* the uneven blocks of lower coordinates */
};

/* The placements of all of a side's ranks. It points into itself and into the side, so it is not to be
 * copied. */
struct redist_arrangement {
    const struct redist_side *side;
    int32_t dims;
    struct redist_placement *placements;
    struct redist_part otherwise; /* stands in for a missing part */
    bool tiled;                   /* it is plain that the ranks own each element exactly once */
};

/* Checks the side's parts. The caller frees `placements`, also after an error. */
bool redist_arrange_side(struct redist_arrangement *arrangement, int32_t dims, const struct redist_side *side,
                         struct redist_error *error);

static inline const struct redist_placement *
redist_placements_of(const struct redist_arrangement *arrangement, int32_t rank)
{
    return &arrangement->placements[(size_t)rank * (size_t)arrangement->dims];
}

static inline const struct redist_part *redist_part_at(const struct redist_side *side, int32_t rank)
{
    return side->parts ? side->parts[rank] : NULL;
}

/* NULL if the rank has no array. */
static inline const struct redist_shape *redist_shape_at(const struct redist_side *side, int32_t rank)
{
    return side->shapes && side->shapes[rank].dims ? &side->shapes[rank] : NULL;
}

static inline bool redist_holds_any(const struct redist_shape *shape)
{
    for (int32_t dim = 0; shape && dim < shape->dims; dim++)
        if (shape->length[dim] == 0)
            return false;
    return shape != NULL;
}

static inline const char *redist_side_name(bool callee)
{
    return callee ? "callee" : "caller";
}

#endif
