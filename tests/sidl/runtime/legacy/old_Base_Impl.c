/* In the manner of a file that Babel generated. */
#include "old_Base_Impl.h"
#include "sidl_Exception.h"
#include "sidl_NotImplementedException.h"
#ifndef included_sidl_MemAllocException_h
#include "sidl_MemAllocException.h"
#endif

/* DO-NOT-DELETE splicer.begin(old.Base._includes) */
#include <stdlib.h>
/* DO-NOT-DELETE splicer.end(old.Base._includes) */

#define SIDL_IOR_MAJOR_VERSION 2
#define SIDL_IOR_MINOR_VERSION 0

#undef __FUNC__
#define __FUNC__ "impl_old_Base__load"

#ifdef __cplusplus
extern "C"
#endif
    void
    impl_old_Base__load(
        /* out */ sidl_BaseInterface *_ex)
{
    *_ex = 0;
    {
        /* DO-NOT-DELETE splicer.begin(old.Base._load) */
        /* DO-NOT-DELETE splicer.end(old.Base._load) */
    }
}

#undef __FUNC__
#define __FUNC__ "impl_old_Base__ctor"

#ifdef __cplusplus
extern "C"
#endif
    void
    impl_old_Base__ctor(
        /* in */ old_Base self,
        /* out */ sidl_BaseInterface *_ex)
{
    *_ex = 0;
    {
        /* DO-NOT-DELETE splicer.begin(old.Base._ctor) */
        old_Base__set_data(self, calloc(1, sizeof(struct old_Base__data)));
        /* DO-NOT-DELETE splicer.end(old.Base._ctor) */
    }
}

#undef __FUNC__
#define __FUNC__ "impl_old_Base__ctor2"

#ifdef __cplusplus
extern "C"
#endif
    void
    impl_old_Base__ctor2(
        /* in */ old_Base self,
        /* in */ void *private_data,
        /* out */ sidl_BaseInterface *_ex)
{
    *_ex = 0;
    {
        /* DO-NOT-DELETE splicer.begin(old.Base._ctor2) */
        /* DO-NOT-DELETE splicer.end(old.Base._ctor2) */
    }
}

#undef __FUNC__
#define __FUNC__ "impl_old_Base__dtor"

#ifdef __cplusplus
extern "C"
#endif
    void
    impl_old_Base__dtor(
        /* in */ old_Base self,
        /* out */ sidl_BaseInterface *_ex)
{
    *_ex = 0;
    {
        /* DO-NOT-DELETE splicer.begin(old.Base._dtor) */
        free(old_Base__get_data(self));
        /* DO-NOT-DELETE splicer.end(old.Base._dtor) */
    }
}

#undef __FUNC__
#define __FUNC__ "impl_old_Base_sum"

#ifdef __cplusplus
extern "C"
#endif
    double
    impl_old_Base_sum(
        /* in */ old_Base self,
        /* in rarray[n] */ double *a,
        /* in */ int32_t n,
        /* in */ enum old_Side__enum side,
        /* out */ enum old_Side__enum *other,
        /* out */ sidl_BaseInterface *_ex)
{
    *_ex = 0;
    {
        /* DO-NOT-DELETE splicer.begin(old.Base.sum) */
        double sum = 0;
        while (n--)
            sum += a[n];
        old_Base__get_data(self)->calls++;
        *other = side == old_Side_left ? old_Side_right : old_Side_left;
        return sum;
        /* DO-NOT-DELETE splicer.end(old.Base.sum) */
    }
}

/* DO-NOT-DELETE splicer.begin(_misc) */
/* DO-NOT-DELETE splicer.end(_misc) */
