/* An exchange: the layouts of one array on all the ranks that give it and all that receive it. */
#ifndef REDISTRIB_LAYOUT_EXCHANGE_H
#define REDISTRIB_LAYOUT_EXCHANGE_H

#include "redistrib/part/part.h"

/* A local array's bounds. `dims` is 0 for no array. */
struct redist_shape {
    int32_t dims;
    int32_t has_global; /* the global bounds are known, as if the part had set them */
    int64_t lower[REDIST_MAX_DIMS], length[REDIST_MAX_DIMS];
    int64_t global_lower[REDIST_MAX_DIMS], global_upper[REDIST_MAX_DIMS];
};

/* One dimension of a dealt layout: a positive value k is cyclic(k). */
enum { REDIST_WHOLE = 0, REDIST_BLOCK = -1 };

/* What a rank holds if it has no part. */
enum redist_default {
    REDIST_OWN_BOUNDS, /* its shape's bounds are its global indices */
    REDIST_DEALT,      /* its share of the side's `deal` */
    REDIST_EVERYTHING  /* the whole array; for receivers only */
};

struct redist_side {
    bool callee; /* names the ranks in messages; and a callee's part must set every dimension or none */
    int32_t ranks;
    const struct redist_part *const *parts; /* for each rank; the list, or an entry, may be NULL */
    const struct redist_shape *shapes;      /* for each rank; NULL for receivers unless REDIST_OWN_BOUNDS */
    enum redist_default otherwise;
    int64_t deal[REDIST_MAX_DIMS];
    int32_t grid[REDIST_MAX_DIMS]; /* ranks along each dimension, unless the parts say; 0 leaves it free */
    bool unnumbered;               /* its arrays have no bounds of their own, as an rarray has none */
};

enum redist_role { REDIST_GIVER, REDIST_RECEIVER };

struct redist_exchange;

/* Finds the global bounds and every rank's indices. Keeps no pointer into the sides. NULL on an error. The
 * result depends on the arguments alone, so all ranks come to the same one. */
struct redist_exchange *redist_exchange_create(int32_t dims, const struct redist_side *givers,
                                               const struct redist_side *receivers,
                                               struct redist_error *error);
void redist_exchange_free(struct redist_exchange *exchange);

/* Looks at all ranks for elements that are offered twice, or wanted and not offered. One rank does it. */
bool redist_exchange_check(const struct redist_exchange *exchange, struct redist_error *error);

/* The most elements that any one rank of either side holds. */
int64_t redist_exchange_largest(const struct redist_exchange *exchange);

/* Some part, of either side, has setCombine. Only then can a receiver fail to take its pieces. */
bool redist_exchange_combines(const struct redist_exchange *exchange);

/* The bounds of the array that a receiver creates, and the global bounds. */
void redist_exchange_shape(const struct redist_exchange *exchange, int32_t receiver,
                           struct redist_shape *shape);

/* A rank's part with everything resolved: it means the same elements, halos and ghosts on either side of any
 * other exchange, and can answer for its lengths and global indices. NULL if memory ran out. */
struct redist_part *redist_exchange_part(const struct redist_exchange *exchange, enum redist_role role,
                                         int32_t rank);

/* What one rank of a side would receive of an array with these global bounds: its shape and, unless `part`
 * is NULL, its resolved part. */
bool redist_share(int32_t dims, const struct redist_side *side, int32_t rank, const int64_t lower[],
                  const int64_t upper[], struct redist_shape *shape, struct redist_part **part,
                  struct redist_error *error);

#endif
