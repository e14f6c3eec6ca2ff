/* Has plans made on rank 0, and follows them on every rank. */
#include "prmi/callee/planning.h"

#include "prmi/callee/plan_vote.h"
#include "prmi/callee/records.h"
#include "prmi/callee/refusal.h"
#include "prmi/callee/session.h"
#include "prmi/callee/waves.h"
#include "sidl/runtime/io/blocks.h"

/* How long a serve loop waits for an outcome whose way back is being planned. */
static const double EXCUSE_SECONDS = 0.1;

/* A piece on its way back. */
struct bounce {
    struct sidl_source source;
    unsigned char *bytes;
};

static void pull_bounce(struct sidl_source *source, size_t offset, void *to, size_t size)
{
    memcpy(to, SIDL_OWNER_OF(source, struct bounce, source)->bytes + offset, size);
}

static void end_bounce(struct sidl_source *source)
{
    struct bounce *bounce = SIDL_OWNER_OF(source, struct bounce, source);
    sidl_block_give(bounce->bytes);
    free(bounce);
}

static void bounce_strays(struct prmi_pending *call)
{
    struct prmi_stray stray;
    while (prmi_receiver_take_stray(&call->receiver, call->epoch, &stray)) {
        const struct prmi_remote_caller *remote = prmi_session_remote(call->lane->session, stray.peer);
        struct bounce *bounce = remote && remote->channel ? malloc(sizeof *bounce) : NULL;
        if (!bounce) {
            sidl_block_give(stray.bytes);
            if (remote && remote->channel)
                prmi_pending_fail_with(call, PRMI_FAULT_MEMORY, "out of memory for its pieces.");
            continue;
        }
        *bounce = (struct bounce){{stray.size, pull_bounce, NULL, .done = end_bounce}, stray.bytes};
        const struct prmi_piece_head head = {{PRMI_BOUNCE, call->lane->number, .sequence = call->sequence},
                                             .orders = stray.orders};
        sidl_channel_send(remote->channel, &head, sizeof head, &bounce->source);
    }
}

void prmi_pending_follow_plan(struct prmi_pending *call)
{
    bounce_strays(call);
    prmi_pending_vote_on_pieces(call);
}

void prmi_pending_bind(struct prmi_pending *call)
{
    if (call->plan || !call->plan_id || call->is_failed || call->is_refused)
        return;
    struct prmi_plan *plan = prmi_plans_find(call->lane->plans, call->plan_id);
    if (!plan)
        return;
    struct sidl_buffer faults = {0};
    call->plan = prmi_plan_retain(plan);
    if (call->receiver.lacks_memory)
        prmi_pending_fail_with(call, PRMI_FAULT_MEMORY, "out of memory for its pieces.");
    else if (!prmi_receiver_bind(&call->receiver, plan->there, prmi_piece_tag(plan->id, call->epoch),
                                 (struct prmi_binding){.destination = PRMI_ALL_CREATED}, &faults))
        prmi_pending_fail(call, &faults);
}

static void assign_plan(struct prmi_pending *call, uint64_t id, uint16_t epoch)
{
    const bool has_room = prmi_receiver_unbind(&call->receiver);
    prmi_plan_release(call->plan);
    call->plan = NULL;
    call->plan_id = id;
    call->epoch = epoch;
    call->wants_plan = false;
    call->is_accepted = call->owes_vote = true;
    call->is_held = call->lane->session->order->tree.rank == 0;
    if (!has_room)
        prmi_pending_fail_with(call, PRMI_FAULT_MEMORY, "out of memory for its pieces.");
    bounce_strays(call);
    prmi_pending_bind(call);
    prmi_pending_follow_plan(call);
}

/* Keeps what the lane's planning has made, and passes the word on. */
static void adopt_plan(struct prmi_lane *lane, uint64_t sequence, const struct prmi_plan_head *head)
{
    struct prmi_session *session = lane->session;
    const struct sidl_reader bytes = sidl_reader_of(head, sizeof *head);
    struct prmi_plan *plan = prmi_plan_create(head, prmi_lane_end_planning(lane));
    struct prmi_pending *call = prmi_ring_has(&lane->ring, sequence) ? prmi_lane_at(lane, sequence) : NULL;
    if (session->order->tree.rank == 0) {
        prmi_lane_post(lane, PRMI_DOWN_PLAN, 0, sequence, bytes);
        prmi_tree_flush_soon(&session->order->tree);
    }
    if (plan) {
        prmi_plans_add(&lane->plans, plan);
        prmi_session_tell(session, (struct prmi_header){PRMI_PLAN, lane->number, .sequence = sequence},
                          bytes);
    } else {
        /* Its pieces of the old plan must not count, nor may its vote be missed. */
        if (call)
            prmi_pending_fail_with(call, PRMI_FAULT_MEMORY, "its plan cannot be made.");
        prmi_session_fail(session, PRMI_FAULT_MEMORY, "out of memory for its plan.");
    }
    if (call)
        assign_plan(call, plan ? head->id : 0, (uint16_t)head->epoch);
    for (uint64_t each = sequence + 1; prmi_ring_has(&lane->ring, each); each++)
        prmi_pending_bind(prmi_lane_at(lane, each));
}

void prmi_take_plan_record(struct prmi_lane *lane, uint64_t sequence, struct sidl_reader record)
{
    struct prmi_plan_head head;
    sidl_get(&record, &head, sizeof head);
    adopt_plan(lane, sequence, &head);
}

static void want_plan(struct prmi_pending *call)
{
    call->is_held = call->wants_plan = call->lane->wants_planning = true;
    call->awaits_turn = false;
}

void prmi_pending_plan(struct prmi_pending *call)
{
    const struct prmi_plan *plan = prmi_plans_find(call->lane->plans, call->summary.first.plan);
    if (call->summary.split || !plan || plan != call->plan || plan->key != call->entry->key)
        want_plan(call);
}

/* Nothing waits long for callers that may be stopped, be it this call's planning that lacks them or a later
 * one's. But where messages move only inside the library, a serve loop that returned would keep a waiting
 * caller from its results. There only the thread that holds them goes on, and so must those of later calls.
 */
static void ask_excuse(struct sidl_timer *timer)
{
    struct prmi_lane *lane = SIDL_OWNER_OF(timer, struct prmi_lane, planning_excuse);
    const struct prmi_remote_caller *remote = lane->session->remotes;
    const bool keeps_loops = remote && remote->channel && remote->channel->needs_caller;
    if (!prmi_ring_has(&lane->ring, lane->gathered) ||
        prmi_lane_at(lane, lane->gathered)->way_back != PRMI_WAY_BACK_WANTED)
        return;
    prmi_lane_post(lane, PRMI_UP_EXCUSE, keeps_loops, lane->gathered, (struct sidl_reader){0});
    if (keeps_loops)
        sidl_timer_start(timer, EXCUSE_SECONDS);
}

static void want_way_back(struct prmi_pending *call)
{
    call->way_back = PRMI_WAY_BACK_WANTED;
    call->lane->planning_excuse.fire = ask_excuse;
    sidl_timer_start(&call->lane->planning_excuse, EXCUSE_SECONDS);
}

bool prmi_pending_awaits_way_back(struct prmi_pending *call)
{
    if (call->way_back == PRMI_WAY_BACK_OPEN && call->entry && call->entry->traits.returns &&
        !call->is_refused) {
        bool has_failed = prmi_faulty(&call->result.faults);
        call->plan->is_outdated |= call->result.is_reshaped;
        for (const struct prmi_result *result = call->results; result; result = result->next) {
            has_failed |= prmi_faulty(&result->faults);
            call->plan->is_outdated |= result->is_reshaped;
        }
        if (call->plan->is_outdated && !has_failed)
            want_way_back(call);
    }
    if (call->way_back == PRMI_WAY_BACK_WANTED && call->lane->session->is_dropped) {
        prmi_fault_say(&call->result.faults, PRMI_FAULT_LOST, "its caller was lost.");
        call->way_back = PRMI_WAY_BACK_FAILED;
    }
    call->lane->wants_planning |= call->way_back == PRMI_WAY_BACK_WANTED;
    return call->way_back == PRMI_WAY_BACK_WANTED;
}

void prmi_lane_start_planning(struct prmi_lane *lane)
{
    const bool can_plan = !lane->session->is_dropped && !lane->session->is_lost;
    for (uint64_t sequence = lane->gathered; can_plan && sequence < lane->reported; sequence++) {
        const struct prmi_pending *call = prmi_lane_at(lane, sequence);
        if (call->wants_plan && call->awaits_turn && sequence > lane->gathered)
            return;
        if (call->way_back == PRMI_WAY_BACK_WANTED)
            prmi_waves_start(call, PRMI_PLANNING_BACK);
        else if (call->wants_plan)
            prmi_waves_start(call, call->summary.split || call->plan ? PRMI_PLANNING_SPLIT : 0);
        else
            continue;
        return;
    }
    lane->wants_planning = false;
}

static void adopt_way_back(struct prmi_pending *call)
{
    const uint64_t largest = call->lane->waves->report.tidings.largest;
    prmi_plan_return(call->plan, prmi_lane_end_planning(call->lane), largest);
    call->plan->is_outdated = false;
    call->way_back = PRMI_WAY_BACK_NEW;
    sidl_timer_stop(&call->lane->planning_excuse);
}

void prmi_lane_follow_planning(struct prmi_lane *lane)
{
    struct prmi_waves *waves = lane->waves;
    const uint64_t sequence = waves->head.header.sequence;
    struct prmi_pending *call = prmi_ring_has(&lane->ring, sequence) ? prmi_lane_at(lane, sequence) : NULL;
    const bool is_back = waves->head.header.flags & PRMI_PLANNING_BACK;
    struct sidl_buffer faults = {0};
    if (!call || (call->is_refused && !is_back)) {
        prmi_waves_give_up(waves);
    } else if (!prmi_waves_go_on(waves, &faults)) {
        return;
    } else if (prmi_faulty(&faults) && is_back) {
        sidl_put(&call->result.faults, prmi_bytes_of(&faults).at, prmi_bytes_of(&faults).left);
        call->way_back = PRMI_WAY_BACK_FAILED;
        prmi_waves_give_up(waves);
    } else if (prmi_faulty(&faults) && waves->is_early) {
        call->awaits_turn = true;
        prmi_waves_give_up(waves);
    } else if (prmi_faulty(&faults)) {
        prmi_pending_refuse(call, prmi_bytes_of(&faults));
        prmi_waves_give_up(waves);
    } else if (is_back) {
        adopt_way_back(call);
    } else {
        adopt_plan(lane, sequence,
                   &(struct prmi_plan_head){++lane->last_plan, call->entry->key, (uint16_t)(call->epoch + 1),
                                            waves->report.tidings.largest, waves->verdicts.has_records,
                                            waves->verdicts.are_all_shared});
    }
    sidl_buffer_free(&faults);
}

/* A relaxed call that any rank has run keeps its plan, so that no element is used twice or left out. */
static void take_early_run_verdict(struct prmi_ballot *ballot)
{
    struct prmi_pending *call = SIDL_OWNER_OF(ballot, struct prmi_pending, ballot);
    call->keeps_plan = ballot->result.size > 0 || ballot->is_void;
    prmi_ballot_clear(ballot);
    if (call->keeps_plan || call->is_refused)
        prmi_pending_stop_holding(call);
    else
        want_plan(call);
    prmi_lane_advance_soon(call->lane);
}

void prmi_take_inquiry(struct prmi_lane *lane, uint64_t sequence)
{
    if (!prmi_ring_has(&lane->ring, sequence))
        return;
    struct prmi_pending *call = prmi_lane_at(lane, sequence);
    call->is_accepted = false;
    prmi_pending_vote(call, PRMI_ON_EARLY_RUN, sidl_reader_of("", sequence < lane->ran + lane->is_running),
                      take_early_run_verdict);
}

/* The callers have gone, and their arrays with them. No later call runs past the one that cannot. */
static void refuse_the_rest(struct prmi_lane *lane)
{
    struct sidl_buffer faults = {0};
    prmi_fault_say(&faults, PRMI_FAULT_LOST, "its caller was lost before it could be planned anew.");
    for (uint64_t sequence = lane->picked; sequence < lane->ready; sequence++)
        prmi_pending_refuse(prmi_lane_at(lane, sequence), prmi_bytes_of(&faults));
    sidl_buffer_free(&faults);
}

void prmi_pending_replan(struct prmi_pending *call)
{
    struct prmi_lane *lane = call->lane;
    if (lane->session->is_dropped) {
        refuse_the_rest(lane);
        return;
    }
    prmi_pending_hold_first(call);
    if (!prmi_may_run_early(call->entry, lane->session->order)) {
        want_plan(call);
        return;
    }
    prmi_lane_post(lane, PRMI_DOWN_INQUIRY, 0, call->sequence, (struct sidl_reader){0});
    prmi_take_inquiry(lane, call->sequence);
}
