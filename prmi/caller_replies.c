/* What comes back to a caller rank: plans, outcomes, pieces and credit. */
#include "prmi/caller.h"

static struct prmi_sent *sent_at(const struct prmi_track *track, uint64_t sequence)
{
    return prmi_ring_has(&track->ring, sequence)
               ? prmi_ring_at(&track->ring, sequence, sizeof(struct prmi_sent))
               : NULL;
}

static struct prmi_call *find_call(const struct prmi_track *track, uint64_t sequence, bool is_single)
{
    struct prmi_call *call = track->open;
    while (call && (call->sequence != sequence || call->is_single != is_single))
        call = call->next;
    return call;
}

void prmi_call_close(struct prmi_call *call)
{
    if (call->is_open)
        DL_DELETE(call->track->open, call);
    call->is_open = false;
}

static void defer(struct prmi_caller *caller, const char *name, struct sidl_reader faults)
{
    if (faults.left == 0 || prmi_faulty(&caller->deferred))
        return;
    sidl_put(&caller->deferred, faults.at, faults.left);
    caller->deferred_name = name;
}

void prmi_take_plan(struct prmi_track *track, uint64_t sequence, struct sidl_reader terms)
{
    struct prmi_caller *caller = track->caller;
    struct prmi_call *call = find_call(track, sequence, false);
    struct prmi_sent *sent = sent_at(track, sequence);
    if (!call || !sent || call->plan)
        return;
    const struct prmi_party party = {false, caller->opening.caller, caller->opening.callers,
                                     caller->opening.callees};
    struct sidl_buffer faults = {0};
    struct prmi_plan *plan = prmi_plan_create(terms, call->entry->method, call->entry->key, party, &faults);
    if (!plan) {
        prmi_caller_break(caller, prmi_bytes_of(&faults));
        sidl_buffer_free(&faults);
        return;
    }
    plan->id = sequence + 1;
    plan->parts = call->parts;
    sidl_put(&plan->shapes, call->shapes.at, call->shapes.left);
    prmi_plans_add(&track->plans, plan);
    call->plan = prmi_plan_retain(plan);
    sent->plan = prmi_plan_retain(plan);
    sent->charge += plan->there->largest;
    track->bytes += plan->there->largest;
}

void prmi_track_settle(struct prmi_track *track, uint64_t sequence)
{
    for (; track->ring.head < sequence && track->ring.head < track->ring.tail; track->ring.head++) {
        const struct prmi_sent *sent = prmi_ring_at(&track->ring, track->ring.head, sizeof *sent);
        track->bytes -= sent->charge;
        if (sent->plan)
            prmi_plan_release(sent->plan);
    }
    /* A call that is settled without a reply has succeeded, with nothing to say. */
    for (struct prmi_call *call = track->open, *next;
         call && (call->is_single || call->sequence < track->ring.head); call = next) {
        next = call->next;
        if (!call->is_single && !call->is_answered) {
            call->is_answered = true;
            prmi_call_close(call);
        }
    }
}

static void arrived(struct prmi_intake *intake)
{
    struct prmi_call *call = SIDL_OWNER_OF(intake, struct prmi_call, intake);
    if (call->is_answered && prmi_intake_is_whole(intake))
        prmi_call_close(call);
}

static void bind_results(struct prmi_call *call)
{
    const struct prmi_plan *plan = call->plan;
    if (call->intake.schedule || prmi_faulty(&call->faults))
        return;
    call->intake.arrived = arrived;
    prmi_intake_bind(&call->intake, plan->back, plan->version, call->entry->method,
                     call->given ? PRMI_INOUT_GIVEN : PRMI_INOUT_LATER, call->given, &call->faults);
}

struct sidl_sink *prmi_take_returned_piece(struct prmi_track *track, int32_t peer, struct sidl_reader message,
                                           size_t size)
{
    struct prmi_piece_head head;
    sidl_get(&message, &head, sizeof head);
    struct prmi_call *call = find_call(track, head.header.sequence, false);
    if (!call || prmi_faulty(&call->faults))
        return NULL;
    /* Another rank's piece may overtake even the plan, which comes from the home rank. */
    if (call->plan && call->plan->back && call->plan->version == head.header.version)
        bind_results(call);
    struct sidl_sink *sink = prmi_intake_accept(&call->intake, peer, head.header.version, head.orders, size);
    if (call->intake.starved) {
        call->faults.failed = true;
        prmi_call_close(call);
    }
    return sink;
}

/* The callee cannot dial, so the ranks that have results for this one are dialled now. */
static bool plan_way_back(struct prmi_caller *caller, struct prmi_plan *plan, struct sidl_reader shapes)
{
    struct sidl_buffer faults = {0};
    if (!plan || !plan->terms || !prmi_plan_return(plan, shapes, &faults)) {
        prmi_caller_break(caller, plan && plan->terms ? prmi_bytes_of(&faults) : sidl_reader_of("", 1));
        sidl_buffer_free(&faults);
        return false;
    }
    prmi_plan_retain(plan);
    for (size_t i = 0; i < plan->back->parcel_count; i++)
        prmi_caller_channel(caller, plan->back->parcels[i].peer);
    prmi_plan_release(plan);
    return !caller->is_broken;
}

static void keep_reply(struct prmi_call *call, unsigned flags, struct sidl_reader outcome)
{
    call->is_answered = true;
    call->flags = flags;
    if (!call->reply)
        return;
    call->reply->size = 0;
    sidl_put(call->reply, outcome.at, outcome.left);
    call->faults.failed |= call->reply->failed;
}

static void answer(struct prmi_call *call, unsigned flags, struct sidl_reader bytes, bool has_faults)
{
    keep_reply(call, flags, bytes);
    if (call->entry->traits.returns && !has_faults && call->plan && call->plan->back)
        bind_results(call);
    if (!call->intake.schedule || prmi_intake_is_whole(&call->intake) || has_faults)
        prmi_call_close(call);
    else if (prmi_faulty(&call->track->caller->faults))
        prmi_track_give_up(call->track);
}

void prmi_take_reply(struct prmi_track *track, struct prmi_header header, struct sidl_reader bytes)
{
    if (header.flags & PRMI_REPLY_SETTLES)
        prmi_track_settle(track, header.sequence);
    struct prmi_sent *sent = sent_at(track, header.sequence);
    const struct prmi_outcome outcome = prmi_outcome_of(header.flags, bytes);
    if (!sent || (outcome.shapes.left > 0 && !plan_way_back(track->caller, sent->plan, outcome.shapes)))
        return;
    if (header.flags & PRMI_REPLY_FORGET)
        prmi_plans_forget(&track->plans, sent->plan ? sent->plan->key : 0);
    if (sent->defers)
        defer(track->caller, sent->name, outcome.faults);
    sent->defers |= header.flags & PRMI_REPLY_EARLY;
    struct prmi_call *call = find_call(track, header.sequence, false);
    if (call)
        answer(call, header.flags, bytes, outcome.faults.left > 0);
    if (header.flags & PRMI_REPLY_SETTLES)
        prmi_track_settle(track, header.sequence + 1);
}

void prmi_take_answer(struct prmi_track *track, struct prmi_header header, struct sidl_reader outcome)
{
    if (track->singles == 0)
        return;
    track->singles--;
    track->bytes -= header.version;
    struct prmi_call *call = header.mode == PRMI_ONEWAY ? NULL : find_call(track, header.sequence, true);
    if (call) {
        keep_reply(call, header.flags, outcome);
        prmi_call_close(call);
    } else if (header.mode == PRMI_ONEWAY) {
        defer(track->caller, NULL, prmi_outcome_of(header.flags, outcome).faults);
    }
}

static bool awaits_an_ended_link(const struct prmi_call *call)
{
    const struct prmi_caller *caller = call->track->caller;
    if (!call->is_answered)
        return caller->is_broken;
    for (size_t i = 0; i < call->intake.schedule->parcel_count; i++) {
        const int32_t peer = call->intake.schedule->parcels[i].peer;
        const struct prmi_route *route;
        HASH_FIND(hh, caller->routes, &peer, sizeof peer, route);
        if ((!route || !route->channel) && prmi_intake_awaits(&call->intake, peer))
            return true;
    }
    return false;
}

void prmi_track_give_up(struct prmi_track *track)
{
    struct prmi_caller *caller = track->caller;
    size_t awaited_singles = 0;
    for (struct prmi_call *call = track->open, *next; call; call = next) {
        next = call->next;
        awaited_singles += call->is_single;
        call->is_lost = awaits_an_ended_link(call);
        if (call->is_lost)
            prmi_call_close(call);
    }
    if (!caller->is_broken)
        return;
    for (uint64_t sequence = track->ring.head; sequence < track->ring.tail; sequence++)
        if (sent_at(track, sequence)->defers)
            defer(caller, sent_at(track, sequence)->name, prmi_bytes_of(&caller->faults));
    if (track->singles > awaited_singles)
        defer(caller, NULL, prmi_bytes_of(&caller->faults));
    track->singles = 0;
    prmi_track_settle(track, track->ring.tail);
}
