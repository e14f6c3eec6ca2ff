/* The pieces between two sides that each follow one rule. */
#ifndef REDISTRIB_EXCHANGE_BY_RULES_H
#define REDISTRIB_EXCHANGE_BY_RULES_H

#include "redistrib/exchange/exchange.h"

/* Its time follows the rank's peers, and the periods of the rules. */
bool redist_plan_by_rules(struct redist_exchange *exchange, struct redist_error *error);

#endif
