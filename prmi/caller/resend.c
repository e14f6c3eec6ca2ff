/* Sends a call's pieces by its plan, and again whenever the callee names another.
 *
 * An asynchronous call's arrays may have changed by then. Nothing is kept against that rare day: the callee
 * bounces the pieces, from which the arrays are put together again. Only where the plan leaves elements out,
 * or the call does not wait for its plan, must the arrays be copied beforehand. */
#include "prmi/caller/caller.h"

#include "prmi/plan/shape.h"
#include "sidl/runtime/array/array.h"

/* The library's own copy of a call's parallel arguments. */
struct prmi_copy {
    struct prmi_receiver receiver; /* of the bounces */
    struct prmi_caller_lane *lane;
    uint64_t sequence;
    bool is_whole;
    size_t count;
    struct sidl__array **arrays;
    struct redist_view views[];
};

void prmi_copy_free(struct prmi_copy *copy)
{
    if (!copy)
        return;
    prmi_receiver_clear(&copy->receiver);
    for (size_t i = 0; i < copy->count; i++)
        sidl__array_deleteRef(copy->arrays[i]);
    free(copy);
}

static void send_messages(struct prmi_caller *caller, struct prmi_sender *sender)
{
    /* Ranks begin with different peers, so that no callee rank is everybody's first. */
    const size_t count = sender->schedule->message_count;
    for (size_t i = 0; i < count; i++) {
        struct prmi_outgoing *outgoing = &sender->outgoing[(i + (size_t)caller->opening.caller) % count];
        struct sidl_channel *channel = prmi_caller_channel(caller, outgoing->message->peer);
        if (channel)
            prmi_outgoing_send(outgoing, channel);
        else
            outgoing->source.done(&outgoing->source);
    }
}

/* NULL if there is nothing to send. */
static struct prmi_sender *create_sender(struct prmi_caller_lane *lane, uint64_t sequence,
                                         const struct redist_view views[], bool is_kept)
{
    const struct prmi_sent *sent = prmi_caller_lane_sent(lane, sequence);
    const struct prmi_plan *plan = sent->plan;
    const struct prmi_piece_head head = {
        {PRMI_PIECE, lane->number, 0, is_kept ? PRMI_PIECE_KEPT : 0, sent->epoch, sequence},
        .plan = plan->id};
    if (plan->there->message_count == 0)
        return NULL;
    struct prmi_sender *sender = prmi_sender_create(plan->there, plan->method, views, head);
    if (!sender)
        prmi_caller_fail(lane->caller, PRMI_FAULT_MEMORY, "out of memory for a call.");
    return sender;
}

static void ship_copy(struct prmi_copy *copy)
{
    struct prmi_caller *caller = copy->lane->caller;
    struct prmi_sender *sender = create_sender(copy->lane, copy->sequence, copy->views, true);
    if (!sender)
        return;
    for (size_t i = 0; i < copy->count; i++)
        sidl__array_addRef(sender->arrays[i] = copy->arrays[i]);
    send_messages(caller, sender);
    prmi_sender_release(sender);
}

static void take_whole_bounces(struct prmi_receiver *receiver)
{
    struct prmi_copy *copy = SIDL_OWNER_OF(receiver, struct prmi_copy, receiver);
    if (!prmi_receiver_is_whole(receiver))
        return;
    copy->is_whole = true;
    prmi_receiver_clear(receiver);
    ship_copy(copy);
}

/* It has no elements yet. NULL if the caller has been broken for lack of memory. */
static struct prmi_copy *open_copy(struct prmi_caller_lane *lane, uint64_t sequence)
{
    struct prmi_sent *sent = prmi_caller_lane_sent(lane, sequence);
    if (sent->copy)
        return sent->copy;
    const struct prmi_layout *layout = sent->plan ? sent->plan->layout : sent->layout;
    const struct sidl_method *method = layout->method;
    const size_t count = method->count + 1U;
    struct prmi_copy *copy = calloc(1, sizeof *copy + count * (sizeof *copy->views + sizeof *copy->arrays));
    struct sidl_buffer faults = {.failed = !copy};
    if (copy)
        *copy = (struct prmi_copy){{.arrived = take_whole_bounces},
                                   lane,
                                   sequence,
                                   .count = count,
                                   .arrays = (struct sidl__array **)(void *)&copy->views[count]};
    for (size_t i = 0; i < count && !prmi_faulty(&faults); i++) {
        if (prmi_moves(&method->params[i], SIDL_MODE_IN) && layout->each[i].shape.dims > 0)
            copy->arrays[i] = prmi_array_create(&method->params[i], &layout->each[i].shape, false, &faults);
        copy->views[i] = prmi_view_of(copy->arrays[i]);
    }
    sent->copy = copy;
    if (!prmi_faulty(&faults))
        return copy;
    prmi_caller_break(lane->caller, prmi_bytes_of(&faults));
    sidl_buffer_free(&faults);
    return NULL;
}

static bool fill_array(struct sidl__array *array, const struct redist_view *view)
{
    int32_t stride[REDIST_MAX_DIMS];
    for (int32_t dim = 0; dim < array->d_dimen; dim++)
        stride[dim] = (int32_t)view->stride[dim];
    struct sidl__array *given =
        sidl_array_borrow(array->d_type, view->first, array->d_dimen, array->d_lower, array->d_upper, stride);
    if (given)
        sidl_array_copy(given, array);
    sidl__array_deleteRef(given);
    return given || !view->first;
}

static void copy_and_ship(struct prmi_caller_lane *lane, uint64_t sequence, const struct redist_view views[])
{
    struct prmi_copy *copy = open_copy(lane, sequence);
    for (size_t i = 0; copy && i < copy->count; i++) {
        if (copy->arrays[i] && !fill_array(copy->arrays[i], &views[i])) {
            prmi_caller_fail(lane->caller, PRMI_FAULT_MEMORY, "out of memory for a copy of its arrays.");
            return;
        }
    }
    if (!copy)
        return;
    copy->is_whole = true;
    if (prmi_caller_lane_sent(lane, sequence)->plan)
        ship_copy(copy);
}

void prmi_call_ship(struct prmi_call *call, const struct redist_view views[])
{
    struct prmi_caller_lane *lane = call->lane;
    struct prmi_sent *sent = prmi_caller_lane_sent(lane, call->sequence);
    if (!sent || (!sent->plan && (call->given || !sent->layout)) || (call->flags & PRMI_REPLY_REFUSED))
        return;
    sent->is_shipped = sent->plan != NULL;
    if (!call->given && (!sent->plan || sent->plan->there->leaves_out)) {
        copy_and_ship(lane, call->sequence, views);
        return;
    }
    call->sender = create_sender(lane, call->sequence, views, call->given != NULL);
    if (call->sender)
        send_messages(lane->caller, call->sender);
}

struct sidl_sink *prmi_take_bounce(struct prmi_caller_lane *lane, int32_t peer, struct sidl_reader message,
                                   size_t size)
{
    struct prmi_piece_head head;
    sidl_get(&message, &head, sizeof head);
    const struct prmi_sent *sent = prmi_caller_lane_sent(lane, head.header.sequence);
    struct prmi_copy *copy = sent && sent->plan ? open_copy(lane, head.header.sequence) : NULL;
    if (!copy || copy->is_whole)
        return NULL;
    struct sidl_sink *sink = prmi_receiver_accept(&copy->receiver, peer, 0, &head, size);
    if (copy->receiver.lacks_memory)
        prmi_caller_fail(lane->caller, PRMI_FAULT_MEMORY, "out of memory for a copy of its arrays.");
    return sink;
}

/* `old` is the plan by which the pieces left. */
static void ship_again(struct prmi_caller_lane *lane, uint64_t sequence, struct prmi_call *call,
                       struct prmi_plan *old)
{
    if (call && call->given) {
        if (call->sender)
            prmi_sender_void(call->sender);
        prmi_sender_release(call->sender);
        call->sender = NULL;
        prmi_call_ship(call, call->given);
        return;
    }
    struct prmi_copy *copy = open_copy(lane, sequence);
    struct sidl_buffer faults = {0};
    if (!copy || copy->receiver.schedule)
        return;
    if (copy->is_whole)
        ship_copy(copy);
    else if (prmi_receiver_bind(&copy->receiver, old->there, 0,
                                (struct prmi_binding){PRMI_ALL_GIVEN, .given = copy->views}, &faults))
        take_whole_bounces(&copy->receiver);
    else
        prmi_caller_break(lane->caller, prmi_bytes_of(&faults));
    sidl_buffer_free(&faults);
}

void prmi_take_plan(struct prmi_caller_lane *lane, uint64_t sequence, struct sidl_reader message)
{
    struct prmi_call *call = prmi_caller_lane_open_call(lane, sequence, false);
    struct prmi_sent *sent = prmi_caller_lane_sent(lane, sequence);
    struct prmi_plan_head head;
    sidl_get(&message, &head, sizeof head);
    if (!sent)
        return;
    struct prmi_plan *plan = prmi_plan_create(&head, prmi_caller_lane_end_planning(lane));
    if (!plan) {
        prmi_caller_fail(lane->caller, PRMI_FAULT_MEMORY, "out of memory for its plan.");
        return;
    }
    struct prmi_plan *old = sent->plan;
    prmi_plans_add(&lane->plans, plan);
    sent->plan = prmi_plan_retain(plan);
    sent->epoch = (uint16_t)head.epoch;
    if (call) {
        prmi_plan_release(call->plan);
        call->plan = prmi_plan_retain(plan);
    }
    if (!old && !plan->has_records) {
        sent->charge += prmi_plan_charge(plan);
        lane->bytes += prmi_plan_charge(plan);
    }
    if (sent->is_shipped) {
        ship_again(lane, sequence, call, old);
    } else if (sent->copy) {
        sent->is_shipped = true;
        ship_copy(sent->copy);
    }
    prmi_plan_release(old);
}
