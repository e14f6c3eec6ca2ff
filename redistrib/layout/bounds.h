/* The global bounds of an exchange. */
#ifndef REDISTRIB_LAYOUT_BOUNDS_H
#define REDISTRIB_LAYOUT_BOUNDS_H

#include "redistrib/layout/grid.h"

struct redist_bounds {
    int64_t lower, upper;
};

/* Those that either side sets, else those that follow from what the givers hold. */
bool redist_find_bounds(const struct redist_arrangement *givers, const struct redist_arrangement *receivers,
                        struct redist_bounds bounds[], struct redist_error *error);

#endif
