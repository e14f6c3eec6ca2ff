/* The inside of an exchange: the axes of all its ranks. */
#ifndef REDISTRIB_LAYOUT_LAYOUT_H
#define REDISTRIB_LAYOUT_LAYOUT_H

#include "redistrib/layout/axis.h"

/* One side. Ranks in one row of a grid share an axis. */
struct redist_layout {
    bool callee, tiled;
    int32_t ranks;
    struct redist_axis **axes; /* each once */
    size_t axis_count, axis_capacity;
    const struct redist_axis **of_rank; /* for each rank, for each dimension */
    enum redist_combination combination;
};

struct redist_exchange {
    int32_t dims;
    struct redist_bounds bounds[REDIST_MAX_DIMS];
    struct redist_layout layouts[2]; /* by role */
    enum redist_combination combination;
    int64_t largest;
};

static inline const struct redist_axis *const *redist_axes_of(const struct redist_exchange *exchange,
                                                              enum redist_role role, int32_t rank)
{
    return &exchange->layouts[role].of_rank[(size_t)rank * (size_t)exchange->dims];
}

#endif
