/* Plans each argument, and gathers the pieces into messages. */
#include "prmi/plan/schedule.h"

#include <stdlib.h>

#include "prmi/cohort/fault.h"
#include "prmi/plan/shape.h"
#include "prmi/wire/method.h"
#include "sidl_dynamic.h"

enum { SHORTEST_RUN = 4096 };

static bool fill_slot(struct prmi_slot *slot, const struct redist_exchange *exchange, struct prmi_party party,
                      bool back, struct redist_error *error)
{
    const enum redist_role role = party.callee == back ? REDIST_GIVER : REDIST_RECEIVER;
    if (party.callee && party.rank == 0 && !redist_exchange_check(exchange, error))
        return false;
    slot->plan = redist_plan_create(exchange, role, party.rank, error);
    if (!slot->plan || role == REDIST_GIVER)
        return slot->plan != NULL;
    redist_exchange_shape(exchange, party.rank, &slot->shape);
    if (party.callee) {
        slot->part = redist_exchange_part(exchange, role, party.rank);
        error->out_of_memory = !slot->part;
    }
    return !error->out_of_memory;
}

/* Counts the argument and its tangent towards the largest share. */
static void add_share(struct prmi_schedule *schedule, const struct sidl_method *method, size_t index,
                      int64_t elements)
{
    for (size_t i = 0; i <= method->count; i++) {
        size_t size = sidl_array_element_size(sidl_param_array_type(&method->params[index]));
        if (prmi_primal(method, i) == index &&
            (__builtin_mul_overflow(size, (size_t)elements, &size) ||
             __builtin_add_overflow(schedule->largest, size, &schedule->largest)))
            schedule->largest = SIZE_MAX;
    }
}

/* Each of the callee ranks' readers gives its next shape. */
static bool next_shapes(struct sidl_reader readers[], struct redist_shape shapes[], int32_t count)
{
    bool good = true;
    for (int32_t rank = 0; rank < count; rank++) {
        prmi_shape_get(&readers[rank], &shapes[rank]);
        good &= !readers[rank].failed;
    }
    return good;
}

static bool fill_slots(struct prmi_schedule *schedule, const struct prmi_layouts *layouts,
                       const struct prmi_layouts *callees, const struct sidl_method *method,
                       struct prmi_party party, struct sidl_reader readers[], struct redist_shape shapes[],
                       struct sidl_buffer *faults)
{
    for (size_t i = 0; i <= method->count; i++) {
        if (!prmi_is_laid_out(&method->params[i], shapes ? SIDL_MODE_OUT : SIDL_MODE_IN))
            continue;
        if (shapes && !next_shapes(readers, shapes, party.callees)) {
            prmi_fault_say(faults, PRMI_FAULT_PROTOCOL, "the bounds of its results came damaged.");
            return false;
        }
        struct redist_error error = {0};
        struct redist_exchange *exchange = prmi_layouts_exchange(layouts, callees, i, shapes, &error);
        const bool filled = exchange && fill_slot(&schedule->slots[i], exchange, party, shapes, &error);
        if (filled) {
            add_share(schedule, method, i, redist_exchange_largest(exchange));
            schedule->combines |= party.callee == !shapes && redist_plan_combines(schedule->slots[i].plan);
            schedule->may_combine |= redist_exchange_combines(exchange);
            schedule->leaves_out |=
                !party.callee && !shapes && !redist_plan_sends_all(schedule->slots[i].plan);
        } else {
            prmi_fault_layout(faults, method->params[i].name, &error);
        }
        redist_exchange_free(exchange);
        if (!filled)
            return false;
    }
    return true;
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
    if (!schedule->segments || !schedule->messages || schedule->largest > SIZE_MAX / 2)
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
    }
    return true;
}

/* The layouts that follow rank 0's shapes; NULL if there are none, or after a fault. */
static struct prmi_layouts *read_new_layouts(struct sidl_reader from, const struct sidl_method *method,
                                             int32_t callees, struct sidl_buffer *faults)
{
    struct redist_shape skipped;
    for (size_t i = 0; i <= method->count; i++)
        if (prmi_is_laid_out(&method->params[i], SIDL_MODE_OUT))
            prmi_shape_get(&from, &skipped);
    return from.left > 0 ? prmi_layouts_get(from, method, 0, callees, faults) : NULL;
}

struct prmi_schedule *prmi_schedule_create(const struct prmi_layouts *layouts,
                                           const struct sidl_method *method, struct prmi_party party,
                                           const struct sidl_reader *returned, struct sidl_buffer *faults)
{
    struct sidl_reader *readers = returned ? calloc((size_t)party.callees, sizeof *readers) : NULL;
    struct redist_shape *shapes = returned ? calloc((size_t)party.callees, sizeof *shapes) : NULL;
    const size_t slots = (size_t)method->count + 1;
    struct prmi_schedule *schedule = calloc(1, sizeof *schedule + slots * sizeof *schedule->slots);
    if (schedule)
        *schedule = (struct prmi_schedule){.references = 1, .slot_count = slots};
    bool good = schedule && (!returned || (readers && shapes));
    struct prmi_layouts *newer = NULL;
    if (good && returned) {
        struct sidl_reader table = *returned;
        for (int32_t rank = 0; rank < party.callees; rank++)
            readers[rank] = sidl_get_block(&table);
        newer = read_new_layouts(readers[0], method, party.callees, faults);
    }
    good = good && !prmi_faulty(faults) &&
           fill_slots(schedule, layouts, newer ? newer : layouts, method, party, readers, shapes, faults) &&
           make_messages(schedule, method);
    prmi_layouts_free(newer);
    free(readers);
    free(shapes);
    if (good)
        return schedule;
    if (!prmi_faulty(faults))
        prmi_fault_say(faults, PRMI_FAULT_MEMORY, "out of memory for its plan.");
    prmi_schedule_release(schedule);
    return NULL;
}

void prmi_schedule_release(struct prmi_schedule *schedule)
{
    if (!schedule || --schedule->references > 0)
        return;
    for (size_t i = 0; i < schedule->slot_count; i++) {
        redist_plan_free(schedule->slots[i].plan);
        redist_part_free(schedule->slots[i].part);
    }
    free(schedule->messages);
    free(schedule->segments);
    free(schedule);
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
