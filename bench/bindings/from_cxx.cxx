/* The calls from C++. */
#include <prmi.hxx>

#include "bench/bindings/callers.h"
#include "work_Target.hxx"

static work::Target handle_of(work_Target target)
{
    return work::Target(static_cast<work_Target>(sidl_retain(target)));
}

static sidl::array<double> view_of(const matrix &of, const sidl::indices &lower)
{
    return prmi::view(of.elements, {of.rows, of.columns}, lower, {of.spacing, of.spacing * of.rows});
}

void nop_from_cxx(work_Target target, int32_t calls)
{
    const work::Target handle = handle_of(target);
    for (int32_t i = 0; i < calls; i++)
        handle.nop();
}

int64_t take_from_cxx(work_Target target, const matrix *matrix, int32_t step)
{
    return handle_of(target).take(view_of(*matrix, {1, 1}), matrix->stamp, step);
}

void make_from_cxx(work_Target target, const matrix *matrix)
{
    handle_of(target).make(matrix->rows, matrix->columns, matrix->stamp, view_of(*matrix, {}));
}
