/* The methods of audience.Fan. */
#include "audience_Fan_Impl.h"

/* DO-NOT-DELETE splicer.begin(audience.Fan._includes) */
#include <string.h>

#include "audience_Boo.h"
#include "common.h"
/* DO-NOT-DELETE splicer.end(audience.Fan._includes) */

void impl_audience_Fan__ctor(audience_Fan self, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    /* DO-NOT-DELETE splicer.begin(audience.Fan._ctor) */
    audience_Fan__set_data(self, calloc(1, sizeof(struct audience_Fan__data)));
    /* DO-NOT-DELETE splicer.end(audience.Fan._ctor) */
}

void impl_audience_Fan__dtor(audience_Fan self, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    /* DO-NOT-DELETE splicer.begin(audience.Fan._dtor) */
    free(audience_Fan__get_data(self));
    /* DO-NOT-DELETE splicer.end(audience.Fan._dtor) */
}

int32_t impl_audience_Fan_hear(audience_Fan self, const char *word, struct sidl_double__array **v,
                               sidl_BaseInterface *_ex)
{
    *_ex = 0;
    /* DO-NOT-DELETE splicer.begin(audience.Fan.hear) */
    audience_Fan__get_data(self)->heard++;
    if (strcmp(word, "bad") == 0)
        SIDL_THROW(*_ex, audience_Boo, "boo");
    CHECK(are_doubles(*v, 3, 4, DOUBLES(1, 2)));
    sidlArrayElem1(*v, 3) *= 2;
    sidlArrayElem1(*v, 4) *= 2;
EXIT:
    return (int32_t)strlen(word);
    /* DO-NOT-DELETE splicer.end(audience.Fan.hear) */
}

int32_t impl_audience_Fan_getHeard(audience_Fan self, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    /* DO-NOT-DELETE splicer.begin(audience.Fan.getHeard) */
    return audience_Fan__get_data(self)->heard;
    /* DO-NOT-DELETE splicer.end(audience.Fan.getHeard) */
}
