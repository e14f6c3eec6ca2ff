/* The private data of stage.Flop. */
#ifndef included_stage_Flop_Impl_h
#define included_stage_Flop_Impl_h

#include "stage_Flop.h"

struct stage_Flop__data {
    /* DO-NOT-DELETE splicer.begin(stage.Flop._data) */
    int32_t code;
    /* DO-NOT-DELETE splicer.end(stage.Flop._data) */
};

struct stage_Flop__data *stage_Flop__get_data(stage_Flop self);
void stage_Flop__set_data(stage_Flop self, struct stage_Flop__data *data);

#endif
