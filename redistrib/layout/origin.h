/* Where the global array begins when nobody has said so, and the givers' arrays have halos. */
#ifndef REDISTRIB_LAYOUT_ORIGIN_H
#define REDISTRIB_LAYOUT_ORIGIN_H

#include "redistrib/layout/grid.h"

/* How many indices a rank's array has from its rule's kind: those that are not halo and were not added. */
int64_t redist_dealt_length(const struct redist_rule *rule, int64_t length);

/* The global lower bound of a dimension. `first` is the first rank to which it deals anything, and
 * `starts` has, for each grid coordinate, the number of indices before it. It refuses arrays whose bounds
 * may mean either of two. */
bool redist_find_origin(const struct redist_arrangement *givers, int32_t dim, int32_t first,
                        const int64_t starts[], int64_t *origin, struct redist_error *error);

#endif
