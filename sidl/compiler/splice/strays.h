/* Tells users' text outside the markers of an Impl file, the strays, from what sidlc wrote there. */
#ifndef SIDL_COMPILER_SPLICE_STRAYS_H
#define SIDL_COMPILER_SPLICE_STRAYS_H

#include "sidl/compiler/splice/outside.h"

/* Reads the old file, and sets is_stray in each phrase that its successor lacks and that sidlc is not known
 * to have written. */
struct outside strays_mark(struct arena *arena, const struct blocks *old, const struct outside *successor);

/* The first stray, or NULL. */
const struct phrase *strays_first(const struct outside *old);

/* For a block that the old file lacks: a phrase which shows that its code is there without the markers, or
 * NULL. `c_name` is the class's. */
const struct phrase *strays_unmarked_block(struct arena *arena, const struct outside *old, const char *c_name,
                                           const char *block);

#endif
