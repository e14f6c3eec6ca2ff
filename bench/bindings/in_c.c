/* The methods of work.InC. */
#include "bench/bindings/in_c.h"

#include "bench/measure.h"
#include "work_InC_Impl.h"

static int64_t calls;
static struct sidl_double__array *made_ahead;

static struct sidl_double__array *make(int32_t rows, int32_t columns, int32_t stamp)
{
    struct sidl_double__array *a =
        sidl_double__array_createCol(2, (int32_t[]){1, 1}, (int32_t[]){rows, columns});
    require(a, "out of memory");
    double *elements = sidl_double__array_first(a);
    for (int32_t i = 0; i < rows * columns; i++)
        elements[i] = stamp + i;
    return a;
}

void in_c_make_ahead(int32_t rows, int32_t columns, int32_t stamp)
{
    in_c_release();
    made_ahead = make(rows, columns, stamp);
}

void in_c_release(void)
{
    sidl_double__array_deleteRef(made_ahead);
    made_ahead = NULL;
}

void impl_work_InC_nop(SIDL_UNUSED work_InC self, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    calls++;
}

int64_t impl_work_InC_count(SIDL_UNUSED work_InC self, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    const int64_t count = calls;
    calls = 0;
    return count;
}

int64_t impl_work_InC_take(SIDL_UNUSED work_InC self, struct sidl_double__array *a, int32_t stamp,
                           int32_t step, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    int64_t right = 0;
    for (int32_t j = 1; j <= sidlUpper(a, 1); j += step)
        for (int32_t i = 1; i <= sidlUpper(a, 0); i += step)
            right += sidlArrayElem2(a, i, j) == stamp + i - 1 + sidlLength(a, 0) * (j - 1);
    return right;
}

void impl_work_InC_make(SIDL_UNUSED work_InC self, int32_t rows, int32_t columns, int32_t stamp,
                        struct sidl_double__array **a, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    if (made_ahead)
        sidl_double__array_addRef(made_ahead);
    *a = made_ahead ? made_ahead : make(rows, columns, stamp);
}
