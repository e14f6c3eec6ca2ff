/* The methods of bench.Target. Arrays are kept, to be checked once the clock has stopped. */
#include "bench/world.h"
#include "bench_Target_Impl.h"

struct seen seen;

static struct sidl_double__array *keep(struct sidl_double__array *array)
{
    sidl_double__array_addRef(array);
    return array;
}

double *seen_elements(int64_t count)
{
    require(seen.array && sidl_double__array_isColumnOrder(seen.array), "no array has come in column order");
    int64_t size = 1;
    for (int32_t dim = 0; dim < sidlArrayDim(seen.array); dim++)
        size *= sidlLength(seen.array, dim);
    require(size == count, "an array has the wrong size");
    return sidl_double__array_first(seen.array);
}

void seen_release(void)
{
    sidl_double__array_deleteRef(seen.array);
    sidl_int__array_deleteRef(seen.owners);
    seen.array = NULL;
    seen.owners = NULL;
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

double impl_bench_Target_next(SIDL_UNUSED bench_Target self, double x, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    return x + 1;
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

void impl_bench_Target_takeBoxes(bench_Target self, struct sidl_double__array *boxes, sidl_BaseInterface *_ex)
{
    impl_bench_Target_takeMatrix(self, boxes, _ex);
}

void impl_bench_Target_takeFields(bench_Target self, struct sidl_double__array *fields,
                                  sidl_BaseInterface *_ex)
{
    impl_bench_Target_takeMatrix(self, fields, _ex);
}

void impl_bench_Target_takeRagged(bench_Target self, struct sidl_double__array *records,
                                  sidl_BaseInterface *_ex)
{
    impl_bench_Target_takeMatrix(self, records, _ex);
}

void impl_bench_Target_takeRouted(bench_Target self, struct sidl_int__array *owners,
                                  struct sidl_double__array *records, sidl_BaseInterface *_ex)
{
    impl_bench_Target_takeMatrix(self, records, _ex);
    sidl_int__array_addRef(owners);
    seen.owners = owners;
}

void impl_bench_Target_twice(SIDL_UNUSED bench_Target self, struct sidl_double__array *asked,
                             struct sidl_double__array **answers, sidl_BaseInterface *_ex)
{
    const int64_t ignored[] = {0};
    *answers = (struct sidl_double__array *)prmi_new_array("answers", ignored, ignored, _ex);
    for (int32_t i = sidlLower(asked, 0); *answers && i <= sidlUpper(asked, 0); i++)
        sidlArrayElem1(*answers, i) = 2 * sidlArrayElem1(asked, i);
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
