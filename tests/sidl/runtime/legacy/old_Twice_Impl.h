/* In the manner of a header that Babel generated. */
#ifndef included_old_Twice_Impl_h
#define included_old_Twice_Impl_h
#ifndef included_sidl_header_h
#include "sidl_header.h"
#endif
#ifndef included_old_Twice_h
#include "old_Twice.h"
#endif
#include "old_Twice_IOR.h"

/* DO-NOT-DELETE splicer.begin(old.Twice._includes) */
#include <stdio.h> /* an older release's name for this block */
/* DO-NOT-DELETE splicer.end(old.Twice._includes) */

struct old_Twice__data {
    /* DO-NOT-DELETE splicer.begin(old.Twice._data) */
    int calls;
    /* DO-NOT-DELETE splicer.end(old.Twice._data) */
};

extern struct old_Twice__data *old_Twice__get_data(old_Twice);
extern void old_Twice__set_data(old_Twice, struct old_Twice__data *);
#ifdef WITH_RMI
extern struct sidl_BaseInterface__object *
impl_old_Twice_fconnect_sidl_BaseInterface(const char *url, sidl_bool ar, sidl_BaseInterface *_ex);
#endif
extern double impl_old_Twice_sum(old_Twice self, double *a, int32_t n, enum old_Side__enum side,
                                 enum old_Side__enum *other, sidl_BaseInterface *_ex);
extern void impl_old_Twice__load(sidl_BaseInterface *_ex);
extern void impl_old_Twice__ctor(old_Twice self, sidl_BaseInterface *_ex);
extern void impl_old_Twice__ctor2(old_Twice self, void *private_data, sidl_BaseInterface *_ex);
extern void impl_old_Twice__dtor(old_Twice self, sidl_BaseInterface *_ex);
extern int32_t impl_old_Twice_answer(sidl_BaseInterface *_ex);
extern int32_t impl_old_Twice_secret(old_Twice self, sidl_BaseInterface *_ex);
#endif
