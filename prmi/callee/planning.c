/* Names plans on rank 0, and makes and follows them on every rank. */
#include "prmi/callee/planning.h"

#include "prmi/callee/plan_vote.h"
#include "prmi/callee/records.h"
#include "prmi/callee/refusal.h"
#include "prmi/callee/session.h"
#include "prmi/target/ranks.h"
#include "sidl/runtime/base/settings.h"
#include "sidl/runtime/io/blocks.h"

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
        *bounce = (struct bounce){{stray.size, pull_bounce, NULL, end_bounce}, stray.bytes};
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
                                 plan->method, PRMI_ALL_CREATED, NULL, &faults))
        prmi_pending_fail(call, &faults);
}

static void assign_plan(struct prmi_pending *call, uint64_t id, uint16_t epoch)
{
    const bool has_room = prmi_receiver_unbind(&call->receiver);
    prmi_plan_release(call->plan);
    call->plan = NULL;
    call->plan_id = id;
    call->epoch = epoch;
    call->is_accepted = call->owes_vote = true;
    call->is_held = call->lane->session->order->tree.rank == 0;
    if (!has_room)
        prmi_pending_fail_with(call, PRMI_FAULT_MEMORY, "out of memory for its pieces.");
    bounce_strays(call);
    prmi_pending_bind(call);
    prmi_pending_follow_plan(call);
}

/* Callers may still send by a plan that has been dropped, until they have heard of the newer ones. */
static void retire_plan(struct prmi_lane *lane, struct prmi_plan *plan)
{
    if (!plan || lane->session->order->tree.rank > 0) {
        prmi_plan_release(plan);
        return;
    }
    plan->dropped_at = lane->announced;
    LL_APPEND(lane->retired, plan);
}

void prmi_lane_forget_plans(struct prmi_lane *lane, uint32_t heard)
{
    while (lane->retired && (int32_t)(heard - lane->retired->dropped_at) >= 0) {
        struct prmi_plan *plan = lane->retired;
        lane->retired = plan->next;
        prmi_plan_release(plan);
    }
}

/* Makes or finds the plan, and passes the word on. `layouts` are empty for one that all ranks have. */
static bool adopt_plan(struct prmi_lane *lane, uint64_t sequence, struct prmi_plan_head head,
                       struct sidl_reader layouts, struct sidl_buffer *faults)
{
    struct prmi_session *session = lane->session;
    const struct prmi_entry *entry = prmi_session_entry(session, head.key);
    const struct prmi_tree *tree = &session->order->tree;
    const struct prmi_party party = {true, tree->rank, session->callers, tree->size};
    struct prmi_plan *plan = NULL;
    if (layouts.left == 0)
        plan = prmi_plans_take(&lane->plans, head.id);
    else if (entry)
        plan = prmi_plan_create(layouts, entry->method, head.key, party, faults);
    if (!plan) {
        faults->failed |= !prmi_faulty(faults);
        return false;
    }
    plan->id = head.id;
    lane->announced++;
    retire_plan(lane, prmi_plans_add(&lane->plans, plan));
    const struct sidl_reader first = sidl_reader_of(&head, sizeof head);
    /* The other ranks and the callers make theirs meanwhile. */
    if (tree->rank == 0) {
        prmi_order_post(session->order,
                        (struct prmi_record){PRMI_DOWN_PLAN, lane->number, .number = sequence}, session,
                        first, layouts);
        prmi_tree_flush(&session->order->tree);
    }
    prmi_session_tell_more(session, (struct prmi_header){PRMI_PLAN, lane->number, .sequence = sequence},
                           first, layouts);
    if (prmi_ring_has(&lane->ring, sequence))
        assign_plan(prmi_lane_at(lane, sequence), head.id, (uint16_t)head.epoch);
    for (uint64_t each = sequence + 1; layouts.left > 0 && prmi_ring_has(&lane->ring, each); each++)
        prmi_pending_bind(prmi_lane_at(lane, each));
    return true;
}

void prmi_take_plan_record(struct prmi_lane *lane, uint64_t sequence, struct sidl_reader record)
{
    struct sidl_buffer faults = {0};
    struct prmi_plan_head head;
    sidl_get(&record, &head, sizeof head);
    if (!adopt_plan(lane, sequence, head, record, &faults)) {
        /* Its pieces of the old plan must not count, nor may its vote be missed. */
        if (prmi_ring_has(&lane->ring, sequence)) {
            prmi_pending_fail_with(prmi_lane_at(lane, sequence), PRMI_FAULT_MEMORY,
                                   "its plan cannot be made.");
            assign_plan(prmi_lane_at(lane, sequence), 0, (uint16_t)head.epoch);
        }
        prmi_session_lose(lane->session, &faults);
    }
    sidl_buffer_free(&faults);
}

static struct prmi_plan *find_fitting(const struct prmi_pending *call,
                                      const struct sidl_buffer *caller_layouts)
{
    const uint64_t parts = prmi_parts_hash(&call->lane->session->target->parts, call->entry->method);
    struct prmi_plan *plan = call->lane->plans;
    while (plan && (plan->key != call->entry->key || plan->parts != parts ||
                    plan->caller_layouts.size != caller_layouts->size ||
                    memcmp(plan->caller_layouts.data, caller_layouts->data, caller_layouts->size) != 0))
        plan = plan->next;
    return plan;
}

/* Nothing is sent that its receivers would refuse, or that the tree could not hold. */
static bool can_send(struct prmi_order *order, const struct sidl_buffer *layouts, struct sidl_buffer *faults)
{
    const size_t size = layouts->size + sizeof(struct prmi_record) + sizeof(struct prmi_plan_head);
    if (layouts->size > 0 && size > sidl_settings()->max_header_bytes)
        prmi_fault_too_large(faults, size);
    else if (layouts->failed || !prmi_tree_reserve(&order->tree, &order->tree.down, size))
        prmi_fault_say(faults, PRMI_FAULT_MEMORY, "out of memory for its plan.");
    return !prmi_faulty(faults);
}

/* On rank 0. Takes the layouts of all callers, in rank order. */
static void name_plan(struct prmi_pending *call, struct sidl_buffer *caller_layouts,
                      struct sidl_buffer *faults)
{
    struct prmi_lane *lane = call->lane;
    const struct prmi_session *session = lane->session;
    const struct prmi_plan *known = caller_layouts->failed ? NULL : find_fitting(call, caller_layouts);
    const struct prmi_plan_head head = {known ? known->id : ++lane->last_plan, call->entry->key,
                                        (uint16_t)(call->epoch + 1)};
    struct sidl_buffer layouts = {.failed = caller_layouts->failed};
    if (!known)
        prmi_layouts_put(&layouts,
                         &(struct prmi_callee_layout){call->entry->method, &session->target->parts,
                                                      prmi_type_grid(session->type)},
                         prmi_bytes_of(caller_layouts));
    if (can_send(session->order, &layouts, faults) &&
        adopt_plan(lane, call->sequence, head, prmi_bytes_of(&layouts), faults) && !known) {
        lane->plans->caller_layouts = *caller_layouts;
        *caller_layouts = (struct sidl_buffer){0};
    }
    sidl_buffer_free(&layouts);
    sidl_buffer_free(caller_layouts);
}

static const struct prmi_plan *find_any(void *lane, uint64_t id)
{
    const struct prmi_plan *plan = prmi_plans_find(((const struct prmi_lane *)lane)->plans, id);
    return plan ? plan : prmi_plans_find(((const struct prmi_lane *)lane)->retired, id);
}

void prmi_pending_plan(struct prmi_pending *call, struct sidl_buffer *faults)
{
    struct prmi_lane *lane = call->lane;
    const struct prmi_plan *plan = prmi_plans_find(lane->plans, call->summary.first.plan);
    if (!call->summary.split && plan && plan == call->plan && plan->key == call->entry->key)
        return;
    struct sidl_buffer caller_layouts = {0};
    if (prmi_caller_layouts_resolve(&call->caller_layouts, lane->session->callers, call->entry->key, find_any,
                                    lane, &caller_layouts, faults))
        name_plan(call, &caller_layouts, faults);
    prmi_caller_layouts_free(&call->caller_layouts);
    sidl_buffer_free(&caller_layouts);
}

static void plan_again(struct prmi_pending *call)
{
    struct sidl_buffer caller_layouts = {0};
    struct sidl_buffer faults = {0};
    sidl_put(&caller_layouts, call->plan->caller_layouts.data, call->plan->caller_layouts.size);
    name_plan(call, &caller_layouts, &faults);
    if (prmi_faulty(&faults)) {
        prmi_pending_stop_holding(call);
        prmi_pending_refuse(call, prmi_bytes_of(&faults));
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
        plan_again(call);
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
        plan_again(call);
        return;
    }
    prmi_lane_post(lane, PRMI_DOWN_INQUIRY, 0, call->sequence, (struct sidl_reader){0});
    prmi_take_inquiry(lane, call->sequence);
}
