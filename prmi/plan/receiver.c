/* Unpacks or stashes the pieces of incoming messages as their channels deliver them. */
#include "prmi/plan/receiver.h"

#include <stdlib.h>
#include <utlist.h>

#include "prmi/cohort/fault.h"
#include "prmi/plan/direct.h"
#include "prmi/plan/shape.h"
#include "prmi/wire/method.h"
#include "sidl/runtime/base/settings.h"
#include "sidl/runtime/io/blocks.h"
#include "sidl/runtime/io/loop.h"
#include "sidl_dynamic.h"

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
    struct prmi_direct direct;
    struct prmi_incoming *next; /* among the strays */
};

/* What is left to do with an array when all its pieces have come. */
struct prmi_afterwork {
    bool is_new;
    void *staging;           /* a block that the pieces go into, if the array is regridded; else NULL */
    struct redist_view view; /* of the array itself, then */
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

/* Its sender may copy it straight to where it goes now. */
static void allow_direct(struct prmi_incoming *incoming)
{
    const struct prmi_receiver *receiver = incoming->receiver;
    incoming->direct = prmi_direct_for(incoming->message, incoming->orders, false);
    incoming->direct.views = receiver->views;
    incoming->direct.are_given = receiver->are_given;
    incoming->direct.packed = incoming->stash;
    incoming->direct.base.is_declined = !prmi_direct_pays(receiver->schedule, true);
    incoming->sink.direct = &incoming->direct.base;
}

static void forbid_direct(struct prmi_incoming *incoming)
{
    sidl_direct_recall(&incoming->direct.base);
    incoming->direct.base.is_declined = true;
}

static void drop(struct prmi_incoming *incoming)
{
    forbid_direct(incoming);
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

static struct prmi_incoming **arrival_of(const struct prmi_receiver *receiver,
                                         const struct prmi_message *message)
{
    return &receiver->arrivals[message - receiver->schedule->messages];
}

struct sidl_sink *prmi_receiver_accept(struct prmi_receiver *receiver, int32_t peer, uint64_t tag,
                                       const struct prmi_piece_head *head, size_t size)
{
    const struct prmi_message *message = receiver->schedule ? message_for(receiver, peer, tag, size) : NULL;
    const bool is_useless =
        receiver->schedule && !message && (!receiver->keeps_strays || tag == receiver->tag);
    if (size == 0 || is_useless || (message && *arrival_of(receiver, message)))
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
    *incoming = (struct prmi_incoming){.sink = {push, place, .done = done},
                                       .receiver = receiver,
                                       .message = message,
                                       .peer = peer,
                                       .tag = tag,
                                       .orders = head->orders,
                                       .is_kept = head->header.flags & PRMI_PIECE_KEPT,
                                       .size = size,
                                       .stash = stash};
    if (message) {
        *arrival_of(receiver, message) = incoming;
        allow_direct(incoming);
    } else {
        LL_PREPEND(receiver->strays, incoming);
    }
    return &incoming->sink;
}

static void adopt_early_messages(struct prmi_receiver *receiver)
{
    struct prmi_incoming *early = receiver->strays;
    receiver->strays = NULL;
    while (early) {
        struct prmi_incoming *incoming = early;
        early = early->next;
        const struct prmi_message *message =
            message_for(receiver, incoming->peer, incoming->tag, incoming->size);
        if (message ? *arrival_of(receiver, message) != NULL
                    : !receiver->keeps_strays || incoming->tag == receiver->tag) {
            drop(incoming);
            continue;
        }
        if (!message) {
            LL_PREPEND(receiver->strays, incoming);
            continue;
        }
        incoming->message = message;
        *arrival_of(receiver, message) = incoming;
        receiver->missing -= incoming->whole;
        if (!receiver->stashes) {
            unpack(incoming, 0, incoming->stash, incoming->received);
            sidl_block_give(incoming->stash);
            incoming->stash = NULL;
        }
    }
}

static bool stage(struct prmi_receiver *receiver, size_t index, const int64_t lengths[],
                  struct sidl_buffer *faults)
{
    const struct sidl_param *param = &receiver->schedule->layout->method->params[index];
    struct prmi_afterwork *afterwork = &receiver->afterwork[index];
    struct redist_view staging = {.element_size = sidl_array_element_size(sidl_param_array_type(param))};
    for (int32_t dim = 0; dim < param->dimen; dim++)
        staging.stride[dim] = redist_volume(lengths, (struct redist_dims){0, dim});
    const size_t elements = (size_t)redist_volume(lengths, (struct redist_dims){0, param->dimen});
    if (elements <= sidl_settings()->max_array_bytes / staging.element_size)
        staging.first = afterwork->staging = sidl_block_take(elements * staging.element_size);
    afterwork->view = receiver->views[index];
    receiver->views[index] = staging;
    if (!staging.first)
        prmi_fault_say(
            faults, PRMI_FAULT_MEMORY,
            "argument '%s': its %zu sources are more than the memory, or PRMI_MAX_ARRAY_BYTES, can hold.",
            param->name, elements);
    return staging.first != NULL;
}

static bool bind_array(struct prmi_receiver *receiver, size_t index, const struct redist_plan *plan,
                       const struct prmi_binding *binding, struct sidl_buffer *faults)
{
    const struct sidl_param *param = &receiver->schedule->layout->method->params[index];
    struct sidl__array *into = binding->into ? binding->into[index] : NULL;
    if (binding->destination == PRMI_ALL_GIVEN ||
        (param->mode == SIDL_MODE_INOUT && binding->destination != PRMI_ALL_CREATED)) {
        receiver->are_given[index] = true;
        if (binding->destination != PRMI_INOUT_LATER)
            receiver->views[index] = binding->given[index];
        receiver->stashes |= binding->destination == PRMI_INOUT_LATER;
        return true;
    }
    const struct redist_shape shape = prmi_shape_of(into);
    /* Planning has checked all but that of a rank which gets nothing. */
    if (into && redist_holds_any(redist_plan_shape(plan)) &&
        !prmi_same_lengths(&shape, redist_plan_shape(plan))) {
        prmi_fault_say(faults, PRMI_FAULT_LAYOUT,
                       "argument '%s': the array that is to get it has the lengths %s, and must have %s.",
                       param->name, redist_join(shape.length, shape.dims, " x ").text,
                       redist_join(redist_plan_shape(plan)->length, param->dimen, " x ").text);
        return false;
    }
    struct redist_shape created = *redist_plan_shape(plan);
    prmi_layout_follow_bounds(receiver->schedule->layout, index, &created);
    sidl__array_addRef(into);
    receiver->arrays[index] = into ? into : prmi_array_create(param, &created, false, faults);
    receiver->are_given[index] = into && !redist_plan_staging(plan);
    receiver->afterwork[index].is_new = !into;
    receiver->views[index] = prmi_view_of(receiver->arrays[index]);
    return receiver->arrays[index] &&
           (!redist_plan_staging(plan) || stage(receiver, index, redist_plan_staging(plan), faults));
}

bool prmi_receiver_bind(struct prmi_receiver *receiver, struct prmi_schedule *schedule, uint64_t tag,
                        struct prmi_binding binding, struct sidl_buffer *faults)
{
    const size_t slots = schedule->slot_count;
    receiver->views = calloc(1, slots * (sizeof *receiver->views + sizeof *receiver->afterwork +
                                         sizeof *receiver->arrays + sizeof *receiver->are_given) +
                                    schedule->message_count * sizeof *receiver->arrivals);
    if (!receiver->views) {
        prmi_fault_say(faults, PRMI_FAULT_MEMORY, "out of memory for its arrays.");
        return false;
    }
    receiver->afterwork = (struct prmi_afterwork *)(void *)&receiver->views[slots];
    receiver->arrays = (struct sidl__array **)(void *)&receiver->afterwork[slots];
    receiver->arrivals = (struct prmi_incoming **)(void *)&receiver->arrays[slots];
    receiver->are_given = (bool *)&receiver->arrivals[schedule->message_count];
    receiver->schedule = prmi_schedule_retain(schedule);
    receiver->tag = tag;
    receiver->missing = schedule->message_count;
    receiver->stashes = schedule->combines;
    for (size_t i = 0; i < slots; i++) {
        const struct redist_plan *plan = schedule->slots[prmi_primal(schedule->layout->method, i)].plan;
        if (plan && !bind_array(receiver, i, plan, &binding, faults)) {
            prmi_receiver_clear(receiver);
            return false;
        }
    }
    adopt_early_messages(receiver);
    return true;
}

/* NULL if it has not begun to come. The peer has a message for this rank. */
static const struct prmi_incoming *arrival_from(const struct prmi_receiver *receiver, int32_t peer)
{
    return *arrival_of(receiver, prmi_schedule_message(receiver->schedule, peer));
}

bool prmi_receiver_awaits(const struct prmi_receiver *receiver, int32_t peer)
{
    return receiver->schedule && prmi_schedule_message(receiver->schedule, peer) &&
           !(arrival_from(receiver, peer) && arrival_from(receiver, peer)->whole);
}

/* Lists where the stashes hold each of a parameter's pieces. */
static struct redist_gathered gather(const struct prmi_receiver *receiver, const struct redist_plan *plan,
                                     size_t param, const void *pieces[], enum redist_order orders[])
{
    for (size_t p = 0; p < redist_plan_pieces(plan); p++) {
        const struct prmi_incoming *incoming =
            arrival_from(receiver, redist_piece_peer(redist_plan_piece(plan, p)));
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

static bool take_stashes(struct prmi_receiver *receiver, struct sidl_buffer *faults)
{
    const struct sidl_method *method = receiver->schedule->layout->method;
    receiver->stashes = false;
    for (size_t i = 0; i < receiver->schedule->slot_count; i++) {
        struct redist_error error = {0};
        if (receiver->schedule->slots[i].plan && !finish_argument(receiver, method, i, &error)) {
            prmi_fault_layout(faults, method->params[i].name, &error);
            return false;
        }
    }
    for (size_t i = 0; i < receiver->schedule->message_count; i++) {
        sidl_block_give(receiver->arrivals[i]->stash);
        receiver->arrivals[i]->stash = NULL;
    }
    return true;
}

bool prmi_receiver_finish(struct prmi_receiver *receiver, struct sidl_buffer *faults)
{
    const struct sidl_method *method = receiver->schedule->layout->method;
    if (receiver->stashes && !take_stashes(receiver, faults))
        return false;
    for (size_t i = 0; receiver->schedule->needs_finish && i <= method->count; i++) {
        const struct redist_plan *plan = receiver->schedule->slots[prmi_primal(method, i)].plan;
        struct prmi_afterwork *afterwork = &receiver->afterwork[i];
        if (!plan)
            continue;
        const enum reduce_type type = (enum reduce_type)sidl_param_array_type(&method->params[i]);
        const struct redist_view *view = afterwork->staging ? &afterwork->view : &receiver->views[i];
        if (afterwork->staging)
            redist_regrid(plan, type, &receiver->views[i], view);
        redist_fill(plan, type, view, afterwork->is_new, prmi_primal(method, i) != i);
        sidl_block_give(afterwork->staging);
        afterwork->staging = NULL;
    }
    return true;
}

/* Its arrivals have been dropped, or have become strays. */
static void release_arrays(struct prmi_receiver *receiver)
{
    for (size_t i = 0; receiver->schedule && i < receiver->schedule->slot_count; i++) {
        sidl__array_deleteRef(receiver->arrays[i]);
        sidl_block_give(receiver->afterwork[i].staging);
    }
    free(receiver->views);
    prmi_schedule_release(receiver->schedule);
    *receiver =
        (struct prmi_receiver){receiver->arrived, receiver->strays, .keeps_strays = receiver->keeps_strays};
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
    for (size_t i = 0; receiver->schedule && i < receiver->schedule->message_count; i++) {
        struct prmi_incoming *incoming = receiver->arrivals[i];
        if (!incoming)
            continue;
        forbid_direct(incoming);
        has_room = has_room && (incoming->is_kept || pack_again(incoming));
        incoming->message = NULL;
        if (incoming->is_kept || !has_room)
            drop(incoming);
        else
            LL_PREPEND(receiver->strays, incoming);
    }
    release_arrays(receiver);
    return has_room;
}

bool prmi_receiver_take_stray(struct prmi_receiver *receiver, uint16_t epoch, struct prmi_stray *stray)
{
    for (struct prmi_incoming **place = &receiver->strays; *place;) {
        struct prmi_incoming *incoming = *place;
        if (!prmi_tag_is_past(incoming->tag, epoch) || !(incoming->whole || incoming->is_kept)) {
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
    while (receiver->strays)
        drop_at(&receiver->strays);
}

void prmi_receiver_clear(struct prmi_receiver *receiver)
{
    prmi_receiver_drop_strays(receiver);
    for (size_t i = 0; receiver->schedule && i < receiver->schedule->message_count; i++)
        if (receiver->arrivals[i])
            drop(receiver->arrivals[i]);
    release_arrays(receiver);
}
