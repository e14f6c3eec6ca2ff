/* Weights: one rank's share of a sparse map from one grid's cells to another's. */
#ifndef REDISTRIB_PART_WEIGHTS_H
#define REDISTRIB_PART_WEIGHTS_H

#include <stdatomic.h>

#include "redistrib/part/support.h"

/* Addresses count from 0, and have 32 bits so that a link is read in one piece. */
#define REDIST_MAX_GRID_CELLS (INT64_C(1) << 32)

struct redist_link {
    uint32_t target, source;
    double weight; /* never 0 */
};

/* They never change once they are sealed, so parts and threads share them. */
struct redist_links {
    atomic_size_t references;
    size_t count;
    struct redist_link *each;
    /* After sealing; the last two are -1 if there are no links. */
    uint64_t hash;
    int64_t first_target, last_target, last_source;
};

/* With room for that many, and a count of 0. NULL if memory ran out. */
struct redist_links *redist_links_create(size_t room);
/* The same in memory from malloc, which it takes unless it is NULL. */
struct redist_links *redist_links_adopt(struct redist_link *each);
void redist_links_seal(struct redist_links *links);
/* Both ignore NULL. */
struct redist_links *redist_links_retain(struct redist_links *links);
void redist_links_release(struct redist_links *links);

/* A grid's lengths, the fastest first. `dims` is 0 if nobody has said them. */
struct redist_grid_shape {
    int64_t dims, length[REDIST_MAX_DIMS];
};

struct redist_weights {
    struct redist_links *links;
    struct redist_grid_shape source, target;
    bool renormalizes;
};

#endif
