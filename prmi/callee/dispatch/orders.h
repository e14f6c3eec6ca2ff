/* This process's two orders: that of the objects which live on it alone, and that of its whole cohort. All
 * but prmi_orders_open need the loop's lock. */
#ifndef PRMI_CALLEE_DISPATCH_ORDERS_H
#define PRMI_CALLEE_DISPATCH_ORDERS_H

#include "prmi/callee/state.h"
#include "prmi/tree/build.h"

struct prmi_order *prmi_solo_order(void);

/* NULL until the cohort's tree is built, and for a cohort of one rank. */
static inline struct prmi_order *prmi_cohort_order(void)
{
    return prmi_cohort_tree ? prmi_order_on(prmi_cohort_tree) : NULL;
}

/* The order of a target's calls. */
struct prmi_order *prmi_order_of(const struct prmi_target *target);
/* The sum of both orders' `changes`. */
uint64_t prmi_orders_changes(void);
/* Tells this start of the library from earlier ones, whose parallel objects are so no more. */
uint64_t prmi_orders_generation(void);

/* The order that serve loops follow, with the cohort's tree built if need be. Collective, for a user's thread
 * without the lock. NULL after an exception. */
struct prmi_order *prmi_orders_open(sidl_BaseInterface *ex);
/* Ends both, and with them the generation. */
void prmi_orders_close(void);

#endif
