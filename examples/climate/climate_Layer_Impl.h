/* The state of one rank's climate.Layer. */
#ifndef included_climate_Layer_Impl_h
#define included_climate_Layer_Impl_h

#include "climate_Layer.h"

struct climate_Layer__data {
    /* DO-NOT-DELETE splicer.begin(climate.Layer._data) */
    struct sidl_long__array *heat; /* the cells of this rank */
    /* DO-NOT-DELETE splicer.end(climate.Layer._data) */
};

struct climate_Layer__data *climate_Layer__get_data(climate_Layer self);
void climate_Layer__set_data(climate_Layer self, struct climate_Layer__data *data);

#endif
