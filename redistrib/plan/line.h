/* A line: the indices that take part in one dimension of a box, or of a product of lists. Most are one range,
 * and then meet others in a few steps. */
#ifndef REDISTRIB_PLAN_LINE_H
#define REDISTRIB_PLAN_LINE_H

#include "redistrib/layout/axis.h"
#include "redistrib/layout/terms.h"
#include "redistrib/plan/piece.h"

struct redist_line {
    struct redist_extent range; /* unless it has an axis */
    struct redist_axis *axis;   /* indexed */
};

/* Those that give a truth value are false if memory ran out. */

/* The line borrows the axis, if it needs it. */
bool redist_line_make(struct redist_line *line, struct redist_axis *axis, enum redist_role role);
struct redist_bounds redist_line_hull(const struct redist_line *line);

/* Room for an axis that stands in for a range. */
struct redist_stand_in {
    struct redist_axis axis;
    struct redist_span span;
    struct redist_slice slice;
};

const struct redist_axis *redist_line_axis(const struct redist_line *line, struct redist_stand_in *room);

/* The positions, on my line, of the indices that both have; in the order that the other end finds too. */
bool redist_lines_meet(const struct redist_line *mine, const struct redist_line *theirs,
                       enum redist_role role, struct redist_plan *plan, struct redist_track *track);
/* The first of those indices, if `*is_met`. */
bool redist_lines_first(const struct redist_line *giver, const struct redist_line *receiver, bool *is_met,
                        int64_t *index);

/* Adds to the roll the coordinates of the tiles that the line comes near: by the halo of the pattern, unless
 * that is NULL. */
bool redist_line_reach(const struct redist_line *line, struct redist_bounds bounds,
                       const struct redist_tiling *tiling, const struct redist_pattern *pattern,
                       struct redist_roll *coordinates);

static inline int64_t redist_tile_of(const struct redist_tiling *tiling, int64_t distance)
{
    const int64_t tile = distance / tiling->size;
    return tile < tiling->across ? tile : tile % tiling->across;
}

#endif
