/* The planner and the copy kernels, against brute force. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "redistrib/exchange/rehearsal.h"
#include "tests/support/layouts.h"
#include "tests/support/runner.h"

enum { UNTOUCHED = 0x5a };

static struct layouts layouts;
static struct redist_error error;

/* One rank of either side. */
struct holder {
    struct redist_part *part;
    struct redist_plan *plan;
    struct redist_view view;
    enum redist_order order;
    unsigned char *memory;
};

static struct redist_part *part_of(const struct strand strands[])
{
    static const enum redist_kind kinds[] = {REDIST_BLOCKS, REDIST_CYCLIC, REDIST_LENGTH,
                                             REDIST_LISTED, REDIST_LISTED, REDIST_ALL};
    struct redist_part *part = redist_part_create();
    bool is_set = true;
    for (int32_t dim = 0; dim < layouts.dims; dim++) {
        const struct strand *strand = &strands[dim];
        is_set &= redist_part_set(part, dim, kinds[strand->how],
                                  strand->how == BY_CYCLE    ? strand->size
                                  : strand->how == BY_LENGTH ? strand->owned
                                                             : 0,
                                  &error);
        for (int i = 0; i < 2 && strand->how == BY_RANGES; i++)
            is_set &= redist_part_add_range(part, dim, strand->ranges[i][0], strand->ranges[i][1],
                                            strand->ranges[i][2], &error);
        if (strand->how == BY_INDICES)
            is_set &= redist_part_add_indices(
                part, dim, &(struct redist_indices){strand->held, strand->owned, 1, false}, &error);
        is_set &=
            redist_part_add_indices(part, dim,
                                    &(struct redist_indices){strand->held + strand->count - strand->ghosts,
                                                             strand->ghosts, 1, true},
                                    &error) &&
            redist_part_set_halo(part, dim, strand->below, strand->above, &error) &&
            (!strand->periodic || redist_part_set_periodic(part, dim, &error)) &&
            redist_part_set_grid(part, dim, strand->across, &error) &&
            redist_part_set_bounds(part, dim, layouts.lower[dim],
                                   layouts.lower[dim] + layouts.length[dim] - 1, &error);
    }
    redist_part_set_combination(part, (enum redist_combination)layouts.merging);
    CU_ASSERT_FATAL(is_set);
    return part;
}

/* In either order, sometimes padded, strided or backwards. */
static void give_memory(struct holder *holder, const struct strand strands[], size_t element_size,
                        struct random *random)
{
    const bool is_row_major = random_one_in(random, 2);
    int64_t size = random_one_in(random, 6) ? 2 : 1, start = 0;
    for (int32_t i = 0; i < layouts.dims; i++) {
        const int32_t dim = is_row_major ? layouts.dims - 1 - i : i;
        const bool is_backwards = random_one_in(random, 6) && strands[dim].count > 0;
        holder->view.stride[dim] = is_backwards ? -size : size;
        start += is_backwards ? size * (strands[dim].count - 1) : 0;
        size *= strands[dim].count + (strands[dim].count == 0 || random_one_in(random, 6));
    }
    holder->memory = memset(malloc((size_t)size * element_size), UNTOUCHED, (size_t)size * element_size);
    holder->view.first = holder->memory + (size_t)start * element_size;
    holder->view.element_size = element_size;
    holder->order =
        (enum redist_order)random_below(random, layouts.merging ? REDIST_FIRST_IN_STRIPS : REDIST_ORDERS);
}

static void *address_of(const struct holder *holder, const struct cell *cell)
{
    int64_t offset = 0;
    for (int32_t dim = 0; dim < layouts.dims; dim++)
        offset += cell->position[dim] * holder->view.stride[dim];
    return (char *)holder->view.first + offset * (int64_t)holder->view.element_size;
}

static const struct redist_piece *piece_for(const struct redist_plan *plan, int peer)
{
    for (size_t i = 0; i < redist_plan_pieces(plan); i++)
        if (redist_piece_peer(redist_plan_piece(plan, i)) == peer)
            return redist_plan_piece(plan, i);
    return NULL;
}

/* In chunks of any size. */
static void copy_piece(const struct redist_piece *piece, const struct holder *holder, enum redist_order order,
                       char *packed, bool is_unpacking, struct random *random)
{
    const int64_t elements = redist_piece_elements(piece);
    for (int64_t start = 0, chunk; start < elements; start += chunk) {
        char *at = packed + (size_t)start * holder->view.element_size;
        chunk = random_between(random, 1, elements - start);
        if (is_unpacking)
            redist_unpack(piece, &holder->view, order, start, chunk, at);
        else
            redist_pack(piece, &holder->view, order, start, chunk, at);
    }
}

static void deliver(const struct holder givers[], const struct holder *receiver, int rank,
                    struct random *random)
{
    const size_t size = receiver->view.element_size, count = redist_plan_pieces(receiver->plan);
    char *packed[LAYOUT_RANKS];
    enum redist_order orders[LAYOUT_RANKS];
    for (size_t i = 0; i < count; i++) {
        const struct redist_piece *mine = redist_plan_piece(receiver->plan, i);
        const struct holder *giver = &givers[redist_piece_peer(mine)];
        const struct redist_piece *theirs = piece_for(giver->plan, rank);
        const int64_t elements = redist_piece_elements(mine);
        CU_ASSERT_FATAL(theirs && redist_piece_elements(theirs) == elements);
        packed[i] = malloc((size_t)elements * size);
        orders[i] = giver->order;
        copy_piece(theirs, giver, giver->order, packed[i], false, random);
        if (!redist_plan_combines(receiver->plan))
            copy_piece(mine, receiver, giver->order, packed[i], true, random);
    }
    if (redist_plan_combines(receiver->plan))
        CU_ASSERT(redist_combine(
            receiver->plan, REDUCE_LONG,
            &(struct redist_gathered){receiver->view, (const void *const *)packed, orders}, NULL, &error));
    for (size_t i = 0; i < count; i++)
        free(packed[i]);
}

static int64_t count_wrong(const struct holder *receiver, const struct strand strands[])
{
    int64_t wrong = 0;
    for (int64_t number = 0; number < layouts_cells(&layouts, strands); number++) {
        const struct cell cell = layouts_cell(&layouts, strands, number);
        int64_t expected[2];
        if (cell.is_hole)
            memset(expected, UNTOUCHED, sizeof expected);
        else
            expected[0] = expected[1] = layouts_expected(&layouts, &cell);
        if (memcmp(address_of(receiver, &cell), expected, receiver->view.element_size) != 0 && wrong++ == 0)
            printf("cell %lld of %d dimensions, merged by %d, is not %lld\n", (long long)number, layouts.dims,
                   layouts.merging, (long long)expected[0]);
    }
    return wrong;
}

static struct redist_rehearsal rehearsal;

/* Gives each holder its part and its plan. False if the layouts are refused. */
static bool plan_all(struct holder holders[2][LAYOUT_RANKS])
{
    const struct side *sides[] = {&layouts.givers, &layouts.receivers};
    struct redist_part *parts[2][LAYOUT_RANKS];
    struct redist_shape shapes[LAYOUT_RANKS];
    for (int role = 0; role < 2; role++)
        for (int rank = 0; rank < sides[role]->ranks; rank++)
            parts[role][rank] = holders[role][rank].part = part_of(sides[role]->strands[rank]);
    for (int rank = 0; rank < layouts.givers.ranks; rank++) {
        shapes[rank] = (struct redist_shape){.dims = layouts.dims};
        for (int32_t dim = 0; dim < layouts.dims; dim++)
            shapes[rank].length[dim] = layouts.givers.strands[rank][dim].count;
    }
    const struct redist_side both[] = {
        {{.ranks = layouts.givers.ranks, layouts.dims}, parts[0], shapes},
        {{.callee = true, layouts.receivers.ranks, layouts.dims, REDIST_DEALT}, parts[1], NULL}};
    const bool is_planned = redist_rehearse(&rehearsal, both, &error);
    for (int role = 0; is_planned && role < 2; role++)
        for (int rank = 0; rank < sides[role]->ranks; rank++)
            holders[role][rank].plan = rehearsal.plans[role][rank];
    return is_planned;
}

static void free_holders(struct holder holders[2][LAYOUT_RANKS])
{
    for (int i = 0; i < 2 * LAYOUT_RANKS; i++) {
        redist_part_release(holders[i % 2][i / 2].part);
        free(holders[i % 2][i / 2].memory);
    }
    redist_rehearsal_clear(&rehearsal);
}

static void draw(struct random *random, bool may_overlap)
{
    layouts_draw(&layouts, random_next(random),
                 (int32_t)random_between(random, 1, random_one_in(random, 4) ? 7 : 3),
                 (int)random_between(random, 1, LAYOUT_RANKS), (int)random_between(random, 1, LAYOUT_RANKS),
                 may_overlap);
}

static void fill_giver(const struct holder *giver, int rank)
{
    const struct strand *strands = layouts.givers.strands[rank];
    for (int64_t number = 0; number < layouts_cells(&layouts, strands); number++) {
        const struct cell cell = layouts_cell(&layouts, strands, number);
        const int64_t value = layouts_given(&layouts, rank, &cell);
        memcpy(address_of(giver, &cell), (int64_t[]){value, value}, giver->view.element_size);
    }
}

TEST(every_element_arrives_in_random_layouts)
{
    static const size_t sizes[] = {1, 4, 8, 16};
    struct random random = random_start();
    for (int round = 0; round < 3000; round++) {
        struct holder holders[2][LAYOUT_RANKS] = {0};
        draw(&random, true);
        const size_t size = layouts.merging ? 8 : sizes[random_below(&random, 4)];
        if (!plan_all(holders)) {
            printf("round %d: %s\n", round, error.text);
            CU_FAIL_FATAL("the layouts were refused");
        }
        CU_ASSERT((rehearsal.terms.combination != REDIST_REFUSE) == (layouts.merging != MERGE_NONE));
        for (int rank = 0; rank < layouts.givers.ranks; rank++) {
            const struct strand *strands = layouts.givers.strands[rank];
            give_memory(&holders[0][rank], strands, size, &random);
            fill_giver(&holders[0][rank], rank);
            CU_ASSERT_FATAL(redist_plan_sends_all(holders[0][rank].plan));
        }
        for (int rank = 0; rank < layouts.receivers.ranks; rank++) {
            give_memory(&holders[1][rank], layouts.receivers.strands[rank], size, &random);
            deliver(holders[0], &holders[1][rank], rank, &random);
            if (count_wrong(&holders[1][rank], layouts.receivers.strands[rank]) > 0) {
                printf("round %d, receiver %d\n", round, rank);
                CU_FAIL_FATAL("some elements are wrong");
            }
        }
        free_holders(holders);
    }
}

/* Passes each piece of a giver through its receiver's array, and from there into `rebuilt`. */
static void send_there_and_back(const struct holder *giver, int rank, const struct holder receivers[],
                                const struct holder *rebuilt, struct random *random)
{
    for (size_t i = 0; i < redist_plan_pieces(giver->plan); i++) {
        const struct redist_piece *mine = redist_plan_piece(giver->plan, i);
        const struct holder *receiver = &receivers[redist_piece_peer(mine)];
        const struct redist_piece *theirs = piece_for(receiver->plan, rank);
        const size_t size = (size_t)redist_piece_elements(mine) * giver->view.element_size;
        const enum redist_order there = (enum redist_order)random_below(random, REDIST_ORDERS);
        const enum redist_order back = (enum redist_order)random_below(random, REDIST_ORDERS);
        char *packed = malloc(size);
        copy_piece(mine, giver, there, packed, false, random);
        copy_piece(theirs, receiver, there, packed, true, random);
        memset(packed, 0, size);
        copy_piece(theirs, receiver, back, packed, false, random);
        copy_piece(mine, rebuilt, back, packed, true, random);
        free(packed);
    }
}

static bool is_rebuilt(const struct holder *giver, const struct holder *rebuilt,
                       const struct strand strands[])
{
    unsigned char untouched[16];
    memset(untouched, UNTOUCHED, sizeof untouched);
    for (int64_t number = 0; number < layouts_cells(&layouts, strands); number++) {
        const struct cell cell = layouts_cell(&layouts, strands, number);
        if (memcmp(address_of(rebuilt, &cell), cell.is_owned ? address_of(giver, &cell) : untouched,
                   giver->view.element_size) != 0)
            return false;
    }
    return true;
}

/* Whole rows that are wider than a strip. */
static void widen(void)
{
    struct side *sides[] = {&layouts.givers, &layouts.receivers};
    layouts.length[layouts.dims] = 150;
    layouts.lower[layouts.dims] = 0;
    for (int i = 0; i < 2 * LAYOUT_RANKS; i++) {
        struct strand *strand = &sides[i % 2]->strands[i / 2][layouts.dims];
        *strand = (struct strand){BY_WHOLE, 1, .count = 150, .owned = 150};
        for (int32_t k = 0; k < strand->count; k++)
            strand->held[k] = k;
    }
    layouts.dims++;
}

TEST(a_receiver_packs_and_a_giver_unpacks_its_own_pieces)
{
    static const size_t sizes[] = {1, 4, 8, 16};
    struct random random = random_start();
    for (int round = 0; round < 600; round++) {
        struct holder holders[2][LAYOUT_RANKS] = {0};
        const size_t size = sizes[random_below(&random, 4)];
        draw(&random, false);
        if (layouts.dims == 1 && random_one_in(&random, 3))
            widen();
        CU_ASSERT_FATAL(plan_all(holders));
        for (int rank = 0; rank < layouts.receivers.ranks; rank++) {
            give_memory(&holders[1][rank], layouts.receivers.strands[rank], size, &random);
        }
        for (int rank = 0; rank < layouts.givers.ranks; rank++) {
            struct holder *giver = &holders[0][rank], rebuilt = {0};
            give_memory(giver, layouts.givers.strands[rank], size, &random);
            give_memory(&rebuilt, layouts.givers.strands[rank], size, &random);
            fill_giver(giver, rank);
            send_there_and_back(giver, rank, holders[1], &rebuilt, &random);
            CU_ASSERT_FATAL(is_rebuilt(giver, &rebuilt, layouts.givers.strands[rank]));
            free(rebuilt.memory);
        }
        free_holders(holders);
    }
}

static bool holds(const struct strand strands[], const struct cell *cell)
{
    for (int32_t dim = 0; dim < layouts.dims; dim++) {
        int32_t at = 0;
        while (at < strands[dim].count && strands[dim].held[at] != cell->global[dim])
            at++;
        if (at == strands[dim].count)
            return false;
    }
    return true;
}

static bool is_all_wanted(const struct strand strands[])
{
    for (int64_t number = 0; number < layouts_cells(&layouts, strands); number++) {
        const struct cell cell = layouts_cell(&layouts, strands, number);
        bool is_wanted = !cell.is_owned;
        for (int rank = 0; rank < layouts.receivers.ranks && !is_wanted; rank++)
            is_wanted = holds(layouts.receivers.strands[rank], &cell);
        if (!is_wanted)
            return false;
    }
    return true;
}

TEST(a_giver_knows_when_some_of_its_elements_go_to_nobody)
{
    struct random random = random_start();
    for (int unwanted = 0; unwanted < 1500;) {
        struct holder holders[2][LAYOUT_RANKS] = {0};
        draw(&random, true);
        struct strand *strand =
            &layouts.receivers.strands[random_below(&random, (size_t)layouts.receivers.ranks)]
                                      [random_below(&random, (size_t)layouts.dims)];
        if (strand->how != BY_INDICES || strand->owned == 0)
            continue;
        /* One index is lost, though the list stays as long. */
        strand->held[0] = strand->held[strand->count - 1];
        CU_ASSERT_FATAL(plan_all(holders));
        for (int rank = 0; rank < layouts.givers.ranks; rank++) {
            const bool expected = is_all_wanted(layouts.givers.strands[rank]);
            CU_ASSERT_FATAL(expected == redist_plan_sends_all(holders[0][rank].plan));
            unwanted += !expected;
        }
        free_holders(holders);
    }
}

/* Three receivers take every third index, or all, of a billion that two givers hold in long cycles. */
static bool sends_all_of_a_billion(int64_t stride, int64_t last)
{
    enum { LENGTH = 1000000000 };
    const struct redist_shape shapes[] = {{1, .length = {LENGTH / 2}}, {1, .length = {LENGTH / 2}}};
    const struct redist_side givers = {{.ranks = 2, 1, REDIST_DEALT, {LENGTH / 10}}, NULL, shapes};
    struct redist_part *parts[3];
    for (int rank = 0; rank < 3; rank++) {
        parts[rank] = redist_part_create();
        CU_ASSERT(redist_part_add_range(parts[rank], 0, rank % stride, last, stride, &error));
    }
    CU_ASSERT_FATAL(redist_rehearse(
        &rehearsal, (struct redist_side[]){givers, {{.callee = true, 3, 1}, parts, NULL}}, &error));
    const bool sends_all = redist_plan_sends_all(rehearsal.plans[REDIST_GIVER][1]);
    redist_rehearsal_clear(&rehearsal);
    for (int rank = 0; rank < 3; rank++)
        redist_part_release(parts[rank]);
    return sends_all;
}

TEST(a_giver_knows_that_without_visiting_its_elements)
{
    CU_ASSERT(sends_all_of_a_billion(1, 999999999) && sends_all_of_a_billion(3, 999999999));
    CU_ASSERT(!sends_all_of_a_billion(1, 999999998) && !sends_all_of_a_billion(3, 999999998));
    CU_ASSERT(!sends_all_of_a_billion(4, 999999999));
}

/* Takes an index from the first giver that lists some; or adds to them one that the next giver of that line
 * owns. */
static bool spoil(bool by_gap)
{
    for (int rank = 0; rank < layouts.givers.ranks; rank++) {
        struct strand *strand = &layouts.givers.strands[rank][0];
        const struct strand *other = &layouts.givers.strands[(rank + 1) % layouts.givers.ranks][0];
        if (strand->how != BY_INDICES || strand->ghosts || strand->owned == 0 || other->owned == 0 ||
            other == strand)
            continue;
        strand->held[strand->count] = other->held[0];
        strand->count = strand->owned += by_gap ? -1 : 1;
        return true;
    }
    return false;
}

TEST(a_gap_or_an_overlap_is_refused_by_its_element)
{
    struct random random = random_start();
    for (int refused = 0; refused < 200;) {
        struct holder holders[2][LAYOUT_RANKS] = {0};
        const bool by_gap = refused % 2;
        layouts_draw(&layouts, random_next(&random), 1, (int)random_between(&random, 2, 6), 3, false);
        const struct side before = layouts.givers;
        if (!spoil(by_gap))
            continue;
        int rank = 0;
        while (before.strands[rank][0].count == layouts.givers.strands[rank][0].count)
            rank++;
        char element[32];
        snprintf(element, sizeof element, "(%lld)",
                 (long long)layouts.givers.strands[rank][0].held[before.strands[rank][0].count - by_gap]);
        CU_ASSERT_FATAL(!plan_all(holders));
        if (!strstr(error.text, element))
            printf("%s is not in: %s\n", element, error.text);
        CU_ASSERT_FATAL(strstr(error.text, element) && strstr(error.text, "rank"));
        free_holders(holders);
        refused++;
    }
}
