/* Copies from one array straight into another, with rows that are long enough to be streamed; and damaged
 * outlines. */
#include <stdlib.h>
#include <string.h>

#include "redistrib/exchange/rehearsal.h"
#include "redistrib/plan/outline.h"
#include "tests/support/random.h"
#include "tests/support/runner.h"

enum { LONGEST = 700, UNTOUCHED = 0x5a, MARGIN = 4096 };

/* Rank 0 of two. Its matrix has all of the second dimension. */
struct end {
    int64_t rows[LONGEST], lengths[2];
    struct redist_view view;
    unsigned char *memory;
    size_t bytes;
};

struct pair {
    struct end ends[2];
    struct redist_part *parts[2][2];
    struct redist_rehearsal rehearsal;
    struct redist_end bound[2];
    enum redist_order order;
};

static char scratch[REDIST_SCRATCH_BYTES];

/* In either order, at any alignment, sometimes padded or strided. */
static void give_memory(struct end *end, size_t size, struct random *random)
{
    const bool is_row_major = random_one_in(random, 3);
    const int64_t step = random_one_in(random, 5) ? 2 : 1;
    end->view = (struct redist_view){.element_size = size, .streaming = !random_one_in(random, 4)};
    end->view.stride[is_row_major] = step;
    end->view.stride[!is_row_major] = step * end->lengths[is_row_major] + random_between(random, 0, 3);
    end->bytes =
        (size_t)(end->view.stride[!is_row_major] * end->lengths[!is_row_major]) * size + 2 * (size_t)MARGIN;
    end->memory = memset(malloc(end->bytes), UNTOUCHED, end->bytes);
    end->view.first = end->memory + MARGIN - random_below(random, 16) * (size < 8 ? size : 8);
}

static unsigned char *element(const struct end *end, int64_t row, int64_t column)
{
    return (unsigned char *)end->view.first +
           (size_t)(row * end->view.stride[0] + column * end->view.stride[1]) * end->view.element_size;
}

/* The rows are dealt in blocks, or listed in stretches that are dealt at random. */
static void deal(struct pair *pair, int role, int64_t rows, int64_t columns, struct random *random)
{
    static const int64_t blocks[] = {1, 3, 17, 64, 100, 350};
    const int64_t block = blocks[random_below(random, 6)];
    const bool is_listed = random_one_in(random, 3);
    int64_t held[2][LONGEST], counts[2] = {0};
    struct redist_error error;
    for (int64_t row = 0, owner = 0; row < rows; row++) {
        held[owner][counts[owner]++] = row;
        owner ^= is_listed ? random_one_in(random, (size_t)block + 1) : (row + 1) % block == 0;
    }
    for (int rank = 0; rank < 2; rank++) {
        struct redist_part *part = pair->parts[role][rank] = redist_part_create();
        CU_ASSERT_FATAL(
            redist_part_set(part, 0, is_listed ? REDIST_LISTED : REDIST_CYCLIC, is_listed ? 0 : block,
                            &error) &&
            (!is_listed ||
             redist_part_add_indices(part, 0, &(struct redist_indices){held[rank], counts[rank], 1, false},
                                     &error)) &&
            redist_part_set(part, 1, REDIST_ALL, 0, &error) &&
            redist_part_set_bounds(part, 0, 0, rows - 1, &error));
    }
    pair->ends[role] = (struct end){.lengths = {counts[0], columns}};
    memcpy(pair->ends[role].rows, held[0], (size_t)counts[0] * sizeof **held);
}

static void draw(struct pair *pair, int64_t most_columns, struct random *random)
{
    static const size_t sizes[] = {1, 4, 8, 16};
    const int64_t rows = random_between(random, 1, LONGEST),
                  columns = random_between(random, 1, most_columns);
    const size_t size = sizes[random_below(random, 4)];
    struct redist_error error;
    for (int role = 0; role < 2; role++) {
        deal(pair, role, rows, columns, random);
        give_memory(&pair->ends[role], size, random);
    }
    const int64_t own = pair->ends[0].lengths[0];
    const struct redist_shape shapes[] = {{2, .length = {own, columns}},
                                          {2, .length = {rows - own, columns}}};
    const struct redist_side sides[] = {{{.ranks = 2, .dims = 2}, pair->parts[0], shapes},
                                        {{.callee = true, 2, 2, REDIST_DEALT}, pair->parts[1], NULL}};
    CU_ASSERT_FATAL(redist_rehearse(&pair->rehearsal, sides, &error));
    for (int role = 0; role < 2; role++)
        pair->bound[role] =
            (struct redist_end){redist_plan_piece(pair->rehearsal.plans[role][0], 0), &pair->ends[role].view};
    pair->order = redist_order_towards(pair->rehearsal.plans[0][0], &pair->ends[0].view,
                                       random_one_in(random, 2) ? REDIST_FIRST_FASTEST : REDIST_LAST_FASTEST);
}

static void clear(struct pair *pair)
{
    redist_rehearsal_clear(&pair->rehearsal);
    for (int role = 0; role < 2; role++) {
        free(pair->ends[role].memory);
        redist_part_release(pair->parts[role][0]);
        redist_part_release(pair->parts[role][1]);
    }
}

/* Wipes what must have arrived, so that nothing else may differ from a new array. */
static bool has_just_its_elements(const struct end *from, const struct end *to)
{
    const size_t size = to->view.element_size;
    bool is_right = true;
    for (int64_t i = 0, k = 0; i < to->lengths[0]; i++) {
        while (k < from->lengths[0] && from->rows[k] < to->rows[i])
            k++;
        for (int64_t j = 0; k < from->lengths[0] && from->rows[k] == to->rows[i] && j < to->lengths[1]; j++) {
            is_right &= memcmp(element(to, i, j), element(from, k, j), size) == 0;
            memset(element(to, i, j), UNTOUCHED, size);
        }
    }
    return is_right && *to->memory == UNTOUCHED && memcmp(to->memory, to->memory + 1, to->bytes - 1) == 0;
}

TEST(long_rows_arrive_whole_and_nothing_beside_them_is_written)
{
    struct random random = random_start();
    for (int round = 0; round < 400; round++) {
        struct pair pair;
        draw(&pair, round % 4 ? 12 : 400, &random);
        for (size_t at = 0; at + 8 <= pair.ends[0].bytes; at += 8)
            memcpy(pair.ends[0].memory + at, &(uint64_t){random_next(&random)}, 8);
        const int64_t elements = redist_piece_elements(pair.bound[0].piece);
        for (int64_t start = 0, chunk; start < elements; start += chunk) {
            chunk = random_between(&random, 1, elements - start);
            redist_copy(pair.bound[0], pair.bound[1], pair.order, start, chunk, scratch);
        }
        CU_ASSERT_FATAL(has_just_its_elements(&pair.ends[0], &pair.ends[1]));
        clear(&pair);
    }
}

static bool has_clean_margins(const struct end *end, struct redist_memory memory)
{
    for (const unsigned char *at = end->memory; at < end->memory + end->bytes; at++)
        if (*at != UNTOUCHED && (size_t)(at - (unsigned char *)memory.start) >= memory.size)
            return false;
    return true;
}

TEST(a_damaged_outline_is_refused_or_stays_within_its_array)
{
    static const int64_t changes[] = {1, -1, 2, 100, -100, INT32_MAX, INT64_MAX, INT64_MIN};
    struct random random = random_start();
    int refused = 0, taken = 0;
    for (int round = 0; round < 3000; round++) {
        struct pair pair;
        struct sidl_buffer outline = {0};
        draw(&pair, 3, &random);
        memset(pair.ends[0].memory, 0, pair.ends[0].bytes);
        CU_ASSERT_FATAL(redist_outline_put(&outline, pair.bound[1], SIZE_MAX));
        unsigned char *at = outline.data + random_below(&random, outline.size / 4 - 1) * 4;
        uint64_t word;
        memcpy(&word, at, sizeof word);
        word += (uint64_t)changes[random_below(&random, 8)];
        memcpy(at, &word, sizeof word);
        const struct redist_memory memory = redist_memory_of(pair.bound[1]);
        struct sidl_reader reader = sidl_reader_of(outline.data, outline.size);
        struct redist_view view = {.element_size = pair.ends[1].view.element_size};
        struct redist_plan *plan = redist_outline_get(&reader, pair.bound[0].piece, memory, &view);
        if (plan)
            redist_copy(pair.bound[0], (struct redist_end){redist_plan_piece(plan, 0), &view}, pair.order, 0,
                        redist_piece_elements(pair.bound[0].piece), scratch);
        CU_ASSERT_FATAL(has_clean_margins(&pair.ends[1], memory));
        *(plan ? &taken : &refused) += 1;
        redist_plan_release(plan);
        sidl_buffer_free(&outline);
        clear(&pair);
    }
    CU_ASSERT(refused > 100 && taken > 100);
}
