/* Thousands of boxes or ranks, where work that grew with their square would take minutes. */
#include <stdlib.h>
#include <string.h>

#include "redistrib/exchange/rehearsal.h"
#include "tests/support/require.h"
#include "tests/support/runner.h"

enum { MOST_RANKS = 20000 };

static struct redist_error error;
static struct redist_part *parts[2][MOST_RANKS];
static struct redist_shape shapes[MOST_RANKS];

/* Gives the elements that the receivers get, or -1, and releases the parts. Receivers without any have
 * blocks. */
static int64_t count_received(int32_t givers, int32_t receivers)
{
    const int32_t dims = shapes->dims;
    const struct redist_side sides[] = {
        {{.ranks = givers, dims}, parts[0], shapes},
        {{.callee = true, receivers, dims, REDIST_DEALT, {REDIST_BLOCK}}, parts[1], NULL}};
    struct redist_rehearsal rehearsal;
    int64_t count = redist_rehearse(&rehearsal, sides, &error) ? 0 : -1;
    for (int32_t rank = 0; count >= 0 && rank < receivers; rank++)
        for (size_t i = 0; i < redist_plan_pieces(rehearsal.plans[1][rank]); i++)
            count += redist_piece_elements(redist_plan_piece(rehearsal.plans[1][rank], i));
    redist_rehearsal_clear(&rehearsal);
    for (int i = 0; i < 2 * MOST_RANKS; i++) {
        redist_part_release(parts[i % 2][i / 2]);
        parts[i % 2][i / 2] = NULL;
    }
    return count;
}

/* Squares of that side, dealt in turn and stacked in the second dimension. */
static void deal_squares(enum redist_role role, int32_t ranks, int64_t extent, int64_t side)
{
    const int64_t across = extent / side;
    for (int64_t number = 0; number < across * across; number++) {
        const int64_t rank = number % ranks, lower[] = {number % across * side, number / across * side};
        const int64_t at[] = {0, number / ranks * side};
        if (number < ranks)
            parts[role][rank] = redist_part_create();
        REQUIRE(redist_part_add_box(parts[role][rank], 2, lower,
                                    (int64_t[]){lower[0] + side - 1, lower[1] + side - 1}, at, &error));
        if (role == REDIST_GIVER)
            shapes[rank] = (struct redist_shape){2, .length = {side, at[1] + side}};
    }
}

TEST(tens_of_thousands_of_boxes_meet_on_few_ranks_or_on_many)
{
    for (int32_t ranks = 2; ranks <= 2000; ranks *= 1000) {
        deal_squares(REDIST_GIVER, ranks, 2400, 15);
        deal_squares(REDIST_RECEIVER, ranks + 1, 2400, 20);
        CU_ASSERT(count_received(ranks, ranks + 1) == 2400 * 2400);
    }
}

/* Each has every so many indices of a long array. */
static void deal_strides(int32_t ranks, int64_t length)
{
    for (int32_t rank = 0; rank < ranks; rank++) {
        parts[REDIST_GIVER][rank] = redist_part_create();
        shapes[rank] = (struct redist_shape){1, .length = {length}};
        REQUIRE(redist_part_add_range(parts[REDIST_GIVER][rank], 0, rank, ranks * length - 1, ranks, &error));
    }
}

TEST(thousands_of_strided_ranges_are_found_apart_or_not)
{
    deal_strides(MOST_RANKS, 1000);
    CU_ASSERT(count_received(MOST_RANKS, 2) == MOST_RANKS * 1000);
    deal_strides(MOST_RANKS, 1000);
    REQUIRE(redist_part_add_range(parts[REDIST_GIVER][MOST_RANKS - 1], 0, 59998, 59998, 1, &error));
    shapes[MOST_RANKS - 1].length[0]++;
    CU_ASSERT(count_received(MOST_RANKS, 2) == -1);
    CU_ASSERT(strstr(error.text, "ranks 19998 and 19999 both offer element (59998)") != NULL);
}

/* Each row is cut in another place, so no two columns have the same boxes. */
TEST(staggered_boxes_that_may_overlap_are_found_to_cover_a_receiver)
{
    enum { SIDE = 1500 };
    struct redist_part *part = parts[REDIST_GIVER][0] = redist_part_create();
    shapes[0] = (struct redist_shape){2, .length = {SIDE, SIDE}};
    redist_part_set_combination(part, REDIST_SUM);
    for (int64_t row = 0; row < SIDE; row++) {
        const int64_t start[] = {0, row}, cut[] = {row, row};
        REQUIRE(redist_part_add_box(part, 2, start, (int64_t[]){row - 1, row}, start, &error) &&
                redist_part_add_box(part, 2, cut, (int64_t[]){SIDE - 1, row}, cut, &error));
    }
    CU_ASSERT(count_received(1, 1) == SIDE * SIDE);
}
