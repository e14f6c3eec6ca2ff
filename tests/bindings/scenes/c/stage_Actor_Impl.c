/* The methods of stage.Actor. */
#include "stage_Actor_Impl.h"

/* DO-NOT-DELETE splicer.begin(stage.Actor._includes) */
#include <string.h>

#include "common.h"
/* DO-NOT-DELETE splicer.end(stage.Actor._includes) */

extern struct sidl_class stage_Actor__class;

SIDL_UNUSED static char *super_name(stage_Actor self, sidl_BaseInterface *_ex)
{
    return SIDL_INHERITED(stage_Actor_name, stage_Actor, stage_Player, 0)(self, _ex);
}

void impl_stage_Actor__ctor(stage_Actor self, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    /* DO-NOT-DELETE splicer.begin(stage.Actor._ctor) */
    stage_Actor__set_data(self, malloc(sizeof(struct stage_Actor__data)));
    stage_Actor__get_data(self)->total = 100;
    /* DO-NOT-DELETE splicer.end(stage.Actor._ctor) */
}

void impl_stage_Actor__dtor(stage_Actor self, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    /* DO-NOT-DELETE splicer.begin(stage.Actor._dtor) */
    free(stage_Actor__get_data(self));
    /* DO-NOT-DELETE splicer.end(stage.Actor._dtor) */
}

char *impl_stage_Actor_name(stage_Actor self, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    /* DO-NOT-DELETE splicer.begin(stage.Actor.name) */
    char *inherited = super_name(self, OK);
    char *name = sidl_String_concat2("actor/", inherited);
    free(inherited);
    return name;
    /* DO-NOT-DELETE splicer.end(stage.Actor.name) */
}

int32_t impl_stage_Actor_lines(stage_Actor self, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Actor.lines) */
    return 3;
    /* DO-NOT-DELETE splicer.end(stage.Actor.lines) */
}

int32_t impl_stage_Actor_putAmount(stage_Actor self, int32_t amount, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    /* DO-NOT-DELETE splicer.begin(stage.Actor.putAmount) */
    return stage_Actor__get_data(self)->total += amount;
    /* DO-NOT-DELETE splicer.end(stage.Actor.putAmount) */
}

int32_t impl_stage_Actor_putText(stage_Actor self, const char *text, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    /* DO-NOT-DELETE splicer.begin(stage.Actor.putText) */
    return stage_Actor__get_data(self)->total += (int32_t)strlen(text);
    /* DO-NOT-DELETE splicer.end(stage.Actor.putText) */
}
