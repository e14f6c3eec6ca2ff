/* An index of boxes: it finds those that meet a given one in logarithmic time, where they overlap little. */
#ifndef REDISTRIB_DIRECTORY_INDEX_H
#define REDISTRIB_DIRECTORY_INDEX_H

#include "redistrib/part/support.h"

/* All zeros but for `dims` is an empty one. Boxes are numbered as they are added. */
struct redist_index {
    int32_t dims;
    size_t count, capacity;
    struct redist_bounds *boxes;
    uint32_t *order;             /* of the boxes, so that each node of the tree has a range of them */
    struct redist_bounds *hulls; /* of the nodes; those below node n are 2n and 2n + 1 */
};

/* Numbers of boxes, in no order. */
struct redist_found {
    uint32_t *numbers;
    size_t count, capacity;
};

/* These three are false if memory ran out. All boxes are added before it is built. */
bool redist_index_add(struct redist_index *index, const struct redist_bounds box[]);
bool redist_index_build(struct redist_index *index);
/* Compares only the dimensions `dims`. Replaces what `found` had. */
bool redist_index_find(const struct redist_index *index, const struct redist_bounds box[],
                       struct redist_dims dims, struct redist_found *found);
void redist_index_clear(struct redist_index *index);

#endif
