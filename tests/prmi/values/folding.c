/* Folding the ranks' reduced results, against plain arithmetic. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "prmi/cohort/fault.h"
#include "prmi/wire/reduction.h"
#include "sidl/runtime/array/array.h"
#include "tests/support/random.h"
#include "tests/support/runner.h"

enum { MOST_RANKS = 40, LENGTH = 3 };

/* A method with a reduced array and a reduced result, and what its ranks gave. */
struct trial {
    struct sidl_param params[2];
    struct sidl_method method;
    struct sidl_buffer blocks[MOST_RANKS], faults;
    int ranks;
};

union number {
    int32_t narrow;
    int64_t wide;
    double real;
};

static void begin(struct trial *trial, uint8_t op, uint8_t kind)
{
    *trial =
        (struct trial){.params = {{"counts", SIDL_KIND_ARRAY, kind, 1, .mode = SIDL_MODE_OUT, .reduce = op},
                                  {"_retval", kind, .mode = SIDL_MODE_OUT, .reduce = op}},
                       .method = {.name = "tally", .params = trial->params, .count = 1}};
}

/* The next rank gives `value` as its result, and as the last of `length` elements, or a NULL array. */
static void give(struct trial *trial, union number value, int32_t length)
{
    const int32_t kind = trial->params[1].kind;
    const size_t size = sidl_array_element_size(kind);
    sidl_BaseInterface ex = NULL;
    struct sidl__array *array =
        length ? sidl_array_create(kind, 1, (int32_t[]){1}, &length, sidl_column_major_order) : NULL;
    if (array) {
        memset(sidl_array_first(array), 0, (size_t)length * size);
        memcpy((char *)sidl_array_first(array) + (size_t)(length - 1) * size, &value, size);
    }
    prmi_reductions_put(&trial->method, (void *[]){&array, &value}, &trial->blocks[trial->ranks++], &ex);
    CU_ASSERT_FATAL(!ex);
    sidl__array_deleteRef(array);
}

/* Folds some ranks, at odd addresses. With `random`, ranges of them are folded first, to any depth. */
static void fold(struct trial *trial, int from, int end, struct random *random, struct sidl_buffer *to)
{
    struct sidl_buffer shares = {0};
    sidl_put_u8(&shares, 0);
    for (int rank = from, count; rank < end; rank += count) {
        struct sidl_buffer early = {0};
        count = random && rank > from ? (int)random_between(random, 1, end - rank) : 1;
        if (count > 1)
            fold(trial, rank, rank + count, random, &early);
        const struct sidl_buffer *block = count > 1 ? &early : &trial->blocks[rank];
        sidl_put_u32(&shares, (uint32_t)rank);
        sidl_put_block(&shares, block->data, block->size);
        sidl_buffer_free(&early);
    }
    prmi_reductions_fold(sidl_reader_of(shares.data + 1, shares.size - 1), to, &trial->faults);
    sidl_buffer_free(&shares);
}

/* Ends the trial. The array's last element and the result must both be `expected`, unless it is NULL: then
 * there must be a fault with those words. */
static void expect(struct trial *trial, struct random *random, const union number *expected,
                   const char *words)
{
    const size_t size = sidl_array_element_size(trial->params[1].kind);
    struct sidl_buffer folded = {0};
    sidl_put_u8(&folded, 0);
    fold(trial, 0, trial->ranks, random, &folded);
    if (expected) {
        sidl_BaseInterface ex = NULL;
        struct sidl__array *array = NULL;
        union number result;
        CU_ASSERT_FATAL(!prmi_faulty(&trial->faults));
        prmi_reductions_get(&trial->method, (void *[]){&array, &result},
                            sidl_reader_of(folded.data + 1, folded.size - 1), &ex);
        CU_ASSERT_FATAL(!ex && memcmp(&result, expected, size) == 0);
        CU_ASSERT_FATAL(memcmp((char *)sidl_array_first(array) + (LENGTH - 1) * size, expected, size) == 0);
        sidl__array_deleteRef(array);
    } else {
        CU_ASSERT_FATAL(folded.size == 1 &&
                        memmem(trial->faults.data, trial->faults.size, words, strlen(words)));
    }
    for (int rank = 0; rank < trial->ranks; rank++)
        sidl_buffer_free(&trial->blocks[rank]);
    sidl_buffer_free(&trial->faults);
    sidl_buffer_free(&folded);
}

TEST(real_sums_and_products_go_in_rank_order)
{
    struct random random = random_start();
    for (int round = 0; round < 300; round++) {
        const bool is_sum = round % 2;
        struct trial trial;
        union number total = {.real = is_sum ? 0 : 1};
        begin(&trial, is_sum ? SIDL_REDUCE_SUM : SIDL_REDUCE_PROD, SIDL_KIND_DOUBLE);
        CU_ASSERT(!prmi_reductions_can_group(&trial.method));
        for (int64_t left = random_between(&random, 1, MOST_RANKS); left > 0; left--) {
            const double value = (random_fraction(&random) - 0.5) * (double)random_between(&random, 1, 999);
            give(&trial, (union number){.real = value}, LENGTH);
            total.real = is_sum ? total.real + value : total.real * value;
        }
        expect(&trial, NULL, &total, NULL);
    }
}

TEST(extremes_are_the_same_however_the_ranks_are_grouped)
{
    const double values[] = {0.0, -0.0, 1.5, -1.5, 0x1p-1074, -3, INFINITY, -INFINITY, NAN, -NAN};
    struct random random = random_start();
    for (int round = 0; round < 2000; round++) {
        const bool is_minimum = round % 2;
        const size_t choices = (size_t)random_between(&random, 2, sizeof values / sizeof *values);
        struct trial trial;
        union number best = {0};
        begin(&trial, is_minimum ? SIDL_REDUCE_MIN : SIDL_REDUCE_MAX, SIDL_KIND_DOUBLE);
        CU_ASSERT(prmi_reductions_can_group(&trial.method));
        for (int64_t left = random_between(&random, 1, 9); left > 0; left--) {
            const double value = values[random_below(&random, choices)];
            if (!trial.ranks ||
                (!isnan(best.real) && !(is_minimum ? value >= best.real : value <= best.real)))
                best.real = value;
            give(&trial, (union number){.real = value}, LENGTH);
        }
        expect(&trial, &random, &best, NULL);
    }
}

/* A long double holds every 64-bit integer on the machines where it is wider than a double. */
TEST(integer_totals_are_exact_or_refused)
{
    if (sizeof(long double) <= sizeof(double))
        test_skip("long double is too narrow");
    struct random random = random_start();
    for (int round = 0; round < 20000; round++) {
        const bool is_sum = round % 2, is_wide = round / 2 % 2;
        const int64_t most = is_wide ? INT64_MAX : INT32_MAX;
        const int64_t values[] = {most, -most, -most - 1, most / 2 + 1, -most / 2 - 1, 2, -2, 1, -1, -1, 0};
        struct trial trial;
        long double product = 1, highs = 0, lows = 0;
        begin(&trial, is_sum ? SIDL_REDUCE_SUM : SIDL_REDUCE_PROD, is_wide ? SIDL_KIND_LONG : SIDL_KIND_INT);
        for (int64_t left = random_between(&random, 1, 6); left > 0; left--) {
            const int64_t value = values[random_below(&random, sizeof values / sizeof *values)];
            const int64_t low = value % 1024;
            product *= value;
            highs += value - low;
            lows += low;
            give(&trial, is_wide ? (union number){.wide = value} : (union number){(int32_t)value}, LENGTH);
        }
        const long double total = is_sum ? highs + lows : product;
        if (total > most || total < -most - 1)
            expect(&trial, NULL, NULL, "of element 2 (from 0, in column order) overflows");
        else
            expect(&trial, NULL,
                   is_wide ? &(union number){.wide = (int64_t)total} : &(union number){(int32_t)total}, NULL);
    }
}

TEST(null_arrays_take_no_part_and_other_lengths_are_refused_by_rank)
{
    struct random random = random_start();
    for (int round = 0; round < 100; round++) {
        struct trial trial;
        begin(&trial, SIDL_REDUCE_OR, SIDL_KIND_INT);
        for (int rank = 0; rank < 9; rank++)
            give(&trial, (union number){rank == 3 ? 8 : rank == 7},
                 rank == 3   ? LENGTH
                 : rank == 7 ? LENGTH + round % 2
                             : 0);
        expect(&trial, &random, round % 2 ? NULL : &(union number){9},
               "'counts': callee rank 7 gives other lengths than rank 3");
    }
}

TEST(a_share_that_is_cut_short_is_refused)
{
    for (size_t cut = 1;; cut++) {
        struct trial trial;
        begin(&trial, SIDL_REDUCE_SUM, SIDL_KIND_INT);
        give(&trial, (union number){1}, LENGTH);
        give(&trial, (union number){1}, LENGTH);
        const size_t left = trial.blocks[cut % 2].size -= cut;
        expect(&trial, NULL, NULL, "damaged");
        if (left == 0)
            return;
    }
}
