/* Moves a lane past the call that has run. */
#include "prmi/callee/dispatch/finish.h"

#include <sys/param.h>

#include "prmi/callee/outcome.h"
#include "prmi/callee/ready.h"
#include "prmi/callee/records.h"
#include "prmi/callee/session.h"

/* How long a serve loop waits for an outcome that waits for the call's own caller. */
static const double EXCUSE_SECONDS = 0.1;

static void answer_early(struct prmi_pending *call)
{
    struct sidl_buffer failure = {0};
    const bool failed = prmi_faulty(&call->result.faults);
    if (failed)
        prmi_put_failure(&failure, &call->result.faults);
    prmi_pending_reply(call, PRMI_REPLY_EARLY | (failed ? PRMI_REPLY_RICH : 0),
                       prmi_bytes_of(failed ? &failure : &call->values));
    sidl_buffer_free(&failure);
    call->is_answered = true;
    call->values.size = 0;
}

/* Parts that the method has set hold for its results. */
static void note_results(struct prmi_pending *call, struct sidl_reader shapes)
{
    struct prmi_plan *plan = call->plan;
    const struct prmi_parts *parts = &call->lane->session->target->parts;
    if (!plan->returned || !prmi_layout_is(plan->returned, prmi_parts_hash(parts, plan->method), shapes)) {
        prmi_layout_release(plan->returned);
        plan->returned =
            prmi_layout_create(plan->method, plan->layout->party,
                               &(struct prmi_layout_source){parts, plan->layout->grid, .shapes = shapes});
        call->result.is_reshaped = true;
    }
    call->returned = plan->returned ? prmi_layout_retain(plan->returned) : NULL;
    call->result.faults.failed |= !call->returned;
}

static void ask_excuse(struct sidl_timer *timer)
{
    struct prmi_lane *lane = SIDL_OWNER_OF(timer, struct prmi_lane, excuse);
    uint64_t end = MIN(lane->ran, lane->ring.tail);
    while (end > lane->ring.head && !prmi_lane_at(lane, end - 1)->cause.debts)
        end--;
    if (end > lane->ring.head)
        prmi_lane_post(lane, PRMI_UP_EXCUSE, 0, end - 1, (struct sidl_reader){0});
}

static void resume(struct sidl_cause *cause)
{
    prmi_lane_advance_soon(SIDL_OWNER_OF(cause, struct prmi_pending, cause)->lane);
}

/* The call's callbacks finish before its outcome, since its caller runs them only while it waits. */
static void await_debts(struct prmi_pending *call)
{
    struct prmi_lane *lane = call->lane;
    call->cause.cleared = resume;
    lane->excuse.fire = ask_excuse;
    if (!lane->excuse.started)
        sidl_timer_start(&lane->excuse, EXCUSE_SECONDS);
}

__attribute__((noinline)) static void prepare_outcome(struct prmi_pending *call,
                                                      const struct sidl_buffer *shapes)
{
    const struct prmi_session *session = call->lane->session;
    const struct prmi_order *order = session->order;
    const struct prmi_traits *traits = &call->entry->traits;
    const bool is_awaited = call->mode != PRMI_ONEWAY;
    if (call->plan)
        prmi_receiver_clear(&call->receiver);
    if (shapes && shapes->size > 0 && !call->is_refused && session->target)
        note_results(call, prmi_bytes_of(shapes));
    if (call->cause.debts)
        await_debts(call);
    else if ((call->entry->method->flags & SIDL_METHOD_RELAXED) && is_awaited && order->tree.size > 1 &&
             !traits->reduces && !traits->returns && !traits->returns_references && !call->is_refused)
        answer_early(call);
    if (call->hold && prmi_faulty(&order->tree.broken)) {
        call->hold->is_answered = true;
        call->hold = NULL;
    }
}

void prmi_pending_finish(struct prmi_pending *call, const struct sidl_buffer *shapes)
{
    struct prmi_lane *lane = call->lane;
    struct prmi_session *session = lane->session;
    struct prmi_order *order = session->order;
    const bool is_awaited = call->mode != PRMI_ONEWAY;
    if (!prmi_pending_conclude_alone(call))
        prepare_outcome(call, shapes);
    lane->is_running = false;
    lane->ran++;
    order->ran++;
    order->changes++;
    const uint64_t due = order->tree.size > 1 ? lane->picked : lane->ready;
    if (!is_awaited && !lane->independent_calls && lane->ran < due &&
        !prmi_lane_at(lane, lane->ran)->is_refused)
        prmi_lane_advance_soon(lane);
    else
        prmi_lane_advance(lane);
    if (is_awaited)
        prmi_tree_flush(&order->tree);
    prmi_session_release(session);
}
