/* Dual numbers: a value followed by its derivative. Every message is a row of them, so that a short message
 * is a prefix of a long one and fits a longer receive. */
#ifndef TANGENT_DUAL_H
#define TANGENT_DUAL_H

#include <mpi.h>
#include <stddef.h>

enum dual_kind { DUAL_FLOAT, DUAL_DOUBLE, DUAL_FLOAT_COMPLEX, DUAL_DOUBLE_COMPLEX, DUAL_KIND_COUNT };
enum dual_operation { DUAL_SUM, DUAL_PRODUCT, DUAL_MINIMUM, DUAL_MAXIMUM, DUAL_OPERATION_COUNT };

struct dual_arithmetic {
    size_t value_size;
    /* Makes dual numbers. Without `derivatives`, they are zero. */
    void (*join)(void *duals, const void *values, const void *derivatives, size_t count);
    /* Takes them apart. Without `derivatives`, they are dropped. */
    void (*split)(const void *duals, void *values, void *derivatives, size_t count);
    /* NULL where the kind lacks the operation. A tie goes to the first operand. */
    MPI_User_function *combine[DUAL_OPERATION_COUNT];
};

extern const struct dual_arithmetic dual_arithmetic[DUAL_KIND_COUNT];

#endif
