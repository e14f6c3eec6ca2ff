/* This process as a callee: its orders, and how its objects become parallel ones.
 *
 * Unless it says otherwise, a function here is collective, for a user's thread without the loop's lock. */
#ifndef PRMI_CALLEE_SITE_H
#define PRMI_CALLEE_SITE_H

#include "prmi/callee/callee.h"
#include "prmi/cohort/cohort.h"

/* The order of the objects that live on this process alone. Local; needs the lock. */
struct prmi_order *prmi_site_solo(void);
/* The order of the whole cohort, or NULL until its tree stands or if it has one rank. Local; needs the lock.
 */
struct prmi_order *prmi_site_shared(void);

/* The order of a target's calls; and the sum of both orders' `changes`. Local; they need the lock. */
struct prmi_order *prmi_site_order_of(const struct prmi_target *target);
uint64_t prmi_site_changes(void);

/* The order that serve loops follow, with its tree built if need be. NULL after an exception. */
struct prmi_order *prmi_site_open(sidl_BaseInterface *ex);
/* The same, and makes ready for prmi_site_adopt. */
bool prmi_site_prepare(sidl_BaseInterface *ex);

/* Makes each rank's object one parallel object, under `id` or, for NULL, its old or a new one. */
struct prmi_target *prmi_site_export(void *object, const char *id, sidl_BaseInterface *ex);
/* The same without a message, under an id that all ranks know. Local, though all ranks must do it. */
struct prmi_target *prmi_site_adopt(void *object, const char *id, bool is_foreign, sidl_BaseInterface *ex);
/* The object's URLs, as in a target, if it is a rank of a parallel object; else NULL. Local. */
char *prmi_site_urls(const void *object);

/* Ends both orders. Local; needs the lock. */
void prmi_site_close(void);

#endif
