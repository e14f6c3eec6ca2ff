/* Thousands of boxes or ranks, where work that grew with their square would take minutes. */
#include <stdlib.h>
#include <string.h>

#include "redistrib/exchange/rehearsal.h"
#include "tests/support/random.h"
#include "tests/support/require.h"
#include "tests/support/runner.h"

enum { MOST_RANKS = 20000 };

static struct redist_error error;
static struct redist_part *parts[2][MOST_RANKS];
static struct redist_shape shapes[MOST_RANKS];
static struct redist_rehearsal rehearsal; /* the last, without its plans */

static void clear_all(void)
{
    redist_rehearsal_clear(&rehearsal);
    for (int i = 0; i < 2 * MOST_RANKS; i++) {
        redist_part_release(parts[i % 2][i / 2]);
        parts[i % 2][i / 2] = NULL;
    }
}

/* Gives the elements that the receivers get, or -1, and releases the parts. Receivers without any have
 * blocks. */
static int64_t count_received(int32_t givers, int32_t receivers)
{
    const int32_t dims = shapes->dims;
    const struct redist_side sides[] = {
        {{.ranks = givers, dims}, parts[0], shapes},
        {{.callee = true, receivers, dims, REDIST_DEALT, {REDIST_BLOCK}}, parts[1], NULL}};
    int64_t count = redist_rehearse(&rehearsal, sides, &error) ? 0 : -1;
    for (int32_t rank = 0; count >= 0 && rank < receivers; rank++)
        for (size_t i = 0; i < redist_plan_pieces(rehearsal.plans[1][rank]); i++)
            count += redist_piece_elements(redist_plan_piece(rehearsal.plans[1][rank], i));
    clear_all();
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

enum { PATCH = 16, LEVELS = 100 };

static void add_range(struct redist_part *part, int32_t dim, int64_t first, int64_t count)
{
    REQUIRE(redist_part_add_range(part, dim, first, first + count - 1, 1, &error));
}

/* Both sides have the same square patches of columns, in all levels. */
static void deal_columns(int32_t across)
{
    for (int32_t i = 0; i < 2 * across * across; i++) {
        const int32_t rank = i / 2;
        struct redist_part *part = parts[i % 2][rank] = redist_part_create();
        add_range(part, 0, rank / across * PATCH, PATCH);
        add_range(part, 1, rank % across * PATCH, PATCH);
        add_range(part, 2, 0, LEVELS);
        shapes[rank] = (struct redist_shape){3, .length = {PATCH, PATCH, LEVELS}};
    }
}

static void list_indices(struct redist_part *part, int32_t dim, const int64_t indices[], int64_t count)
{
    REQUIRE(redist_part_set(part, dim, REDIST_LISTED, 0, &error) &&
            redist_part_add_indices(part, dim, &(struct redist_indices){indices, count, 1, false}, &error));
}

static void shuffle(int64_t indices[], size_t count)
{
    struct random random = random_start();
    for (size_t i = 0; i < count; i++)
        indices[i] = (int64_t)i;
    random_shuffle(&random, indices, count, sizeof *indices);
}

/* Tiles that do not line up with the patches cost a few notes more. */
TEST(a_mask_or_a_list_of_levels_leaves_each_rank_few_notes)
{
    int32_t mask[LEVELS];
    int64_t levels[LEVELS];
    shuffle(levels, LEVELS);
    for (int level = 0; level < LEVELS; level++)
        mask[level] = level != LEVELS / 2;
    for (int32_t across = 16; across <= 23; across += 7) {
        const int32_t ranks = across * across;
        const size_t most = 2 * (size_t)ranks * (across == 16 ? 1 : 8);
        deal_columns(across);
        for (int32_t rank = 0; rank < ranks; rank++)
            REQUIRE(redist_part_set_mask(parts[REDIST_RECEIVER][rank], 2,
                                         &(struct redist_entries){mask, sizeof *mask, 1, {LEVELS}, {1}},
                                         &error));
        CU_ASSERT(count_received(ranks, ranks) == ranks * PATCH * PATCH * (LEVELS - 1));
        CU_ASSERT(rehearsal.notes <= most);
        deal_columns(across);
        for (int32_t rank = 0; rank < ranks; rank++)
            list_indices(parts[REDIST_GIVER][rank], 2, levels, LEVELS);
        CU_ASSERT(count_received(ranks, ranks) == ranks * PATCH * PATCH * LEVELS);
        CU_ASSERT(rehearsal.notes <= most);
    }
}

/* Each tile along the levels would get its own copy of the lists. */
TEST(levels_are_not_cut_because_all_receivers_want_the_same_few)
{
    enum { RANKS = 16, SHARE = 200 };
    static int64_t cells[RANKS * SHARE];
    shuffle(cells, RANKS * SHARE);
    for (int32_t i = 0; i < 2 * RANKS; i++) {
        const int32_t role = i % 2, rank = i / 2;
        parts[role][rank] = redist_part_create();
        list_indices(parts[role][rank], 0, cells + rank * SHARE, SHARE);
        add_range(parts[role][rank], 1, 0, role == REDIST_GIVER ? LEVELS : 1);
        shapes[rank] = (struct redist_shape){2, .length = {SHARE, LEVELS}};
    }
    CU_ASSERT(count_received(RANKS, RANKS) == RANKS * SHARE);
    CU_ASSERT(rehearsal.terms.tiles[0].across == RANKS && rehearsal.terms.tiles[1].across == 1);
}

/* Links from those sources to the targets from `first` on, between two grids of that many cells. */
static void set_links(struct redist_part *part, int32_t dim, int64_t cells, int64_t first,
                      const int64_t sources[], size_t count)
{
    const struct redist_weights weights = {redist_links_create(count), {1, {cells}}, {1, {cells}}, false};
    for (size_t k = 0; k < count; k++)
        weights.links->each[weights.links->count++] =
            (struct redist_link){(uint32_t)first + (uint32_t)k, (uint32_t)sources[k], 1};
    redist_links_seal(weights.links);
    REQUIRE(redist_part_set_weights(part, dim, 1, &weights, &error));
    redist_links_release(weights.links);
}

TEST(links_spread_over_callees_that_are_dealt_in_a_dimension_that_passes_through)
{
    enum { RANKS = 16, SHARE = 100, CELLS = RANKS * SHARE };
    static int64_t sources[CELLS];
    shuffle(sources, CELLS);
    for (int32_t rank = 0; rank < RANKS; rank++) {
        struct redist_part *part = parts[REDIST_RECEIVER][rank] = redist_part_create();
        REQUIRE(redist_part_set(part, 1, REDIST_BLOCKS, 0, &error));
        set_links(part, 1, CELLS, rank * SHARE, sources + rank * SHARE, SHARE);
        shapes[rank] = (struct redist_shape){2, .length = {2, CELLS}};
    }
    const struct redist_side sides[] = {
        {{.callee = true, RANKS, 2, REDIST_DEALT, {REDIST_BLOCK}}, NULL, shapes},
        {{.ranks = RANKS, 2, REDIST_EVERYTHING}, parts[REDIST_RECEIVER], NULL}};
    CU_ASSERT(redist_rehearse(&rehearsal, sides, &error));
    CU_ASSERT(rehearsal.terms.target_tiles[1].across == RANKS &&
              rehearsal.terms.target_tiles[1].size == SHARE);
    clear_all();
}

/* As a box, each would have all the loose elements in its hull, and be tried for each. */
TEST(cyclic_shares_are_taken_apart_to_meet_lists_cells_or_links)
{
    enum { GIVERS = 64, RECEIVERS = 4, CELLS = 4096, SHARE = CELLS / RECEIVERS };
    enum manner { BY_LIST, BY_CELLS, BY_LINKS };
    static int64_t cells[CELLS];
    shuffle(cells, CELLS);
    for (enum manner manner = BY_LIST; manner <= BY_LINKS; manner++) {
        for (int32_t rank = 0; rank < GIVERS; rank++) {
            struct redist_part *part = parts[REDIST_GIVER][rank] = redist_part_create();
            REQUIRE(redist_part_set(part, 0, REDIST_CYCLIC, 1, &error) &&
                    redist_part_set_bounds(part, 0, 0, CELLS - 1, &error));
            shapes[rank] = (struct redist_shape){1, .length = {CELLS / GIVERS}};
        }
        for (int32_t rank = 0; rank < RECEIVERS; rank++) {
            struct redist_part *part = parts[REDIST_RECEIVER][rank] = redist_part_create();
            const int64_t *own = cells + rank * SHARE;
            if (manner == BY_LIST)
                list_indices(part, 0, own, SHARE);
            else if (manner == BY_LINKS)
                set_links(part, 0, CELLS, rank * SHARE, own, SHARE);
            else
                REQUIRE(redist_part_set_cells(
                    part, 0, &(struct redist_entries){own, sizeof *own, 1, {SHARE}, {1}}, &error));
        }
        CU_ASSERT(count_received(GIVERS, RECEIVERS) == CELLS);
        CU_ASSERT(rehearsal.boxes == 0);
    }
}

/* The givers are dealt in turn, and each receiver lists the indices of one of them, backwards or not. */
TEST(ranks_with_the_same_stride_meet_by_their_residues)
{
    enum { RANKS = 300, SHARE = 50, LENGTH = RANKS * SHARE };
    for (int32_t rank = 0; rank < RANKS; rank++) {
        const int64_t ends[] = {rank, rank + LENGTH - RANKS}, descends = rank % 2;
        parts[REDIST_GIVER][rank] = redist_part_create();
        parts[REDIST_RECEIVER][rank] = redist_part_create();
        REQUIRE(redist_part_set(parts[REDIST_GIVER][rank], 0, REDIST_CYCLIC, 1, &error) &&
                redist_part_add_range(parts[REDIST_RECEIVER][rank], 0, ends[descends], ends[!descends],
                                      descends ? -RANKS : RANKS, &error));
        shapes[rank] = (struct redist_shape){1, .length = {SHARE}};
    }
    CU_ASSERT(count_received(RANKS, RANKS) == LENGTH);
    CU_ASSERT(rehearsal.terms.tiles[0].across == RANKS && rehearsal.notes == 2 * RANKS);
}

/* Two ranks take turns in each block, and all have the even levels. */
TEST(a_stride_that_does_not_tell_ranks_apart_leaves_the_tiles_in_blocks)
{
    enum { RANKS = 64, BLOCK = 128 };
    for (int32_t i = 0; i < 2 * RANKS; i++) {
        const int64_t rank = i / 2;
        struct redist_part *part = parts[i % 2][rank] = redist_part_create();
        REQUIRE(redist_part_add_range(part, 0, rank / 2 * BLOCK + rank % 2, (rank / 2 + 1) * BLOCK - 1, 2,
                                      &error) &&
                redist_part_add_range(part, 1, 0, LEVELS - 1, 2, &error));
        shapes[rank] = (struct redist_shape){2, .length = {BLOCK / 2, LEVELS / 2}};
    }
    CU_ASSERT(count_received(RANKS, RANKS) == RANKS * BLOCK / 2 * LEVELS / 2);
    CU_ASSERT(rehearsal.terms.tiles[0].across >= RANKS / 2 && rehearsal.terms.tiles[1].size > 1);
}
