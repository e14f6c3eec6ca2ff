/* The calls of work.Target, as each language makes them. */
#ifndef BENCH_BINDINGS_CALLERS_H
#define BENCH_BINDINGS_CALLERS_H

#include "work_Target.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Every spacing-th row of a column-major array. from_fortran.f90 repeats this struct. */
struct matrix {
    double *elements;
    int32_t rows, columns, spacing, stamp;
};

typedef void nop_calls(work_Target target, int32_t calls);
typedef int64_t take_call(work_Target target, const struct matrix *matrix, int32_t step);
/* The answer goes into the matrix. */
typedef void make_call(work_Target target, const struct matrix *matrix);

nop_calls nop_from_c, nop_from_fortran, nop_from_cxx;
take_call take_from_c, take_from_fortran, take_from_cxx;
make_call make_from_c, make_from_fortran, make_from_cxx;

#ifdef __cplusplus
}
#endif

#endif
