/* The methods of bench.Target. Arrays are kept, to be checked once the clock has stopped. */
#include "bench/world.h"
#include "bench_Target_Impl.h"

struct seen seen;

static struct sidl_double__array *keep(struct sidl_double__array *array)
{
    sidl_double__array_addRef(array);
    return array;
}

void impl_bench_Target_nop(SIDL_UNUSED bench_Target self, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    seen.calls++;
}

void impl_bench_Target_nopAlone(bench_Target self, sidl_BaseInterface *_ex)
{
    impl_bench_Target_nop(self, _ex);
}

void impl_bench_Target_post(SIDL_UNUSED bench_Target self, int64_t value, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    seen.sum += value;
}

void impl_bench_Target_takeMatrix(SIDL_UNUSED bench_Target self, struct sidl_double__array *a,
                                  sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    seen.array = keep(a);
}

void impl_bench_Target_takeVector(bench_Target self, struct sidl_double__array *x, sidl_BaseInterface *_ex)
{
    impl_bench_Target_takeMatrix(self, x, _ex);
}

void impl_bench_Target_takeVector_tl(bench_Target self, struct sidl_double__array *x,
                                     struct sidl_double__array *x_tl, sidl_BaseInterface *_ex)
{
    impl_bench_Target_takeMatrix(self, x, _ex);
    seen.array_tl = keep(x_tl);
}

double impl_bench_Target_square(SIDL_UNUSED bench_Target self, double x, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    return x * x;
}

double impl_bench_Target_square_tl(bench_Target self, double x, double x_tl, double *_retval_tl,
                                   sidl_BaseInterface *_ex)
{
    *_retval_tl = 2 * x * x_tl;
    return impl_bench_Target_square(self, x, _ex);
}
