/* A function for each operation and type. With several operations in one function, a compiler may work out
 * all of them, and trap on one that was not asked for. */
#include "reduce/kernels.h"

#include "reduce/compare.h"

/* Element `i` of a row. A packed struct may lie at any address. */
#define AT(type, row) (((struct unaligned_##type *)(row))[i].value)
#define DEFINE_UNALIGNED(type, T)                                                                            \
    struct __attribute__((packed, may_alias)) unaligned_##type {                                             \
        T value;                                                                                             \
    }

DEFINE_UNALIGNED(char, int8_t);
DEFINE_UNALIGNED(int, int32_t);
DEFINE_UNALIGNED(long, int64_t);
DEFINE_UNALIGNED(float, float);
DEFINE_UNALIGNED(double, double);
DEFINE_UNALIGNED(fcomplex, float _Complex);
DEFINE_UNALIGNED(dcomplex, double _Complex);

#define KERNEL(name)                                                                                         \
    static void name(struct reduce_row into, struct reduce_row from, size_t count,                           \
                     __attribute__((unused)) struct reduce_overflow *overflow,                               \
                     __attribute__((unused)) size_t first)

/* `result` is an expression in the total `a` and the operand `b`. */
#define DEFINE_EXACT(name, type, T, result)                                                                  \
    KERNEL(name)                                                                                             \
    {                                                                                                        \
        for (size_t i = 0; i < count; i++) {                                                                 \
            const T a = AT(type, into.values);                                                               \
            const T b = AT(type, from.values);                                                               \
            AT(type, into.values) = (T)(result);                                                             \
        }                                                                                                    \
    }

#define DEFINE_INTEGER(type, T, bits)                                                                        \
    DEFINE_EXACT(sum_##type, type, T, reduce_add(a, b, bits, overflow, first + i))                           \
    DEFINE_EXACT(prod_##type, type, T, reduce_multiply(a, b, bits, overflow, first + i))                     \
    DEFINE_EXACT(min_##type, type, T, b < a ? b : a)                                                         \
    DEFINE_EXACT(max_##type, type, T, b > a ? b : a)                                                         \
    DEFINE_EXACT(and_##type, type, T, (a & b))                                                               \
    DEFINE_EXACT(or_##type, type, T, (a | b))

#define DEFINE_FLOATING(type)                                                                                \
    KERNEL(sum_##type)                                                                                       \
    {                                                                                                        \
        for (size_t i = 0; into.tangents && i < count; i++)                                                  \
            AT(type, into.tangents) += AT(type, from.tangents);                                              \
        for (size_t i = 0; i < count; i++)                                                                   \
            AT(type, into.values) += AT(type, from.values);                                                  \
    }                                                                                                        \
    KERNEL(prod_##type)                                                                                      \
    {                                                                                                        \
        for (size_t i = 0; into.tangents && i < count; i++)                                                  \
            AT(type, into.tangents) = AT(type, into.tangents) * AT(type, from.values) +                      \
                                      AT(type, into.values) * AT(type, from.tangents);                       \
        for (size_t i = 0; i < count; i++)                                                                   \
            AT(type, into.values) *= AT(type, from.values);                                                  \
    }

#define DEFINE_EXTREME(name, type, is_minimum)                                                               \
    KERNEL(name)                                                                                             \
    {                                                                                                        \
        struct unaligned_##type *held = into.values;                                                         \
        const struct unaligned_##type *offered = from.values;                                                \
        for (size_t i = 0; i < count; i++) {                                                                 \
            if (!reduce_##type##_wins(&offered[i], &held[i], is_minimum))                                    \
                continue;                                                                                    \
            held[i] = offered[i];                                                                            \
            if (into.tangents)                                                                               \
                AT(type, into.tangents) = AT(type, from.tangents);                                           \
        }                                                                                                    \
    }

DEFINE_EXACT(any, int, int32_t, a || b)
DEFINE_EXACT(all, int, int32_t, (a && b))
DEFINE_EXACT(sum_char, char, int8_t, reduce_add(a, b, 8, overflow, first + i))
DEFINE_EXACT(min_char, char, int8_t, (uint8_t)b < (uint8_t)a ? b : a)
DEFINE_EXACT(max_char, char, int8_t, (uint8_t)b > (uint8_t)a ? b : a)
DEFINE_INTEGER(int, int32_t, 32)
DEFINE_INTEGER(long, int64_t, 64)
DEFINE_FLOATING(float)
DEFINE_FLOATING(double)
DEFINE_FLOATING(fcomplex)
DEFINE_FLOATING(dcomplex)
DEFINE_EXTREME(min_float, float, true)
DEFINE_EXTREME(max_float, float, false)
DEFINE_EXTREME(min_double, double, true)
DEFINE_EXTREME(max_double, double, false)

reduce_kernel *reduce_kernel_for(enum reduce_op op, enum reduce_type type)
{
    static reduce_kernel *const kernels[][REDUCE_OR + 1] = {
        [REDUCE_BOOL] = {NULL, any, all, all, any, all, any},
        [REDUCE_CHAR] = {NULL, sum_char, NULL, min_char, max_char},
        [REDUCE_INT] = {NULL, sum_int, prod_int, min_int, max_int, and_int, or_int},
        [REDUCE_LONG] = {NULL, sum_long, prod_long, min_long, max_long, and_long, or_long},
        [REDUCE_FLOAT] = {NULL, sum_float, prod_float, min_float, max_float},
        [REDUCE_DOUBLE] = {NULL, sum_double, prod_double, min_double, max_double},
        [REDUCE_FCOMPLEX] = {NULL, sum_fcomplex, prod_fcomplex},
        [REDUCE_DCOMPLEX] = {NULL, sum_dcomplex, prod_dcomplex},
    };
    return (unsigned)type <= REDUCE_LONG && (unsigned)op <= REDUCE_OR ? kernels[type][op] : NULL;
}

const char *reduce_type_phrase(enum reduce_type type)
{
    return type == REDUCE_CHAR ? "a char" : type == REDUCE_INT ? "an int" : "a long";
}

const char *reduce_wider_types(enum reduce_type type)
{
    return type == REDUCE_CHAR ? "int" : type == REDUCE_INT ? "long or double" : "double";
}
