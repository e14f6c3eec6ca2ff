/* A plan: the pieces that one rank gives or receives in an exchange, and their copying to and from memory. */
#ifndef REDISTRIB_PLAN_PLAN_H
#define REDISTRIB_PLAN_PLAN_H

#include "redistrib/layout/exchange.h"
#include "reduce/kernels.h"

struct redist_plan;
struct redist_piece;

/* Keeps no pointer into the exchange. NULL on an error. A plan never changes, so threads may share it. */
struct redist_plan *redist_plan_create(const struct redist_exchange *exchange, enum redist_role role,
                                       int32_t rank, struct redist_error *error);
void redist_plan_free(struct redist_plan *plan);

/* One piece for each peer with elements in common, peers ascending. Both ends agree on its elements' order.
 */
size_t redist_plan_pieces(const struct redist_plan *plan);
const struct redist_piece *redist_plan_piece(const struct redist_plan *plan, size_t index);
int32_t redist_piece_peer(const struct redist_piece *piece);
int64_t redist_piece_elements(const struct redist_piece *piece);

/* A receiver has elements that no piece fills: halos outside the bounds. */
bool redist_plan_has_holes(const struct redist_plan *plan);
/* A receiver gets some element more than once, and must use redist_combine in place of redist_unpack. */
bool redist_plan_combines(const struct redist_plan *plan);
/* Every element that a giver offers is in one of its pieces at least; halos and ghosts are not offered. It
 * may be false needlessly if the receivers leave out some of the array, or have strides that share no period.
 */
bool redist_plan_sends_all(const struct redist_plan *plan);

/* A local array in memory. Strides count elements, and may be negative. */
struct redist_view {
    void *first;
    size_t element_size; /* 1, 4, 8 or 16 */
    int64_t stride[REDIST_MAX_DIMS];
    bool streaming; /* the array is too large for the cache, so unpacking writes past it */
};

/* Which index varies fastest in a packed piece. The giver chooses, and tells the receiver. */
enum redist_order {
    REDIST_FIRST_FASTEST,
    REDIST_LAST_FASTEST,
    /* The same in narrow strips, so that a receiver of the other order can transpose any chunk in cache. */
    REDIST_FIRST_IN_STRIPS,
    REDIST_LAST_IN_STRIPS,
    REDIST_ORDERS
};

/* The best order for both ends, if the receivers' memory is in that order. */
enum redist_order redist_order_towards(const struct redist_plan *plan, const struct redist_view *view,
                                       enum redist_order receivers);

/* Copy `count` of a piece's elements, from its element number `start`. They allocate nothing. Either takes
 * a giver's piece or a receiver's, so each also undoes the other. */
void redist_pack(const struct redist_piece *piece, const struct redist_view *view, enum redist_order order,
                 int64_t start, int64_t count, void *to);
void redist_unpack(const struct redist_piece *piece, const struct redist_view *view, enum redist_order order,
                   int64_t start, int64_t count, const void *from);
/* How many of a piece's elements from `start` lie in a row in memory, at *at. */
int64_t redist_run(const struct redist_piece *piece, const struct redist_view *view, enum redist_order order,
                   int64_t start, void **at);

/* A receiver's array, and all its pieces as packed, in the plan's order. None is in strips. */
struct redist_gathered {
    struct redist_view view;
    const void *const *pieces;
    const enum redist_order *orders;
};

/* Fills the array, combining in the givers' order. `tangents`, unless NULL, are the values' derivatives: they
 * add up with a sum, and otherwise follow the value that was chosen. It refuses a min or max of complex
 * numbers, and a sum of integers that does not fit. */
bool redist_combine(const struct redist_plan *plan, enum reduce_type type,
                    const struct redist_gathered *values, const struct redist_gathered *tangents,
                    struct redist_error *error);

#endif
