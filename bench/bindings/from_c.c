/* The calls from C. */
#include "bench/bindings/callers.h"
#include "bench/world.h"

static struct sidl_double__array *borrow(const struct matrix *matrix)
{
    const int32_t lower[] = {1, 1}, upper[] = {matrix->rows, matrix->columns};
    const int32_t strides[] = {matrix->spacing, matrix->spacing * matrix->rows};
    struct sidl_double__array *array = sidl_double__array_borrow(matrix->elements, 2, lower, upper, strides);
    require(array, "out of memory");
    return array;
}

void nop_from_c(work_Target target, int32_t calls)
{
    sidl_BaseInterface ex;
    for (int32_t i = 0; i < calls; i++) {
        work_Target_nop(target, &ex);
        must(ex);
    }
}

int64_t take_from_c(work_Target target, const struct matrix *matrix, int32_t step)
{
    sidl_BaseInterface ex;
    struct sidl_double__array *a = borrow(matrix);
    const int64_t right = work_Target_take(target, a, matrix->stamp, step, &ex);
    must(ex);
    sidl_double__array_deleteRef(a);
    return right;
}

void make_from_c(work_Target target, const struct matrix *matrix)
{
    sidl_BaseInterface ex;
    struct sidl_double__array *place = borrow(matrix), *a;
    prmi_receive_into(target, "make.a", &place->d_metadata, &ex);
    must(ex);
    work_Target_make(target, matrix->rows, matrix->columns, matrix->stamp, &a, &ex);
    must(ex);
    sidl_double__array_deleteRef(a);
    sidl_double__array_deleteRef(place);
}
