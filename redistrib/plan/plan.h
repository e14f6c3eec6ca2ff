/* A plan: the pieces that one rank gives or receives in an exchange, and their copying to and from memory. */
#ifndef REDISTRIB_PLAN_PLAN_H
#define REDISTRIB_PLAN_PLAN_H

#include "redistrib/layout/member.h"
#include "reduce/kernels.h"

struct redist_plan;
struct redist_piece;

/* A plan never changes, so threads may share it. Releasing ignores NULL. */
struct redist_plan *redist_plan_retain(struct redist_plan *plan);
void redist_plan_release(struct redist_plan *plan);

/* That of the terms by which it was made. */
uint64_t redist_plan_key(const struct redist_plan *plan);
/* The bounds of the array that a receiver creates, and the global bounds. */
const struct redist_shape *redist_plan_shape(const struct redist_plan *plan);

/* One piece for each peer with elements in common, peers ascending. Both ends agree on its elements' order.
 */
size_t redist_plan_pieces(const struct redist_plan *plan);
const struct redist_piece *redist_plan_piece(const struct redist_plan *plan, size_t index);
int32_t redist_piece_peer(const struct redist_piece *piece);
int64_t redist_piece_elements(const struct redist_piece *piece);

/* With weights, a receiver's pieces go into a staging array of these lengths; else NULL. */
const int64_t *redist_plan_staging(const struct redist_plan *plan);
/* A receiver gets some element more than once, and must use redist_combine in place of redist_unpack. */
bool redist_plan_combines(const struct redist_plan *plan);
/* Every element that a caller offers is in one of its pieces at least; halos and ghosts are not offered. It
 * may be false needlessly for a very large share, if the receivers' strides have no common period. */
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

/* One end of a piece, in memory. Without a piece, its elements lie packed from the view's `first` on. */
struct redist_end {
    const struct redist_piece *piece;
    const struct redist_view *view;
};

enum { REDIST_SCRATCH_BYTES = 144 << 10 };

/* Copies those elements from the giver's end to the receiver's. Some pass through `scratch`, in the cache. */
void redist_copy(struct redist_end from, struct redist_end to, enum redist_order order, int64_t start,
                 int64_t count, void *scratch);
/* How many of a piece's elements from `start` lie in a row in memory, at *at; 0 if that is hard to tell. */
int64_t redist_run(const struct redist_piece *piece, const struct redist_view *view, enum redist_order order,
                   int64_t start, void **at);

/* A receiver's array, and all its pieces as packed, in the plan's order. None is in strips. */
struct redist_gathered {
    struct redist_view view;
    const void *const *pieces;
    const enum redist_order *orders;
};

/* Fills the array, combining in the order of the givers, and of the positions in each one's array, the first
 * dimension fastest. `tangents`, unless NULL, are the values' derivatives: they
 * add up with a sum, and otherwise follow the value that was chosen. It refuses a min or max of complex
 * numbers, and a sum of integers that does not fit. */
bool redist_combine(const struct redist_plan *plan, enum reduce_type type,
                    const struct redist_gathered *values, const struct redist_gathered *tangents,
                    struct redist_error *error);

/* Computes a receiver's array from its staging array, whose elements are real or complex. */
void redist_regrid(const struct redist_plan *plan, enum reduce_type type, const struct redist_view *staging,
                   const struct redist_view *view);

/* Whether a receiver has any element that no piece fills. */
bool redist_plan_has_blanks(const struct redist_plan *plan);
/* Writes those: all of them in an array that is new, and otherwise the gaps, if they have a fill value. A
 * tangent gets zeros. */
void redist_fill(const struct redist_plan *plan, enum reduce_type type, const struct redist_view *view,
                 bool is_new, bool is_tangent);

/* Some of a local array: so many positions in each dimension, from these on. */
struct redist_window {
    int64_t first[REDIST_MAX_DIMS], length[REDIST_MAX_DIMS];
};

/* Copies a window of a receiver's finished array to the start of another, but not the elements that would
 * have stayed as they are if that one had been received into. False if memory ran out. */
bool redist_copy_received(const struct redist_plan *plan, const struct redist_view *from,
                          const struct redist_window *window, const struct redist_view *to);

/* Whether elements of that type can have the value. */
bool redist_fill_fits(enum reduce_type type, double value);

#endif
