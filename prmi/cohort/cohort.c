/* Keeps this process's cohort, and makes the exchanges among its ranks. */
#include "prmi/cohort/cohort.h"

#include <stdlib.h>
#include <sys/param.h>

#include "prmi/cohort/collectives.h"
#include "prmi/cohort/fault.h"
#include "sidl/runtime/io/cause.h"
#include "sidl/runtime/marshal/codec.h"
#include "sidl/runtime/object/raise.h"
#include "sidl/runtime/object/upcalls.h"
#include "sidl/runtime/object/waiting.h"

static const char EXCHANGE[] = "an exchange within the cohort";

const struct prmi_cohort prmi_alone = {.size = 1};

static struct prmi_cohort own;
static _Thread_local struct prmi_scope *present_scope __attribute__((tls_model("initial-exec")));

struct prmi_scope *prmi_cohort_enter(struct prmi_scope *scope)
{
    struct prmi_scope *before = present_scope;
    present_scope = scope;
    return before;
}

/* In the first two, all ranks get the bytes of the lowest rank that has any. The last two are no exchanges,
 * but what one can come to. */
enum kind { ANY, BROADCAST, GATHER, COLLECT, SUM, THROWN, MISMATCH, KINDS };

/* What one rank brings to an exchange. */
struct share {
    enum kind kind; /* if THROWN, the bytes are an exception, and the lowest rank's is raised on all */
    struct sidl_reader bytes;
};

static void raise_mismatch(sidl_BaseInterface *ex)
{
    sidl_raise(ex, PRMI_MISMATCH_EXCEPTION,
               "the ranks of this cohort are in different collective functions. All must call the "
               "same ones, in the same order.");
}

static void add_values(unsigned char *sums, struct sidl_reader values)
{
    for (uint64_t sum; values.left >= sizeof sum; sums += sizeof sum) {
        memcpy(&sum, sums, sizeof sum);
        sum += sidl_get_u64(&values);
        memcpy(sums, &sum, sizeof sum);
    }
}

/* A summary is u8 a kind, and the result among its ranks. One function merges all kinds, so a rank that has
 * failed may join whichever exchange the others are in. */
static void merge_shares(struct sidl_buffer *summary, struct sidl_reader next)
{
    const enum kind kind = summary->data[0];
    const enum kind next_kind = sidl_get_u8(&next);
    const size_t size = summary->size - 1;
    if (kind == THROWN)
        return;
    if (next_kind == THROWN) {
        summary->size = 0;
        sidl_put_u8(summary, THROWN);
        sidl_put(summary, next.at, next.left);
    } else if (next_kind != kind || (kind == SUM && next.left != size)) {
        summary->size = 0;
        sidl_put_u8(summary, MISMATCH);
    } else if (kind == SUM) {
        add_values(summary->data + 1, next);
    } else if (kind == GATHER || kind == COLLECT || size == 0) {
        sidl_put(summary, next.at, next.left);
    }
}

/* One vote does it all. */
static void exchange_in_scope(struct share mine, struct sidl_buffer *result, sidl_BaseInterface *ex)
{
    static const uint8_t lacks_memory = THROWN;
    struct sidl_buffer cast = {0}, all = {0};
    sidl_put_u8(&cast, (uint8_t)mine.kind);
    (mine.kind == GATHER ? sidl_put_block : sidl_put)(&cast, mine.bytes.at, mine.bytes.left);
    present_scope->vote(present_scope,
                        cast.failed ? sidl_reader_of(&lacks_memory, 1) : sidl_reader_of(cast.data, cast.size),
                        merge_shares, &all, ex);
    struct sidl_reader summary = sidl_reader_of(all.data, all.size);
    const enum kind kind = sidl_get_u8(&summary);
    if (!*ex && kind == THROWN)
        *ex = sidl_exception_decode(summary.at, summary.left);
    else if (!*ex && kind != mine.kind)
        raise_mismatch(ex);
    else if (!*ex)
        sidl_put(result, summary.at, summary.left);
    sidl_buffer_free(&cast);
    sidl_buffer_free(&all);
}

/* Gives the result its size on all ranks, or raises on all. This is also what stops a rank that comes after
 * another has been interrupted: the first reduction may still complete then, but no second one. */
static bool make_room(const struct prmi_cohort *cohort, struct sidl_buffer *result, size_t size,
                      sidl_BaseInterface *ex)
{
    if (size >= INT32_MAX) {
        sidl_raise(ex, "sidl.MemAllocException", "the ranks of a cohort can exchange at most 2 GiB at once.");
        return false;
    }
    int64_t lacks_room = size > 0 && !sidl_buffer_extend(result, size);
    if (cohort->collectives->reduce(cohort, &lacks_room, 1, ex) && lacks_room)
        sidl_raise_memory(ex, EXCHANGE);
    return !*ex;
}

/* A bid is a number whose greatest over all ranks tells whose bytes count, and their size: an exception goes
 * before other bytes, and a lower rank before a higher one. A rank with nothing to broadcast bids 0, and one
 * that collects its size. */
enum { BID_RANK_SHIFT = 31, BID_EXCEPTION_SHIFT = 62 };

static int64_t bid_of(struct share share, int32_t rank)
{
    const bool is_exception = share.kind == THROWN;
    if (share.kind == COLLECT)
        return (int64_t)MIN(share.bytes.left, INT32_MAX);
    if (!is_exception && (share.kind > BROADCAST || share.bytes.left == 0))
        return 0;
    return (int64_t)is_exception << BID_EXCEPTION_SHIFT | (int64_t)(INT32_MAX - rank) << BID_RANK_SHIFT |
           (int64_t)MIN(share.bytes.left, INT32_MAX);
}

static void broadcast_winner(const struct prmi_cohort *cohort, int64_t bid, struct sidl_reader mine,
                             struct sidl_buffer *result, sidl_BaseInterface *ex)
{
    const int32_t root = INT32_MAX - (int32_t)(bid >> BID_RANK_SHIFT & INT32_MAX);
    const size_t size = (size_t)(bid & INT32_MAX);
    if (!make_room(cohort, result, size, ex))
        return;
    if (size > 0 && cohort->rank == root)
        sidl_get(&mine, result->data, size);
    if ((size == 0 || cohort->collectives->broadcast(cohort, root, result, ex)) && bid >> BID_EXCEPTION_SHIFT)
        *ex = sidl_exception_decode(result->data, size);
}

/* The ranks gather their sizes, which tell where each block goes, and then the blocks. */
static void gather_blocks(const struct prmi_cohort *cohort, struct sidl_reader mine,
                          struct sidl_buffer *sizes, int32_t starts[], struct sidl_buffer *result,
                          sidl_BaseInterface *ex)
{
    const uint64_t size = mine.left;
    for (int32_t rank = 0; rank <= cohort->size; rank++)
        starts[rank] = rank * (int32_t)sizeof size;
    memcpy(sizes->data + starts[cohort->rank], &size, sizeof size);
    if (!cohort->collectives->gather(cohort, starts, sizes, ex))
        return;
    struct sidl_reader each = sidl_reader_of(sizes->data, sizes->size);
    size_t total = 0;
    for (int32_t rank = 0; rank < cohort->size; rank++) {
        total += sizeof size + sidl_get_u64(&each);
        starts[rank + 1] = (int32_t)MIN(total, INT32_MAX);
    }
    if (!make_room(cohort, result, total, ex))
        return;
    result->size = (size_t)starts[cohort->rank];
    sidl_put_block(result, mine.at, mine.left);
    result->size = total;
    cohort->collectives->gather(cohort, starts, result, ex);
}

/* The texts travel padded with zeros to the width of the longest. */
static void collect_texts(const struct prmi_cohort *cohort, struct sidl_reader mine, size_t width,
                          struct sidl_buffer *result, sidl_BaseInterface *ex)
{
    const size_t total = width * (size_t)cohort->size;
    /* Every rank must see that it is too much. */
    if (width == 0 || !make_room(cohort, result, cohort->rank == 0 || total >= INT32_MAX ? total : width, ex))
        return;
    memset(result->data, 0, width);
    sidl_get(&mine, result->data, mine.left);
    if (!cohort->collectives->collect(cohort, width, result, ex))
        return;
    size_t kept = 0;
    for (size_t i = 0; i < result->size; i++)
        if (result->data[i])
            result->data[kept++] = result->data[i];
    result->size = kept;
}

static void sum_values(const struct prmi_cohort *cohort, struct sidl_reader mine, struct sidl_buffer *result,
                       sidl_BaseInterface *ex)
{
    uint64_t values[PRMI_MOST_SUMS];
    const size_t size = mine.left;
    sidl_get(&mine, values, size);
    if (size > 0 && cohort->collectives->sum(cohort, values, (int)(size / sizeof *values), ex))
        sidl_put(result, values, size);
}

/* What must be the same on all ranks. */
static int64_t form_of(struct share share)
{
    return share.kind + (share.kind == SUM ? KINDS * (int64_t)share.bytes.left : 0);
}

/* Every exchange begins with the same reduction, so a rank that has failed may join whichever the others are
 * in. */
static void exchange_in_context(const struct prmi_cohort *cohort, struct share mine,
                                struct sidl_buffer *result, sidl_BaseInterface *ex)
{
    enum { BID, FORM, REVERSED_FORM, LACKS_ROOM, COUNT };
    const size_t ranks = (size_t)cohort->size;
    struct sidl_buffer sizes = {0};
    int32_t *starts = mine.kind == GATHER ? malloc((ranks + 1) * sizeof *starts) : NULL;
    const bool may_gather = starts && sidl_buffer_extend(&sizes, ranks * sizeof(uint64_t));
    const bool lacks_room = mine.kind == GATHER
                                ? !may_gather
                                : mine.kind == SUM && !sidl_buffer_reserve(result, mine.bytes.left + 1);
    int64_t most[COUNT] = {[BID] = bid_of(mine, cohort->rank),
                           [FORM] = form_of(mine),
                           [REVERSED_FORM] = INT64_MAX - form_of(mine),
                           [LACKS_ROOM] = lacks_room};
    if (cohort->collectives->reduce(cohort, most, COUNT, ex)) {
        /* The greatest form against the least. */
        const bool differ = most[FORM] != INT64_MAX - most[REVERSED_FORM];
        if (most[BID] >> BID_EXCEPTION_SHIFT || (!differ && mine.kind <= BROADCAST))
            broadcast_winner(cohort, most[BID], mine.bytes, result, ex);
        else if (differ)
            raise_mismatch(ex);
        else if (most[LACKS_ROOM] || lacks_room)
            sidl_raise_memory(ex, EXCHANGE);
        else if (mine.kind == COLLECT)
            collect_texts(cohort, mine.bytes, (size_t)most[BID], result, ex);
        else if (mine.kind == SUM)
            sum_values(cohort, mine.bytes, result, ex);
        else if (may_gather)
            gather_blocks(cohort, mine.bytes, &sizes, starts, result, ex);
    }
    sidl_buffer_free(&sizes);
    free(starts);
}

/* For a cohort of several ranks. A pending exception takes the place of this rank's bytes. */
static bool exchange(const struct prmi_cohort *cohort, struct share mine, struct sidl_buffer *result,
                     sidl_BaseInterface *ex)
{
    struct sidl_buffer thrown = {0};
    if (*ex) {
        sidl_exception_encode(*ex, &thrown);
        sidl_release(*ex);
        *ex = NULL;
        mine = (struct share){THROWN, .bytes = sidl_reader_of(thrown.data, thrown.size)};
    }
    if (present_scope)
        exchange_in_scope(mine, result, ex);
    else
        exchange_in_context(cohort, mine, result, ex);
    if (result->failed)
        sidl_raise_memory(ex, EXCHANGE);
    if (*ex)
        sidl_buffer_free(result);
    sidl_buffer_free(&thrown);
    return !*ex;
}

bool prmi_cohort_gather(const struct prmi_cohort *cohort, const void *mine, size_t size,
                        struct sidl_buffer *all, sidl_BaseInterface *ex)
{
    if (cohort->size > 1)
        return exchange(cohort, (struct share){GATHER, .bytes = sidl_reader_of(mine, size)}, all, ex);
    if (!*ex)
        sidl_put_block(all, mine, size);
    if (all->failed)
        sidl_raise_memory(ex, EXCHANGE);
    return !*ex;
}

bool prmi_cohort_collect(const struct prmi_cohort *cohort, const char *text, struct sidl_buffer *all,
                         sidl_BaseInterface *ex)
{
    if (cohort->size > 1)
        exchange(cohort, (struct share){COLLECT, .bytes = sidl_reader_of(text, strlen(text))}, all, ex);
    else
        sidl_put(all, text, strlen(text));
    if (cohort->rank == 0)
        sidl_put_u8(all, 0);
    if (all->failed)
        sidl_raise_memory(ex, EXCHANGE);
    if (*ex || cohort->rank > 0)
        sidl_buffer_free(all);
    return !*ex;
}

bool prmi_cohort_broadcast(const struct prmi_cohort *cohort, struct sidl_buffer *bytes,
                           sidl_BaseInterface *ex)
{
    const struct share mine = {BROADCAST,
                               .bytes = sidl_reader_of(bytes->data, cohort->rank == 0 ? bytes->size : 0)};
    struct sidl_buffer result = {0};
    if (bytes->failed)
        sidl_raise_memory(ex, EXCHANGE);
    if (cohort->size > 1 && exchange(cohort, mine, &result, ex)) {
        sidl_buffer_free(bytes);
        *bytes = result;
    }
    return !*ex;
}

bool prmi_cohort_sum(const struct prmi_cohort *cohort, uint64_t values[], int count, sidl_BaseInterface *ex)
{
    if (count < 0 || count > PRMI_MOST_SUMS)
        sidl_raise(ex, PRMI_USAGE_EXCEPTION, "a cohort can sum at most %d values at once, not %d.",
                   PRMI_MOST_SUMS, count);
    const struct share mine = {SUM, .bytes = sidl_reader_of(values, (size_t)count * sizeof *values)};
    struct sidl_buffer sums = {0};
    if (cohort->size > 1 && exchange(cohort, mine, &sums, ex) && sums.size > 0)
        memcpy(values, sums.data, sums.size);
    sidl_buffer_free(&sums);
    return !*ex;
}

bool prmi_cohort_any(const struct prmi_cohort *cohort, bool holds, sidl_BaseInterface *ex)
{
    struct sidl_buffer result = {0};
    if (cohort->size > 1)
        holds = exchange(cohort, (struct share){ANY, .bytes = sidl_reader_of("", holds)}, &result, ex) &&
                result.size > 0;
    sidl_buffer_free(&result);
    return holds && !*ex;
}

bool prmi_cohort_agree(const struct prmi_cohort *cohort, sidl_BaseInterface *ex)
{
    prmi_cohort_any(cohort, false, ex);
    return !*ex;
}

void prmi_cohort_adopt(sidl_prmi_ParallelContext context, const struct prmi_collectives *collectives,
                       sidl_BaseInterface *ex)
{
    struct prmi_cohort cohort = {.context = context, .collectives = collectives};
    cohort.rank = sidl_prmi_ParallelContext_getRank(context, ex);
    if (!*ex)
        cohort.size = sidl_prmi_ParallelContext_getSize(context, ex);
    if (!*ex && (cohort.rank < 0 || cohort.rank >= cohort.size))
        sidl_raise(ex, PRMI_RANK_EXCEPTION, "the context says that this is rank %d of %d.", cohort.rank,
                   cohort.size);
    if (*ex)
        return;
    struct sidl_buffer id = {0};
    sidl_put_u64(&id, sidl_new_call_id());
    if (prmi_cohort_broadcast(&cohort, &id, ex)) {
        memcpy(&cohort.id, id.data, sizeof cohort.id);
        sidl_retain(context);
        own = cohort;
    }
    sidl_buffer_free(&id);
}

void prmi_cohort_leave(sidl_BaseInterface *ex)
{
    sidl_prmi_ParallelContext context = own.context;
    own.context = NULL;
    sidl_prmi_ParallelContext_finalize(context, ex);
    sidl_release(context);
}

void prmi_cohort_forget(void)
{
    sidl_release(own.context);
    own.context = NULL;
}

const struct prmi_cohort *prmi_cohort_started(void)
{
    return own.context ? &own : NULL;
}

const struct prmi_cohort *prmi_cohort(sidl_BaseInterface *ex)
{
    if (!sidl_may_wait(ex))
        return NULL;
    if (!own.context)
        sidl_upcalls_loaded()->start(ex);
    return prmi_cohort_started();
}
