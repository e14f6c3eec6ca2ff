/* Arithmetic on rows of dual numbers, once for each kind of value. MPI needs each derivative beside its value
 * and the result in the second operand, so the loops of reduce/kernels.c do not fit. */
#include "tangent/dual.h"

#include "reduce/compare.h"

typedef float real4;
typedef double real8;
typedef float _Complex complex4;
typedef double _Complex complex8;

/* An MPI_User_function that runs `step` on each pair of `first` and `second`; the result replaces `second`.
 */
#define DEFINE_COMBINE(name, kind, step)                                                                     \
    static void name##_##kind(void *firsts, void *seconds, int *count, MPI_Datatype *datatype)               \
    {                                                                                                        \
        (void)datatype;                                                                                      \
        const struct dual_##kind *first = firsts;                                                            \
        struct dual_##kind *second = seconds;                                                                \
        for (int left = *count; left > 0; left--, first++, second++) {                                       \
            step;                                                                                            \
        }                                                                                                    \
    }

#define DEFINE_DUAL(kind)                                                                                    \
    struct dual_##kind {                                                                                     \
        kind value;                                                                                          \
        kind derivative;                                                                                     \
    };                                                                                                       \
    static void join_##kind(void *restrict duals, const void *values, const void *derivatives, size_t count) \
    {                                                                                                        \
        struct dual_##kind *dual = duals;                                                                    \
        for (size_t i = 0; i < count; i++) {                                                                 \
            dual[i].value = ((const kind *)values)[i];                                                       \
            dual[i].derivative = derivatives ? ((const kind *)derivatives)[i] : 0;                           \
        }                                                                                                    \
    }                                                                                                        \
    static void split_##kind(const void *restrict duals, void *values, void *derivatives, size_t count)      \
    {                                                                                                        \
        const struct dual_##kind *dual = duals;                                                              \
        for (size_t i = 0; i < count; i++) {                                                                 \
            ((kind *)values)[i] = dual[i].value;                                                             \
            if (derivatives) {                                                                               \
                ((kind *)derivatives)[i] = dual[i].derivative;                                               \
            }                                                                                                \
        }                                                                                                    \
    }                                                                                                        \
    DEFINE_COMBINE(sum, kind, second->derivative += first->derivative; second->value += first->value)        \
    DEFINE_COMBINE(product, kind,                                                                            \
                   second->derivative =                                                                      \
                       first->derivative * second->value + first->value * second->derivative;                \
                   second->value *= first->value)

/* A NaN wins, so that the result does not depend on how MPI groups the ranks. */
#define DEFINE_ORDER(kind, wins)                                                                             \
    DEFINE_COMBINE(minimum, kind, if (!wins(&second->value, &first->value, true)) *second = *first)          \
    DEFINE_COMBINE(maximum, kind, if (!wins(&second->value, &first->value, false)) *second = *first)

DEFINE_DUAL(real4)
DEFINE_DUAL(real8)
DEFINE_DUAL(complex4)
DEFINE_DUAL(complex8)
DEFINE_ORDER(real4, reduce_float_wins)
DEFINE_ORDER(real8, reduce_double_wins)

const struct dual_arithmetic dual_arithmetic[DUAL_KIND_COUNT] = {
    [DUAL_FLOAT] = {sizeof(real4),
                    join_real4,
                    split_real4,
                    {sum_real4, product_real4, minimum_real4, maximum_real4}},
    [DUAL_DOUBLE] = {sizeof(real8),
                     join_real8,
                     split_real8,
                     {sum_real8, product_real8, minimum_real8, maximum_real8}},
    [DUAL_FLOAT_COMPLEX] = {sizeof(complex4),
                            join_complex4,
                            split_complex4,
                            {sum_complex4, product_complex4}},
    [DUAL_DOUBLE_COMPLEX] = {sizeof(complex8),
                             join_complex8,
                             split_complex8,
                             {sum_complex8, product_complex8}},
};
