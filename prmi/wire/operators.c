/* The six reductions, for each kind of number. */
#include "prmi/wire/operators.h"

#include <complex.h>
#include <stdio.h>

#include "prmi/cohort/fault.h"

/* Element `i` of a row. A packed struct may lie at any address. */
#define AT(kind, row, i) (((struct loose_##kind *)(row))[i].value)
#define DEFINE_LOOSE(kind, T)                                                                                \
    struct __attribute__((packed, may_alias)) loose_##kind {                                                 \
        T value;                                                                                             \
    }

DEFINE_LOOSE(int, int32_t);
DEFINE_LOOSE(long, int64_t);
DEFINE_LOOSE(float, float);
DEFINE_LOOSE(double, double);
DEFINE_LOOSE(fcomplex, float complex);
DEFINE_LOOSE(dcomplex, double complex);

typedef void reducer(enum sidl_reduce op, struct prmi_numbers into, struct prmi_numbers from,
                     struct redist_excess *excess);

#define DEFINE_INTEGER(kind, T, bits)                                                                        \
    static void reduce_##kind(enum sidl_reduce op, struct prmi_numbers into, struct prmi_numbers from,       \
                              struct redist_excess *excess)                                                  \
    {                                                                                                        \
        for (size_t i = 0, count = excess->count; i < count; i++) {                                          \
            const T a = AT(kind, into.values, i);                                                            \
            const T b = AT(kind, from.values, i);                                                            \
            if (op == SIDL_REDUCE_SUM)                                                                       \
                AT(kind, into.values, i) = (T)redist_add(a, b, bits, excess, i);                             \
            else if (op == SIDL_REDUCE_PROD)                                                                 \
                AT(kind, into.values, i) = (T)redist_multiply(a, b, bits, excess, i);                        \
            else if (op == SIDL_REDUCE_AND)                                                                  \
                AT(kind, into.values, i) = a & b;                                                            \
            else if (op == SIDL_REDUCE_OR)                                                                   \
                AT(kind, into.values, i) = a | b;                                                            \
            else if (op == SIDL_REDUCE_MIN ? b < a : b > a)                                                  \
                AT(kind, into.values, i) = b;                                                                \
        }                                                                                                    \
    }

/* A function for each operation, lest the compiler work out both and trap on the one that was not asked for.
 */
#define DEFINE_ARITHMETIC(kind)                                                                              \
    static void add_##kind(enum sidl_reduce op, struct prmi_numbers into, struct prmi_numbers from,          \
                           struct redist_excess *excess)                                                     \
    {                                                                                                        \
        const size_t count = excess->count;                                                                  \
        (void)op;                                                                                            \
        for (size_t i = 0; into.tangents && i < count; i++)                                                  \
            AT(kind, into.tangents, i) += AT(kind, from.tangents, i);                                        \
        for (size_t i = 0; i < count; i++)                                                                   \
            AT(kind, into.values, i) += AT(kind, from.values, i);                                            \
    }                                                                                                        \
    static void multiply_##kind(enum sidl_reduce op, struct prmi_numbers into, struct prmi_numbers from,     \
                                struct redist_excess *excess)                                                \
    {                                                                                                        \
        const size_t count = excess->count;                                                                  \
        (void)op;                                                                                            \
        for (size_t i = 0; into.tangents && i < count; i++)                                                  \
            AT(kind, into.tangents, i) = AT(kind, into.tangents, i) * AT(kind, from.values, i) +             \
                                         AT(kind, into.values, i) * AT(kind, from.tangents, i);              \
        for (size_t i = 0; i < count; i++)                                                                   \
            AT(kind, into.values, i) *= AT(kind, from.values, i);                                            \
    }

#define DEFINE_EXTREME(kind)                                                                                 \
    static void choose_##kind(enum sidl_reduce op, struct prmi_numbers into, struct prmi_numbers from,       \
                              struct redist_excess *excess)                                                  \
    {                                                                                                        \
        struct loose_##kind *held = into.values;                                                             \
        const struct loose_##kind *given_layouts = from.values;                                              \
        for (size_t i = 0, count = excess->count; i < count; i++) {                                          \
            if (!redist_##kind##_wins(&given_layouts[i], &held[i], op == SIDL_REDUCE_MIN))                   \
                continue;                                                                                    \
            held[i] = given_layouts[i];                                                                      \
            if (into.tangents)                                                                               \
                AT(kind, into.tangents, i) = AT(kind, from.tangents, i);                                     \
        }                                                                                                    \
    }

DEFINE_INTEGER(int, int32_t, 32)
DEFINE_INTEGER(long, int64_t, 64)
DEFINE_ARITHMETIC(float)
DEFINE_ARITHMETIC(double)
DEFINE_ARITHMETIC(fcomplex)
DEFINE_ARITHMETIC(dcomplex)
DEFINE_EXTREME(float)
DEFINE_EXTREME(double)

static void reduce_bool(enum sidl_reduce op, struct prmi_numbers into, struct prmi_numbers from,
                        struct redist_excess *excess)
{
    _Static_assert(sizeof(sidl_bool) == sizeof(int32_t), "a bool is stored as an int");
    const bool any = op == SIDL_REDUCE_OR || op == SIDL_REDUCE_SUM || op == SIDL_REDUCE_MAX;
    for (size_t i = 0; i < excess->count; i++) {
        const bool a = AT(int, into.values, i);
        const bool b = AT(int, from.values, i);
        AT(int, into.values, i) = any ? a || b : a && b;
    }
}

/* NULL if the kind has no such operation. */
static reducer *reducer_for(enum sidl_reduce op, enum sidl_kind kind)
{
    static reducer *const real[][SIDL_REDUCE_MAX + 1] = {
        [SIDL_KIND_FLOAT] = {NULL, add_float, multiply_float, choose_float, choose_float},
        [SIDL_KIND_DOUBLE] = {NULL, add_double, multiply_double, choose_double, choose_double},
        [SIDL_KIND_FCOMPLEX] = {NULL, add_fcomplex, multiply_fcomplex},
        [SIDL_KIND_DCOMPLEX] = {NULL, add_dcomplex, multiply_dcomplex}};
    if (op < SIDL_REDUCE_SUM || op > SIDL_REDUCE_OR)
        return NULL;
    if (kind == SIDL_KIND_BOOL)
        return reduce_bool;
    if (kind == SIDL_KIND_INT || kind == SIDL_KIND_LONG)
        return kind == SIDL_KIND_INT ? reduce_int : reduce_long;
    return kind < sizeof real / sizeof *real && op <= SIDL_REDUCE_MAX ? real[kind][op] : NULL;
}

bool prmi_can_reduce(enum sidl_reduce op, enum sidl_kind kind)
{
    return reducer_for(op, kind) != NULL;
}

void prmi_reduce_numbers(enum sidl_reduce op, enum sidl_kind kind, struct prmi_numbers into,
                         struct prmi_numbers from, struct redist_excess *excess)
{
    reducer_for(op, kind)(op, into, from, excess);
}

bool prmi_reduce_end(enum sidl_reduce op, enum sidl_kind kind, const char *argument,
                     struct redist_excess *excess, struct sidl_buffer *faults)
{
    size_t element;
    if (!redist_excess_find(excess, &element)) {
        redist_excess_free(excess);
        return true;
    }
    char where[80] = "";
    if (excess->count > 1)
        snprintf(where, sizeof where, " of element %zu (from 0, in column order)", element);
    if (excess->failed)
        prmi_fault_say(faults, PRMI_FAULT_MEMORY, "argument '%s': out of memory for its reduction.",
                       argument);
    else
        prmi_fault_say(faults, PRMI_FAULT_MISMATCH,
                       "argument '%s': the method ran, but the %s%s overflows %s. Use %s in its place.",
                       argument, op == SIDL_REDUCE_SUM ? "sum" : "product", where,
                       kind == SIDL_KIND_INT ? "an int" : "a long",
                       kind == SIDL_KIND_INT ? "long or double" : "double");
    redist_excess_free(excess);
    return false;
}
