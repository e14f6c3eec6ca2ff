/* planner WORK: the time and memory of planning, with no transport. */
#include <malloc.h>
#include <string.h>

#include "bench/measure.h"
#include "redistrib/exchange/exchange.h"
#include "redistrib/exchange/rehearsal.h"

enum {
    ROUNDS = 11,
    GRID = 100,
    GIVEN_BLOCK = 64,
    RECEIVED_BLOCK = 100,
    COPY_BYTES = 16 << 20,
    FEW_INDICES = 400000
};

static struct redist_error error;

static int64_t count_elements(const struct redist_plan *plan)
{
    int64_t elements = 0;
    for (size_t i = 0; i < redist_plan_pieces(plan); i++)
        elements += redist_piece_elements(redist_plan_piece(plan, i));
    return elements;
}

/* The indices that a place in the grid gets of a dimension, if they are dealt GIVEN_BLOCK at a time. */
static int64_t dealt_length(int64_t length, int place)
{
    const int64_t blocks = (length + GIVEN_BLOCK - 1) / GIVEN_BLOCK;
    return (blocks + GRID - 1 - place) / GRID * GIVEN_BLOCK -
           ((blocks - 1) % GRID == place ? blocks * GIVEN_BLOCK - length : 0);
}

/* Makes a rank's stand, and adds it to a survey. */
static void join(struct redist_survey *survey, struct redist_stand *stand, enum redist_role role,
                 int32_t rank, int64_t length)
{
    const int64_t block = role == REDIST_GIVER ? GIVEN_BLOCK : RECEIVED_BLOCK;
    struct redist_member member = {role,         role == REDIST_RECEIVER, GRID * GRID,  2,
                                   REDIST_DEALT, {block, block},          {GRID, GRID}, .rank = rank};
    struct redist_survey own;
    if (role == REDIST_GIVER)
        member.shape = (struct redist_shape){
            2, true, .length = {dealt_length(length, rank / GRID), dealt_length(length, rank % GRID)},
            .global_upper = {length - 1, length - 1}};
    require(redist_stand_make(stand, &member, &error), error.text);
    redist_survey_take(&own, stand);
    redist_survey_merge(survey, &own);
}

/* Times the first giver's survey, the terms, and its plan. The other ranks' surveys are their own work. */
static double plan_blocks(int64_t length)
{
    struct redist_survey givers = {0};
    struct redist_survey receivers = {0};
    struct redist_stand stand;
    for (int32_t rank = 0; rank < GRID * GRID; rank++) {
        join(&receivers, &stand, REDIST_RECEIVER, rank, length);
        if (rank > 0)
            join(&givers, &stand, REDIST_GIVER, rank, length);
    }

    struct redist_terms terms;
    struct redist_exchange exchange = {&stand, .terms = &terms};
    struct redist_mail answers = {0};
    struct redist_mail notes = {0};
    const double start = now();
    join(&givers, &stand, REDIST_GIVER, 0, length);
    require(redist_terms_make(&terms, (const struct redist_survey *[]){&givers, &receivers}, NULL, &error) &&
                redist_exchange_step(&exchange, &answers, &notes, &error),
            error.text);
    const double seconds = now() - start;
    require(redist_terms_rounds(&terms) == 0, "regular layouts should need no directory");
    require(count_elements(exchange.plan) == dealt_length(length, 0) * dealt_length(length, 0),
            "the plan does not send the rank's whole block");
    redist_exchange_clear(&exchange);
    return seconds;
}

static void bench_regular(const char *work)
{
    char *from = allocate(COPY_BYTES, 1);
    char *to = allocate(COPY_BYTES, 1);
    for (int round = 0; round <= ROUNDS; round++) {
        memset(from, round + 1, COPY_BYTES);
        const double million = plan_blocks(1000000);
        const double billion = plan_blocks(1000000000);
        const double start = now();
        memcpy(to, from, COPY_BYTES);
        const double copy = now() - start;
        require(memcmp(to, from, COPY_BYTES) == 0, "the copy is wrong");
        if (round > 0) {
            print_sample(work, "million", million);
            print_sample(work, "billion", billion);
            print_sample(work, "memcpy", copy);
        }
    }
    free(from);
    free(to);
}

/* Deals a shuffle of 0..count-1 to two ranks. */
static void deal_shuffled(int64_t count, struct redist_part *parts[2])
{
    int64_t *indices = allocate((size_t)count, sizeof *indices);
    for (int64_t i = 0; i < count; i++) {
        const int64_t other = lrand48() % (i + 1);
        indices[i] = indices[other];
        indices[other] = i;
    }
    for (int rank = 0; rank < 2; rank++) {
        const struct redist_indices half = {indices + rank * count / 2, count / 2, 1, false};
        parts[rank] = redist_part_create();
        require(redist_part_set(parts[rank], 0, REDIST_LISTED, 0, &error) &&
                    redist_part_add_indices(parts[rank], 0, &half, &error),
                error.text);
    }
    free(indices);
}

static double heap_in_use(void)
{
    const struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd);
}

/* All four ranks plan in turn. The memory is what their plans hold. */
static void plan_lists(const char *way, int64_t count)
{
    struct redist_part *parts[4];
    deal_shuffled(count, parts);
    deal_shuffled(count, parts + 2);
    const struct redist_shape shapes[] = {{1, .length = {count / 2}}, {1, .length = {count / 2}}};
    const struct redist_side sides[] = {
        {{.ranks = 2, .dims = 1}, parts, shapes},
        {{.callee = true, .ranks = 2, .dims = 1, .otherwise = REDIST_DEALT}, parts + 2, NULL}};
    struct redist_rehearsal rehearsal;
    const double before = heap_in_use();
    const double start = now();
    require(redist_rehearse(&rehearsal, sides, &error), error.text);
    print_sample("plan-lists", way, now() - start);
    print_sample("plan-lists-memory", way, heap_in_use() - before);
    for (int i = 0; i < 4; i++)
        require(count_elements(rehearsal.plans[i / 2][i % 2]) == count / 2,
                "a plan does not move its rank's whole list");
    redist_rehearsal_clear(&rehearsal);
    for (int i = 0; i < 4; i++)
        redist_part_release(parts[i]);
}

int main(int argc, char **argv)
{
    require(argc == 2, "usage: planner plan-regular|plan-lists");
    if (strcmp(argv[1], "plan-regular") == 0) {
        bench_regular(argv[1]);
        return 0;
    }
    for (int round = 0; round < ROUNDS; round++) {
        plan_lists("short", FEW_INDICES);
        plan_lists("long", 10 * FEW_INDICES);
    }
    return 0;
}
