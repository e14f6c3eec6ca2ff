/* Sends a field through weights, between seeded layouts, and checks what comes. */
#ifndef TESTS_PRMI_LAYOUTS_REGRID_H
#define TESTS_PRMI_LAYOUTS_REGRID_H

#include "tests/prmi/layouts/holding.h"

enum gap_rule { GAPS_FILLED, GAPS_LEFT, GAPS_REFUSED };

struct regridding {
    const char *name;           /* the sum of the result's bits is printed under it */
    sidl_prmi_Weights weights;  /* each side has its own */
    struct grid source, target; /* of equally many dimensions */
    double *field, *expected;   /* by address; NaN for land, and for a gap */
    bool offers_no_land;
    bool is_sparse; /* as in a side */
    enum gap_rule gaps;
};

/* Draws the way, the layouts, the side that has the weights, the number of fields and whether they have
 * tangents. With GAPS_REFUSED the exception, if any, stays in `ex`. */
void regrid(const struct regridding *regridding);
void clear_regridding(struct regridding *regridding);

struct link {
    int64_t target, source;
    double weight;
};

/* Each rank gives a share of them. */
sidl_prmi_Weights weights_of(const struct link links[], size_t count);
void set_shapes(sidl_prmi_Weights weights, const struct grid *source, const struct grid *target);

/* How made-up links meet the land. */
enum coast { NO_LAND, UNLINKED_LAND, LINKED_LAND };

/* Always the same links from 36 x 18 cells to 20 x 12, with repeats and zeros. Only with land do some targets
 * have none, and with LINKED_LAND `expected` is renormalized. */
struct regridding made_up(const char *name, enum coast coast);

#endif
