/* An axis: the global indices that one rank holds in one dimension, once the bounds are known. */
#ifndef REDISTRIB_LAYOUT_AXIS_H
#define REDISTRIB_LAYOUT_AXIS_H

#include "redistrib/layout/stand.h"

/* A slice: a regular span with its indices ascending. The k-th is at `position + direction * k`. */
struct redist_slice {
    int64_t first, last, count, block, period;
    int64_t position, direction;
    int64_t reach; /* the highest index of this slice and those before it */
};

struct redist_axis {
    size_t references;
    struct redist_list list;   /* may borrow from a part */
    struct redist_bounds hull; /* of the owned indices and the ghosts */
    int32_t below, above;      /* the halo asked for, which an axis that owns nothing does not have */
    bool periodic;

    /* After redist_axis_index: the indices that are given, or those that are received. */
    bool is_indexed;
    struct redist_slice *slices; /* by their first index */
    size_t slice_count;
    int64_t *loose; /* the irregular ones, ascending */
    int32_t *loose_positions;
    size_t loose_count;
    bool repeats; /* a loose index stands twice */
};

/* The error's text goes on from "the part of rank R". */
struct redist_axis *redist_axis_create(const struct redist_placement *placement, int32_t dim,
                                       struct redist_bounds bounds, struct redist_error *error);
/* One that has the extent's indices, and holes in the rest of its length. NULL if memory ran out. */
struct redist_axis *redist_axis_of_extent(struct redist_extent extent, int64_t length);
/* Ignores NULL. */
void redist_axis_release(struct redist_axis *axis);

static inline bool redist_takes_part(const struct redist_span *span, enum redist_role role)
{
    return role == REDIST_GIVER ? span->use == REDIST_OWNED : span->use != REDIST_HOLE;
}

/* How many of its indices are given, or received. */
int64_t redist_axis_count(const struct redist_axis *axis, enum redist_role role);

/* Prepares for intersecting. False if memory ran out. */
bool redist_axis_index(struct redist_axis *axis, enum redist_role role);

/* Its indices, halos included, are one ascending range, which begins at *first. */
bool redist_axis_is_range(const struct redist_axis *axis, int64_t *first);

static inline bool redist_axis_is_within(const struct redist_axis *axis, struct redist_bounds bounds)
{
    return axis->list.length == 0 || (axis->hull.lower >= bounds.lower && axis->hull.upper <= bounds.upper);
}

/* How many of a slice's indices are below `index`, which is from its first to one past its last. */
static inline int64_t redist_slice_below(const struct redist_slice *slice, int64_t index)
{
    int64_t distance = index - slice->first;
    return distance / slice->period * slice->block + redist_min(distance % slice->period, slice->block);
}

static inline int64_t redist_slice_index(const struct redist_slice *slice, int64_t k)
{
    return slice->first + k / slice->block * slice->period + k % slice->block;
}

#endif
