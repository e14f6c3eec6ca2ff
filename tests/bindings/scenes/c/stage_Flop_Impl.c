/* The methods of stage.Flop. */
#include "stage_Flop_Impl.h"

/* DO-NOT-DELETE splicer.begin(stage.Flop._includes) */
#include <stdlib.h>
/* DO-NOT-DELETE splicer.end(stage.Flop._includes) */

extern struct sidl_class stage_Flop__class;

SIDL_UNUSED static void super_packObj(stage_Flop self, sidl_io_Serializer ser, sidl_BaseInterface *_ex)
{
    SIDL_INHERITED(stage_Flop_packObj, stage_Flop, sidl_SIDLException, 0)(self, ser, _ex);
}

SIDL_UNUSED static void super_unpackObj(stage_Flop self, sidl_io_Deserializer des, sidl_BaseInterface *_ex)
{
    SIDL_INHERITED(stage_Flop_unpackObj, stage_Flop, sidl_SIDLException, 1)(self, des, _ex);
}

void impl_stage_Flop__ctor(stage_Flop self, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    /* DO-NOT-DELETE splicer.begin(stage.Flop._ctor) */
    stage_Flop__set_data(self, calloc(1, sizeof(struct stage_Flop__data)));
    /* DO-NOT-DELETE splicer.end(stage.Flop._ctor) */
}

void impl_stage_Flop__dtor(stage_Flop self, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    /* DO-NOT-DELETE splicer.begin(stage.Flop._dtor) */
    free(stage_Flop__get_data(self));
    /* DO-NOT-DELETE splicer.end(stage.Flop._dtor) */
}

int32_t impl_stage_Flop_getCode(stage_Flop self, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    /* DO-NOT-DELETE splicer.begin(stage.Flop.getCode) */
    return stage_Flop__get_data(self)->code;
    /* DO-NOT-DELETE splicer.end(stage.Flop.getCode) */
}

void impl_stage_Flop_setCode(stage_Flop self, int32_t code, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    /* DO-NOT-DELETE splicer.begin(stage.Flop.setCode) */
    stage_Flop__get_data(self)->code = code;
    /* DO-NOT-DELETE splicer.end(stage.Flop.setCode) */
}

void impl_stage_Flop_packObj(stage_Flop self, sidl_io_Serializer ser, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    /* DO-NOT-DELETE splicer.begin(stage.Flop.packObj) */
    super_packObj(self, ser, _ex);
    if (!*_ex)
        sidl_io_Serializer_packInt(ser, "code", stage_Flop__get_data(self)->code, _ex);
    /* DO-NOT-DELETE splicer.end(stage.Flop.packObj) */
}

void impl_stage_Flop_unpackObj(stage_Flop self, sidl_io_Deserializer des, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    /* DO-NOT-DELETE splicer.begin(stage.Flop.unpackObj) */
    super_unpackObj(self, des, _ex);
    if (!*_ex)
        sidl_io_Deserializer_unpackInt(des, "code", &stage_Flop__get_data(self)->code, _ex);
    /* DO-NOT-DELETE splicer.end(stage.Flop.unpackObj) */
}
