/* Outlines a message's segments, and copies them to or from the other end's. */
#include "prmi/plan/direct.h"

#include <stdalign.h>
#include <stdlib.h>

#include "prmi/plan/shape.h"
#include "redistrib/plan/outline.h"
#include "sidl/runtime/base/settings.h"
#include "sidl/runtime/io/loop.h"

enum { DETACHED_DISCOUNT = 4 };

/* A segment in the other process. */
struct prmi_far_segment {
    struct redist_plan *plan; /* of its one piece; NULL if it is packed */
    struct redist_view view;
    bool is_mapped;
};

/* An end's segment. A packed one's view begins where its first element would lie. */
static struct redist_end own_end(const struct prmi_direct *direct, const struct prmi_segment *segment,
                                 struct redist_view *room)
{
    if (!direct->packed)
        return (struct redist_end){segment->piece, &direct->views[segment->param]};
    *room =
        (struct redist_view){direct->packed + segment->offset - direct->packed_from, segment->element_size,
                             .streaming = direct->message->size >= PRMI_STREAMED_BYTES};
    return (struct redist_end){NULL, room};
}

static bool outline(struct sidl_direct *base, struct sidl_outline *own, size_t most)
{
    const struct prmi_direct *direct = SIDL_OWNER_OF(base, struct prmi_direct, base);
    const struct prmi_message *message = direct->message;
    sidl_put_u8(&own->places, direct->packed != NULL);
    if (direct->packed) {
        own->regions[own->count++] = (struct sidl_region){
            (char *)direct->packed, message->size - direct->packed_from, .may_be_mapped = true};
        return true;
    }
    if (message->segment_count > SIDL_MOST_REGIONS)
        return false;
    for (size_t i = 0; i < message->segment_count; i++) {
        const struct prmi_segment *segment = &message->segments[i];
        const struct redist_end end = {segment->piece, &direct->views[segment->param]};
        const struct redist_memory memory = redist_memory_of(end);
        own->regions[own->count++] = (struct sidl_region){
            memory.start, memory.size, .may_be_mapped = direct->gives || !direct->are_given[segment->param]};
        if (!redist_outline_put(&own->places, end, most))
            return false;
    }
    return true;
}

static void part(struct sidl_direct *base)
{
    struct prmi_direct *direct = SIDL_OWNER_OF(base, struct prmi_direct, base);
    for (size_t i = 0; direct->far && i < direct->message->segment_count; i++)
        redist_plan_release(direct->far[i].plan);
    free(direct->far);
    direct->far = NULL;
}

static bool meet(struct sidl_direct *base, const struct sidl_outline *theirs)
{
    struct prmi_direct *direct = SIDL_OWNER_OF(base, struct prmi_direct, base);
    const struct prmi_message *message = direct->message;
    struct sidl_reader places = sidl_reader_of(theirs->places.data, theirs->places.size);
    const bool is_packed = sidl_get_u8(&places) != 0;
    if (theirs->count != (is_packed ? 1 : message->segment_count) ||
        (is_packed && theirs->regions->size > message->size) ||
        !(direct->far = calloc(message->segment_count, sizeof *direct->far)))
        return false;
    direct->far_from = is_packed ? message->size - theirs->regions->size : 0;
    for (size_t i = 0; i < message->segment_count; i++) {
        const struct prmi_segment *segment = &message->segments[i];
        const struct sidl_region *region = &theirs->regions[is_packed ? 0 : i];
        const struct redist_memory memory = {region->mapped ? region->mapped : region->start, region->size};
        struct prmi_far_segment *far = &direct->far[i];
        far->is_mapped = region->mapped != NULL;
        /* It is written past the cache: lines that its own process has read are slow to take away from there.
         */
        far->view = (struct redist_view){memory.start + segment->offset - direct->far_from,
                                         segment->element_size, .streaming = true};
        if (!is_packed && !(far->plan = redist_outline_get(&places, segment->piece, memory, &far->view)))
            return false;
    }
    return true;
}

/* How many of an end's elements from `start`, and at most `count`, lie in a row at *at. */
static int64_t run_of(struct redist_end end, enum redist_order order, int64_t start, int64_t count, void **at)
{
    if (end.piece) {
        const int64_t run = redist_run(end.piece, end.view, order, start, at);
        return run < count ? run : count;
    }
    *at = (char *)end.view->first + (size_t)start * end.view->element_size;
    return count;
}

static bool list_runs(struct redist_end own, struct redist_end far, enum redist_order order,
                      struct prmi_stretch stretch, struct sidl_runs *runs)
{
    for (int64_t count; stretch.count > 0; stretch.start += count, stretch.count -= count) {
        if (runs->count == runs->capacity)
            return false;
        struct iovec *here = &runs->own[runs->count];
        struct iovec *there = &runs->theirs[runs->count++];
        count = run_of(own, order, stretch.start, stretch.count, &here->iov_base);
        count = run_of(far, order, stretch.start, count, &there->iov_base);
        here->iov_len = there->iov_len = (size_t)count * own.view->element_size;
    }
    return true;
}

static bool copy(struct sidl_direct *base, size_t offset, size_t size, struct sidl_runs *rest)
{
    static alignas(64) unsigned char scratch[REDIST_SCRATCH_BYTES];
    const struct prmi_direct *direct = SIDL_OWNER_OF(base, struct prmi_direct, base);
    if (offset < direct->far_from || offset < direct->packed_from)
        return false;
    while (size > 0) {
        const struct prmi_stretch stretch = prmi_message_stretch(direct->message, offset, size);
        const struct prmi_far_segment *segment = &direct->far[stretch.segment - direct->message->segments];
        const enum redist_order order = prmi_order_in(direct->orders, stretch.segment->param);
        struct redist_view room;
        const struct redist_end own = own_end(direct, stretch.segment, &room);
        const struct redist_end far = {segment->plan ? redist_plan_piece(segment->plan, 0) : NULL,
                                       &segment->view};
        if (segment->is_mapped)
            redist_copy(direct->gives ? own : far, direct->gives ? far : own, order, stretch.start,
                        stretch.count, scratch);
        else if (!list_runs(own, far, order, stretch, rest))
            return false;
        offset += stretch.size;
        size -= stretch.size;
    }
    return true;
}

struct prmi_direct prmi_direct_for(const struct prmi_message *message, uint64_t orders, bool gives)
{
    static const struct sidl_direct_ops ops = {outline, meet, copy, part};
    return (struct prmi_direct){{.ops = &ops}, gives, message, .orders = orders};
}

bool prmi_direct_pays(const struct prmi_schedule *schedule, bool is_detached)
{
    return schedule->largest >= sidl_settings()->direct_bytes / (is_detached ? DETACHED_DISCOUNT : 1);
}
