/* Ready: moves a lane's cursors, and on rank 0 judges each call by its digests. */
#include "prmi/callee.h"

#include "prmi/trace.h"

void prmi_pending_refuse(struct prmi_pending *call, unsigned flags, struct sidl_reader faults)
{
    struct prmi_lane *lane = call->lane;
    if (call->is_refused)
        return;
    call->is_refused = true;
    if (lane->session->order->rank == 0)
        prmi_lane_post(lane, PRMI_DOWN_REFUSE, flags, call->sequence, faults);
    if (!lane->is_running || call->sequence != lane->ran)
        prmi_intake_clear(&call->intake);
    struct sidl_buffer outcome = {0};
    prmi_put_failure(&outcome,
                     &(struct sidl_buffer){.data = (unsigned char *)faults.at, .size = faults.left});
    flags |= PRMI_REPLY_RICH | PRMI_REPLY_REFUSED;
    prmi_session_tell(
        lane->session,
        (struct prmi_header){PRMI_REPLY, lane->number, .flags = (uint8_t)flags, .sequence = call->sequence},
        prmi_bytes_of(&outcome));
    sidl_buffer_free(&outcome);
}

void prmi_pending_refuse_plan(struct prmi_pending *call, const char *why)
{
    /* Some ranks may have answered a relaxed call already. */
    const bool can_repeat =
        call->mode == PRMI_SYNCHRONOUS && call->entry && !(call->entry->method->flags & SIDL_METHOD_RELAXED);
    struct sidl_buffer faults = {0};
    prmi_fault_say(
        &faults, PRMI_FAULT_LAYOUT,
        "%s, and this call, being %s, had been sent by the old plan. It did not run: make it again.", why,
        call->mode == PRMI_SYNCHRONOUS ? "relaxed" : "asynchronous");
    prmi_pending_refuse(call, PRMI_REPLY_FORGET | (can_repeat ? PRMI_REPLY_RETRY : 0),
                        prmi_bytes_of(&faults));
    sidl_buffer_free(&faults);
}

void prmi_take_failure(struct prmi_lane *lane, uint64_t sequence, struct sidl_reader faults)
{
    struct prmi_pending *call = prmi_lane_pending(lane, sequence);
    if (call && sequence < lane->reported)
        prmi_pending_refuse(call, 0, faults);
    else if (call && !prmi_faulty(&call->failure))
        sidl_put(&call->failure, faults.at, faults.left);
}

static void make_plan(struct prmi_pending *call, struct sidl_buffer *faults)
{
    const struct prmi_session *session = call->lane->session;
    const struct prmi_callee_layout layout = {call->entry->method, &session->target->parts,
                                              prmi_type_grid(session->type)};
    struct sidl_buffer terms = {0};
    prmi_terms_put(&terms, &layout, prmi_bytes_of(&call->offers));
    sidl_buffer_free(&call->offers);
    if (terms.failed)
        prmi_fault_say(faults, PRMI_FAULT_MEMORY, "out of memory for its plan.");
    else
        prmi_lane_plan(call->lane, call->sequence, call->entry->key, prmi_bytes_of(&terms), faults);
    sidl_buffer_free(&terms);
}

static void judge(struct prmi_pending *call)
{
    const struct prmi_tally *tally = &call->tally;
    struct prmi_session *session = call->lane->session;
    const bool differs = tally->other.rank != PRMI_NO_RANK;
    const bool closes = tally->first.mode == PRMI_CLOSE || (differs && tally->other.mode == PRMI_CLOSE);
    struct sidl_buffer faults = {0};
    if (differs && (closes || tally->failed == PRMI_NO_RANK))
        prmi_tally_explain(tally, session->type, &faults);
    if (closes)
        prmi_session_end(session, prmi_bytes_of(&faults), call->lane->number > 0);
    else if (prmi_faulty(&faults))
        prmi_pending_refuse(call, 0, prmi_bytes_of(&faults));
    else if (prmi_faulty(&call->failure) || !call->entry)
        prmi_pending_refuse(
            call, 0, prmi_faulty(&call->failure) ? prmi_bytes_of(&call->failure) : sidl_reader_of("", 1));
    else if (!prmi_has_plans(call->entry->traits))
        return;
    else if (tally->split || (tally->first.plan && (!call->plan || call->plan->key != call->entry->key)))
        prmi_pending_refuse_plan(call, "the bounds or parts of only some caller ranks have changed");
    else if (!tally->first.plan)
        make_plan(call, &faults);
    if (!closes && prmi_faulty(&faults))
        prmi_pending_refuse(call, 0, prmi_bytes_of(&faults));
    sidl_buffer_free(&faults);
}

static void report(struct prmi_pending *call)
{
    struct sidl_buffer *record = &call->lane->session->order->scratch;
    record->size = 0;
    sidl_put(record, &call->tally, sizeof call->tally);
    sidl_put_block(record, call->offers.data, call->offers.size);
    prmi_put_faults(record, &call->failure);
    call->lane->session->order->up.failed |= record->failed || call->offers.failed;
    record->failed = false;
    prmi_lane_post(call->lane, PRMI_UP_DIGEST, 0, call->sequence, prmi_bytes_of(record));
}

bool prmi_pending_is_here(const struct prmi_pending *call)
{
    if (call->is_refused || call->is_failed || call->sequence < call->lane->ran + call->lane->is_running)
        return true;
    return call->entry && (!prmi_has_plans(call->entry->traits) ||
                           (prmi_intake_is_whole(&call->intake) && call->plan->key == call->entry->key));
}

static uint64_t least(uint64_t own, const uint64_t children[], int32_t count)
{
    for (int32_t i = 0; i < count; i++)
        own = children[i] < own ? children[i] : own;
    return own;
}

static void advance_reported(struct prmi_lane *lane)
{
    const struct prmi_session *session = lane->session;
    const struct prmi_order *order = session->order;
    while (lane->reported < lane->ring.tail && !session->is_dropped) {
        struct prmi_pending *call = prmi_lane_at(lane, lane->reported);
        if (call->headers < session->partners.end - session->partners.first ||
            call->digests < order->child_count)
            return;
        lane->reported++;
        if (order->rank == 0)
            judge(call);
        else
            report(call);
    }
}

static void advance_ready(struct prmi_lane *lane)
{
    const struct prmi_order *order = lane->session->order;
    const uint64_t end = least(lane->reported, lane->child_ready, order->child_count);
    for (; lane->ready < end && lane->ready < lane->limit; lane->ready++) {
        struct prmi_pending *call = prmi_lane_at(lane, lane->ready);
        if (!prmi_pending_is_here(call))
            return;
        if (prmi_tracing)
            call->arrived = sidl_now();
        if (order->rank > 0)
            prmi_lane_touch(lane);
    }
}

static void advance_gathered(struct prmi_lane *lane)
{
    const struct prmi_order *order = lane->session->order;
    while (!lane->is_running && lane->ran < lane->ring.tail && prmi_lane_at(lane, lane->ran)->is_refused)
        lane->ran++;
    const uint64_t end =
        least(lane->ran < lane->ready ? lane->ran : lane->ready, lane->child_gathered, order->child_count);
    while (lane->gathered < end && lane->gathered < lane->limit) {
        prmi_lane_touch(lane);
        prmi_pending_gather(prmi_lane_at(lane, lane->gathered++));
    }
}

void prmi_lane_advance(struct prmi_lane *lane)
{
    struct prmi_session *session = lane->session;
    session->references++;
    advance_reported(lane);
    advance_ready(lane);
    advance_gathered(lane);
    if (lane->singles)
        prmi_lane_release_singles(lane, false);
    prmi_lane_list(lane);
    if (session->is_dropped)
        prmi_session_check_due(session);
    prmi_session_release(session);
}

static void advance_task(struct sidl_task *task)
{
    prmi_lane_advance(SIDL_OWNER_OF(task, struct prmi_lane, advance));
}

void prmi_lane_advance_soon(struct prmi_lane *lane)
{
    lane->advance.run = advance_task;
    if (!lane->advance.queued)
        sidl_task_defer(&lane->advance);
}
