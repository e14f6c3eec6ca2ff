/* In the manner of a file that Babel generated. */
#include "old_Twice_Impl.h"
#include "sidl_Exception.h"
#include "sidl_NotImplementedException.h"
#ifndef included_sidl_MemAllocException_h
#include "sidl_MemAllocException.h"
#endif

/* DO-NOT-DELETE splicer.begin(old.Twice._includes) */
#include <stdlib.h>
/* DO-NOT-DELETE splicer.end(old.Twice._includes) */

#define SIDL_IOR_MAJOR_VERSION 2
#define SIDL_IOR_MINOR_VERSION 0
static const struct old_Base__epv *superEPV = NULL;

void old_Twice__superEPV(struct old_Base__epv *parentEPV)
{
    superEPV = parentEPV;
}

static double super_sum(old_Twice self, double *a, int32_t n, enum old_Side__enum side,
                        enum old_Side__enum *other, sidl_BaseInterface *_ex)
{
    int32_t a_lower[1], a_upper[1], a_stride[1];
    struct sidl_double__array a_real;
    int64_t other_proxy;
    double _retval;
    a_upper[0] = n - 1;
    sidl_double__array_init(a, &a_real, 1, a_lower, a_upper, a_stride);
    _retval = (*superEPV->f_sum)((struct old_Base__object *)self, &a_real, (int64_t)side, &other_proxy, _ex);
    *other = (enum old_Side__enum)other_proxy;
    return _retval;
}

#undef __FUNC__
#define __FUNC__ "impl_old_Twice__load"

#ifdef __cplusplus
extern "C"
#endif
    void
    impl_old_Twice__load(
        /* out */ sidl_BaseInterface *_ex)
{
    *_ex = 0;
    {
        /* DO-NOT-DELETE splicer.begin(old.Twice._load) */
        /* DO-NOT-DELETE splicer.end(old.Twice._load) */
    }
}

#undef __FUNC__
#define __FUNC__ "impl_old_Twice__ctor"

#ifdef __cplusplus
extern "C"
#endif
    void
    impl_old_Twice__ctor(
        /* in */ old_Twice self,
        /* out */ sidl_BaseInterface *_ex)
{
    *_ex = 0;
    {
        /* DO-NOT-DELETE splicer.begin(old.Twice._ctor) */
        old_Twice__set_data(self, calloc(1, sizeof(struct old_Twice__data)));
        /* DO-NOT-DELETE splicer.end(old.Twice._ctor) */
    }
}

#undef __FUNC__
#define __FUNC__ "impl_old_Twice__ctor2"

#ifdef __cplusplus
extern "C"
#endif
    void
    impl_old_Twice__ctor2(
        /* in */ old_Twice self,
        /* in */ void *private_data,
        /* out */ sidl_BaseInterface *_ex)
{
    *_ex = 0;
    {
        /* DO-NOT-DELETE splicer.begin(old.Twice._ctor2) */
        /* DO-NOT-DELETE splicer.end(old.Twice._ctor2) */
    }
}

#undef __FUNC__
#define __FUNC__ "impl_old_Twice__dtor"

#ifdef __cplusplus
extern "C"
#endif
    void
    impl_old_Twice__dtor(
        /* in */ old_Twice self,
        /* out */ sidl_BaseInterface *_ex)
{
    *_ex = 0;
    {
        /* DO-NOT-DELETE splicer.begin(old.Twice._dtor) */
        free(old_Twice__get_data(self));
        /* DO-NOT-DELETE splicer.end(old.Twice._dtor) */
    }
}

#undef __FUNC__
#define __FUNC__ "impl_old_Twice_answer"

#ifdef __cplusplus
extern "C"
#endif
    int32_t
    impl_old_Twice_answer(
        /* out */ sidl_BaseInterface *_ex)
{
    *_ex = 0;
    {
        /* DO-NOT-DELETE splicer.begin(old.Twice.answer) */
        return 42;
        /* DO-NOT-DELETE splicer.end(old.Twice.answer) */
    }
}

#undef __FUNC__
#define __FUNC__ "impl_old_Twice_sum"

#ifdef __cplusplus
extern "C"
#endif
    double
    impl_old_Twice_sum(
        /* in */ old_Twice self,
        /* in rarray[n] */ double *a,
        /* in */ int32_t n,
        /* in */ enum old_Side__enum side,
        /* out */ enum old_Side__enum *other,
        /* out */ sidl_BaseInterface *_ex)
{
    *_ex = 0;
    {
        /* DO-NOT-DELETE splicer.begin(old.Twice.sum) */
        double sum = super_sum(self, a, n, side, other, _ex);
        SIDL_CHECK(*_ex)
        return 2 * sum;
    EXIT:
        return 0;
        /* DO-NOT-DELETE splicer.end(old.Twice.sum) */
    }
}

#undef __FUNC__
#define __FUNC__ "impl_old_Twice_secret"

#ifdef __cplusplus
extern "C"
#endif
    int32_t
    impl_old_Twice_secret(
        /* in */ old_Twice self,
        /* out */ sidl_BaseInterface *_ex)
{
    *_ex = 0;
    {
        /* DO-NOT-DELETE splicer.begin(old.Twice.secret) */
        return 7;
        /* DO-NOT-DELETE splicer.end(old.Twice.secret) */
    }
}

/* DO-NOT-DELETE splicer.begin(_misc) */
/* DO-NOT-DELETE splicer.end(_misc) */
