/* This process as a callee: its orders, and how its objects become parallel ones.
 *
 * Unless it says otherwise, a function here is collective, for a user's thread without the loop's lock. */
#ifndef PRMI_EXPORT_EXPORT_H
#define PRMI_EXPORT_EXPORT_H

#include "prmi/callee/state.h"
#include "prmi/cohort/cohort.h"

/* The order of the objects that live on this process alone. Local; needs the lock. */
struct prmi_order *prmi_solo_order(void);
/* The order of the whole cohort, or NULL until its tree stands or if it has one rank. Local; needs the lock.
 */
struct prmi_order *prmi_cohort_order(void);

/* The order of a target's calls; and the sum of both orders' `changes`. Local; they need the lock. */
struct prmi_order *prmi_order_of(const struct prmi_target *target);
uint64_t prmi_orders_changes(void);

/* The order that serve loops follow, with its tree built if need be. NULL after an exception. */
struct prmi_order *prmi_orders_open(sidl_BaseInterface *ex);
/* The same, and makes ready for prmi_export_adopt. */
bool prmi_export_prepare(sidl_BaseInterface *ex);

/* Makes each rank's object one parallel object, under `id` or, for NULL, its old or a new one. */
struct prmi_target *prmi_export_object(void *object, const char *id, sidl_BaseInterface *ex);
/* The same without a message, under an id that all ranks know. Local, though all ranks must do it. */
struct prmi_target *prmi_export_adopt(void *object, const char *id, bool is_foreign, sidl_BaseInterface *ex);
/* The object's URLs, as in a target, if it is a rank of a parallel object; else NULL. Local. */
char *prmi_export_urls(const void *object);

/* Ends both orders. Local; needs the lock. */
void prmi_orders_close(void);

#endif
