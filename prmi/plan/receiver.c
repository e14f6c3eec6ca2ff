/* Unpacks or stashes the pieces of incoming messages as their channels deliver them. */
#include "prmi/plan/receiver.h"

#include <stdlib.h>
#include <utlist.h>

#include "prmi/cohort/fault.h"
#include "prmi/plan/shape.h"
#include "prmi/wire/method.h"
#include "sidl/runtime/io/blocks.h"
#include "sidl/runtime/io/loop.h"

/* One message that is coming, or has come. */
struct prmi_incoming {
    struct sidl_sink sink;
    struct prmi_receiver *receiver;     /* NULL once it is dropped: the channel's `done` then frees it */
    const struct prmi_message *message; /* NULL for a stray, and until the receiver is bound */
    int32_t peer;
    uint64_t tag, orders;
    size_t size, received;
    unsigned char *stash;
    bool ended, whole;
    bool is_kept; /* by its sender, who can send it again */
    struct prmi_incoming *next;
};

static void unpack(const struct prmi_incoming *incoming, size_t offset, const unsigned char *from,
                   size_t size)
{
    const struct prmi_receiver *receiver = incoming->receiver;
    while (size > 0) {
        const struct prmi_stretch stretch = prmi_message_stretch(incoming->message, offset, size);
        const size_t param = stretch.segment->param;
        redist_unpack(stretch.segment->piece, &receiver->views[param], prmi_order_in(incoming->orders, param),
                      stretch.start, stretch.count, from);
        offset += stretch.size;
        from += stretch.size;
        size -= stretch.size;
    }
}

static void push(struct sidl_sink *sink, size_t offset, const void *from, size_t size)
{
    struct prmi_incoming *incoming = SIDL_OWNER_OF(sink, struct prmi_incoming, sink);
    if (incoming->stash)
        memcpy(incoming->stash + offset, from, size);
    else if (incoming->receiver)
        unpack(incoming, offset, from, size);
    incoming->received = offset + size;
}

/* A stash that may yet be given up is only pushed into, so that `received` tells how much of it is there. */
static size_t place(struct sidl_sink *sink, size_t offset, void **at)
{
    const struct prmi_incoming *incoming = SIDL_OWNER_OF(sink, struct prmi_incoming, sink);
    if (!incoming->receiver || !incoming->message)
        return 0;
    if (!incoming->stash)
        return prmi_message_run(incoming->message, incoming->receiver->views, incoming->orders, offset, at);
    *at = incoming->stash + offset;
    return incoming->size - offset;
}

static void done(struct sidl_sink *sink, bool whole)
{
    struct prmi_incoming *incoming = SIDL_OWNER_OF(sink, struct prmi_incoming, sink);
    struct prmi_receiver *receiver = incoming->receiver;
    if (!receiver) {
        free(incoming);
        return;
    }
    incoming->ended = true;
    incoming->whole = whole;
    receiver->missing -= whole && incoming->message;
    if (whole && (incoming->message || receiver->keeps_strays))
        receiver->arrived(receiver);
}

static void drop(struct prmi_incoming *incoming)
{
    sidl_block_give(incoming->stash);
    incoming->stash = NULL;
    incoming->receiver = NULL;
    if (incoming->ended)
        free(incoming);
}

static const struct prmi_message *message_for(const struct prmi_receiver *receiver, int32_t peer,
                                              uint64_t tag, size_t size)
{
    const struct prmi_message *message =
        tag == receiver->tag ? prmi_schedule_message(receiver->schedule, peer) : NULL;
    return message && message->size == size ? message : NULL;
}

static struct prmi_incoming *find_incoming(const struct prmi_receiver *receiver, int32_t peer, uint64_t tag)
{
    struct prmi_incoming *incoming = receiver->arrivals;
    while (incoming && (incoming->peer != peer || incoming->tag != tag))
        incoming = incoming->next;
    return incoming;
}

struct sidl_sink *prmi_receiver_accept(struct prmi_receiver *receiver, int32_t peer, uint64_t tag,
                                       const struct prmi_piece_head *head, size_t size)
{
    const struct prmi_message *message = receiver->schedule ? message_for(receiver, peer, tag, size) : NULL;
    const bool is_useless =
        receiver->schedule && !message && (!receiver->keeps_strays || tag == receiver->tag);
    if (size == 0 || is_useless || find_incoming(receiver, peer, tag))
        return NULL;
    const bool stashes = !message || receiver->stashes;
    struct prmi_incoming *incoming = malloc(sizeof *incoming);
    unsigned char *stash = stashes ? sidl_block_take(size) : NULL;
    if (!incoming || (stashes && !stash)) {
        free(incoming);
        sidl_block_give(stash);
        receiver->lacks_memory = true;
        return NULL;
    }
    *incoming = (struct prmi_incoming){.sink = {push, place, done},
                                       .receiver = receiver,
                                       .message = message,
                                       .peer = peer,
                                       .tag = tag,
                                       .orders = head->orders,
                                       .is_kept = head->header.flags & PRMI_PIECE_KEPT,
                                       .size = size,
                                       .stash = stash};
    LL_PREPEND(receiver->arrivals, incoming);
    return &incoming->sink;
}

static void adopt_early_messages(struct prmi_receiver *receiver)
{
    struct prmi_incoming *early = receiver->arrivals;
    receiver->arrivals = NULL;
    while (early) {
        struct prmi_incoming *incoming = early;
        early = early->next;
        incoming->message = message_for(receiver, incoming->peer, incoming->tag, incoming->size);
        if (!incoming->message && (!receiver->keeps_strays || incoming->tag == receiver->tag)) {
            drop(incoming);
            continue;
        }
        LL_PREPEND(receiver->arrivals, incoming);
        if (!incoming->message)
            continue;
        receiver->missing -= incoming->whole;
        if (!receiver->stashes) {
            unpack(incoming, 0, incoming->stash, incoming->received);
            sidl_block_give(incoming->stash);
            incoming->stash = NULL;
        }
    }
}

bool prmi_receiver_bind(struct prmi_receiver *receiver, struct prmi_schedule *schedule, uint64_t tag,
                        const struct sidl_method *method, enum prmi_destination destination,
                        const struct redist_view given[], struct sidl_buffer *faults)
{
    receiver->views = calloc(schedule->slot_count, sizeof *receiver->views + sizeof *receiver->arrays);
    if (!receiver->views) {
        prmi_fault_say(faults, PRMI_FAULT_MEMORY, "out of memory for its arrays.");
        return false;
    }
    receiver->arrays = (struct sidl__array **)(void *)&receiver->views[schedule->slot_count];
    receiver->schedule = prmi_schedule_retain(schedule);
    receiver->tag = tag;
    receiver->missing = schedule->message_count;
    receiver->stashes = schedule->combines;
    for (size_t i = 0; i < schedule->slot_count; i++) {
        const struct prmi_slot *slot = &schedule->slots[prmi_primal(method, i)];
        if (!slot->plan)
            continue;
        if (destination == PRMI_ALL_GIVEN ||
            (method->params[i].mode == SIDL_MODE_INOUT && destination != PRMI_ALL_CREATED)) {
            if (destination != PRMI_INOUT_LATER)
                receiver->views[i] = given[i];
            receiver->stashes |= destination == PRMI_INOUT_LATER;
            continue;
        }
        receiver->arrays[i] =
            prmi_array_create(&method->params[i], &slot->shape, redist_plan_has_holes(slot->plan), faults);
        if (!receiver->arrays[i]) {
            prmi_receiver_clear(receiver);
            return false;
        }
        receiver->views[i] = prmi_view_of(receiver->arrays[i]);
    }
    adopt_early_messages(receiver);
    return true;
}

bool prmi_receiver_awaits(const struct prmi_receiver *receiver, int32_t peer)
{
    const struct prmi_incoming *incoming = find_incoming(receiver, peer, receiver->tag);
    return receiver->schedule && prmi_schedule_message(receiver->schedule, peer) &&
           !(incoming && incoming->whole);
}

/* Lists where the stashes hold each of a parameter's pieces. */
static struct redist_gathered gather(const struct prmi_receiver *receiver, const struct redist_plan *plan,
                                     size_t param, const void *pieces[], enum redist_order orders[])
{
    for (size_t p = 0; p < redist_plan_pieces(plan); p++) {
        const struct prmi_incoming *incoming =
            find_incoming(receiver, redist_piece_peer(redist_plan_piece(plan, p)), receiver->tag);
        const struct prmi_segment *segment = incoming->message->segments;
        while (segment->param != param)
            segment++;
        pieces[p] = incoming->stash + segment->offset;
        orders[p] = prmi_order_in(incoming->orders, param);
    }
    return (struct redist_gathered){receiver->views[param], pieces, orders};
}

static void unpack_gathered(const struct redist_plan *plan, const struct redist_gathered *gathered)
{
    for (size_t p = 0; p < redist_plan_pieces(plan); p++) {
        const struct redist_piece *piece = redist_plan_piece(plan, p);
        redist_unpack(piece, &gathered->view, gathered->orders[p], 0, redist_piece_elements(piece),
                      gathered->pieces[p]);
    }
}

static bool finish_argument(const struct prmi_receiver *receiver, const struct sidl_method *method,
                            size_t param, struct redist_error *error)
{
    const struct redist_plan *plan = receiver->schedule->slots[param].plan;
    const size_t count = redist_plan_pieces(plan);
    const void **pieces = calloc(2 * count + 1, sizeof *pieces);
    enum redist_order *orders = calloc(2 * count + 1, sizeof *orders);
    bool good = pieces && orders;
    error->out_of_memory = !good;
    struct redist_gathered both[2];
    size_t rows = 0;
    if (good)
        both[rows++] = gather(receiver, plan, param, pieces, orders);
    for (size_t i = 0; rows == 1 && i <= method->count; i++) {
        if (i != param && prmi_primal(method, i) == param)
            both[rows++] = gather(receiver, plan, i, pieces + count, orders + count);
    }
    if (good && redist_plan_combines(plan)) {
        good = redist_combine(plan, (enum reduce_type)sidl_param_array_type(&method->params[param]), both,
                              rows > 1 ? both + 1 : NULL, error);
    } else {
        for (size_t row = 0; row < rows; row++)
            unpack_gathered(plan, &both[row]);
    }
    free(pieces);
    free(orders);
    return good;
}

bool prmi_receiver_finish(struct prmi_receiver *receiver, const struct sidl_method *method,
                          struct sidl_buffer *faults)
{
    if (!receiver->stashes)
        return true;
    receiver->stashes = false;
    for (size_t i = 0; i < receiver->schedule->slot_count; i++) {
        struct redist_error error = {0};
        if (receiver->schedule->slots[i].plan && !finish_argument(receiver, method, i, &error)) {
            prmi_fault_layout(faults, method->params[i].name, &error);
            return false;
        }
    }
    for (struct prmi_incoming *incoming = receiver->arrivals; incoming; incoming = incoming->next) {
        sidl_block_give(incoming->stash);
        incoming->stash = NULL;
    }
    return true;
}

static void release_arrays(struct prmi_receiver *receiver)
{
    for (size_t i = 0; receiver->schedule && i < receiver->schedule->slot_count; i++)
        sidl__array_deleteRef(receiver->arrays[i]);
    free(receiver->views);
    prmi_schedule_release(receiver->schedule);
    *receiver =
        (struct prmi_receiver){receiver->arrived, receiver->arrivals, .keeps_strays = receiver->keeps_strays};
}

/* What has not come yet is packed too, and overwritten when it does. */
static bool pack_again(struct prmi_incoming *incoming)
{
    if (!incoming->stash && (incoming->stash = sidl_block_take(incoming->size)))
        prmi_message_pack(incoming->message, incoming->receiver->views, incoming->orders, 0, incoming->stash,
                          incoming->size);
    return incoming->stash != NULL;
}

static void drop_at(struct prmi_incoming **place)
{
    struct prmi_incoming *incoming = *place;
    *place = incoming->next;
    drop(incoming);
}

bool prmi_receiver_unbind(struct prmi_receiver *receiver)
{
    bool has_room = !receiver->lacks_memory;
    for (struct prmi_incoming **place = &receiver->arrivals; *place;) {
        struct prmi_incoming *incoming = *place;
        if (incoming->message && !incoming->is_kept)
            has_room = has_room && pack_again(incoming);
        if (incoming->message && (incoming->is_kept || !has_room)) {
            drop_at(place);
        } else {
            incoming->message = NULL;
            place = &incoming->next;
        }
    }
    release_arrays(receiver);
    return has_room;
}

bool prmi_receiver_take_stray(struct prmi_receiver *receiver, uint16_t epoch, struct prmi_stray *stray)
{
    for (struct prmi_incoming **place = &receiver->arrivals; *place;) {
        struct prmi_incoming *incoming = *place;
        if (incoming->message || !prmi_tag_is_past(incoming->tag, epoch) ||
            !(incoming->whole || incoming->is_kept)) {
            place = &incoming->next;
        } else if (incoming->is_kept) {
            drop_at(place);
        } else {
            *stray = (struct prmi_stray){incoming->peer, incoming->orders, incoming->stash, incoming->size};
            incoming->stash = NULL;
            drop_at(place);
            return true;
        }
    }
    return false;
}

void prmi_receiver_drop_strays(struct prmi_receiver *receiver)
{
    for (struct prmi_incoming **place = &receiver->arrivals; *place;) {
        if ((*place)->message)
            place = &(*place)->next;
        else
            drop_at(place);
    }
}

void prmi_receiver_clear(struct prmi_receiver *receiver)
{
    while (receiver->arrivals)
        drop_at(&receiver->arrivals);
    release_arrays(receiver);
}
