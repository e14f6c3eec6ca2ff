/* The pieces of records that are routed. Nothing is matched: a caller tells each callee rank how many it has
 * for it, and that rank keeps them in the order of the callers. */
#ifndef REDISTRIB_EXCHANGE_BY_ROUTES_H
#define REDISTRIB_EXCHANGE_BY_ROUTES_H

#include "redistrib/exchange/exchange.h"

/* A callee rank sends itself a note, so as to get an answer. False if memory ran out. */
bool redist_post_routes(const struct redist_stand *stand, struct redist_mail *notes);
/* How many records a callee rank has, by that answer. */
int64_t redist_routed_count(const struct redist_mail *answers);
bool redist_plan_by_routes(struct redist_exchange *exchange, const struct redist_mail *answers,
                           struct redist_error *error);

#endif
