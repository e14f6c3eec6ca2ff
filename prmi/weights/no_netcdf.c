/* Stands in for the reader in a build without NetCDF. */
#include "prmi/weights/read.h"
#include "sidl/runtime/object/raise.h"

void prmi_weights_read(const struct prmi_cohort *cohort, const char *path, bool first_order,
                       struct redist_weights *weights, sidl_BaseInterface *ex)
{
    (void)first_order;
    (void)weights;
    sidl_raise(
        ex, PRMI_IO_EXCEPTION,
        "the weight file %s cannot be read: this prmi was built without NetCDF. Install NetCDF (Debian: "
        "libnetcdf-dev) and build prmi again, or use Weights.fromLinks.",
        path);
    prmi_cohort_agree(cohort, ex);
}
