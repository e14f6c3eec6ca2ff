/* Routes: the positions of a caller's records, grouped by the callee rank that each goes to. */
#ifndef REDISTRIB_LAYOUT_ROUTES_H
#define REDISTRIB_LAYOUT_ROUTES_H

#include <stdatomic.h>

#include "redistrib/part/support.h"

/* They never change, so threads and plans share them. */
struct redist_routes {
    atomic_size_t references;
    int32_t *positions;
    size_t count;
    struct redist_route {
        int32_t rank;
        int64_t first, count; /* of the positions */
    } * each;                 /* ranks ascending */
};

/* Record i goes to rank `owners[i * stride]` modulo `ranks`. NULL on an error, as for a negative owner. */
struct redist_routes *redist_routes_create(const int32_t *owners, int64_t count, int64_t stride,
                                           int32_t ranks, struct redist_error *error);
/* Both ignore NULL. */
struct redist_routes *redist_routes_retain(struct redist_routes *routes);
void redist_routes_release(struct redist_routes *routes);

#endif
