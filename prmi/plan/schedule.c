/* Gathers the pieces of each argument's plan into messages, and packs those. */
#include "prmi/plan/schedule.h"

#include <stdlib.h>

#include "prmi/wire/method.h"
#include "sidl/runtime/io/channel.h"
#include "sidl_dynamic.h"

enum { SHORTEST_RUN = 4096 };

struct prmi_schedule *prmi_schedule_create(struct prmi_layout *layout)
{
    const size_t slots = (size_t)layout->method->count + 1;
    struct prmi_schedule *schedule = calloc(1, sizeof *schedule + slots * sizeof *schedule->slots);
    if (schedule)
        *schedule = (struct prmi_schedule){
            .references = 1, .slot_count = slots, .layout = prmi_layout_retain(layout)};
    return schedule;
}

static int compare_segments(const void *first, const void *second)
{
    const struct prmi_segment *a = first;
    const struct prmi_segment *b = second;
    const int32_t peers = redist_piece_peer(a->piece) - redist_piece_peer(b->piece);
    return peers ? peers : (int)a->param - (int)b->param;
}

/* Lists the segments, if there is room for them yet, and counts them. */
static size_t list_segments(struct prmi_schedule *schedule, const struct sidl_method *method)
{
    size_t count = 0;
    for (size_t i = 0; i <= method->count; i++) {
        const struct redist_plan *plan = schedule->slots[prmi_primal(method, i)].plan;
        const size_t pieces = plan ? redist_plan_pieces(plan) : 0;
        for (size_t p = 0; schedule->segments && p < pieces; p++)
            schedule->segments[count + p] = (struct prmi_segment){
                .piece = redist_plan_piece(plan, p),
                .param = i,
                .element_size = sidl_array_element_size(sidl_param_array_type(&method->params[i]))};
        count += pieces;
    }
    return count;
}

static bool make_messages(struct prmi_schedule *schedule, const struct sidl_method *method)
{
    const size_t count = list_segments(schedule, method);
    schedule->segments = calloc(count + 1, sizeof *schedule->segments);
    schedule->messages = calloc(count + 1, sizeof *schedule->messages);
    if (!schedule->segments || !schedule->messages || schedule->held > SIZE_MAX / 4)
        return false;
    list_segments(schedule, method);
    qsort(schedule->segments, count, sizeof *schedule->segments, compare_segments);
    struct prmi_message *message = NULL;
    for (size_t i = 0; i < count; i++) {
        struct prmi_segment *segment = &schedule->segments[i];
        if (!message || message->peer != redist_piece_peer(segment->piece)) {
            message = &schedule->messages[schedule->message_count++];
            *message = (struct prmi_message){.peer = redist_piece_peer(segment->piece), .segments = segment};
        }
        segment->offset = message->size;
        segment->size = (size_t)redist_piece_elements(segment->piece) * segment->element_size;
        message->size += (segment->size + SIDL_CHUNK_UNIT - 1) / SIDL_CHUNK_UNIT * SIDL_CHUNK_UNIT;
        message->segment_count++;
        schedule->bytes += segment->size;
    }
    return true;
}

bool prmi_schedule_complete(struct prmi_schedule *schedule)
{
    const struct sidl_method *method = schedule->layout->method;
    for (size_t i = 0; i <= method->count; i++) {
        const struct redist_plan *plan = schedule->slots[prmi_primal(method, i)].plan;
        if (!plan)
            continue;
        const struct redist_shape *shape = redist_plan_shape(plan);
        const int64_t elements = redist_volume(shape->length, (struct redist_dims){0, shape->dims});
        const size_t size =
            (size_t)elements * sidl_array_element_size(sidl_param_array_type(&method->params[i]));
        if (__builtin_add_overflow(schedule->held, size, &schedule->held))
            return false;
        schedule->combines |= redist_plan_combines(plan);
        schedule->leaves_out |= !redist_plan_sends_all(plan);
        schedule->needs_finish |= redist_plan_has_blanks(plan) || redist_plan_staging(plan);
    }
    return make_messages(schedule, method);
}

void prmi_schedule_release(struct prmi_schedule *schedule)
{
    if (!schedule || --schedule->references > 0)
        return;
    for (size_t i = 0; i < schedule->slot_count; i++)
        redist_plan_release(schedule->slots[i].plan);
    prmi_layout_release(schedule->layout);
    free(schedule->messages);
    free(schedule->segments);
    free(schedule);
}

struct redist_records prmi_slot_records(const struct prmi_slot *slot)
{
    for (int32_t dim = 0; dim < slot->stand.dims; dim++)
        if (slot->stand.placements[dim].source == REDIST_BY_ROUTES)
            return (struct redist_records){slot->records_before, redist_plan_shape(slot->plan)->length[dim]};
    return (struct redist_records){slot->records_before, redist_stand_records(&slot->stand)};
}

static int compare_peer(const void *peer, const void *message)
{
    return *(const int32_t *)peer - ((const struct prmi_message *)message)->peer;
}

const struct prmi_message *prmi_schedule_message(const struct prmi_schedule *schedule, int32_t peer)
{
    return bsearch(&peer, schedule->messages, schedule->message_count, sizeof *schedule->messages,
                   compare_peer);
}

struct prmi_stretch prmi_message_stretch(const struct prmi_message *message, size_t offset, size_t size)
{
    const struct prmi_segment *segment = message->segments;
    const struct prmi_segment *last = segment + message->segment_count - 1;
    while (segment < last && segment[1].offset <= offset)
        segment++;
    const size_t room = (segment < last ? segment[1].offset : message->size) - offset;
    const size_t within = offset - segment->offset;
    size = size < room ? size : room;
    const size_t filled = size < segment->size - within ? size : segment->size - within;
    return (struct prmi_stretch){segment, (int64_t)(within / segment->element_size),
                                 (int64_t)(filled / segment->element_size), size};
}

void prmi_message_pack(const struct prmi_message *message, const struct redist_view views[], uint64_t orders,
                       size_t offset, unsigned char *to, size_t size)
{
    while (size > 0) {
        const struct prmi_stretch stretch = prmi_message_stretch(message, offset, size);
        const struct prmi_segment *segment = stretch.segment;
        const size_t filled = (size_t)stretch.count * segment->element_size;
        redist_pack(segment->piece, &views[segment->param], prmi_order_in(orders, segment->param),
                    stretch.start, stretch.count, to);
        memset(to + filled, 0, stretch.size - filled);
        offset += stretch.size;
        to += stretch.size;
        size -= stretch.size;
    }
}

size_t prmi_message_run(const struct prmi_message *message, const struct redist_view views[], uint64_t orders,
                        size_t offset, void **at)
{
    const struct prmi_stretch stretch = prmi_message_stretch(message, offset, message->size - offset);
    const struct prmi_segment *segment = stretch.segment;
    if (stretch.size < SHORTEST_RUN)
        return 0;
    const int64_t run = redist_run(segment->piece, &views[segment->param],
                                   prmi_order_in(orders, segment->param), stretch.start, at);
    const size_t size = (size_t)run * segment->element_size / SIDL_CHUNK_UNIT * SIDL_CHUNK_UNIT;
    return size < SHORTEST_RUN ? 0 : size;
}
