/* Keeps the list of lanes with work, and the queue of steps. */
#include "prmi/callee/order.h"

#include "prmi/callee/session.h"

bool prmi_lane_runs_early(const struct prmi_lane *lane)
{
    if (lane->session->order->tree.size == 1 || lane->ran >= lane->ring.tail || lane->ran >= lane->limit)
        return false;
    const struct prmi_pending *call = prmi_lane_at(lane, lane->ran);
    const struct prmi_entry *entry = call->entry;
    const struct prmi_ranks partners = lane->session->partners;
    /* Its answer must find each of this rank's callers in the call. Another caller rank's new bounds may
     * change what this rank is to get. */
    return entry && prmi_may_run_early(entry, lane->session->order) &&
           call->headers >= partners.end - partners.first && (!entry->traits.gives || call->is_accepted) &&
           !call->is_failed && !call->is_refused && prmi_pending_is_here(call);
}

void prmi_lane_list(struct prmi_lane *lane)
{
    struct prmi_order *order = lane->session->order;
    if (lane->picked < lane->ring.head)
        lane->picked = lane->ring.head;
    while (lane->picked < lane->ready && prmi_lane_at(lane, lane->picked)->is_refused)
        lane->picked++;
    const bool has_work =
        (order->tree.rank == 0 && lane->picked < lane->ready && lane->picked < lane->limit) ||
        prmi_lane_runs_early(lane);
    if (has_work) {
        prmi_lane_enlist(lane);
    } else if (lane->is_listed) {
        DL_DELETE(order->listed, lane);
        lane->is_listed = false;
    }
}

void prmi_order_add_step(struct prmi_order *order, struct prmi_step model)
{
    struct prmi_step *last = order->steps ? order->steps->prev : NULL;
    order->changes++;
    order->rendezvous.is_wanted = false;
    /* Rank 0 may be any number of polls ahead. */
    if (model.kind == PRMI_STEP_END && last && last->kind == PRMI_STEP_END && !model.within &&
        !last->within && model.ending == last->ending) {
        last->count++;
        return;
    }
    struct prmi_step *step = order->spare_step ? order->spare_step : malloc(sizeof *step);
    order->spare_step = NULL;
    if (!step) {
        prmi_tree_break_for_memory(&order->tree);
        return;
    }
    *step = model;
    if (step->session)
        step->session->references++;
    DL_APPEND(order->steps, step);
}

void prmi_order_remove_step(struct prmi_order *order, struct prmi_step *step)
{
    DL_DELETE(order->steps, step);
    if (step->session)
        prmi_session_release(step->session);
    free(order->spare_step);
    order->spare_step = step;
}

void prmi_order_clear_steps(struct prmi_order *order, bool ends_too)
{
    /* A loop that was over before the loss still ends well. */
    bool is_over = !ends_too;
    for (struct prmi_step *step = order->steps, *next; step; step = next) {
        next = step->next;
        is_over &= step->kind != PRMI_STEP_CALLS;
        if (!is_over)
            prmi_order_remove_step(order, step);
    }
}

void prmi_take_step(struct prmi_order *order, const struct prmi_record *record, struct sidl_reader bytes)
{
    struct prmi_step step = {.kind = record->flags, .first = record->number};
    step.count = sidl_get_u64(&bytes);
    step.within = sidl_get_u64(&bytes);
    step.ending = (unsigned)sidl_get_u64(&bytes);
    step.session = step.kind == PRMI_STEP_END ? NULL : prmi_session_find(order, record->subject);
    step.lane =
        step.session && step.kind == PRMI_STEP_CALLS ? prmi_session_lane(step.session, record->part) : NULL;
    if (step.kind == PRMI_STEP_END ||
        (step.kind == PRMI_STEP_RETIRE ? step.session != NULL : step.lane != NULL))
        prmi_order_add_step(order, step);
    else
        order->taken += step.count;
}
