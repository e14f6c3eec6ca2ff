/* The private data of stage.props.Prop. */
#ifndef included_stage_props_Prop_Impl_h
#define included_stage_props_Prop_Impl_h

#include "stage_props_Prop.h"

struct stage_props_Prop__data {
    /* DO-NOT-DELETE splicer.begin(stage.props.Prop._data) */
    int32_t value;
    /* DO-NOT-DELETE splicer.end(stage.props.Prop._data) */
};

struct stage_props_Prop__data *stage_props_Prop__get_data(stage_props_Prop self);
void stage_props_Prop__set_data(stage_props_Prop self, struct stage_props_Prop__data *data);

#endif
