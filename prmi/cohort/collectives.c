/* Makes the collective operations out of allGather, which is all that a user's context offers.
 *
 * allGather gives every rank as many bytes from each rank as the longest share has. So long shares go in
 * rounds, which bounds the memory, though not the traffic. */
#include "prmi/cohort/collectives.h"

#include <sys/param.h>

#include "prmi/cohort/fault.h"
#include "sidl/runtime/object/raise.h"

/* The most that one round gives a rank. */
enum { ROUND_BYTES = 4 << 20 };

/* Every rank's `size` bytes, padded to `width`, one after another. NULL after an exception. */
static struct sidl_char__array *all_gather(const struct prmi_cohort *cohort, const void *mine, size_t size,
                                           size_t width, sidl_BaseInterface *ex)
{
    struct sidl_char__array *sent = sidl_char__array_create1d((int32_t)width);
    if (!sent) {
        sidl_raise_memory(ex, "an exchange within the cohort");
        return NULL;
    }
    memcpy(sent->d_firstElement, mine, size);
    memset(sent->d_firstElement + size, 0, width - size);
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

static bool reduce(const struct prmi_cohort *cohort, int64_t values[], int count, sidl_BaseInterface *ex)
{
    const size_t size = (size_t)count * sizeof *values;
    struct sidl_char__array *all = all_gather(cohort, values, size, size, ex);
    if (!all)
        return false;
    struct sidl_reader each = sidl_reader_of(all->d_firstElement, size * (size_t)cohort->size);
    for (int i = 0; each.left > 0; i = (i + 1) % count) {
        const int64_t theirs = (int64_t)sidl_get_u64(&each);
        values[i] = MAX(values[i], theirs);
    }
    sidl_char__array_deleteRef(all);
    return true;
}

static bool sum(const struct prmi_cohort *cohort, uint64_t values[], int count, sidl_BaseInterface *ex)
{
    const size_t size = (size_t)count * sizeof *values;
    struct sidl_char__array *all = all_gather(cohort, values, size, size, ex);
    if (!all)
        return false;
    memset(values, 0, size);
    struct sidl_reader each = sidl_reader_of(all->d_firstElement, size * (size_t)cohort->size);
    for (int i = 0; each.left > 0; i = (i + 1) % count)
        values[i] += sidl_get_u64(&each);
    sidl_char__array_deleteRef(all);
    return true;
}

/* How much of each share the next round carries, if the longest has so much left. */
static size_t round_width(const struct prmi_cohort *cohort, size_t left)
{
    return MIN(left, (size_t)MAX(ROUND_BYTES / cohort->size, 1));
}

static bool broadcast(const struct prmi_cohort *cohort, int32_t root, struct sidl_buffer *bytes,
                      sidl_BaseInterface *ex)
{
    for (size_t done = 0, width; done < bytes->size; done += width) {
        width = round_width(cohort, bytes->size - done);
        struct sidl_char__array *all =
            all_gather(cohort, bytes->data + done, cohort->rank == root ? width : 0, width, ex);
        if (!all)
            return false;
        memcpy(bytes->data + done, all->d_firstElement + (size_t)root * width, width);
        sidl_char__array_deleteRef(all);
    }
    return true;
}

struct span {
    size_t start, size;
};

/* What a round carries of that rank's share, after `done` bytes of each. */
static struct span span_of(const int32_t starts[], int32_t rank, size_t done, size_t width)
{
    const size_t end = (size_t)starts[rank + 1];
    const size_t start = MIN((size_t)starts[rank] + done, end);
    return (struct span){start, MIN(end - start, width)};
}

static bool gather(const struct prmi_cohort *cohort, const int32_t starts[], struct sidl_buffer *bytes,
                   sidl_BaseInterface *ex)
{
    size_t longest = 0;
    for (int32_t rank = 0; rank < cohort->size; rank++)
        longest = MAX(longest, (size_t)(starts[rank + 1] - starts[rank]));
    for (size_t done = 0, width; done < longest; done += width) {
        width = round_width(cohort, longest - done);
        const struct span mine = span_of(starts, cohort->rank, done, width);
        struct sidl_char__array *all = all_gather(cohort, bytes->data + mine.start, mine.size, width, ex);
        if (!all)
            return false;
        for (int32_t rank = 0; rank < cohort->size; rank++) {
            const struct span theirs = span_of(starts, rank, done, width);
            memcpy(bytes->data + theirs.start, all->d_firstElement + (size_t)rank * width, theirs.size);
        }
        sidl_char__array_deleteRef(all);
    }
    return true;
}

static bool collect(const struct prmi_cohort *cohort, size_t share, struct sidl_buffer *bytes,
                    sidl_BaseInterface *ex)
{
    for (size_t done = 0, width; done < share; done += width) {
        width = round_width(cohort, share - done);
        struct sidl_char__array *all = all_gather(cohort, bytes->data + done, width, width, ex);
        if (!all)
            return false;
        for (size_t rank = 1; cohort->rank == 0 && rank < (size_t)cohort->size; rank++)
            memcpy(bytes->data + rank * share + done, all->d_firstElement + rank * width, width);
        sidl_char__array_deleteRef(all);
    }
    return true;
}

const struct prmi_collectives prmi_general_collectives = {reduce, sum, broadcast, gather, collect};
