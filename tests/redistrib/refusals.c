/* Parts that make no sense, alone or together, and what is said about them. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "redistrib/exchange/rehearsal.h"
#include "redistrib/layout/query.h"
#include "redistrib/layout/routes.h"
#include "tests/redistrib/scene/troupe.h"
#include "tests/support/require.h"
#include "tests/support/runner.h"

static struct redist_error error;

/* Two callers each give a half of a 4 x 6 array by their own bounds, and a callee receives it. */
static struct redist_part *parts[3];
static struct redist_shape shapes[2];
enum { GIVER, OTHER_GIVER, RECEIVER };

static struct redist_part *part(int whose)
{
    if (!parts[whose])
        parts[whose] = redist_part_create();
    return parts[whose];
}

static void start(void)
{
    for (int i = 0; i < 3; i++) {
        redist_part_release(parts[i]);
        parts[i] = NULL;
    }
    for (int rank = 0; rank < 2; rank++)
        shapes[rank] = (struct redist_shape){2, .lower = {0, 3 * rank}, .length = {4, 3}};
}

static bool plans(void)
{
    const struct redist_side sides[] = {{{.ranks = 2, 2}, parts, shapes},
                                        {{.callee = true, 1, 2, REDIST_DEALT}, &parts[RECEIVER], NULL}};
    struct redist_rehearsal rehearsal;
    const bool is_planned = redist_rehearse(&rehearsal, sides, &error);
    redist_rehearsal_clear(&rehearsal);
    return is_planned;
}

/* It also starts anew. */
static bool says(bool is_done, const char *text)
{
    const bool is_said = !is_done && strstr(error.text, text);
    if (!is_said)
        printf("'%s' is not in: %s\n", text, is_done ? "(nothing)" : error.text);
    start();
    return is_said;
}

static bool add_box(int whose, int64_t rows, int64_t first, int64_t last, int64_t at)
{
    return redist_part_add_box(part(whose), 2, (int64_t[]){0, first}, (int64_t[]){rows - 1, last},
                               (int64_t[]){0, at}, &error);
}

/* Entries from 0 on. With `columns` 0 it has one dimension. */
static struct redist_entries *table(int64_t rows, int64_t columns)
{
    static int32_t numbers[64];
    static struct redist_entries entries;
    for (int32_t i = 0; i < 64; i++)
        numbers[i] = i;
    entries = (struct redist_entries){numbers, sizeof *numbers, columns ? 2 : 1, {rows, columns}, {1, rows}};
    return &entries;
}

static void set_bounds(int whose, int64_t rows, int64_t columns)
{
    REQUIRE(redist_part_set_bounds(part(whose), 0, 0, rows - 1, &error) &&
            redist_part_set_bounds(part(whose), 1, 0, columns - 1, &error));
}

/* One link, in the last `count` dimensions. */
static void set_weights(int whose, int32_t count, struct redist_weights weights, uint32_t target,
                        uint32_t source)
{
    weights.links = redist_links_create(1);
    weights.links->each[weights.links->count++] = (struct redist_link){target, source, 1};
    redist_links_seal(weights.links);
    REQUIRE(redist_part_set_weights(part(whose), 2 - count, count, &weights, &error));
    redist_links_release(weights.links);
}

static const struct redist_weights to_one_cell = {.source = {2, {4, 6}}, .target = {1, {1}}};

TEST(bad_boxes_are_refused)
{
    start();
    CU_ASSERT(says(add_box(GIVER, 4, 3, 1, 0), "bounds 3..1 in dimension 1 are reversed"));
    CU_ASSERT(says(add_box(GIVER, 4, INT64_MIN, INT64_MAX, 0), "or overflow"));
    CU_ASSERT(says(add_box(GIVER, 4, 0, 2, -1), "cannot lie at position -1 of dimension 1"));
    CU_ASSERT(says(add_box(GIVER, 4, 0, 2, INT64_MAX), "cannot lie at position"));
    const int64_t zeros[3] = {0};
    CU_ASSERT(
        says(add_box(GIVER, 4, 0, 2, 0) && redist_part_add_box(part(GIVER), 1, zeros, zeros, zeros, &error),
             "has 1 dimensions, and the earlier ones have 2"));
    CU_ASSERT(says(redist_part_add_box(part(GIVER), 3, zeros, zeros, zeros, &error) && plans(),
                   "caller rank 0 sets dimension 2, but the array has 2"));
    CU_ASSERT(
        says(add_box(GIVER, 4, 0, 2, 1) && plans(),
             "a box of caller rank 0 ends at position 3 of dimension 1, where its array has the length 3"));
    CU_ASSERT(says(add_box(GIVER, 4, 0, 2, 0) && add_box(GIVER, 4, 3, 5, 0) && plans(),
                   "caller rank 0 has at position (0, 0) overlaps another in its local array"));
    CU_ASSERT(says(add_box(RECEIVER, 4, 4, 6, 0) && plans(),
                   "callee rank 0 wants a box with the index 6, which is outside the global bounds 0..5"));
    CU_ASSERT(says(add_box(RECEIVER, 4, 0, 2, 0) && add_box(RECEIVER, 4, 3, 5, 2) && plans(),
                   "has at position (0, 0) overlaps another in its local array"));
    CU_ASSERT(
        says(add_box(GIVER, 4, 0, 2, 0) && redist_part_set_halo(part(GIVER), 1, 1, 0, &error) && plans(),
             "has boxes in dimension 1, and also other indices or a halo"));
}

TEST(bad_cells_and_masks_are_refused)
{
    start();
    CU_ASSERT(says(add_box(GIVER, 4, 0, 2, 0) && redist_part_set_cells(part(GIVER), 0, table(4, 3), &error),
                   "boxes or cells, not both"));
    CU_ASSERT(says(redist_part_set_cells(part(GIVER), 0, table(4, 3), &error) && add_box(GIVER, 4, 0, 2, 0),
                   "boxes or cells, not both"));
    CU_ASSERT(says(redist_part_set_cells(part(GIVER), -1, table(4, 3), &error), "there is no dimension -1"));
    CU_ASSERT(says(redist_part_set_mask(part(GIVER), 6, table(4, 3), &error),
                   "the mask, of 4 x 3 from dimension 6"));
    CU_ASSERT(
        says(redist_part_set_cells(part(GIVER), 0, table(INT32_MAX, 2), &error), "fits no local array"));
    CU_ASSERT(says(redist_part_set_cells(part(RECEIVER), 0, table(4, 3), &error) && plans(),
                   "the callees' parts have cells in dimension 0, whose global bounds nobody has stated"));
    set_bounds(RECEIVER, 4, 6);
    CU_ASSERT(says(redist_part_set_cells(part(RECEIVER), 0, table(5, 5), &error) && plans(),
                   "a cell with the address 24, but the global array has 4 x 6 elements"));
    set_bounds(GIVER, 4, 6);
    CU_ASSERT(says(redist_part_set_cells(part(GIVER), 0, table(3, 4), &error) && plans(),
                   "has the local length 4 x 3, but its part has 3 x 4"));
    CU_ASSERT(says(redist_part_set_mask(part(OTHER_GIVER), 0, table(3, 4), &error) && plans(),
                   "the mask of caller rank 1 has the shape 3 x 4, but its local array has 4 x 3"));
    CU_ASSERT(says(redist_part_set_mask(part(GIVER), 1, table(3, 4), &error) && plans(), "sets dimension 2"));
    set_bounds(RECEIVER, INT64_C(1) << 32, INT64_C(1) << 32);
    CU_ASSERT(says(redist_part_set_cells(part(RECEIVER), 0, table(2, 2), &error) && plans(),
                   "too many elements to give each a 64-bit address"));
    shapes[0].length[0] = shapes[1].length[0] = INT32_MAX;
    CU_ASSERT(says(
        redist_part_set_mask(part(GIVER), 1, table(3, 0), &error) && add_box(RECEIVER, 1, 0, 0, 0) && plans(),
        "caller rank 0 has 2147483647 x 3 elements in the dimensions that have cells, masks or weights"));
}

TEST(an_index_that_is_listed_twice_is_named_with_cells_that_are_offered)
{
    const struct redist_entries cells = {(int32_t[]){-1, 3, 2, -1}, sizeof(int32_t), 1, {4}, {1}};
    const struct redist_indices columns = {(int64_t[]){1, 2, 1}, 3, 1, false};
    start();
    set_bounds(GIVER, 4, 6);
    CU_ASSERT(says(redist_part_set_cells(part(GIVER), 0, &cells, &error) &&
                       redist_part_add_indices(part(GIVER), 1, &columns, &error) && plans(),
                   "caller rank 0 offers element (3, 1) twice"));
}

TEST(a_rule_for_gaps_needs_agreement_and_stated_bounds)
{
    start();
    redist_part_set_gaps(part(OTHER_GIVER), REDIST_GAPS_FILLED, 1.5);
    redist_part_set_gaps(part(RECEIVER), REDIST_GAPS_LEFT, 0);
    CU_ASSERT(says(plans(), "caller rank 1 has called setFill(1.5), and callee rank 0 allowGaps"));
    shapes[1].lower[1]++;
    redist_part_set_gaps(part(GIVER), REDIST_GAPS_FILLED, NAN);
    redist_part_set_gaps(part(RECEIVER), REDIST_GAPS_FILLED, -NAN);
    CU_ASSERT(!plans() && strstr(error.text, "wants element (0, 3)") && strstr(error.text, "call setBounds"));
    CU_ASSERT(redist_part_set_bounds(part(RECEIVER), 0, 0, 3, &error) && !plans());
    CU_ASSERT(redist_part_set_bounds(part(RECEIVER), 1, 0, 8, &error) && plans());
    CU_ASSERT(says(redist_part_set_bounds(part(GIVER), 1, 0, 7, &error) && plans(),
                   "caller rank 0 has the global bounds 0..7 in dimension 1, and callee rank 0 has 0..8"));
}

TEST(a_fill_value_must_fit_its_type)
{
    CU_ASSERT(redist_fill_fits(REDUCE_FLOAT, NAN) && !redist_fill_fits(REDUCE_FCOMPLEX, 1e39));
    CU_ASSERT(redist_fill_fits(REDUCE_DOUBLE, 1e300) && !redist_fill_fits(REDUCE_LONG, NAN));
    CU_ASSERT(redist_fill_fits(REDUCE_LONG, -0x1p63) && !redist_fill_fits(REDUCE_LONG, 0x1p63));
    CU_ASSERT(redist_fill_fits(REDUCE_INT, -0x1p31) && !redist_fill_fits(REDUCE_INT, 0x1p31));
    CU_ASSERT(redist_fill_fits(REDUCE_CHAR, 255) && !redist_fill_fits(REDUCE_CHAR, 256));
    CU_ASSERT(!redist_fill_fits(REDUCE_INT, 0.5) && !redist_fill_fits(REDUCE_BOOL, 2));
}

TEST(weights_must_fit_their_grids)
{
    start();
    set_weights(RECEIVER, 2, to_one_cell, 0, 23);
    CU_ASSERT(plans());
    set_weights(RECEIVER, 2, to_one_cell, 0, 24);
    CU_ASSERT(says(plans(), "a link has the source address 24, but that grid has 4 x 6 cells"));
    set_weights(RECEIVER, 2, to_one_cell, 1, 0);
    CU_ASSERT(says(plans(), "a link has the target address 1, but that grid has 1 x 1 cells"));
    set_weights(RECEIVER, 2, (struct redist_weights){.source = {2, {6, 4}}, .target = {1, {1}}}, 0, 0);
    CU_ASSERT(
        says(plans(), "a source grid of 6 x 4, but the callers' array has 4 x 6 from dimension 0, as far"));
    set_weights(RECEIVER, 2, to_one_cell, 0, 0);
    set_bounds(RECEIVER, 1, 2);
    CU_ASSERT(says(plans(), "a target grid of 1, but the callees' array has 1 x 2 from dimension 0. Both"));
    set_weights(RECEIVER, 2, (struct redist_weights){0}, 0, 0);
    CU_ASSERT(says(plans(), "where the weights' source grid begins and ends in dimension 0"));
    set_weights(RECEIVER, 1, (struct redist_weights){0}, 0, 0);
    CU_ASSERT(says(plans(), "how large the weights' target grid is"));
    set_weights(RECEIVER, 1, (struct redist_weights){0}, 0, 0);
    CU_ASSERT(says(redist_part_set_cells(part(GIVER), 1, table(3, 0), &error) && plans(),
                   "the callers' parts have cells in dimension 1"));
    set_weights(RECEIVER, 2,
                (struct redist_weights){.source = {2, {4, 6}}, .target = {2, {1 << 16, 1 << 17}}}, 0, 0);
    CU_ASSERT(says(plans(), "the target grid has 65536 x 131072 cells"));
}

TEST(weights_that_cancel_leave_nothing_to_renormalize_by)
{
    struct redist_weights weights = to_one_cell;
    start();
    weights.renormalizes = true;
    weights.links = redist_links_create(2);
    for (uint32_t source = 0; source < 2; source++)
        weights.links->each[weights.links->count++] = (struct redist_link){0, source, source ? -1 : 1};
    redist_links_seal(weights.links);
    REQUIRE(redist_part_set_weights(part(RECEIVER), 0, 2, &weights, &error));
    redist_links_release(weights.links);
    CU_ASSERT(
        says(plans(), "no link to a source that is offered, or only such links whose weights add up to 0"));
}

TEST(weights_are_on_one_side_and_alike_on_its_ranks)
{
    const struct redist_weights columns = {.source = {1, {6}}, .target = {1, {2}}};
    start();
    CU_ASSERT(says(redist_part_set_weights(part(GIVER), 1, 7, &columns, &error), "cannot have a grid of 7"));
    set_weights(GIVER, 2, to_one_cell, 0, 0);
    set_weights(RECEIVER, 2, to_one_cell, 0, 0);
    CU_ASSERT(says(plans(), "both the caller and the callee have set weights"));
    set_weights(GIVER, 2, to_one_cell, 0, 0);
    set_weights(OTHER_GIVER, 1, to_one_cell, 0, 0);
    CU_ASSERT(says(plans(), "the weights of caller ranks 0 and 1 differ"));
    set_weights(RECEIVER, 1, columns, 0, 0);
    CU_ASSERT(says(add_box(RECEIVER, 4, 0, 0, 0) && add_box(RECEIVER, 3, 1, 1, 1) && plans(),
                   "dimension 0 passes through the weights, but callee rank 0 has boxes that differ"));
    set_weights(RECEIVER, 1, columns, 0, 0);
    set_bounds(RECEIVER, 4, 2);
    CU_ASSERT(
        says(redist_part_set_cells(part(RECEIVER), 0, table(4, 2), &error) && plans(), "has cells there"));
}

TEST(parts_are_joined_unless_both_have_the_same_thing)
{
    start();
    set_weights(GIVER, 2, to_one_cell, 0, 0);
    redist_part_set_gaps(part(GIVER), REDIST_GAPS_FILLED, 2);
    CU_ASSERT(redist_part_set_mask(part(GIVER), 0, table(4, 3), &error) &&
              redist_part_set_cells(part(GIVER), 0, table(4, 3), &error));
    CU_ASSERT(redist_part_join(part(RECEIVER), part(GIVER), &error));
    CU_ASSERT(redist_seal(part(RECEIVER)).hash == redist_seal(part(GIVER)).hash);
    CU_ASSERT(redist_part_set(part(RECEIVER), 1, REDIST_ALL, 0, &error) && !part(RECEIVER)->cells);
    CU_ASSERT(says(redist_part_join(part(RECEIVER), part(GIVER), &error), "two parts have a mask"));
    CU_ASSERT(says(add_box(GIVER, 4, 0, 2, 0) && add_box(RECEIVER, 4, 0, 2, 0) &&
                       redist_part_join(part(RECEIVER), part(GIVER), &error),
                   "two parts have boxes or cells"));
    set_weights(GIVER, 2, to_one_cell, 0, 0);
    set_weights(RECEIVER, 2, to_one_cell, 0, 0);
    CU_ASSERT(says(redist_part_join(part(RECEIVER), part(GIVER), &error), "two parts have weights"));
    redist_part_set_gaps(part(GIVER), REDIST_GAPS_FILLED, 2);
    redist_part_set_gaps(part(RECEIVER), REDIST_GAPS_FILLED, 3);
    CU_ASSERT(says(redist_part_join(part(RECEIVER), part(GIVER), &error), "two parts have a rule for gaps"));
}

TEST(a_part_with_boxes_knows_its_lengths_and_no_indices)
{
    start();
    CU_ASSERT(add_box(GIVER, 4, 7, 9, 2));
    struct redist_axis *axis = redist_part_axis(part(GIVER), 1, 0, 1, true, &error);
    CU_ASSERT(axis && axis->list.length == 5);
    redist_axis_release(axis);
    CU_ASSERT(
        says(redist_part_axis(part(GIVER), 1, 0, 1, false, &error), "in dimension 1 the part has boxes"));
}

TEST(records_and_likeness_refuse_what_they_cannot_follow)
{
    static struct troupe model, copy;
    struct redist_member member = {.ranks = 4, 2, REDIST_DEALT, .shape = {2, .length = {4, 3}}};
    start();
    CU_ASSERT(
        says(redist_routes_create((int32_t[]){0, -2}, 2, 1, 3, &error), "the owner at position 1 is -2"));
    CU_ASSERT(says(redist_part_set(part(GIVER), 0, REDIST_RAGGED, 0, &error) &&
                       redist_part_set(part(GIVER), 1, REDIST_BLOCKS, 0, &error) &&
                       troupe_add(&copy, member, part(GIVER), &error),
                   "is ragged in dimension 0, and deals another"));
    troupe_clear(&copy);
    CU_ASSERT(add_box(GIVER, 4, 0, 2, 0) && troupe_add(&model, member, part(GIVER), &error));
    member.like[0].stand = &model.stands[REDIST_GIVER][0];
    CU_ASSERT(says(troupe_add(&copy, member, NULL, &error),
                   "like an array that has boxes or cells in 2 dimensions"));
    member.like[0].stand = NULL;
    member.deal[0] = REDIST_ROUTED;
    CU_ASSERT(says(troupe_add(&copy, member, part(GIVER), &error), "its records are routed"));
    troupe_clear(&copy);
    troupe_clear(&model);
}
