/* The methods of stage.props.Prop. */
#include "stage_props_Prop_Impl.h"

/* DO-NOT-DELETE splicer.begin(stage.props.Prop._includes) */
#include "common.h"

static _Atomic int alive;

#define VALUE (stage_props_Prop__get_data(self)->value)
/* DO-NOT-DELETE splicer.end(stage.props.Prop._includes) */

void impl_stage_props_Prop__ctor(stage_props_Prop self, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    /* DO-NOT-DELETE splicer.begin(stage.props.Prop._ctor) */
    stage_props_Prop__set_data(self, malloc(sizeof(struct stage_props_Prop__data)));
    VALUE = 7;
    alive++;
    /* DO-NOT-DELETE splicer.end(stage.props.Prop._ctor) */
}

void impl_stage_props_Prop__dtor(stage_props_Prop self, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    /* DO-NOT-DELETE splicer.begin(stage.props.Prop._dtor) */
    free(stage_props_Prop__get_data(self));
    alive--;
    /* DO-NOT-DELETE splicer.end(stage.props.Prop._dtor) */
}

int32_t impl_stage_props_Prop_alive(sidl_BaseInterface *_ex)
{
    *_ex = 0;
    /* DO-NOT-DELETE splicer.begin(stage.props.Prop.alive) */
    return alive;
    /* DO-NOT-DELETE splicer.end(stage.props.Prop.alive) */
}

stage_props_Prop impl_stage_props_Prop_holding(int32_t value, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    /* DO-NOT-DELETE splicer.begin(stage.props.Prop.holding) */
    stage_props_Prop prop = stage_props_Prop__create(OK);
    stage_props_Prop_setValue(prop, value, OK);
    return prop;
    /* DO-NOT-DELETE splicer.end(stage.props.Prop.holding) */
}

int32_t impl_stage_props_Prop_getValue(stage_props_Prop self, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    /* DO-NOT-DELETE splicer.begin(stage.props.Prop.getValue) */
    return VALUE;
    /* DO-NOT-DELETE splicer.end(stage.props.Prop.getValue) */
}

void impl_stage_props_Prop_setValue(stage_props_Prop self, int32_t value, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    /* DO-NOT-DELETE splicer.begin(stage.props.Prop.setValue) */
    VALUE = value;
    /* DO-NOT-DELETE splicer.end(stage.props.Prop.setValue) */
}

int32_t impl_stage_props_Prop_apply(stage_props_Prop self, int32_t a, double *x, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    /* DO-NOT-DELETE splicer.begin(stage.props.Prop.apply) */
    *x *= VALUE;
    return a + VALUE;
    /* DO-NOT-DELETE splicer.end(stage.props.Prop.apply) */
}

char *impl_stage_props_Prop_label(stage_props_Prop self, const char *prefix, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    /* DO-NOT-DELETE splicer.begin(stage.props.Prop.label) */
    return sidl_String_concat2(prefix, (char[]){(char)('0' + VALUE), 0});
    /* DO-NOT-DELETE splicer.end(stage.props.Prop.label) */
}

struct sidl_double__array *impl_stage_props_Prop_scaled(stage_props_Prop self, struct sidl_double__array *v,
                                                        sidl_BaseInterface *_ex)
{
    *_ex = 0;
    /* DO-NOT-DELETE splicer.begin(stage.props.Prop.scaled) */
    struct sidl_double__array *result = sidl_double__array_createCol(1, &sidlLower(v, 0), &sidlUpper(v, 0));
    for (int i = sidlLower(v, 0); i <= sidlUpper(v, 0); i++)
        sidlArrayElem1(result, i) = VALUE * sidlArrayElem1(v, i);
    return result;
    /* DO-NOT-DELETE splicer.end(stage.props.Prop.scaled) */
}

void impl_stage_props_Prop_packObj(stage_props_Prop self, sidl_io_Serializer ser, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    /* DO-NOT-DELETE splicer.begin(stage.props.Prop.packObj) */
    sidl_io_Serializer_packInt(ser, "value", VALUE, _ex);
    /* DO-NOT-DELETE splicer.end(stage.props.Prop.packObj) */
}

void impl_stage_props_Prop_unpackObj(stage_props_Prop self, sidl_io_Deserializer des, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    /* DO-NOT-DELETE splicer.begin(stage.props.Prop.unpackObj) */
    sidl_io_Deserializer_unpackInt(des, "value", &VALUE, _ex);
    /* DO-NOT-DELETE splicer.end(stage.props.Prop.unpackObj) */
}
