/* Repeats: the elements that one giver offers more than once.
 *
 * The order in which a piece has them depends on both ends' layouts, and on the order that it is packed in.
 * They are combined in the order of the giver's array instead, so that the result has the same bits for any
 * receivers. */
#ifndef REDISTRIB_EXCHANGE_REPEATS_H
#define REDISTRIB_EXCHANGE_REPEATS_H

#include "redistrib/plan/piece.h"

/* A receiver's piece. `counts` has a byte for each element of its array, all zero. If the piece has any
 * element twice, this is true, and leaves them for redist_list_repeats; else they are zero again. */
bool redist_find_repeats(const struct redist_piece *piece, unsigned char counts[]);

/* Lists those that the piece does not have in the order of `given`, the same piece as its giver has it. It
 * makes the counts zero again. False if memory ran out. */
bool redist_list_repeats(struct redist_plan *plan, struct redist_piece *piece,
                         const struct redist_piece *given, unsigned char counts[]);

#endif
