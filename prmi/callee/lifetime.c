/* Frees sessions, lanes and calls. */
#include "prmi/callee/lifetime.h"

#include "prmi/callee/plan_vote.h"
#include "prmi/target/release.h"

static void free_result(struct prmi_result *result)
{
    sidl_buffer_free(&result->faults);
    sidl_buffer_free(&result->reductions);
    result->is_reshaped = false;
}

static void free_rarer_parts(struct prmi_pending *call)
{
    prmi_receiver_clear(&call->receiver);
    for (size_t i = 0; call->arrays && i <= call->plan->method->count; i++)
        sidl__array_deleteRef(call->arrays[i]);
    free(call->views);
    call->views = NULL;
    call->arrays = NULL;
    prmi_plan_release(call->plan);
    call->plan = NULL;
    prmi_pending_end_planning(call);
    prmi_layout_release(call->returned);
    call->returned = NULL;
    call->has_sent_results = false;
    call->way_back = PRMI_WAY_BACK_OPEN;
    sidl_buffer_free(&call->failure);
    sidl_chain_free(&call->cause.chain);
    free_result(&call->result);
    while (call->results) {
        struct prmi_result *result = call->results;
        call->results = result->next;
        free_result(result);
        free(result);
    }
}

void prmi_pending_free(struct prmi_pending *call)
{
    struct prmi_lane *lane = call->lane;
    if (call->plan || call->receiver.strays || call->receiver.lacks_memory || call->wants_plan ||
        call->epoch || call->failure.data || call->cause.chain.count || call->results ||
        call->result.faults.data || call->result.reductions.data || call->failure.failed ||
        call->result.faults.failed || call->result.reductions.failed)
        free_rarer_parts(call);
    if (call->cause.debts)
        sidl_cause_cancel_debts(&call->cause);
    if (call->hold)
        call->hold->is_answered = true;
    lane->session->order->owed -= call->is_owed;
    enum { LARGEST_KEPT = 4096 };
    if (call->values.capacity > LARGEST_KEPT || call->values.failed)
        sidl_buffer_free(&call->values);
    call->values.size = 0;
    call->entry = NULL;
    call->hold = NULL;
    call->headers = call->digests = 0;
    call->has_values = call->is_failed = call->is_refused = call->is_owed = call->is_answered = false;
    call->is_accepted = call->has_lost_results = call->result.is_marked = false;
    call->cause.cleared = NULL;
    call->plan_id = 0;
    call->arrived = 0;
    LL_PREPEND2(lane->spares, call, next_spare);
}

struct prmi_schedule *prmi_lane_end_planning(struct prmi_lane *lane)
{
    struct prmi_waves *waves = lane->waves;
    if (!waves)
        return NULL;
    struct prmi_planner *planner = waves->planner;
    waves->planner = NULL;
    free(waves->records);
    free(waves->has_reported);
    waves->records = NULL;
    waves->has_reported = NULL;
    prmi_report_clear(&waves->report);
    return prmi_planner_end(planner);
}

static void free_lane(struct prmi_lane *lane)
{
    while (lane->ring.head < lane->ring.tail)
        prmi_pending_free(prmi_lane_at(lane, lane->ring.head++));
    for (struct prmi_pending *call = lane->spares, *next; call; call = next) {
        next = call->next_spare;
        sidl_buffer_free(&call->values);
        free(call);
    }
    if (lane->is_listed)
        DL_DELETE(lane->session->order->listed, lane);
    sidl_task_cancel(&lane->advance);
    sidl_timer_stop(&lane->excuse);
    sidl_timer_stop(&lane->planning_excuse);
    prmi_plans_free(lane->plans);
    prmi_schedule_release(prmi_lane_end_planning(lane));
    free(lane->waves);
    free(lane->ring.entries);
    free(lane);
}

void prmi_session_unpin(struct prmi_session *session, const struct prmi_lane *lane, uint64_t sequence)
{
    for (struct prmi_pin **place = &session->pins; *place;) {
        struct prmi_pin *pin = *place;
        if (lane && (pin->lane != lane->number || pin->sequence != sequence)) {
            place = &pin->next;
            continue;
        }
        *place = pin->next;
        prmi_release_later(pin->object);
        free(pin);
    }
}

void prmi_session_release(struct prmi_session *session)
{
    if (--session->references > 0)
        return;
    for (struct prmi_lane *lane = session->lanes, *next; lane; lane = next) {
        next = lane->sibling;
        free_lane(lane);
    }
    struct prmi_remote_caller *remote = session->remotes;
    HASH_CLEAR(hh, session->remotes);
    for (struct prmi_remote_caller *next; remote; remote = next) {
        next = remote->hh.next;
        sidl_offers_withdraw(&remote->offers);
        free(remote);
    }
    prmi_session_unpin(session, NULL, 0);
    prmi_entries_free(session->entries);
    sidl_buffer_free(&session->loss);
    free(session);
}
