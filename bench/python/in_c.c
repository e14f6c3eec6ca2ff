/* Both sides of race.Matrices in C. arrays.py loads this, so that C and Python take turns in the same
 * processes. */
#include <prmi.h>

#include "bench/measure.h"
#include "race_InC_Impl.h"

enum { ROWS = 4096 };

static race_InC target; /* a caller's proxy, or a callee's object */
static struct sidl_double__array *kept;

static void must(sidl_BaseInterface ex)
{
    if (ex)
        sidl_report_exception(ex);
    require(!ex, "a call failed");
}

static double element(int32_t i, int32_t j, int32_t stamp)
{
    return stamp + i + ROWS * j;
}

int64_t impl_race_InC_take(SIDL_UNUSED race_InC self, struct sidl_double__array *a, int32_t stamp,
                           int32_t step, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    int64_t right = 0;
    for (int32_t j = sidlLower(a, 1); j <= sidlUpper(a, 1); j += step)
        for (int32_t i = 0; i < ROWS; i += step)
            right += sidlArrayElem2(a, i, j) == element(i, j, stamp);
    return right;
}

void impl_race_InC_give(SIDL_UNUSED race_InC self, int32_t columns, int32_t stamp, int32_t step,
                        struct sidl_double__array **a, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    if (!kept)
        kept = sidl_double__array_create2dCol(ROWS, columns);
    require(kept, "out of memory");
    for (int32_t j = 0; j < columns; j += step)
        for (int32_t i = 0; i < ROWS; i += step)
            sidlArrayElem2(kept, i, j) = element(i, j, stamp);
    sidl_double__array_addRef(kept);
    *a = kept;
}

void race_publish(const char *name)
{
    sidl_BaseInterface ex;
    target = race_InC__create(&ex);
    must(ex);
    prmi_publish(target, name, &ex);
    must(ex);
}

void race_connect(const char *name)
{
    sidl_BaseInterface ex;
    target = race_InC__connectNamed(name, &ex);
    must(ex);
}

void race_close(void)
{
    sidl_BaseInterface ex;
    race_InC_deleteRef(target, &ex);
    must(ex);
    sidl_double__array_deleteRef(kept);
}

static struct sidl_double__array *borrow(double *elements, int32_t first_row, int32_t rows, int32_t columns)
{
    const int32_t lower[] = {first_row, 0}, upper[] = {first_row + rows - 1, columns - 1};
    struct sidl_double__array *a = sidl_double__array_borrow(elements, 2, lower, upper, (int32_t[]){1, rows});
    require(a, "out of memory");
    return a;
}

int64_t race_take(double *elements, int32_t first_row, int32_t rows, int32_t columns, int32_t stamp,
                  int32_t step)
{
    sidl_BaseInterface ex;
    struct sidl_double__array *a = borrow(elements, first_row, rows, columns);
    const int64_t right = race_InC_take(target, a, stamp, step, &ex);
    must(ex);
    sidl_double__array_deleteRef(a);
    return right;
}

void race_give(double *elements, int32_t columns, int32_t stamp, int32_t step)
{
    sidl_BaseInterface ex;
    struct sidl_double__array *place = borrow(elements, 0, ROWS, columns), *a;
    prmi_receive_into(target, "give.a", &place->d_metadata, &ex);
    must(ex);
    race_InC_give(target, columns, stamp, step, &a, &ex);
    must(ex);
    sidl_double__array_deleteRef(a);
    sidl_double__array_deleteRef(place);
}
