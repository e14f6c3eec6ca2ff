/* The private data of stage.Actor. */
#ifndef included_stage_Actor_Impl_h
#define included_stage_Actor_Impl_h

#include "stage_Actor.h"

struct stage_Actor__data {
    /* DO-NOT-DELETE splicer.begin(stage.Actor._data) */
    int32_t total;
    /* DO-NOT-DELETE splicer.end(stage.Actor._data) */
};

struct stage_Actor__data *stage_Actor__get_data(stage_Actor self);
void stage_Actor__set_data(stage_Actor self, struct stage_Actor__data *data);

#endif
