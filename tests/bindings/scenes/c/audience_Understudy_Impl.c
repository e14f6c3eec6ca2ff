/* The methods of audience.Understudy. */
#include "audience_Understudy_Impl.h"

/* DO-NOT-DELETE splicer.begin(audience.Understudy._includes) */
#include "common.h"
/* DO-NOT-DELETE splicer.end(audience.Understudy._includes) */

extern struct sidl_class audience_Understudy__class;

SIDL_UNUSED static char *super_name(audience_Understudy self, sidl_BaseInterface *_ex)
{
    return SIDL_INHERITED(audience_Understudy_name, audience_Understudy, stage_Actor, 0)(self, _ex);
}

SIDL_UNUSED static int32_t super_lines(audience_Understudy self, sidl_BaseInterface *_ex)
{
    return SIDL_INHERITED(audience_Understudy_lines, audience_Understudy, stage_Actor, 1)(self, _ex);
}

char *impl_audience_Understudy_name(audience_Understudy self, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    /* DO-NOT-DELETE splicer.begin(audience.Understudy.name) */
    char *inherited = super_name(self, OK);
    char *name = sidl_String_concat2("understudy/", inherited);
    free(inherited);
    return name;
    /* DO-NOT-DELETE splicer.end(audience.Understudy.name) */
}

int32_t impl_audience_Understudy_lines(audience_Understudy self, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    /* DO-NOT-DELETE splicer.begin(audience.Understudy.lines) */
    return super_lines(self, _ex) + 1;
    /* DO-NOT-DELETE splicer.end(audience.Understudy.lines) */
}
