/* A share: the global indices of one rank's local array, once the bounds are known. */
#ifndef REDISTRIB_LAYOUT_SHARE_H
#define REDISTRIB_LAYOUT_SHARE_H

#include "redistrib/layout/axis.h"

/* It points into what its stand points into. */
struct redist_share {
    enum redist_role role;
    int32_t dims;
    bool is_empty;
    struct redist_bounds bounds[REDIST_MAX_DIMS];
    int64_t lengths[REDIST_MAX_DIMS];
    struct redist_axis *axes[REDIST_MAX_DIMS]; /* NULL in the group */
    struct redist_dims group;
    const struct redist_boxes *boxes;
    struct redist_table *cells, *mask;
    int32_t mask_from;
};

/* Where a rank's records lie among all, if they are counted or routed. */
struct redist_records {
    int64_t before, count;
};

/* Checks the stand against its array and the bounds. The share must be cleared in any case. */
bool redist_share_make(struct redist_share *share, const struct redist_stand *stand,
                       const struct redist_bounds bounds[], struct redist_records records,
                       struct redist_error *error);
void redist_share_clear(struct redist_share *share);

/* Refuses a giver's lower bound in that dimension, unless it is the one that its layout gives it. */
bool redist_share_check_lower(const struct redist_share *share, const struct redist_stand *stand, int32_t dim,
                              struct redist_error *error);

/* The bounds of the array that the library creates for it, and the global bounds. */
struct redist_shape redist_share_shape(const struct redist_share *share);

/* The global indices at a position of the local array, counted through it with the first dimension fastest.
 * The element there must take part. */
void redist_share_element(const struct redist_share *share, int64_t position, int64_t element[]);

/* A part that means the same elements, halos and ghosts on either side of any other call, and can answer for
 * its lengths and global indices. NULL if memory ran out. */
struct redist_part *redist_share_part(const struct redist_share *share, const struct redist_stand *stand);

#endif
