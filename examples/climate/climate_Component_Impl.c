/* The methods of climate.Component. */
#include "climate_Component_Impl.h"

/* DO-NOT-DELETE splicer.begin(climate.Component._includes) */
static struct sidl_double__array *exports; /* the model's own, which outlasts the object */
/* DO-NOT-DELETE splicer.end(climate.Component._includes) */

void impl_climate_Component_getFields(climate_Component self, struct sidl_double__array **fields,
                                      sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    /* DO-NOT-DELETE splicer.begin(climate.Component.getFields) */
    (void)self;
    sidl_double__array_addRef(exports);
    *fields = exports;
    /* DO-NOT-DELETE splicer.end(climate.Component.getFields) */
}

void impl_climate_Component_setFields(climate_Component self, struct sidl_double__array *fields,
                                      sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    /* DO-NOT-DELETE splicer.begin(climate.Component.setFields) */
    (void)self;
    exports = fields;
    /* DO-NOT-DELETE splicer.end(climate.Component.setFields) */
}
