/* Send: a caller rank's headers and pieces, within its window. */
#include "prmi/caller/caller.h"

#include "sidl/runtime/base/settings.h"

bool prmi_caller_lane_is_quiet(const struct prmi_caller_lane *lane)
{
    return lane->ring.head == lane->ring.tail && !lane->unanswered && !lane->open;
}

size_t prmi_call_prepare(struct prmi_call *call, struct prmi_caller_lane *lane, struct sidl_reader shapes,
                         uint64_t parts)
{
    call->lane = lane;
    prmi_plan_release(call->plan);
    call->plan = NULL;
    for (struct prmi_plan *plan = lane->plans; plan; plan = plan->next) {
        if (plan->key == call->entry->key && !plan->is_stale && prmi_layout_is(plan->layout, parts, shapes)) {
            call->plan = prmi_plan_retain(plan);
            return prmi_plan_charge(plan);
        }
    }
    return 0;
}

static void put_as_block(struct sidl_buffer *to, size_t start)
{
    const uint64_t size = to->size - start;
    if (!to->failed)
        memcpy(to->data + start - sizeof size, &size, sizeof size);
}

/* As PRMI_CALL_LEFT has it. */
static bool is_left(const struct prmi_caller *caller, enum prmi_mode mode)
{
    return mode != PRMI_SYNCHRONOUS && caller->opening.callers > 1 && caller->home->channel &&
           caller->home->channel->needs_caller;
}

static unsigned put_sections(const struct prmi_call *call, const struct prmi_request *request)
{
    struct sidl_buffer *to = request->message;
    unsigned flags = request->marks ? PRMI_CALL_MARKED : 0;
    if (!request->layout && is_left(call->lane->caller, call->mode))
        flags |= PRMI_CALL_LEFT;
    if (request->marks)
        sidl_put(to, request->marks, sizeof *request->marks);
    if (request->is_caused) {
        sidl_put_u64(to, 0);
        const size_t start = to->size;
        sidl_chain_put(to, false);
        put_as_block(to, start);
        flags |= PRMI_CALL_CAUSED;
    }
    if (prmi_faulty(request->faults)) {
        prmi_put_faults(to, request->faults);
        return flags | PRMI_CALL_FAILED;
    }
    if (call->plan)
        sidl_put_u64(to, call->plan->id);
    return flags | (call->plan ? PRMI_CALL_PLANNED : 0);
}

/* The head moves up, over the end of the values. */
__attribute__((noinline)) static void send_without_values(struct sidl_channel *channel,
                                                          unsigned char *message, size_t size)
{
    struct prmi_call_head head, covered;
    memcpy(&head, message, sizeof head);
    const size_t skipped = head.values;
    head.values = 0;
    memcpy(&covered, message + skipped, sizeof head);
    memcpy(message + skipped, &head, sizeof head);
    sidl_channel_send(channel, message + skipped, size - skipped, NULL);
    memcpy(message + skipped, &covered, sizeof head);
}

/* Only the callee ranks that take this rank's values get them. */
static inline void send_to_partners(struct prmi_caller *caller, void *message, size_t size)
{
    for (int32_t rank = caller->partners.first; rank < caller->partners.end; rank++) {
        struct sidl_channel *channel = rank == caller->partners.first && caller->home
                                           ? caller->home->channel
                                           : prmi_caller_channel(caller, rank);
        if (channel && prmi_among(caller->dependents, rank))
            sidl_channel_send(channel, message, size, NULL);
        else if (channel)
            send_without_values(channel, message, size);
    }
}

void prmi_call_send(struct prmi_call *call, const struct prmi_request *request)
{
    struct prmi_caller_lane *lane = call->lane;
    struct prmi_caller *caller = lane->caller;
    struct sidl_buffer *message = request->message;
    call->sequence = lane->ring.tail;
    message->size = sizeof(struct prmi_call_head) + request->values;
    const unsigned flags = put_sections(call, request);
    struct prmi_sent *sent =
        prmi_faulty(&caller->faults) || message->failed ? NULL : prmi_ring_extend(&lane->ring, sizeof *sent);
    if (!sent) {
        if (!prmi_faulty(&caller->faults))
            prmi_caller_fail(caller, PRMI_FAULT_MEMORY, "out of memory for a call.");
        call->is_lost = true;
        prmi_layout_release(request->layout);
        return;
    }
    struct prmi_plan *plan = flags & PRMI_CALL_PLANNED ? prmi_plan_retain(call->plan) : NULL;
    *sent =
        (struct prmi_sent){call->entry->method->name, request->layout, plan,
                           .charge = request->values + (plan ? prmi_plan_charge(plan) : request->own_bytes),
                           .defers = call->mode == PRMI_ONEWAY && !request->is_ignored};
    if (request->held && request->held->size > 0)
        sent->kept = prmi_kept_add(lane, call->sequence, request->held, request->stem);
    lane->attempts = 0;
    lane->bytes += sent->charge;
    if (call->mode != PRMI_ONEWAY || request->layout)
        prmi_call_open(call);
    *(struct prmi_call_head *)(void *)message->data = (struct prmi_call_head){
        {PRMI_CALL, lane->number, (uint8_t)call->mode, (uint8_t)flags, 0, call->sequence},
        call->entry->key,
        request->values};
    send_to_partners(caller, message->data, message->size);
}

bool prmi_caller_lane_send_plain(struct prmi_caller_lane *lane, const struct prmi_entry *entry,
                                 struct prmi_call_head *head, size_t size)
{
    struct prmi_caller *caller = lane->caller;
    const uint64_t sequence = lane->ring.tail;
    struct prmi_sent *sent = prmi_ring_extend(&lane->ring, sizeof *sent);
    if (!sent)
        return false;
    const size_t values = entry->request.size;
    const bool is_oneway = entry->method->flags & SIDL_METHOD_ONEWAY;
    const enum prmi_mode mode = is_oneway ? PRMI_ONEWAY : PRMI_SYNCHRONOUS;
    const unsigned flags = (size > sizeof *head + values ? PRMI_CALL_MARKED : 0U) |
                           (is_left(caller, mode) ? PRMI_CALL_LEFT : 0U);
    *head = (struct prmi_call_head){
        {PRMI_CALL, 0, (uint8_t)mode, (uint8_t)flags, 0, sequence}, entry->key, values};
    *sent = (struct prmi_sent){entry->method->name, .charge = values, .defers = is_oneway};
    lane->attempts = 0;
    lane->bytes += values;
    caller->oneways += is_oneway;
    send_to_partners(caller, head, size);
    return true;
}

void prmi_call_let_go(struct prmi_call *call)
{
    struct prmi_sender *sender = call->sender;
    if (!sender)
        return;
    if (call->flags & PRMI_REPLY_REFUSED)
        prmi_sender_void(sender);
    if (call->is_lost && sender->messages_left > 0)
        prmi_caller_break(call->lane->caller, (struct sidl_reader){0});
    if (sender->messages_left > 0 && !sender->is_void && !prmi_sender_detach(sender))
        prmi_caller_fail(call->lane->caller, PRMI_FAULT_MEMORY, "out of memory for a copy of its arrays.");
    call->sender = NULL;
    prmi_sender_release(sender);
}

void prmi_into_release(struct sidl__array **into, const struct sidl_method *method)
{
    for (size_t i = 0; i <= method->count; i++)
        sidl__array_deleteRef(into[i]);
    free((void *)into);
}

void prmi_call_end(struct prmi_call *call)
{
    prmi_call_close(call);
    if (call->plan || call->receiver.strays || call->into || prmi_faulty(&call->faults)) {
        if (call->into)
            prmi_into_release(call->into, call->entry->method);
        call->into = NULL;
        prmi_call_let_go(call);
        prmi_receiver_clear(&call->receiver);
        prmi_plan_release(call->plan);
        sidl_buffer_free(&call->faults);
    }
    call->plan = NULL;
}
