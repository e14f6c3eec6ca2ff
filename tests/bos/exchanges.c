/* The exchanges within a cohort. `exchanges WAY` checks seeded ones against an oracle, where WAY is "mpi",
 * "serial", "user" or "scope". `exchanges crowd` measures those of connecting, as rank 0 of 10,000. */
#include <prmi.h>
#include <stdlib.h>
#include <sys/param.h>

#include "exchanges_Context_Impl.h"
#include "prmi/cohort/fault.h"
#include "prmi/cohort/mpi/context.h"
#include "prmi/tree/build.h"
#include "sidl/runtime/marshal/codec.h"
#include "sidl/runtime/object/object.h"
#include "sidl/runtime/object/raise.h"
#include "sidl/runtime/rmi/references.h"
#include "sidl_BaseException.h"
#include "sidl_prmi_SerialParallelContext.h"
#include "tests/support/random.h"
#include "tests/support/require.h"

#define SELF SIDL_UNUSED exchanges_Context self

enum { ROUNDS = 72, MOST_RANKS = 8, ROUND_BYTES = 4 << 20, CROWD = 10000, URL_BYTES = 43 };
enum kind { GATHER, BROADCAST, ANY, AGREE, SUM, COLLECT, KINDS };

/* What the user's context passes its calls on to. Without one it is the crowd's rank 0. */
static sidl_prmi_ParallelContext inner;
static size_t largest_request;

void impl_exchanges_Context_initialize(SELF, sidl_BaseInterface *ex)
{
    *ex = NULL;
}

void impl_exchanges_Context_finalize(SELF, sidl_BaseInterface *ex)
{
    *ex = NULL;
}

void impl_exchanges_Context_barrier(SELF, sidl_BaseInterface *ex)
{
    sidl_prmi_ParallelContext_barrier(inner, ex);
}

int32_t impl_exchanges_Context_getRank(SELF, sidl_BaseInterface *ex)
{
    *ex = NULL;
    return inner ? sidl_prmi_ParallelContext_getRank(inner, ex) : 0;
}

int32_t impl_exchanges_Context_getSize(SELF, sidl_BaseInterface *ex)
{
    *ex = NULL;
    return inner ? sidl_prmi_ParallelContext_getSize(inner, ex) : CROWD;
}

sidl_bool impl_exchanges_Context_isThreadSafe(SELF, sidl_BaseInterface *ex)
{
    *ex = NULL;
    return FALSE;
}

/* The crowd's other ranks give zeros. */
struct sidl_char__array *impl_exchanges_Context_allGather(SELF, struct sidl_char__array *mine,
                                                          sidl_BaseInterface *ex)
{
    static char answer[ROUND_BYTES];
    static size_t dirty;
    if (inner)
        return sidl_prmi_ParallelContext_allGather(inner, mine, ex);
    *ex = NULL;
    const size_t length = (size_t)sidlLength(mine, 0);
    REQUIRE(length * CROWD <= sizeof answer);
    largest_request = MAX(largest_request, length * CROWD);
    memset(answer, 0, dirty);
    memcpy(answer, mine->d_firstElement, dirty = length);
    return sidl_char__array_borrow(answer, 1, &(int32_t){0}, &(int32_t){(int32_t)length * CROWD - 1},
                                   &(int32_t){1});
}

static void fill(struct sidl_buffer *bytes, size_t size, uint64_t seed)
{
    struct random random = {seed};
    for (size_t i = 0; i < size; i += sizeof seed)
        sidl_put(bytes, &(uint64_t){random_next(&random)}, MIN(size - i, sizeof seed));
}

static bool are_equal(const struct sidl_buffer *a, const struct sidl_buffer *b)
{
    return a->size == b->size && (a->size == 0 || memcmp(a->data, b->data, a->size) == 0);
}

/* Takes the exception. */
static void expect_raised(sidl_BaseInterface thrown, const char *type, const char *words)
{
    sidl_BaseInterface ex;
    REQUIRE(SIDL_CATCH(thrown, type));
    char *note = sidl_BaseException_getNote((sidl_BaseException)thrown, &ex);
    REQUIRE(strstr(note, words));
    free(note);
    sidl_release(thrown);
}

/* All ranks draw the same script, so each knows what all must get. */
struct script {
    enum kind kind;
    struct sidl_buffer bytes[MOST_RANKS];
    bool fails[MOST_RANKS];
};

static struct script draw_script(struct random *random, int round, int32_t ranks)
{
    struct script script = {.kind = (enum kind)(round % KINDS)};
    const bool takes_rounds = round < KINDS;
    const bool has_failures = !takes_rounds && random_one_in(random, 3);
    for (int32_t rank = 0; rank < ranks; rank++) {
        size_t size =
            random_one_in(random, 2) ? 0 : random_below(random, (size_t)1 << random_below(random, 17));
        if (takes_rounds && rank % 2 == 0)
            size += ROUND_BYTES / (size_t)ranks + 1;
        if (script.kind == SUM)
            size = (size_t)(round / KINDS % (PRMI_MOST_SUMS + 1)) * sizeof(uint64_t);
        fill(&script.bytes[rank], size, random_next(random));
        for (size_t i = 0; script.kind == COLLECT && i < size; i++)
            script.bytes[rank].data[i] |= 1;
        script.fails[rank] = has_failures && random_one_in(random, 2);
    }
    return script;
}

static void write_sums(const struct script *script, int32_t ranks, struct sidl_buffer *expected)
{
    for (size_t at = 0; at < script->bytes[0].size; at += sizeof(uint64_t)) {
        uint64_t sum = 0;
        for (int32_t rank = 0; rank < ranks; rank++)
            sum += sidl_get_u64(&(struct sidl_reader){script->bytes[rank].data + at, sizeof sum, false});
        sidl_put_u64(expected, sum);
    }
}

static void write_expected(const struct script *script, int32_t ranks, bool is_root,
                           struct sidl_buffer *expected)
{
    bool holds = script->kind == AGREE;
    for (int32_t rank = 0; rank < ranks; rank++) {
        holds |= script->bytes[rank].size > 0;
        if (script->kind == GATHER)
            sidl_put_block(expected, script->bytes[rank].data, script->bytes[rank].size);
        else if (script->kind == COLLECT && is_root)
            sidl_put(expected, script->bytes[rank].data, script->bytes[rank].size);
    }
    if (script->kind == BROADCAST)
        sidl_put(expected, script->bytes[0].data, script->bytes[0].size);
    else if (script->kind == SUM)
        write_sums(script, ranks, expected);
    else if (script->kind == COLLECT && is_root)
        sidl_put_u8(expected, 0);
    else if (script->kind == ANY || script->kind == AGREE)
        sidl_put_u8(expected, holds);
}

static void take_part(const struct prmi_cohort *cohort, enum kind kind, const struct sidl_buffer *mine,
                      struct sidl_buffer *got, sidl_BaseInterface *ex)
{
    bool has_succeeded;
    if (kind == GATHER) {
        has_succeeded = prmi_cohort_gather(cohort, mine->data, mine->size, got, ex);
    } else if (kind == BROADCAST) {
        sidl_put(got, mine->data, mine->size);
        has_succeeded = prmi_cohort_broadcast(cohort, got, ex);
    } else if (kind == COLLECT) {
        char *text = strndup(mine->size ? (const char *)mine->data : "", mine->size);
        has_succeeded = prmi_cohort_collect(cohort, text, got, ex);
        free(text);
    } else if (kind == SUM) {
        sidl_put(got, mine->data, mine->size);
        has_succeeded = prmi_cohort_sum(cohort, (void *)got->data, (int)(got->size / sizeof(uint64_t)), ex);
    } else {
        has_succeeded =
            kind == ANY ? prmi_cohort_any(cohort, mine->size > 0, ex) : prmi_cohort_agree(cohort, ex);
        sidl_put_u8(got, has_succeeded);
    }
    REQUIRE(*ex ? !has_succeeded : has_succeeded || kind == ANY);
}

static void play_round(const struct prmi_cohort *cohort, struct random *random, int round)
{
    struct script script = draw_script(random, round, cohort->size);
    struct sidl_buffer got = {0}, expected = {0};
    sidl_BaseInterface ex = NULL;
    /* A rank that has failed may have taken another path. */
    const enum kind other = (enum kind)random_below(random, KINDS);
    if (script.fails[cohort->rank])
        sidl_raise(&ex, PRMI_LAYOUT_EXCEPTION, "rank %d%*s.", cohort->rank, round * (cohort->rank + 1), "");
    take_part(cohort, ex ? other : script.kind, &script.bytes[cohort->rank], &got, &ex);
    int32_t lowest = 0;
    while (lowest < cohort->size && !script.fails[lowest])
        lowest++;
    if (lowest < cohort->size) {
        sidl_buffer_printf(&expected, "rank %d%*s.", lowest, round * (lowest + 1), "");
        expect_raised(ex, PRMI_LAYOUT_EXCEPTION, sidl_buffer_text(&expected));
    } else {
        write_expected(&script, cohort->size, cohort->rank == 0, &expected);
        REQUIRE(!ex && are_equal(&got, &expected));
    }
    for (int32_t rank = 0; rank < cohort->size; rank++)
        sidl_buffer_free(&script.bytes[rank]);
    sidl_buffer_free(&got);
    sidl_buffer_free(&expected);
}

/* Each is raised on all ranks, and leaves the cohort fit for more. */
static void check_refusals(const struct prmi_cohort *cohort)
{
    const bool is_last = cohort->rank == cohort->size - 1;
    struct sidl_buffer bytes = {.failed = is_last};
    sidl_BaseInterface ex = NULL;
    prmi_cohort_broadcast(cohort, &bytes, &ex);
    expect_raised(ex, "sidl.MemAllocException", "out of memory");
    sidl_buffer_free(&bytes);

    /* The sizes are refused before any byte is read. */
    ex = NULL;
    prmi_cohort_gather(cohort, "", (size_t)1 << 30, &bytes, &ex);
    expect_raised(ex, "sidl.MemAllocException", "at most 2 GiB");
    ex = NULL;
    prmi_cohort_broadcast(cohort, &(struct sidl_buffer){.data = (unsigned char *)"", .size = (size_t)1 << 32},
                          &ex);
    expect_raised(ex, "sidl.MemAllocException", "at most 2 GiB");

    ex = NULL;
    bytes.failed = is_last; /* it cannot grow */
    prmi_cohort_gather(cohort, "x", 1, &bytes, &ex);
    expect_raised(ex, "sidl.MemAllocException", "out of memory");
}

static void check_mismatches(const struct prmi_cohort *cohort)
{
    const bool is_last = cohort->rank == cohort->size - 1;
    struct sidl_buffer bytes = {0};
    uint64_t values[PRMI_MOST_SUMS + 1] = {0};
    sidl_BaseInterface ex = NULL;
    prmi_cohort_sum(cohort, values, 1 + is_last, &ex);
    expect_raised(ex, PRMI_MISMATCH_EXCEPTION, "different collective functions");
    ex = NULL;
    prmi_cohort_sum(cohort, values, PRMI_MOST_SUMS + is_last, &ex);
    expect_raised(ex, PRMI_USAGE_EXCEPTION, "at most 8 values");

    static const enum kind pairs[][2] = {{GATHER, AGREE},     {BROADCAST, AGREE}, {ANY, BROADCAST},
                                         {BROADCAST, GATHER}, {SUM, AGREE},       {COLLECT, GATHER}};
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
        ex = NULL;
        take_part(cohort, pairs[i][!is_last], &(struct sidl_buffer){0}, &bytes, &ex);
        expect_raised(ex, PRMI_MISMATCH_EXCEPTION, "different collective functions");
        sidl_buffer_free(&bytes);
    }
}

/* As a vote on a tree in which each rank is the parent of the next. */
static void vote(struct prmi_scope *scope, struct sidl_reader mine, prmi_merge *merge,
                 struct sidl_buffer *all, sidl_BaseInterface *ex)
{
    const struct prmi_cohort *cohort = prmi_cohort_started();
    struct sidl_buffer blocks = {0};
    struct sidl_reader shares[MOST_RANKS];
    prmi_cohort_enter(NULL);
    REQUIRE(prmi_cohort_gather(cohort, mine.at, mine.left, &blocks, ex));
    prmi_cohort_enter(scope);
    struct sidl_reader each = sidl_reader_of(blocks.data, blocks.size);
    for (int32_t rank = 0; rank < cohort->size; rank++)
        shares[rank] = sidl_get_block(&each);
    for (int32_t rank = cohort->size - 1; rank >= 0; rank--) {
        struct sidl_buffer below = *all;
        *all = (struct sidl_buffer){0};
        sidl_put(all, shares[rank].at, shares[rank].left);
        if (below.size > 0)
            merge(all, sidl_reader_of(below.data, below.size));
        sidl_buffer_free(&below);
    }
    largest_request = MAX(largest_request, all->size);
    sidl_buffer_free(&blocks);
}

/* No summary is longer than one rank's share, even where all ranks have something to say. */
static void check_cost_in_scope(const struct prmi_cohort *cohort)
{
    uint64_t values[PRMI_MOST_SUMS] = {1};
    sidl_BaseInterface ex = NULL;
    largest_request = 0;
    REQUIRE(prmi_cohort_sum(cohort, values, PRMI_MOST_SUMS, &ex) && values[0] == (uint64_t)cohort->size);
    REQUIRE(prmi_cohort_any(cohort, true, &ex) && largest_request == 1 + sizeof values);
    sidl_raise(&ex, PRMI_LAYOUT_EXCEPTION, "every rank fails.");
    struct sidl_buffer thrown = {0};
    sidl_exception_encode(ex, &thrown);
    largest_request = 0;
    prmi_cohort_agree(cohort, &ex);
    expect_raised(ex, PRMI_LAYOUT_EXCEPTION, "every rank fails.");
    REQUIRE(largest_request == 1 + thrown.size);
    sidl_buffer_free(&thrown);
}

static bool note_gather(const struct prmi_cohort *cohort, const int32_t starts[], struct sidl_buffer *bytes,
                        sidl_BaseInterface *ex)
{
    largest_request = MAX(largest_request, bytes->size);
    return prmi_cohort_started()->collectives->gather(cohort, starts, bytes, ex);
}

/* Whether the ranks' addresses had to be gathered. Each rank then knows every rank's. */
static bool learn_addresses(struct prmi_cohort cohort)
{
    struct prmi_collectives noting = *cohort.collectives;
    struct sidl_buffer all = {0};
    sidl_BaseInterface ex = NULL;
    char *own = sidl_url_of_id("x", true, &ex);
    own[strlen(own) - 1] = '\0';
    REQUIRE(prmi_cohort_gather(&cohort, own, strlen(own) + 1, &all, &ex));
    noting.gather = note_gather;
    cohort.collectives = &noting;
    largest_request = 0;
    REQUIRE(prmi_addresses_gather(&cohort, &ex));
    struct sidl_reader each = prmi_bytes_of(&all);
    sidl_loop_lock();
    for (int32_t rank = 0; rank < cohort.size; rank++)
        REQUIRE(strcmp(prmi_address_of(rank), sidl_get_text(&each)) == 0);
    REQUIRE(!prmi_address_of(-1) && !prmi_address_of(cohort.size));
    sidl_loop_unlock();
    sidl_buffer_free(&all);
    free(own);
    return largest_request > 0;
}

static void check_addresses(const struct prmi_cohort *cohort)
{
    REQUIRE(learn_addresses(*cohort));
    REQUIRE(!learn_addresses(*cohort));
    sidl_loop_lock();
    if (cohort->rank == 1)
        prmi_cohort_tree_forget();
    sidl_loop_unlock();
    REQUIRE(learn_addresses(*cohort));
}

static void check_against_oracle(const char *way)
{
    const struct prmi_cohort *cohort = prmi_cohort_started();
    struct prmi_scope scope = {vote};
    struct random random = random_start();
    REQUIRE(cohort->size <= MOST_RANKS);
    if (cohort->size > 1) {
        REQUIRE((cohort->collectives == &prmi_general_collectives) == (strcmp(way, "user") == 0));
        check_refusals(cohort);
        check_addresses(cohort);
    }
    if (strcmp(way, "scope") == 0) {
        prmi_cohort_enter(&scope);
        check_cost_in_scope(cohort);
    }
    if (cohort->size > 1)
        check_mismatches(cohort);
    for (int round = 0; round < ROUNDS; round++)
        play_round(cohort, &random, round);
    prmi_cohort_enter(NULL);
}

/* These stand for MPI's own operations, as the crowd's rank 0 sees them. */
static bool note_reduce(SIDL_UNUSED const struct prmi_cohort *cohort, SIDL_UNUSED int64_t values[], int count,
                        SIDL_UNUSED sidl_BaseInterface *ex)
{
    largest_request = MAX(largest_request, (size_t)count * sizeof *values);
    return true;
}

static bool note_sum(const struct prmi_cohort *cohort, uint64_t values[], int count, sidl_BaseInterface *ex)
{
    return note_reduce(cohort, (int64_t *)values, count, ex);
}

static bool note_broadcast(SIDL_UNUSED const struct prmi_cohort *cohort, SIDL_UNUSED int32_t root,
                           struct sidl_buffer *bytes, SIDL_UNUSED sidl_BaseInterface *ex)
{
    largest_request = MAX(largest_request, bytes->capacity);
    return true;
}

static bool note_collect(const struct prmi_cohort *cohort, SIDL_UNUSED size_t width,
                         struct sidl_buffer *bytes, sidl_BaseInterface *ex)
{
    return note_broadcast(cohort, 0, bytes, ex);
}

/* The largest buffer that it takes a rank other than 0 to have its host written into a name's file. */
static size_t cost_of_naming_hosts(int32_t ranks)
{
    const struct prmi_collectives noting = {.reduce = note_reduce, .collect = note_collect};
    const struct prmi_cohort cohort = {.rank = 1, .size = ranks, .collectives = &noting};
    struct sidl_buffer all = {0};
    sidl_BaseInterface ex = NULL;
    largest_request = 0;
    REQUIRE(prmi_cohort_collect(&cohort, "node1\n", &all, &ex) && !all.data);
    return largest_request;
}

/* The largest buffer that it takes to agree, and to tell the crowd the URLs of so many ranks. */
static size_t cost_of_connecting(const struct prmi_cohort *cohort, size_t callees)
{
    struct sidl_buffer urls = {0}, expected = {0};
    sidl_BaseInterface ex = NULL;
    fill(&urls, callees * URL_BYTES, 1);
    fill(&expected, callees * URL_BYTES, 1);
    largest_request = 0;
    REQUIRE(prmi_cohort_broadcast(cohort, &urls, &ex) && prmi_cohort_agree(cohort, &ex));
    REQUIRE(are_equal(&urls, &expected));
    sidl_buffer_free(&urls);
    sidl_buffer_free(&expected);
    printf("%d ranks to %zu: %zu bytes\n", cohort->size, callees, largest_request);
    return largest_request;
}

static void measure_crowd(sidl_prmi_ParallelContext context)
{
    const struct prmi_collectives noting = {
        .reduce = note_reduce, .sum = note_sum, .broadcast = note_broadcast};
    const struct prmi_cohort built_in = {.size = CROWD, .collectives = &noting};
    const struct prmi_cohort users = {context, .size = CROWD, .collectives = prmi_collectives_for(context)};
    uint64_t values[PRMI_MOST_SUMS] = {0};
    sidl_BaseInterface ex = NULL;
    REQUIRE(prmi_cohort_sum(&built_in, values, PRMI_MOST_SUMS, &ex) && largest_request == sizeof values);
    REQUIRE(cost_of_naming_hosts(100000) == cost_of_naming_hosts(100));
    REQUIRE(cost_of_connecting(&built_in, 0) <= 32);
    REQUIRE(cost_of_connecting(&built_in, CROWD) == (size_t)CROWD * URL_BYTES);
    REQUIRE(cost_of_connecting(&users, CROWD) <= ROUND_BYTES);
}

int main(int count, char **words)
{
    REQUIRE(count == 2);
    const char *way = words[1];
    sidl_BaseInterface ex = NULL;
    void *context = strcmp(way, "serial") == 0 ? (void *)sidl_prmi_SerialParallelContext__create(&ex)
                                               : exchanges_Context__create(&ex);
    if (strcmp(way, "crowd") == 0) {
        measure_crowd(context);
        sidl_release(context);
        return 0;
    }
    if (strcmp(way, "user") == 0)
        inner = prmi_mpi_context_create(MPI_COMM_NULL, &ex);
    if (inner || strcmp(way, "serial") == 0)
        prmi_init_context(context, &ex);
    else
        prmi_cohort(&ex);
    sidl_report_exception(ex);
    REQUIRE(!ex);
    check_against_oracle(way);
    prmi_finalize(&ex);
    if (inner && !ex)
        sidl_prmi_ParallelContext_finalize(inner, &ex);
    sidl_report_exception(ex);
    REQUIRE(!ex);
    sidl_release(inner);
    sidl_release(context);
    return 0;
}
