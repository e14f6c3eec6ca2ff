/* How the objects of a cohort's ranks become one parallel object. For users' threads, without the loop's
 * lock. */
#ifndef PRMI_EXPORT_EXPORT_H
#define PRMI_EXPORT_EXPORT_H

#include "prmi/target/target.h"
#include "sidl_BaseInterface.h"

/* Makes each rank's object one parallel object, under `id` or, for NULL, its old or a new one. Collective. */
struct prmi_target *prmi_export_object(void *object, const char *id, sidl_BaseInterface *ex);
/* Opens the orders, and makes ready for prmi_export_adopt. Collective. */
bool prmi_export_prepare(sidl_BaseInterface *ex);
/* As prmi_export_object without a message, under an id that all ranks know. All ranks must do it. */
struct prmi_target *prmi_export_adopt(void *object, const char *id, bool is_foreign, sidl_BaseInterface *ex);
/* The object's URLs, as in a target, if it is a rank of a parallel object; else NULL. */
char *prmi_export_urls(const void *object);

#endif
