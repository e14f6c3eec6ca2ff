/* All the library's arithmetic, with floating-point traps on. A trap ends the test. */
#include <fenv.h>
#include <math.h>

#include "prmi/wire/operators.h"
#include "redistrib/exchange/rehearsal.h"
#include "tangent/dual.h"
#include "tests/support/random.h"
#include "tests/support/runner.h"

/* Long enough for vector loops and their remainders. */
enum { COUNT = 67, ROUNDS = 50 };

static const struct kind {
    enum sidl_kind sidl;
    enum reduce_type redist;
    enum dual_kind dual;
    bool is_single, is_complex;
} kinds[] = {{SIDL_KIND_FLOAT, REDUCE_FLOAT, DUAL_FLOAT, true, false},
             {SIDL_KIND_DOUBLE, REDUCE_DOUBLE, DUAL_DOUBLE, false, false},
             {SIDL_KIND_FCOMPLEX, REDUCE_FCOMPLEX, DUAL_FLOAT_COMPLEX, true, true},
             {SIDL_KIND_DCOMPLEX, REDUCE_DCOMPLEX, DUAL_DOUBLE_COMPLEX, false, true}};

union row {
    float singles[2 * COUNT];
    double doubles[2 * COUNT];
};

/* Two ranks' values and derivatives. */
struct operands {
    union row values[2], tangents[2];
};

typedef void operation(const struct kind *kind, enum sidl_reduce op, struct operands *operands);

/* NaNs, and numbers that are harmless in this operation but would trap in another. */
static void fill(union row *row, const struct kind *kind, enum sidl_reduce op, struct random *random)
{
    const double large = kind->is_single ? 1e30 : 1e300;
    const double values[] = {NAN,
                             -NAN,
                             0,
                             -2.5,
                             op == SIDL_REDUCE_PROD ? 3 : large,
                             op == SIDL_REDUCE_PROD ? 1 : (double)INFINITY,
                             -(double)INFINITY};
    for (int i = 0; i < 2 * COUNT; i++) {
        const double value = values[random_below(random, op >= SIDL_REDUCE_MIN ? 7 : 6)];
        if (kind->is_single)
            row->singles[i] = (float)value;
        else
            row->doubles[i] = value;
    }
}

static bool is_nan(const union row *row, const struct kind *kind, int i)
{
    return kind->is_single ? isnan(row->singles[i]) : isnan(row->doubles[i]);
}

/* The operation leaves its result in the first rank's rows. */
static void try_all(operation *operate, bool has_product)
{
    const int traps = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW;
    struct random random = random_start();
    for (int round = 0; round < 16 * ROUNDS; round++) {
        const struct kind *kind = &kinds[round % 4];
        const enum sidl_reduce op = (enum sidl_reduce)(SIDL_REDUCE_SUM + round / 4 % 4);
        struct operands operands;
        if (!prmi_can_reduce(op, kind->sidl) || (op == SIDL_REDUCE_PROD && !has_product))
            continue;
        for (int rank = 0; rank < 2; rank++) {
            fill(&operands.values[rank], kind, op, &random);
            fill(&operands.tangents[rank], kind, op, &random);
        }
        const struct operands before = operands;
        feclearexcept(traps);
        feenableexcept(traps);
        operate(kind, op, &operands);
        fedisableexcept(traps);
        /* Some processors cannot trap, and only take note. */
        CU_ASSERT_FATAL(!fetestexcept(traps));
        for (int i = 0; i < COUNT && !kind->is_complex; i++)
            CU_ASSERT_FATAL(is_nan(&operands.values[0], kind, i) ==
                            (is_nan(&before.values[0], kind, i) || is_nan(&before.values[1], kind, i)));
    }
}

static void reduce(const struct kind *kind, enum sidl_reduce op, struct operands *operands)
{
    prmi_reduce_numbers(op, kind->sidl, (struct reduce_row){&operands->values[0], &operands->tangents[0]},
                        (struct reduce_row){&operands->values[1], &operands->tangents[1]},
                        &(struct reduce_overflow){.count = COUNT});
}

TEST(reductions_do_not_trap)
{
    try_all(reduce, true);
}

static void reduce_duals(const struct kind *kind, enum sidl_reduce op, struct operands *operands)
{
    const struct dual_arithmetic *arithmetic = &dual_arithmetic[kind->dual];
    union row duals[2][2];
    for (int rank = 0; rank < 2; rank++)
        arithmetic->join(duals[rank], &operands->values[rank], &operands->tangents[rank], COUNT);
    arithmetic->combine[op - SIDL_REDUCE_SUM](duals[0], duals[1], &(int){COUNT}, NULL);
    arithmetic->split(duals[1], &operands->values[0], &operands->tangents[0], COUNT);
}

TEST(tangent_operations_do_not_trap)
{
    try_all(reduce_duals, true);
}

static void combine(const struct kind *kind, enum sidl_reduce op, struct operands *operands)
{
    const size_t size = dual_arithmetic[kind->dual].value_size;
    const struct redist_shape shapes[] = {{1, .length = {COUNT}}, {1, .length = {COUNT}}};
    const enum redist_order orders[] = {REDIST_FIRST_FASTEST, REDIST_FIRST_FASTEST};
    struct redist_error error;
    struct redist_part *part = redist_part_create();
    redist_part_set_combination(part, op == SIDL_REDUCE_SUM   ? REDIST_SUM
                                      : op == SIDL_REDUCE_MIN ? REDIST_MIN
                                                              : REDIST_MAX);
    const struct redist_side sides[] = {
        {{.ranks = 2, .dims = 1}, (struct redist_part *[]){part, part}, shapes},
        {.common = {.callee = true, 1, 1, REDIST_EVERYTHING}}};
    struct redist_rehearsal rehearsal;
    CU_ASSERT_FATAL(redist_rehearse(&rehearsal, sides, &error));
    const struct redist_plan *giving = rehearsal.plans[REDIST_GIVER][0];
    const struct redist_plan *receiving = rehearsal.plans[REDIST_RECEIVER][0];
    struct operands packed = *operands;
    const struct redist_gathered values = {{&operands->values[0], size, {1}, false},
                                           (const void *[]){&packed.values[0], &packed.values[1]},
                                           orders};
    const struct redist_gathered tangents = {{&operands->tangents[0], size, {1}, false},
                                             (const void *[]){&packed.tangents[0], &packed.tangents[1]},
                                             orders};
    redist_pack(redist_plan_piece(giving, 0), &values.view, orders[0], 0, COUNT, &packed.values[0]);
    redist_unpack(redist_plan_piece(receiving, 1), &values.view, orders[1], 0, COUNT, &packed.values[1]);
    CU_ASSERT(redist_combine(receiving, kind->redist, &values, &tangents, &error));
    redist_rehearsal_clear(&rehearsal);
    redist_part_release(part);
}

TEST(copying_and_combining_do_not_trap)
{
    try_all(combine, false);
}
