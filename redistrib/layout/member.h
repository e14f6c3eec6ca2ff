/* A member: one rank of the side that gives an array, or of the side that receives it. */
#ifndef REDISTRIB_LAYOUT_MEMBER_H
#define REDISTRIB_LAYOUT_MEMBER_H

#include "redistrib/part/sealed.h"

/* A local array's bounds. `dims` is 0 for no array. */
struct redist_shape {
    int32_t dims;
    int32_t has_global; /* the global bounds are known, as if the part had set them */
    int64_t lower[REDIST_MAX_DIMS], length[REDIST_MAX_DIMS];
    int64_t global_lower[REDIST_MAX_DIMS], global_upper[REDIST_MAX_DIMS];
    bool has_indices; /* an array to fill wants those of its bounds, unless it has a part */
};

/* One dimension of a dealt layout: a positive value k is cyclic(k). */
enum { REDIST_WHOLE = 0, REDIST_BLOCK = -1, REDIST_RECORDS = -2, REDIST_ROUTED = -3 };

/* What a rank holds if it has no part. */
enum redist_default {
    REDIST_OWN_BOUNDS, /* its shape's bounds are its global indices */
    REDIST_DEALT,      /* its share of `deal` */
    REDIST_EVERYTHING  /* the whole array; for receivers only */
};

enum redist_role { REDIST_GIVER, REDIST_RECEIVER };

/* A dimension that is as one of another array of the same rank. */
struct redist_likeness {
    const struct redist_stand *stand; /* or NULL */
    int32_t dim;
};

struct redist_member {
    /* The same on all ranks of the side: */
    enum redist_role role;
    bool callee; /* names the ranks in messages; and a callee's part must set every dimension or none */
    int32_t ranks, dims;
    enum redist_default otherwise; /* but any receiver may go by its own bounds */
    int64_t deal[REDIST_MAX_DIMS];
    int32_t grid[REDIST_MAX_DIMS]; /* ranks along each dimension, unless the part says; 0 leaves it free */
    bool unnumbered;               /* its arrays have no bounds of their own, as an rarray has none */
    bool is_in_place;              /* a receiver that has given the array */
    bool has_boxes;                /* some rank's part has */

    int32_t rank;
    const struct redist_sealed *part; /* or NULL */
    int64_t before[REDIST_MAX_DIMS];  /* the uneven blocks that come before its own */
    struct redist_shape shape;        /* a receiver's, if it has one, must fit what it receives */
    struct redist_likeness like[REDIST_MAX_DIMS];
    struct redist_routes *routes; /* a caller's, for a dimension that is routed */
};

static inline bool redist_holds_any(const struct redist_shape *shape)
{
    return shape->dims > 0 && redist_volume(shape->length, (struct redist_dims){0, shape->dims}) > 0;
}

static inline const char *redist_side_name(bool callee)
{
    return callee ? "callee" : "caller";
}

#endif
