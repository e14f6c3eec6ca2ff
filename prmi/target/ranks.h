/* The cohort sizes that a class allows, and the grid that it lays its ranks out in. */
#ifndef PRMI_TARGET_RANKS_H
#define PRMI_TARGET_RANKS_H

#include <stdbool.h>

#include "sidl_BaseInterface.h"
#include "sidl_descriptor.h"

/* The attribute `grid` of the class, or else of its nearest ancestor that has one; or NULL. */
const char *prmi_type_grid(const struct sidl_type *type);
/* Raises unless the `ranks` and `grid` of the type and its ancestors allow a cohort of that size. */
bool prmi_type_check_ranks(const struct sidl_type *type, int32_t size, sidl_BaseInterface *ex);

#endif
