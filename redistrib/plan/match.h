/* Intersects a giver's axis with a receiver's. */
#ifndef REDISTRIB_PLAN_MATCH_H
#define REDISTRIB_PLAN_MATCH_H

#include "redistrib/layout/axis.h"
#include "redistrib/plan/selection.h"

/* Adds to the selection the positions, on the side of `role`, of the indices that both have. Both roles get
 * them in the same order. False if memory ran out. */
bool redist_match(const struct redist_axis *giver, const struct redist_axis *receiver, enum redist_role role,
                  struct redist_selection *selection);

/* The same for pairs of positions: the receiver's in the high half of a word, the giver's in the low half. It
 * puts them in the giver's order, so that only the receiver's access is random: its array mostly has huge
 * pages, and is in its own cache. */
bool redist_select_pairs(uint64_t pairs[], size_t count, enum redist_role role,
                         struct redist_selection *selection);

#endif
