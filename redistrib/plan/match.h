/* Intersects a giver's axis with a receiver's. */
#ifndef REDISTRIB_PLAN_MATCH_H
#define REDISTRIB_PLAN_MATCH_H

#include "redistrib/layout/axis.h"
#include "redistrib/plan/selection.h"

/* Adds to the selection the positions, on the side of `role`, of the indices that both have. Both roles get
 * them in the same order. False if memory ran out. */
bool redist_match(const struct redist_axis *giver, const struct redist_axis *receiver, enum redist_role role,
                  struct redist_selection *selection);

#endif
