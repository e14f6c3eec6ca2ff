/* Reading one rank's slice of a weight file. */
#ifndef PRMI_WEIGHTS_READ_H
#define PRMI_WEIGHTS_READ_H

#include "prmi/cohort/cohort.h"
#include "redistrib/part/weights.h"

#define PRMI_IO_EXCEPTION "sidl.io.IOException"

/* Collective. Fills in `weights`, which is all zeros, with links that are not yet sealed. The caller releases
 * them, also after an exception. `path` is never taken for a URL. */
void prmi_weights_read(const struct prmi_cohort *cohort, const char *path, bool first_order,
                       struct redist_weights *weights, sidl_BaseInterface *ex);

#endif
