/* The reductions, for each type of number. Results, group calls and overlapping pieces of arrays all use
 * these. */
#ifndef REDUCE_KERNELS_H
#define REDUCE_KERNELS_H

#include "reduce/overflow.h"

/* These two have the values of enum sidl_kind and enum sidl_reduce. */
enum reduce_type {
    REDUCE_BOOL = 1, /* in 32 bits */
    REDUCE_CHAR,     /* signed in a sum, and unsigned in a comparison */
    REDUCE_DCOMPLEX,
    REDUCE_DOUBLE,
    REDUCE_FCOMPLEX,
    REDUCE_FLOAT,
    REDUCE_INT,
    REDUCE_LONG
};
enum reduce_op { REDUCE_SUM = 1, REDUCE_PROD, REDUCE_MIN, REDUCE_MAX, REDUCE_AND, REDUCE_OR };

/* Values in a row, and their derivatives or NULL; at any alignment. Only floating types have derivatives. */
struct reduce_row {
    void *values, *tangents;
};

/* Combines `count` elements of `from` into those of `into`, which are the totals of `overflow` from number
 * `first` on. The `and` and `or` of integers are bitwise. A NaN wins a min or max, and a tie keeps `into`
 * with its derivative. */
typedef void reduce_kernel(struct reduce_row into, struct reduce_row from, size_t count,
                           struct reduce_overflow *overflow, size_t first);

/* NULL if the type has no such operation, or either is none. */
reduce_kernel *reduce_kernel_for(enum reduce_op op, enum reduce_type type);

/* For the error about a total that does not fit an integer type: "an int", and the wider "long or double". */
const char *reduce_type_phrase(enum reduce_type type);
const char *reduce_wider_types(enum reduce_type type);

#endif
