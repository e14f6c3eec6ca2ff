/* Follows the steps, and finds the relaxed calls that need none. */
#include "prmi/callee/dispatch/next.h"

#include "prmi/callee/departure.h"
#include "prmi/callee/planning.h"

static struct prmi_step *find_step(const struct prmi_order *order, const struct prmi_filter *filter)
{
    struct prmi_step *step = order->steps;
    while (step &&
           (filter->within ? step->within != filter->within
                           : step->within && filter->is_claimed && filter->is_claimed(NULL, step->within)))
        step = step->next;
    return step;
}

static inline struct prmi_pending *begin(struct prmi_lane *lane, bool is_owed)
{
    is_owed &= lane->ring.head >= lane->excused;
    struct prmi_pending *call = prmi_lane_at(lane, lane->ran);
    lane->is_running = true;
    lane->session->references++;
    call->is_owed = is_owed;
    lane->session->order->owed += is_owed;
    return call;
}

static struct prmi_pending *find_early(const struct prmi_order *order, const struct prmi_filter *filter)
{
    for (struct prmi_lane *lane = order->listed; filter->runs_early && lane; lane = lane->next)
        if (!lane->is_running && lane->number == 0 && prmi_lane_runs_early(lane) &&
            prmi_pending_has_current_plan(prmi_lane_at(lane, lane->ran)))
            return begin(lane, false);
    return NULL;
}

/* A callee of one rank has nobody to send a go to, so where pick.c would take the first lane's call without
 * more ado, that runs without a step. */
static struct prmi_pending *pick_alone(struct prmi_order *order, const struct prmi_filter *filter)
{
    struct prmi_lane *lane = order->listed;
    if (!lane || order->due || order->preceding || lane->number > 0 || lane->is_running)
        return NULL;
    if (lane->picked != lane->ran || lane->picked >= lane->ready ||
        (filter->is_poll && lane->picked >= lane->poll_end))
        return NULL;
    const struct prmi_pending *call = prmi_lane_at(lane, lane->picked);
    if (call->plan || call->is_held || call->is_refused || !call->entry ||
        call->entry->traits.takes_references)
        return NULL;
    lane->picked++;
    order->taken++;
    prmi_lane_end_turn(lane);
    return begin(lane, true);
}

__attribute__((noinline)) static enum prmi_work
follow_steps(struct prmi_order *order, const struct prmi_filter *filter, struct prmi_next *next)
{
    for (struct prmi_step *step; (step = find_step(order, filter));) {
        enum prmi_work work = PRMI_WORK_NONE;
        if (step->kind == PRMI_STEP_RETIRE) {
            next->vote = prmi_vote_id_of(PRMI_IN_DESTRUCTOR, step->session->uuid, 0, 0);
            next->object = prmi_session_retire(step->session);
            work = PRMI_WORK_RETIRE;
        } else if (step->kind == PRMI_STEP_END) {
            next->ending = step->ending;
            work = step->within == filter->within ? PRMI_WORK_END : PRMI_WORK_NONE;
        } else if (step->lane->is_running) {
            return PRMI_WORK_NONE; /* on another thread */
        } else if (step->first++ == step->lane->ran && step->lane->ran < step->lane->ring.tail) {
            next->call = begin(step->lane, true);
            work = PRMI_WORK_CALL;
        }
        order->taken += step->kind != PRMI_STEP_END;
        if (--step->count == 0)
            prmi_order_remove_step(order, step);
        if (work != PRMI_WORK_NONE)
            return work;
    }
    next->call = find_early(order, filter);
    return next->call ? PRMI_WORK_CALL : PRMI_WORK_NONE;
}

enum prmi_work prmi_order_next(struct prmi_order *order, const struct prmi_filter *filter,
                               struct prmi_next *next)
{
    if (order->steps || !filter->picks)
        return follow_steps(order, filter, next);
    next->call = pick_alone(order, filter);
    return next->call ? PRMI_WORK_CALL : PRMI_WORK_NONE;
}
