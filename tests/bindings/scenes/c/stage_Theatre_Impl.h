/* The private data of stage.Theatre. */
#ifndef included_stage_Theatre_Impl_h
#define included_stage_Theatre_Impl_h

#include "stage_Theatre.h"

struct stage_Theatre__data {
    /* DO-NOT-DELETE splicer.begin(stage.Theatre._data) */
    int32_t total;
    /* DO-NOT-DELETE splicer.end(stage.Theatre._data) */
};

struct stage_Theatre__data *stage_Theatre__get_data(stage_Theatre self);
void stage_Theatre__set_data(stage_Theatre self, struct stage_Theatre__data *data);

#endif
