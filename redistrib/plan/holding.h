/* A holding: the elements of a share that take part, in a form that can meet another rank's.
 *
 * In its group of dimensions it has boxes, and perhaps loose elements, which fit no box worth having. In each
 * other dimension it has one line. A product of lists has no group, and counts as one box. */
#ifndef REDISTRIB_PLAN_HOLDING_H
#define REDISTRIB_PLAN_HOLDING_H

#include "redistrib/layout/share.h"
#include "redistrib/plan/line.h"

struct redist_holding {
    int32_t dims;
    int64_t lengths[REDIST_MAX_DIMS];
    struct redist_dims group;
    struct redist_line lines[REDIST_MAX_DIMS];
    struct redist_boxes boxes; /* of as many dimensions as the group */
    int64_t loose_count;
    int64_t loose_address; /* of any one of them */
    int64_t elements;
};

/* An element in the keyed dimensions. Its address, from the lower bounds, and its local position both count
 * through those, the first fastest. */
struct redist_loose {
    int64_t address, position;
};

enum { REDIST_LOOSE_BATCH = 512 };

/* Takes the loose elements, which are too many to keep, a batch at a time. False if memory ran out. */
struct redist_loose_sink {
    bool (*take)(struct redist_loose_sink *sink, const struct redist_loose loose[], size_t count);
};

/* What a holding is made for. */
struct redist_keying {
    struct redist_dims keyed; /* has all of the share's cells, mask and boxes, or is empty */
    int64_t most_entries;     /* that any rank has: in a list, or as cells or links */
};

/* Finds the lines, before the sink gets anything, and then the boxes. It borrows the share's axes, and must
 * be cleared in any case. False if memory ran out. */
bool redist_holding_make(struct redist_holding *holding, const struct redist_share *share,
                         struct redist_keying keying, struct redist_loose_sink *sink);
void redist_holding_clear(struct redist_holding *holding);

/* `box` has the extents of one of its boxes. */
static inline struct redist_line redist_holding_line(const struct redist_holding *holding,
                                                     const struct redist_extent box[], int32_t dim)
{
    return redist_among(holding->group, dim) ? (struct redist_line){.range = box[dim - holding->group.first]}
                                             : holding->lines[dim];
}

static inline const struct redist_extent *redist_holding_box(const struct redist_holding *holding,
                                                             size_t number)
{
    return holding->boxes.dims ? &holding->boxes.extents[number * (size_t)holding->boxes.dims] : NULL;
}

#endif
