/* What prmi_new_array has made in one call. */
#ifndef PRMI_RUN_SHARE_H
#define PRMI_RUN_SHARE_H

#include "prmi/plan/plan.h"

struct prmi_share {
    struct redist_shape shape;
    struct redist_part *part; /* NULL unless it has made one */
};

struct prmi_shares {
    size_t count;
    struct prmi_share each[]; /* for each parameter */
};

/* Ignores NULL. */
void prmi_shares_free(void *shares);

/* Writes the callee's side of the layouts, unless the object's parts are those of `plan`, which may be NULL.
 * Needs the loop's lock. */
void prmi_put_newer_layouts(struct sidl_buffer *to, void *object, const struct sidl_method *method,
                            const struct prmi_plan *plan);

#endif
