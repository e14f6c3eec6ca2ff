/* Which ranks keep the default layout when some parts set no dimension. */
#include "redistrib/exchange/rehearsal.h"
#include "tests/support/require.h"
#include "tests/support/runner.h"

enum { RANKS = 2, LENGTH = 8 };
enum saying { NOTHING, BOUNDS, COMBINATION, FILL, GAPS, WEIGHTS, SAYINGS };

static struct redist_error error;

/* Each rank has a half of the identity. */
static void set_weights(struct redist_part *part, uint32_t rank)
{
    const struct redist_weights weights = {redist_links_create(LENGTH), {1, {LENGTH}}, {1, {LENGTH}}, false};
    for (uint32_t cell = rank; cell < LENGTH; cell += RANKS)
        weights.links->each[weights.links->count++] = (struct redist_link){cell, cell, 1};
    redist_links_seal(weights.links);
    REQUIRE(redist_part_set_weights(part, 0, 1, &weights, &error));
    redist_links_release(weights.links);
}

static struct redist_part *part_saying(enum saying saying, uint32_t rank)
{
    struct redist_part *part = redist_part_create();
    if (saying == BOUNDS)
        REQUIRE(redist_part_set_bounds(part, 0, 0, LENGTH - 1, &error));
    else if (saying == COMBINATION)
        redist_part_set_combination(part, REDIST_SUM);
    else if (saying == FILL || saying == GAPS)
        redist_part_set_gaps(part, saying == FILL ? REDIST_GAPS_FILLED : REDIST_GAPS_LEFT, 0);
    else if (saying == WEIGHTS)
        set_weights(part, rank);
    return part;
}

/* Whether the ranks of a side whose default is blocks get arrays of those lengths. It releases the parts. */
static bool receive(bool are_callees, struct redist_part *parts[RANKS], int64_t first, int64_t second)
{
    const struct redist_side sides[] = {
        {{.callee = !are_callees, 1, 1}, NULL, &(struct redist_shape){1, .length = {LENGTH}}},
        {{.callee = are_callees, RANKS, 1, REDIST_DEALT, {REDIST_BLOCK}}, parts, NULL}};
    struct redist_rehearsal rehearsal;
    const bool is_so = redist_rehearse(&rehearsal, sides, &error) &&
                       *redist_plan_shape(rehearsal.plans[REDIST_RECEIVER][0])->length == first &&
                       *redist_plan_shape(rehearsal.plans[REDIST_RECEIVER][1])->length == second;
    redist_rehearsal_clear(&rehearsal);
    for (int rank = 0; rank < RANKS; rank++)
        redist_part_release(parts[rank]);
    return is_so;
}

TEST(a_callee_rank_without_indices_gets_nothing_if_another_has_some)
{
    for (enum saying saying = NOTHING; saying < SAYINGS; saying++) {
        struct redist_part *parts[] = {part_saying(saying, 0), part_saying(saying, 1)};
        REQUIRE(redist_part_add_range(parts[0], 0, 0, LENGTH - 1, 1, &error));
        CU_ASSERT(receive(true, parts, LENGTH, 0));
    }
}

TEST(callee_ranks_keep_the_default_if_none_has_indices_and_any_says_something)
{
    for (enum saying saying = NOTHING; saying < SAYINGS; saying++) {
        const int64_t length = saying == NOTHING ? 0 : LENGTH / RANKS;
        struct redist_part *parts[] = {part_saying(saying, 0),
                                       part_saying(saying == WEIGHTS ? WEIGHTS : NOTHING, 1)};
        CU_ASSERT(receive(true, parts, length, length));
    }
}

TEST(a_caller_rank_goes_by_its_own_part_alone)
{
    struct redist_part *parts[] = {part_saying(FILL, 0), part_saying(FILL, 1)};
    REQUIRE(redist_part_add_range(parts[0], 0, 0, LENGTH - 1, 1, &error));
    CU_ASSERT(receive(false, parts, LENGTH, LENGTH / RANKS));
}
