/* The inside of a plan: each piece is the product of one selection for each dimension. */
#ifndef REDISTRIB_PLAN_PIECE_H
#define REDISTRIB_PLAN_PIECE_H

#include "redistrib/plan/plan.h"
#include "redistrib/plan/selection.h"

struct redist_piece {
    int32_t peer, dims;
    int64_t elements;
    const struct redist_selection *selections[REDIST_MAX_DIMS];
};

struct redist_plan {
    int32_t dims;
    int64_t lengths[REDIST_MAX_DIMS]; /* of the local array */
    struct redist_piece *pieces;
    size_t piece_count, piece_capacity;
    struct redist_selection *
        *selections; /* for each axis of the other side; NULL where no piece asked for it */
    size_t selection_count;
    enum redist_combination combination;
    bool has_holes, combines, sends_all;
};

#endif
