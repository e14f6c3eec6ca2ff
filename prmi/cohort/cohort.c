/* This process's cohort, and gatherings of any size over the context's one exchange. */
#include "prmi/cohort/cohort.h"

#include "prmi/cohort/fault.h"
#include "sidl/runtime/array/array.h"
#include "sidl/runtime/io/cause.h"
#include "sidl/runtime/marshal/codec.h"
#include "sidl/runtime/object/object.h"
#include "sidl/runtime/object/raise.h"
#include "sidl/runtime/object/upcalls.h"

const struct prmi_cohort prmi_alone = {.size = 1};

static struct prmi_cohort own;
static _Thread_local struct prmi_scope *present_scope __attribute__((tls_model("initial-exec")));

struct prmi_scope *prmi_cohort_enter(struct prmi_scope *scope)
{
    struct prmi_scope *before = present_scope;
    present_scope = scope;
    return before;
}

/* The first exchange: small offerings need no second one. */
struct notice {
    uint64_t size;
    uint64_t raised;
    unsigned char bytes[112];
};

/* Every rank's `size` bytes, padded to `width`, one after another. */
static struct sidl_char__array *exchange(const struct prmi_cohort *cohort, const void *mine, size_t size,
                                         size_t width, sidl_BaseInterface *ex)
{
    if (width > INT32_MAX / (size_t)cohort->size) {
        sidl_raise(ex, "sidl.MemAllocException", "the ranks of a cohort can exchange at most 2 GiB at once.");
        return NULL;
    }
    struct sidl_char__array *sent = sidl_char__array_create1d((int32_t)width);
    if (!sent) {
        sidl_raise_memory(ex, "an exchange within the cohort");
        return NULL;
    }
    memset(sent->d_firstElement, 0, width);
    if (size)
        memcpy(sent->d_firstElement, mine, size);
    if (cohort->size == 1)
        return sent;
    struct sidl_char__array *got = sidl_prmi_ParallelContext_allGather(cohort->context, sent, ex);
    sidl_char__array_deleteRef(sent);
    if (*ex)
        return NULL;
    struct sidl_char__array *dense = sidl_char__array_ensure(got, 1, sidl_column_major_order);
    sidl_char__array_deleteRef(got);
    if (dense && (size_t)sidlLength(dense, 0) == width * (size_t)cohort->size)
        return dense;
    sidl_raise(ex, PRMI_RANK_EXCEPTION,
               "the context's allGather gave %d bytes, not %zu from each of %d ranks.",
               sidl_char__array_length(dense, 0), width, cohort->size);
    sidl_char__array_deleteRef(dense);
    return NULL;
}

static struct notice notice_of(const struct sidl_char__array *notices, int32_t rank)
{
    struct notice notice;
    memcpy(&notice, notices->d_firstElement + (size_t)rank * sizeof notice, sizeof notice);
    return notice;
}

static void gather_in_scope(const void *mine, size_t size, bool raised, struct sidl_buffer *all,
                            sidl_BaseInterface *ex)
{
    struct sidl_buffer share = {0};
    struct sidl_buffer shares = {0};
    sidl_put_u8(&share, raised);
    sidl_put(&share, mine, size);
    present_scope->gather(present_scope,
                          share.failed ? sidl_reader_of("\1", 1) : sidl_reader_of(share.data, share.size),
                          &shares, ex);
    for (struct sidl_reader each = sidl_reader_of(shares.data, shares.size); !*ex && each.left > 0;) {
        sidl_get_u32(&each);
        struct sidl_reader bytes = sidl_get_block(&each);
        if (sidl_get_u8(&bytes))
            *ex = sidl_exception_decode(bytes.at, bytes.left);
        else
            sidl_put_block(all, bytes.at, bytes.left);
    }
    if (all->failed)
        sidl_raise_memory(ex, "an exchange within the cohort");
    sidl_buffer_free(&share);
    sidl_buffer_free(&shares);
}

static void gather(const struct prmi_cohort *cohort, const void *mine, size_t size, bool raised,
                   struct sidl_buffer *all, sidl_BaseInterface *ex)
{
    if (present_scope && cohort->size > 1) {
        gather_in_scope(mine, size, raised, all, ex);
        return;
    }
    struct notice notice = {.size = size, .raised = raised};
    if (size > 0 && size <= sizeof notice.bytes)
        memcpy(notice.bytes, mine, size);
    struct sidl_char__array *notices = exchange(cohort, &notice, sizeof notice, sizeof notice, ex);
    size_t width = 0;
    for (int32_t rank = 0; notices && rank < cohort->size; rank++) {
        notice = notice_of(notices, rank);
        width = notice.size > width ? notice.size : width;
    }
    struct sidl_char__array *rest =
        width > sizeof notice.bytes ? exchange(cohort, mine, size, width, ex) : NULL;
    for (int32_t rank = 0; !*ex && rank < cohort->size; rank++) {
        notice = notice_of(notices, rank);
        const void *bytes = rest ? (const void *)(rest->d_firstElement + (size_t)rank * width) : notice.bytes;
        if (notice.raised)
            *ex = sidl_exception_decode(bytes, notice.size);
        else
            sidl_put_block(all, bytes, notice.size);
    }
    if (all->failed)
        sidl_raise_memory(ex, "an exchange within the cohort");
    sidl_char__array_deleteRef(notices);
    sidl_char__array_deleteRef(rest);
}

bool prmi_cohort_gather(const struct prmi_cohort *cohort, const void *mine, size_t size,
                        struct sidl_buffer *all, sidl_BaseInterface *ex)
{
    if (!*ex) {
        gather(cohort, mine, size, false, all, ex);
    } else if (cohort->size > 1) {
        struct sidl_buffer thrown = {0};
        sidl_exception_encode(*ex, &thrown);
        sidl_release(*ex);
        *ex = NULL;
        gather(cohort, thrown.data, thrown.size, true, all, ex);
        sidl_buffer_free(&thrown);
    }
    return !*ex;
}

bool prmi_cohort_agree(const struct prmi_cohort *cohort, sidl_BaseInterface *ex)
{
    struct sidl_buffer all = {0};
    prmi_cohort_gather(cohort, NULL, 0, &all, ex);
    sidl_buffer_free(&all);
    return !*ex;
}

bool prmi_cohort_broadcast(const struct prmi_cohort *cohort, struct sidl_buffer *bytes,
                           sidl_BaseInterface *ex)
{
    struct sidl_buffer all = {0};
    if (!bytes->failed && prmi_cohort_gather(cohort, bytes->data, cohort->rank ? 0 : bytes->size, &all, ex)) {
        struct sidl_reader reader = sidl_reader_of(all.data, all.size);
        const struct sidl_reader first = sidl_get_block(&reader);
        sidl_buffer_clear(bytes);
        sidl_put(bytes, first.at, first.left);
    }
    if (bytes->failed)
        sidl_raise_memory(ex, "an exchange within the cohort");
    sidl_buffer_free(&all);
    return !*ex;
}

void prmi_cohort_adopt(sidl_prmi_ParallelContext context, sidl_BaseInterface *ex)
{
    struct prmi_cohort cohort = {.context = context};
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
    if (!own.context)
        sidl_upcalls_loaded()->start(ex);
    return prmi_cohort_started();
}

bool prmi_cohort_position(int32_t *rank, int32_t *size, sidl_BaseInterface *ex)
{
    const struct prmi_cohort *cohort = prmi_cohort(ex);
    if (!cohort)
        return false;
    *rank = cohort->rank;
    *size = cohort->size;
    return true;
}
