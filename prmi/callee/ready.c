/* Moves a lane's cursors, and on rank 0 judges each call by its digests. */
#include "prmi/callee/ready.h"

#include "prmi/callee/departure.h"
#include "prmi/callee/independent.h"
#include "prmi/callee/order.h"
#include "prmi/callee/outcome.h"
#include "prmi/callee/planning.h"
#include "prmi/callee/refusal.h"
#include "prmi/callee/session.h"
#include "prmi/cohort/trace.h"

void prmi_take_valid_ids(struct prmi_lane *lane, uint64_t sequence)
{
    prmi_session_tell(lane->session, (struct prmi_header){PRMI_ACCEPT, lane->number, .sequence = sequence},
                      (struct sidl_reader){0});
}

/* Callers may pass an object again once they know that all gave it the same id. */
static void confirm_ids(const struct prmi_pending *call)
{
    prmi_lane_post(call->lane, PRMI_DOWN_VALID_IDS, 0, call->sequence, (struct sidl_reader){0});
    prmi_take_valid_ids(call->lane, call->sequence);
}

/* Ranks may run a relaxed call once they know that its plan holds. One that passes objects is never such. */
static inline void accept(struct prmi_pending *call)
{
    const struct prmi_session *session = call->lane->session;
    const struct prmi_traits *traits = &call->entry->traits;
    if (traits->gives && prmi_may_run_early(call->entry, session->order)) {
        if (call->wants_plan)
            return;
        prmi_lane_post(call->lane, PRMI_DOWN_ACCEPT, 0, call->sequence, (struct sidl_reader){0});
        call->is_accepted = true;
    } else if (traits->takes_references && call->mode != PRMI_SYNCHRONOUS && session->callers > 1) {
        confirm_ids(call);
    }
}

static void judge(struct prmi_pending *call)
{
    const struct prmi_summary *summary = &call->summary;
    struct prmi_lane *lane = call->lane;
    const bool differs = summary->other.rank != PRMI_NO_RANK;
    const bool closes = summary->first.mode == PRMI_CLOSE || (differs && summary->other.mode == PRMI_CLOSE);
    if (!differs && !closes && call->entry && !prmi_has_plans(&call->entry->traits) &&
        !prmi_faulty(&call->failure)) {
        accept(call);
        return;
    }
    /* Where all ranks pass the same objects, a refusal for another reason takes back no id. */
    if (summary->first.marks.objects && !summary->has_odd_objects && summary->first.mode != PRMI_SYNCHRONOUS)
        confirm_ids(call);
    struct sidl_buffer faults = {0};
    if (differs && (closes || summary->failed == PRMI_NO_RANK))
        prmi_summary_explain(summary, lane->session->type, &faults);
    if (closes)
        prmi_session_end(lane->session, prmi_bytes_of(&faults), lane->number > 0 ? &call->cause : NULL);
    else if (!prmi_faulty(&faults) && (prmi_faulty(&call->failure) || !call->entry))
        prmi_pending_refuse(call, prmi_faulty(&call->failure) ? prmi_bytes_of(&call->failure)
                                                              : sidl_reader_of("", 1));
    else if (!prmi_faulty(&faults))
        prmi_pending_plan(call);
    if (!closes && prmi_faulty(&faults))
        prmi_pending_refuse(call, prmi_bytes_of(&faults));
    else if (!closes && !call->is_refused)
        accept(call);
    sidl_buffer_free(&faults);
}

static void report(struct prmi_pending *call)
{
    struct prmi_order *order = call->lane->session->order;
    struct sidl_buffer *record = &order->scratch;
    record->size = 0;
    sidl_put(record, &call->summary, sizeof call->summary);
    prmi_put_faults(record, &call->failure);
    if (record->failed)
        prmi_tree_miss_record(&order->tree);
    record->failed = false;
    prmi_lane_post(call->lane, PRMI_UP_DIGEST, 0, call->sequence, prmi_bytes_of(record));
    sidl_buffer_clear(record);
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
            call->digests < order->tree.child_count)
            return;
        lane->reported++;
        if (order->tree.rank == 0)
            judge(call);
        else
            report(call);
    }
}

static void advance_ready(struct prmi_lane *lane)
{
    const struct prmi_order *order = lane->session->order;
    const uint64_t end = least(lane->reported, lane->child_ready, order->tree.child_count);
    for (; lane->ready < end && lane->ready < lane->limit; lane->ready++) {
        struct prmi_pending *call = prmi_lane_at(lane, lane->ready);
        if (!prmi_pending_is_here(call))
            return;
        if (prmi_tracing)
            call->arrived = sidl_now();
        if (order->tree.rank > 0)
            prmi_lane_touch(lane);
    }
}

static void advance_gathered(struct prmi_lane *lane)
{
    const struct prmi_order *order = lane->session->order;
    while (!lane->is_running && lane->ran < lane->ring.tail && prmi_lane_at(lane, lane->ran)->is_refused)
        lane->ran++;
    const uint64_t end = least(lane->ran < lane->ready ? lane->ran : lane->ready, lane->child_gathered,
                               order->tree.child_count);
    while (lane->gathered < end && lane->gathered < lane->limit &&
           !prmi_lane_at(lane, lane->gathered)->cause.debts) {
        struct prmi_pending *call = prmi_lane_at(lane, lane->gathered);
        if (call->plan && order->tree.rank == 0 && prmi_pending_awaits_way_back(call))
            return;
        prmi_lane_touch(lane);
        lane->gathered++;
        prmi_pending_gather(call);
    }
}

void prmi_take_ahead(struct prmi_lane *lane, uint64_t end)
{
    if (end <= lane->told_left)
        return;
    lane->told_left = end;
    if (lane->session->order->tree.rank == 0)
        prmi_lane_post(lane, PRMI_DOWN_AHEAD, 0, end, (struct sidl_reader){0});
    prmi_session_tell(lane->session, (struct prmi_header){PRMI_AHEAD, lane->number, .sequence = end},
                      (struct sidl_reader){0});
}

/* A caller rank that has left its call may wait in MPI for the others, and does nothing for a planning until
 * they come. So they must get as far as it has. */
static void release_callers(struct prmi_lane *lane)
{
    const uint64_t end = lane->left;
    lane->left = 0;
    if (lane->session->order->tree.rank == 0)
        prmi_take_ahead(lane, end);
    else
        prmi_lane_post(lane, PRMI_UP_AHEAD, 0, end, (struct sidl_reader){0});
}

void prmi_lane_advance(struct prmi_lane *lane)
{
    struct prmi_session *session = lane->session;
    session->references++;
    advance_reported(lane);
    if (prmi_lane_is_planning(lane) && session->order->tree.rank == 0)
        prmi_lane_follow_planning(lane);
    advance_ready(lane);
    advance_gathered(lane);
    if (lane->wants_planning && !prmi_lane_is_planning(lane))
        prmi_lane_start_planning(lane);
    if (lane->left > lane->told_left && lane->ring.head < lane->replanned)
        release_callers(lane);
    if (lane->independent_calls)
        prmi_lane_release_independent(lane, false);
    prmi_lane_list(lane);
    if (session->is_dropped)
        prmi_session_check_due(session);
    prmi_session_release(session);
}

static inline void post_cursor(struct prmi_lane *lane, enum prmi_record_kind kind, uint64_t cursor,
                               uint64_t *told)
{
    if (*told < cursor)
        prmi_lane_post(lane, kind, 0, cursor, (struct sidl_reader){0});
    *told = cursor;
}

static void post_cursors(struct prmi_lane *lane)
{
    if (lane->session->order->tree.rank > 0) {
        post_cursor(lane, PRMI_UP_READY, lane->ready, &lane->told_ready);
        post_cursor(lane, PRMI_UP_RAN, lane->gathered, &lane->told_gathered);
    } else {
        post_cursor(lane, PRMI_DOWN_SETTLED, lane->ring.head, &lane->told_children);
    }
    if (lane->told_callers < lane->ring.head)
        prmi_session_tell(lane->session,
                          (struct prmi_header){PRMI_DONE, lane->number, .sequence = lane->ring.head},
                          (struct sidl_reader){0});
    lane->told_callers = lane->ring.head;
}

void prmi_order_post_cursors(struct prmi_order *order)
{
    while (order->dirty) {
        struct prmi_lane *lane = order->dirty;
        order->dirty = lane->next_dirty;
        lane->is_dirty = false;
        post_cursors(lane);
        prmi_session_release(lane->session);
    }
}
