/* In the manner of a header that Babel generated. */
#ifndef included_old_Base_Impl_h
#define included_old_Base_Impl_h
#ifndef included_sidl_header_h
#include "sidl_header.h"
#endif
#ifndef included_old_Base_h
#include "old_Base.h"
#endif

/* DO-NOT-DELETE splicer.begin(old.Base._includes) */
#include <stdio.h> /* an older release's name for this block */
/* DO-NOT-DELETE splicer.end(old.Base._includes) */

struct old_Base__data {
    /* DO-NOT-DELETE splicer.begin(old.Base._data) */
    int calls;
    /* DO-NOT-DELETE splicer.end(old.Base._data) */
};

extern struct old_Base__data *old_Base__get_data(old_Base);
extern void old_Base__set_data(old_Base, struct old_Base__data *);
#ifdef WITH_RMI
extern struct sidl_BaseInterface__object *
impl_old_Base_fconnect_sidl_BaseInterface(const char *url, sidl_bool ar, sidl_BaseInterface *_ex);
#endif
extern double impl_old_Base_sum(old_Base self, double *a, int32_t n, enum old_Side__enum side,
                                enum old_Side__enum *other, sidl_BaseInterface *_ex);
extern void impl_old_Base__load(sidl_BaseInterface *_ex);
extern void impl_old_Base__ctor(old_Base self, sidl_BaseInterface *_ex);
extern void impl_old_Base__ctor2(old_Base self, void *private_data, sidl_BaseInterface *_ex);
extern void impl_old_Base__dtor(old_Base self, sidl_BaseInterface *_ex);
#endif
