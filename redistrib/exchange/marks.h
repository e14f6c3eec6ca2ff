/* Marks: a byte for each element of a local array, the first dimension fastest. They answer what counting
 * cannot, at a cost that follows the array. */
#ifndef REDISTRIB_EXCHANGE_MARKS_H
#define REDISTRIB_EXCHANGE_MARKS_H

#include "redistrib/exchange/exchange.h"

enum redist_mark { REDIST_UNMARKED, REDIST_WANTED, REDIST_FILLED };

/* These give NULL or false if memory ran out. */

/* Has the elements of a receiver's share that take part wanted, and the others unmarked. */
unsigned char *redist_mark_wanted(const struct redist_share *share);
/* Has the elements of the plan's pieces filled, in these marks or, if they are NULL, in new ones. */
unsigned char *redist_mark_pieces(const struct redist_plan *plan, unsigned char *marks);
/* Makes an empty piece of the plan's that of the elements whose marks are from `least` to `most`. */
bool redist_piece_of_marks(struct redist_plan *plan, struct redist_piece *piece, const unsigned char *marks,
                           enum redist_mark least, enum redist_mark most);

int64_t redist_count_marks(const unsigned char *marks, int64_t count, enum redist_mark mark);

#endif
