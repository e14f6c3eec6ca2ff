/* What one rank can say about its own part, without the other ranks. */
#ifndef REDISTRIB_LAYOUT_QUERY_H
#define REDISTRIB_LAYOUT_QUERY_H

#include "redistrib/layout/axis.h"

/* The answer for that dimension depends on the rank and on the size of its cohort. */
bool redist_part_needs_rank(const struct redist_part *part, int32_t dim);

/* The indices of one dimension, which may borrow from the part. NULL if the part says too little. With
 * `length_only`, less is needed, and only the axis's length is right. */
struct redist_axis *redist_part_axis(const struct redist_part *part, int32_t dim, int32_t rank, int32_t ranks,
                                     bool length_only, struct redist_error *error);

#endif
