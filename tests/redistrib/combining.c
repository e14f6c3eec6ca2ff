/* setCombine on each integer type and bool, against wide arithmetic; and the order of one rank's offers. */
#include <stdio.h>
#include <string.h>

#include "redistrib/exchange/rehearsal.h"
#include "tests/support/random.h"
#include "tests/support/runner.h"

enum { GIVERS = 3, LENGTH = 4, ROUNDS = 600 };

static const struct type {
    enum reduce_type type;
    size_t size;
    int64_t lowest, highest;
} types[] = {{REDUCE_BOOL, 4, 0, 1},
             {REDUCE_CHAR, 1, INT8_MIN, INT8_MAX},
             {REDUCE_INT, 4, INT32_MIN, INT32_MAX},
             {REDUCE_LONG, 8, INT64_MIN, INT64_MAX}};

union row {
    int8_t chars[LENGTH];
    int32_t ints[LENGTH];
    int64_t longs[LENGTH];
};

static void store(union row *row, const struct type *type, int i, int64_t value)
{
    if (type->size == 1)
        row->chars[i] = (int8_t)value;
    else if (type->size == 4)
        row->ints[i] = (int32_t)value;
    else
        row->longs[i] = value;
}

static __int128 fold(const struct type *type, enum redist_combination how, __int128 total, int64_t offer)
{
    if (how == REDIST_SUM)
        return type->type == REDUCE_BOOL ? total || offer : total + offer;
    const bool is_less = type->type == REDUCE_CHAR ? (uint8_t)offer < (uint8_t)total : offer < total;
    return how != REDIST_FIRST && is_less == (how == REDIST_MIN) ? offer : total;
}

static bool combine(const struct type *type, enum redist_combination how, const union row given[GIVERS],
                    union row *result, struct redist_error *error)
{
    const struct redist_shape shape = {1, .length = {LENGTH}};
    struct redist_part *part = redist_part_create();
    redist_part_set_combination(part, how);
    const struct redist_side sides[] = {{{.ranks = GIVERS, .dims = 1},
                                         (struct redist_part *[]){part, part, part},
                                         (struct redist_shape[]){shape, shape, shape}},
                                        {.common = {.callee = true, 1, 1, REDIST_EVERYTHING}}};
    struct redist_rehearsal rehearsal;
    CU_ASSERT_FATAL(redist_rehearse(&rehearsal, sides, error));
    const struct redist_plan *plan = rehearsal.plans[REDIST_RECEIVER][0];
    const struct redist_gathered values = {{result, type->size, {1}, false},
                                           (const void *[]){&given[0], &given[1], &given[2]},
                                           (enum redist_order[GIVERS]){REDIST_FIRST_FASTEST}};
    const bool fits = redist_combine(plan, type->type, &values, NULL, error);
    redist_rehearsal_clear(&rehearsal);
    redist_part_release(part);
    return fits;
}

TEST(integers_combine_exactly_or_name_the_first_sum_that_overflows)
{
    struct random random = random_start();
    for (int round = 0; round < ROUNDS; round++) {
        const struct type *type = &types[round % 4];
        const enum redist_combination how = (enum redist_combination)(REDIST_FIRST + round / 4 % 4);
        const int64_t choices[] = {type->lowest, type->highest, type->lowest / 4, type->highest / 4, 0, 1};
        union row given[GIVERS], expected, result;
        char refusal[40] = "";
        for (int i = LENGTH; i-- > 0;) {
            __int128 total = 0;
            for (int giver = 0; giver < GIVERS; giver++) {
                const int64_t offer = choices[random_below(&random, 6)];
                store(&given[giver], type, i, offer);
                total = giver ? fold(type, how, total, offer) : offer;
            }
            store(&expected, type, i, (int64_t)total);
            if (total < type->lowest || total > type->highest)
                snprintf(refusal, sizeof refusal, "at position (%d)", i);
        }
        struct redist_error error;
        CU_ASSERT_FATAL(combine(type, how, given, &result, &error) == !*refusal);
        CU_ASSERT_FATAL(*refusal ? strstr(error.text, refusal) != NULL
                                 : memcmp(&result, &expected, LENGTH * type->size) == 0);
    }
}

enum { CELLS = 256, REPEATED = 5 };

/* One giver has the cells 0..255, 5, 5. Gives what becomes of cell 5, and of the tangents, on the first of
 * some receivers in blocks. They want it by cells too, so that it lies in a rectangle only if they are few.
 */
static void combine_repeats(enum redist_combination how, int32_t receivers, double result[2])
{
    int64_t cells[CELLS + 2];
    double given[2][CELLS + 2] = {0}, packed[2][CELLS + 2], received[2][CELLS];
    struct redist_part *parts[1 + CELLS] = {0};
    struct redist_error error;
    for (int i = 0; i < CELLS + 2; i++)
        cells[i] = i < CELLS ? i : REPEATED;
    for (int i = 0; i < 3; i++) {
        given[0][i ? CELLS + i - 1 : REPEATED] = (i + 1) / 10.0;
        given[1][i ? CELLS + i - 1 : REPEATED] = 1 << i;
    }
    for (int32_t i = 0; i <= receivers; i++) {
        const int64_t count = i ? CELLS / receivers : CELLS + 2;
        const struct redist_entries entries = {
            cells + (i ? (i - 1) * count : 0), sizeof *cells, 1, {count}, {1}};
        parts[i] = redist_part_create();
        redist_part_set_combination(parts[i], how);
        CU_ASSERT_FATAL(redist_part_set_cells(parts[i], 0, &entries, &error) &&
                        redist_part_set_bounds(parts[i], 0, 0, CELLS - 1, &error));
    }
    const struct redist_side sides[] = {
        {{.ranks = 1, .dims = 1}, parts, &(struct redist_shape){1, .length = {CELLS + 2}}},
        {{.callee = true, receivers, 1, REDIST_DEALT}, parts + 1, NULL}};
    struct redist_rehearsal rehearsal;
    CU_ASSERT_FATAL(redist_rehearse(&rehearsal, sides, &error));
    const struct redist_piece *piece = redist_plan_piece(rehearsal.plans[REDIST_GIVER][0], 0);
    const enum redist_order order = REDIST_FIRST_FASTEST;
    const void *pieces[] = {packed[0], packed[1]};
    struct redist_gathered gathered[2];
    for (int i = 0; i < 2; i++) {
        redist_pack(piece, &(struct redist_view){given[i], sizeof(double), {1}, false}, order, 0,
                    redist_piece_elements(piece), packed[i]);
        gathered[i] = (struct redist_gathered){{received[i], sizeof(double), {1}, false}, &pieces[i], &order};
    }
    CU_ASSERT(
        redist_combine(rehearsal.plans[REDIST_RECEIVER][0], REDUCE_DOUBLE, gathered, gathered + 1, &error));
    for (int i = 0; i < 2; i++)
        result[i] = received[i][REPEATED];
    redist_rehearsal_clear(&rehearsal);
    for (int32_t i = 0; i <= receivers; i++)
        redist_part_release(parts[i]);
}

TEST(what_one_rank_offers_twice_combines_in_the_order_of_its_array)
{
    for (int32_t receivers = 1; receivers <= 8; receivers *= 2) {
        double result[2];
        combine_repeats(REDIST_FIRST, receivers, result);
        CU_ASSERT(result[0] == 0.1 && result[1] == 1);
        combine_repeats(REDIST_SUM, receivers, result);
        CU_ASSERT(result[0] == 0.1 + 0.2 + 0.3 && result[1] == 7);
    }
}
