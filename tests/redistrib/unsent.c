/* Whether a caller sends all that it offers, and so needs no copy, where its share is too large to mark. */
#include "redistrib/exchange/rehearsal.h"
#include "tests/support/require.h"
#include "tests/support/runner.h"

enum { STRIDE = 10007, ROWS = 64, LAST = (ROWS - 1) * STRIDE, COLUMNS = 1 << 23 };

static struct redist_error error;

static struct redist_part *rows_of(int64_t first, int64_t last, int64_t stride)
{
    struct redist_part *part = redist_part_create();
    redist_part_set_combination(part, REDIST_FIRST);
    REQUIRE(redist_part_add_range(part, 0, first, last, stride, &error) &&
            redist_part_set(part, 1, REDIST_ALL, 0, &error));
    return part;
}

/* Caller 0 offers rows far apart, and caller 1 all. Two callees want the even rows, so that no count tells,
 * and one the odd ones up to `last_odd`. The strides' common period is too long to sweep. */
static bool sends_all(int64_t last_odd)
{
    struct redist_part *parts[] = {rows_of(0, LAST, STRIDE), rows_of(0, LAST, 1), rows_of(0, LAST, 2),
                                   rows_of(0, LAST, 2), rows_of(1, last_odd, 2)};
    const struct redist_shape shapes[] = {{2, .length = {ROWS, COLUMNS}}, {2, .length = {LAST + 1, COLUMNS}}};
    const struct redist_side sides[] = {{{.ranks = 2, 2}, parts, shapes},
                                        {{.callee = true, 3, 2, REDIST_DEALT}, parts + 2, NULL}};
    struct redist_rehearsal rehearsal;
    CU_ASSERT_FATAL(redist_rehearse(&rehearsal, sides, &error));
    const bool is_so = redist_plan_sends_all(rehearsal.plans[REDIST_GIVER][0]);
    redist_rehearsal_clear(&rehearsal);
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        redist_part_release(parts[i]);
    return is_so;
}

TEST(a_caller_with_a_long_stride_sends_all_if_the_callees_cover_its_hull)
{
    CU_ASSERT(sends_all(LAST));
    CU_ASSERT(!sends_all(LAST - 2));
}
