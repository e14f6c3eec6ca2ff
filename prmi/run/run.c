/* Takes a call's arguments, runs its method and gives its results, without the loop's lock. */
#include "prmi/run/run.h"

#include "prmi/callee/dispatch/finish.h"
#include "prmi/cohort/activity.h"
#include "prmi/cohort/trace.h"
#include "prmi/run/arguments.h"
#include "prmi/run/results.h"
#include "prmi/run/share.h"
#include "prmi/tree/exchange.h"
#include "sidl/runtime/object/activation.h"

static void execute(struct prmi_running *run, sidl_BaseInterface *ex)
{
    struct prmi_pending *call = run->call;
    const struct prmi_traits *traits = &call->entry->traits;
    struct sidl_frame frame;
    frame.method = NULL;
    bool has_results = prmi_take_arguments(run, &frame, ex);
    if (has_results) {
        sidl_frame_run(&frame, run->object, ex);
        has_results = !*ex;
        run->references.is_request = false;
        run->references.count = 0;
        /* The ranks' objects become parallel ones together or not at all. */
        if (traits->returns_references && run->references.cohort->size > 1 &&
            !prmi_may_run_early(call->entry, call->lane->session->order)) {
            prmi_running_note(run, ex);
            has_results = prmi_running_agree(run, PRMI_ON_SUCCESS);
        }
    }
    if (has_results && (traits->returns_values || traits->reduces || traits->returns))
        prmi_give_results(run, &frame, ex);
    sidl_frame_close(&frame);
}

static void trace(const struct prmi_pending *call, double start)
{
    const struct prmi_session *session = call->lane->session;
    const double arrived = call->arrived > 0 && call->arrived < start ? call->arrived : start;
    const double times[] = {call->began, arrived, start, sidl_now()};
    uint64_t proxy;
    memcpy(&proxy, session->uuid, sizeof proxy);
    for (enum prmi_phase phase = PRMI_PHASE_TRANSFER; phase <= PRMI_PHASE_RUN && call->began > 0; phase++)
        prmi_trace(phase, true, session->type->name, call->entry->method->name, proxy, call->sequence,
                   times[phase - PRMI_PHASE_TRANSFER], times[phase - PRMI_PHASE_TRANSFER + 1]);
}

static void run_unlocked(struct prmi_running *run)
{
    struct prmi_pending *call = run->call;
    const struct prmi_session *session = call->lane->session;
    sidl_BaseInterface ex = NULL;
    struct prmi_running *outer = prmi_running;
    const struct prmi_activity before =
        prmi_activity_swap((struct prmi_activity){PRMI_RUNNING, session->type->name, run->method->name});
    const bool is_shared = session->order->tree.size > 1;
    struct prmi_exchanges exchanges;
    if (is_shared)
        prmi_exchanges_start(
            &exchanges, prmi_vote_id_of(PRMI_IN_METHOD, session->uuid, call->lane->number, call->sequence));
    struct prmi_scope *outer_scope = is_shared ? prmi_cohort_enter(&exchanges.scope) : NULL;
    prmi_running = run;
    call->cause.is_of_cohort =
        session->order->tree.size > 1 && !(call->entry->method->flags & SIDL_METHOD_RELAXED);
    sidl_cause_enter(&call->cause);
    run->scratch = prmi_scratch_take(&ex);
    execute(run, &ex);
    if (ex)
        prmi_running_note(run, &ex);
    sidl_cause_leave(&call->cause);
    prmi_running = outer;
    if (is_shared)
        prmi_cohort_enter(outer_scope);
    prmi_activity_swap(before);
    if (run->shares)
        prmi_shares_free(run->shares);
}

void prmi_run(struct prmi_pending *call)
{
    struct prmi_session *session = call->lane->session;
    /* Member by member, which is quicker than clearing all of it first. */
    struct prmi_running run;
    run.call = call;
    run.object = session->object;
    run.method = call->entry->method;
    run.plan = call->plan;
    run.outer = sidl_activation_current();
    run.shares = NULL;
    run.must_hold = false;
    run.references.cohort = session->order->tree.size > 1 ? prmi_cohort_started() : &prmi_alone;
    run.references.uuid = session->uuid;
    run.references.sequence = call->sequence;
    run.references.lane = call->lane->number;
    run.references.is_foreign = session->is_foreign;
    run.references.is_request = true;
    run.references.caller_lane = NULL;
    run.references.attempt = run.references.count = 0;
    run.references.held = run.references.made = (struct sidl_buffer){0};
    const double start = prmi_tracing ? sidl_now() : 0;
    if (call->plan)
        prmi_receiver_drop_strays(&call->receiver);
    sidl_channel_settle();
    sidl_loop_unlock();
    run_unlocked(&run);
    sidl_loop_lock();
    if (prmi_tracing)
        trace(call, start);
    if (call->entry->traits.returns || run.references.held.data) {
        prmi_finish_running(&run);
        return;
    }
    prmi_pending_finish(call, NULL);
    prmi_scratch_give(run.scratch);
}
