/* What comes back to a caller rank: outcomes, pieces and credit. */
#include "prmi/caller/caller.h"

#include "prmi/cohort/trace.h"

struct prmi_call *prmi_caller_lane_open_call(const struct prmi_caller_lane *lane, uint64_t sequence,
                                             bool is_independent)
{
    struct prmi_call *call = lane->open;
    while (call && (call->sequence != sequence || call->is_independent != is_independent))
        call = call->next;
    return call;
}

inline void prmi_call_close(struct prmi_call *call)
{
    if (!call->is_open)
        return;
    DL_DELETE(call->lane->open, call);
    call->is_open = false;
    call->has_kept_objects = call->lane->kept != NULL;
}

/* All ranks hear of a collective call's failure, and rank 0 prints it. */
void prmi_caller_defer(struct prmi_caller *caller, uint64_t number, bool is_collective, const char *name,
                       struct sidl_reader faults)
{
    char why[SIDL_FAILURE_TEXT];
    /* An exception that has told of the loss has collected all that the loss costs; but an ordinary proxy's
     * tickets answer for themselves, unless its user has given up on them. */
    if (faults.left == 0 && (prmi_caller_is_ordinary(caller) ? caller->is_impatient : caller->is_loss_told))
        return;
    caller->has_thrown |= faults.left > 0;
    faults = faults.left > 0 ? faults : prmi_bytes_of(&caller->faults);
    prmi_fault_summarize(faults, why, sizeof why);
    sidl_failures_add(
        &caller->failures, &(struct sidl_failure){number, caller->name, name, why, faults, caller->server},
        (!is_collective || caller->opening.caller == 0) && caller->echoes <= caller->failures.count);
}

static void defer_outcome(struct prmi_caller_lane *lane, uint64_t sequence, const char *name,
                          struct sidl_reader faults)
{
    struct prmi_caller *caller = lane->caller;
    if (faults.left == 0)
        return;
    if (lane->number == 0 && sequence >= caller->standing.failed)
        caller->standing.failed = sequence + 1;
    prmi_caller_defer(caller, lane->number == 0 ? sequence + 1 : 0, true, name, faults);
}

static void defer_loss(const struct prmi_caller_lane *lane, uint64_t sequence, const char *name)
{
    prmi_caller_defer(lane->caller, lane->number == 0 ? sequence + 1 : 0, true, name,
                      (struct sidl_reader){0});
}

void prmi_caller_lane_unpin(struct prmi_caller_lane *lane, uint64_t sequence)
{
    struct prmi_caller *caller = lane->caller;
    for (int32_t rank = caller->dependents.first; rank < caller->dependents.end; rank++) {
        struct sidl_channel *channel = prmi_caller_channel(caller, rank);
        if (channel)
            prmi_say(channel, (struct prmi_header){PRMI_UNPIN, lane->number, .sequence = sequence}, NULL, 0);
    }
}

static void abstain(const struct prmi_call *call)
{
    struct sidl_buffer faults = {0};
    if (call->entry->traits.returns_references)
        prmi_fault_say(&faults, PRMI_FAULT_MISMATCH,
                       "caller rank %d has dropped its ticket. All ranks or none must receive a call that "
                       "returns objects.",
                       call->lane->caller->opening.caller);
    prmi_call_vote_on_results(call, prmi_bytes_of(&faults), NULL);
    sidl_buffer_free(&faults);
}

void prmi_call_abandon(struct prmi_call *call)
{
    struct prmi_caller_lane *lane = call->lane;
    const char *name = call->entry->method->name;
    const bool unpins = call->entry->traits.returns_references;
    const struct sidl_reader faults =
        prmi_outcome_of(call->flags, sidl_reader_of(call->reply->data, call->reply->size)).faults;
    if (call->is_independent) {
        prmi_call_abandon_independent(call, faults);
        return;
    }
    struct prmi_sent *sent = prmi_caller_lane_sent(lane, call->sequence);
    if (prmi_call_has_vote(call))
        abstain(call);
    if (sent && !(call->flags & PRMI_REPLY_REFUSED)) {
        sent->defers = true;
        sent->unpins = unpins;
    } else if (call->is_lost) {
        defer_loss(lane, call->sequence, name);
    } else {
        if (!(call->flags & PRMI_REPLY_EARLY))
            defer_outcome(lane, call->sequence, name, faults);
        if (unpins)
            prmi_caller_lane_unpin(lane, call->sequence);
    }
}

static void judge(const struct prmi_sent *sent, bool is_accepted)
{
    if (sent && sent->kept)
        prmi_claims_judge(&sent->kept->objects, sent->kept->stem, is_accepted);
}

void prmi_take_accept(struct prmi_caller_lane *lane, uint64_t sequence)
{
    judge(prmi_caller_lane_sent(lane, sequence), true);
}

__attribute__((noinline)) static void end_arrays(const struct prmi_caller *caller, uint64_t sequence,
                                                 const struct prmi_sent *sent)
{
    if (prmi_tracing && sent->is_shipped) {
        uint64_t proxy;
        memcpy(&proxy, caller->opening.uuid, sizeof proxy);
        prmi_trace_bytes(false, caller->name, sent->name, proxy, sequence, sent->plan->there->bytes,
                         sent->has_results && sent->plan->back ? sent->plan->back->bytes : 0);
    }
    prmi_copy_free(sent->copy);
    prmi_layout_release(sent->layout);
    prmi_plan_release(sent->plan);
}

void prmi_caller_lane_settle(struct prmi_caller_lane *lane, uint64_t sequence)
{
    while (lane->ring.head < sequence && lane->ring.head < lane->ring.tail) {
        struct prmi_sent *sent = prmi_ring_at(&lane->ring, lane->ring.head++, sizeof *sent);
        lane->bytes -= sent->charge;
        if (sent->plan || sent->layout)
            end_arrays(lane->caller, lane->ring.head - 1, sent);
        judge(sent, true);
        if (sent->unpins)
            prmi_caller_lane_unpin(lane, lane->ring.head - 1);
    }
    /* A call that is settled without a reply has succeeded, with nothing to say. */
    for (struct prmi_call *call = lane->open, *next;
         call && (call->is_independent || call->sequence < lane->ring.head); call = next) {
        next = call->next;
        if (!call->is_independent && !call->is_answered) {
            call->is_answered = true;
            prmi_call_close(call);
        }
    }
}

static void arrived(struct prmi_receiver *receiver)
{
    struct prmi_call *call = SIDL_OWNER_OF(receiver, struct prmi_call, receiver);
    if (call->is_answered && prmi_receiver_is_whole(receiver))
        prmi_call_close(call);
    if (call->lane->until_quiet.debts || call->lane->caller->is_closing)
        prmi_caller_tidy_soon(call->lane->caller);
}

static void bind_results(struct prmi_call *call)
{
    const struct prmi_plan *plan = call->plan;
    if (call->receiver.schedule || prmi_faulty(&call->faults))
        return;
    call->receiver.arrived = arrived;
    prmi_receiver_bind(
        &call->receiver, plan->back, plan->version,
        (struct prmi_binding){call->given ? PRMI_INOUT_GIVEN : PRMI_INOUT_LATER, call->given, call->into},
        &call->faults);
}

struct sidl_sink *prmi_take_returned_piece(struct prmi_caller_lane *lane, int32_t peer,
                                           struct sidl_reader message, size_t size)
{
    struct prmi_piece_head head;
    sidl_get(&message, &head, sizeof head);
    struct prmi_call *call = prmi_caller_lane_open_call(lane, head.header.sequence, false);
    if (!call || prmi_faulty(&call->faults))
        return NULL;
    /* Another rank's piece may overtake even the plan, which comes from the home rank. */
    if (call->plan && call->plan->id == head.plan && call->plan->back &&
        call->plan->version == head.header.version)
        bind_results(call);
    struct sidl_sink *sink = prmi_receiver_accept(&call->receiver, peer, head.header.version, &head, size);
    if (call->receiver.lacks_memory) {
        call->faults.failed = true;
        prmi_call_close(call);
    }
    return sink;
}

/* The callee cannot dial, so the ranks that have results for this one are dialled now. */
static bool take_way_back(struct prmi_caller_lane *lane, struct prmi_plan *plan, struct sidl_reader way_back)
{
    struct prmi_caller *caller = lane->caller;
    struct prmi_schedule *back = plan ? prmi_caller_lane_end_planning(lane) : NULL;
    if (!back) {
        prmi_caller_fail(caller, PRMI_FAULT_PROTOCOL, "its results came without a plan.");
        return false;
    }
    prmi_plan_return(plan, back, sidl_get_u64(&way_back));
    prmi_plan_retain(plan);
    for (size_t i = 0; i < plan->back->message_count; i++)
        prmi_caller_channel(caller, plan->back->messages[i].peer);
    prmi_plan_release(plan);
    return !caller->is_broken;
}

static void answer(struct prmi_call *call, unsigned flags, struct sidl_reader bytes, bool has_faults)
{
    prmi_call_keep_reply(call, flags, bytes);
    if (call->entry->traits.returns && !has_faults && call->plan && call->plan->back)
        bind_results(call);
    if (!call->receiver.schedule || prmi_receiver_is_whole(&call->receiver) || has_faults)
        prmi_call_close(call);
    else if (prmi_faulty(&call->lane->caller->faults))
        prmi_caller_lane_give_up(call->lane);
}

__attribute__((noinline)) static void take_any_reply(struct prmi_caller_lane *lane, struct prmi_header header,
                                                     struct sidl_reader bytes)
{
    if (header.flags & PRMI_REPLY_SETTLES)
        prmi_caller_lane_settle(lane, header.sequence);
    struct prmi_sent *sent = prmi_caller_lane_sent(lane, header.sequence);
    const struct prmi_outcome outcome = prmi_outcome_of(header.flags, bytes);
    if (!sent || (outcome.way_back.left > 0 && !take_way_back(lane, sent->plan, outcome.way_back)))
        return;
    sent->has_results = outcome.faults.left == 0;
    if (header.flags & PRMI_REPLY_REFUSED)
        judge(sent, false);
    /* A relaxed call's failure comes again when it is settled. */
    if (sent->defers && !(header.flags & PRMI_REPLY_EARLY)) {
        sent->defers = false;
        lane->caller->echoes += sent->is_echo;
        defer_outcome(lane, header.sequence, sent->name, outcome.faults);
    }
    sent->defers |= header.flags & PRMI_REPLY_EARLY;
    struct prmi_call *call = prmi_caller_lane_open_call(lane, header.sequence, false);
    if (call && (header.flags & PRMI_REPLY_EARLY))
        sent->is_echo = call->mode == PRMI_SYNCHRONOUS && outcome.faults.left > 0;
    if (call)
        answer(call, header.flags, bytes, outcome.faults.left > 0);
    if (header.flags & PRMI_REPLY_SETTLES)
        prmi_caller_lane_settle(lane, header.sequence + 1);
}

void prmi_take_reply(struct prmi_caller_lane *lane, struct prmi_header header, struct sidl_reader bytes)
{
    struct prmi_call *call = lane->open;
    /* The usual reply has nothing but the numbers of the oldest call, which holds nothing but its room. */
    if (header.flags != PRMI_REPLY_SETTLES || !call || call->is_independent || !call->entry->is_plain ||
        call->sequence != header.sequence || header.sequence != lane->ring.head) {
        take_any_reply(lane, header, bytes);
        return;
    }
    const struct prmi_sent *sent = prmi_ring_at(&lane->ring, lane->ring.head++, sizeof *sent);
    lane->bytes -= sent->charge;
    prmi_call_keep_reply(call, header.flags, bytes);
    prmi_call_close(call);
}

static bool awaits_an_ended_channel(const struct prmi_call *call)
{
    const struct prmi_caller *caller = call->lane->caller;
    if (!call->is_answered)
        return caller->is_broken;
    for (size_t i = 0; i < call->receiver.schedule->message_count; i++) {
        const int32_t peer = call->receiver.schedule->messages[i].peer;
        const struct prmi_remote_callee *remote;
        HASH_FIND(hh, caller->remotes, &peer, sizeof peer, remote);
        if ((!remote || !remote->channel) && prmi_receiver_awaits(&call->receiver, peer))
            return true;
    }
    return false;
}

void prmi_caller_lane_give_up(struct prmi_caller_lane *lane)
{
    if (lane->caller->is_broken)
        prmi_caller_lane_lose_unanswered(lane);
    for (struct prmi_call *call = lane->open, *next; call; call = next) {
        next = call->next;
        call->is_lost = awaits_an_ended_channel(call);
        if (call->is_lost)
            prmi_call_close(call);
    }
}

static void write_off_lane(struct prmi_caller_lane *lane)
{
    struct prmi_caller *caller = lane->caller;
    const bool is_voted_on = lane->number == 0 && !caller->gives_up_alone && !caller->is_loss_told;
    bool defers = false;
    for (uint64_t sequence = lane->ring.head; sequence < lane->ring.tail; sequence++) {
        judge(prmi_caller_lane_sent(lane, sequence), true);
        defers |= prmi_caller_lane_sent(lane, sequence)->defers;
    }
    if (defers && is_voted_on && caller->losing.vote)
        return;
    for (uint64_t sequence = lane->ring.head; sequence < lane->ring.tail; sequence++) {
        const struct prmi_sent *sent = prmi_caller_lane_sent(lane, sequence);
        const bool has_succeeded =
            is_voted_on && sequence < caller->standing.settled && sequence + 1 != caller->standing.failed;
        if (sent->defers && !has_succeeded)
            defer_loss(lane, sequence, sent->name);
    }
    prmi_caller_lane_settle(lane, lane->ring.tail);
}

void prmi_caller_write_off(struct prmi_caller *caller)
{
    for (struct prmi_caller_lane *lane = caller->lanes; caller->is_broken && lane; lane = lane->next)
        write_off_lane(lane);
}
