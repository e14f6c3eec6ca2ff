/* The private data of audience.Fan. */
#ifndef included_audience_Fan_Impl_h
#define included_audience_Fan_Impl_h

#include "audience_Fan.h"

struct audience_Fan__data {
    /* DO-NOT-DELETE splicer.begin(audience.Fan._data) */
    int32_t heard;
    /* DO-NOT-DELETE splicer.end(audience.Fan._data) */
};

struct audience_Fan__data *audience_Fan__get_data(audience_Fan self);
void audience_Fan__set_data(audience_Fan self, struct audience_Fan__data *data);

#endif
