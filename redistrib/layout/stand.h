/* A stand: the rule that one rank follows in each dimension of one array, from its part, its default and the
 * arrays that this one is like. It needs no bounds, and no word from other ranks. */
#ifndef REDISTRIB_LAYOUT_STAND_H
#define REDISTRIB_LAYOUT_STAND_H

#include "redistrib/layout/grid.h"
#include "redistrib/layout/member.h"

enum redist_source {
    REDIST_BY_RULE,
    REDIST_BY_ARRAY,  /* its array has its global indices: `rule.size` of them, from `before` */
    REDIST_BY_COUNT,  /* as an uneven block, but the blocks before it are counted at each call */
    REDIST_BY_ROUTES, /* the same on a caller; a callee has what the callers route to it */
    REDIST_BY_GROUP   /* boxes or cells */
};

struct redist_placement {
    enum redist_source source;
    struct redist_rule rule; /* its list is a part's */
    struct redist_place place;
    int64_t before; /* the uneven blocks of lower coordinates */
    struct redist_outline outline;
    bool is_like; /* so it has another array's bounds */
};

/* It points into parts and routes, which must outlast it. */
struct redist_stand {
    enum redist_role role;
    bool callee, unnumbered;
    bool is_void;    /* other ranks have boxes, and it has none */
    bool is_by_sidl; /* a giver's array that no part describes */
    bool wants_all;  /* a receiver that has the whole array by default */
    int32_t rank, ranks, dims;
    uint64_t hash;
    struct redist_shape shape;
    struct redist_placement placements[REDIST_MAX_DIMS];

    struct redist_dims group; /* of the boxes or cells */
    const struct redist_boxes *boxes;
    struct redist_table *cells, *mask;
    int32_t mask_from;
    const struct redist_part *part; /* its own, for what it says of overlaps, gaps and weights; never NULL */
    struct redist_routes *routes;
    int64_t bulk; /* as redist_part_bulk */
};

bool redist_stand_make(struct redist_stand *stand, const struct redist_member *member,
                       struct redist_error *error);

/* The rank has every index of that dimension. Its mask goes, and the boxes or cells that span the dimension.
 */
void redist_stand_take_all(struct redist_stand *stand, int32_t dim);

/* The records that it has in this call, if they are counted; else 0. */
int64_t redist_stand_records(const struct redist_stand *stand);

#endif
