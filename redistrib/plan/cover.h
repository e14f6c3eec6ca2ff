/* Finds out whether the receivers, between them, want all that one giver offers. */
#ifndef REDISTRIB_PLAN_COVER_H
#define REDISTRIB_PLAN_COVER_H

#include "redistrib/layout/layout.h"
#include "redistrib/plan/piece.h"

/* `plan` is that giver's, with its pieces. False also if memory ran out, or if the answer would cost much
 * more than the plan did. */
bool redist_is_covered(const struct redist_exchange *exchange, int32_t giver, const struct redist_plan *plan);

#endif
