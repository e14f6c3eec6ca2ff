/* planner WORK: the time and memory of planning, with no transport. */
#include <malloc.h>
#include <string.h>

#include "bench/measure.h"
#include "redistrib/exchange/rehearsal.h"

enum { ROUNDS = 11, GRID = 100, COPY_BYTES = 16 << 20, FEW_INDICES = 400000 };

static struct redist_error error;

/* Plans rank 0's giving, and returns the elements that it would send. *bytes is the memory that this holds.
 */
static int64_t plan(int32_t dims, const struct redist_side *givers, const struct redist_side *receivers,
                    size_t *bytes)
{
    const struct mallinfo2 before = mallinfo2();
    struct redist_exchange *exchange = redist_exchange_create(dims, givers, receivers, &error);
    require(exchange, error.text);
    struct redist_plan *made = redist_plan_create(exchange, REDIST_GIVER, 0, &error);
    require(made, error.text);
    const struct mallinfo2 after = mallinfo2();
    *bytes = after.uordblks + after.hblkhd - before.uordblks - before.hblkhd;
    int64_t elements = 0;
    for (size_t i = 0; i < redist_plan_pieces(made); i++)
        elements += redist_piece_elements(redist_plan_piece(made, i));
    redist_plan_free(made);
    redist_exchange_free(exchange);
    return elements;
}

static double plan_blocks(int64_t length)
{
    const int64_t blocks = (length + 63) / 64;
    const int64_t own =
        (blocks + GRID - 1) / GRID * 64 - ((blocks - 1) % GRID == 0 ? blocks * 64 - length : 0);
    static struct redist_shape shapes[GRID * GRID];
    for (int rank = 0; rank < GRID * GRID; rank++) {
        shapes[rank] = (struct redist_shape){2, true, .global_upper = {length - 1, length - 1}};
        for (int dim = 0; dim < 2; dim++) {
            const int place = dim ? rank % GRID : rank / GRID;
            shapes[rank].length[dim] = (blocks + GRID - 1 - place) / GRID * 64 -
                                       ((blocks - 1) % GRID == place ? blocks * 64 - length : 0);
        }
    }
    const struct redist_side givers = {false,    GRID * GRID,         NULL, shapes, REDIST_DEALT,
                                       {64, 64}, .grid = {GRID, GRID}};
    const struct redist_side receivers = {true,       GRID * GRID,         NULL, NULL, REDIST_DEALT,
                                          {100, 100}, .grid = {GRID, GRID}};
    size_t bytes;
    const double start = now();
    const int64_t elements = plan(2, &givers, &receivers, &bytes);
    const double seconds = now() - start;
    require(elements == own * own, "the plan does not send the rank's whole block");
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

static void plan_lists(const char *way, int64_t count)
{
    struct redist_part *parts[4];
    deal_shuffled(count, parts);
    deal_shuffled(count, parts + 2);
    const struct redist_shape shapes[] = {{1, .length = {count / 2}}, {1, .length = {count / 2}}};
    const struct redist_side givers = {false, 2, (const struct redist_part *const *)parts, .shapes = shapes};
    const struct redist_side receivers = {true, 2, (const struct redist_part *const *)parts + 2,
                                          .otherwise = REDIST_DEALT};
    size_t bytes;
    const double start = now();
    const int64_t elements = plan(1, &givers, &receivers, &bytes);
    print_sample("plan-lists", way, now() - start);
    print_sample("plan-lists-memory", way, (double)bytes);
    require(elements == count / 2, "the plan does not send the rank's whole list");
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
