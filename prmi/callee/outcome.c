/* Merges results, concludes calls on rank 0, and sends outcomes and parallel results to the callers. */
#include "prmi/callee/outcome.h"

#include "prmi/callee/departure.h"
#include "prmi/callee/records.h"
#include "prmi/callee/session.h"
#include "prmi/cohort/trace.h"
#include "prmi/wire/reduction.h"
#include "sidl/runtime/base/settings.h"

static void append(struct sidl_buffer *to, struct sidl_reader bytes)
{
    sidl_put(to, bytes.at, bytes.left);
}

void prmi_take_excuse(struct prmi_lane *lane, uint64_t sequence, bool keeps_loops)
{
    struct prmi_order *order = lane->session->order;
    if (sequence < lane->excused)
        return;
    if (order->tree.rank == 0)
        prmi_lane_post(lane, PRMI_DOWN_EXCUSE, keeps_loops, sequence, (struct sidl_reader){0});
    if (!keeps_loops)
        lane->excused = sequence + 1;
    for (uint64_t each = lane->ring.head; each < lane->ring.tail; each++) {
        struct prmi_pending *call = prmi_lane_at(lane, each);
        order->owed -= call->is_owed && !keeps_loops;
        call->is_owed &= keeps_loops;
        if (call->hold)
            call->hold->is_excused = true;
    }
}

void prmi_take_result(struct prmi_lane *lane, int32_t child, uint64_t sequence, bool is_reshaped,
                      struct sidl_reader record)
{
    if (!prmi_ring_has(&lane->ring, sequence))
        return;
    struct prmi_pending *call = prmi_lane_at(lane, sequence);
    struct prmi_result *result = calloc(1, sizeof *result);
    if (!result) {
        prmi_session_fail(lane->session, PRMI_FAULT_MEMORY, "the callee has no memory for its results.");
        return;
    }
    result->child = child;
    append(&result->faults, sidl_get_block(&record));
    append(&result->reductions, sidl_get_block(&record));
    result->is_reshaped = is_reshaped;
    result->is_marked = record.left > 0;
    if (result->is_marked)
        sidl_get(&record, &result->marks, sizeof result->marks);
    result->faults.failed |= result->reductions.failed;
    struct prmi_result **place = &call->results;
    while (*place && (*place)->child < child)
        place = &(*place)->next;
    LL_PREPEND(*place, result);
}

static void merge_results(struct prmi_pending *call)
{
    struct prmi_result *merged = &call->result;
    for (const struct prmi_result *result = call->results; result; result = result->next) {
        append(&merged->faults, prmi_bytes_of(&result->faults));
        append(&merged->reductions, prmi_bytes_of(&result->reductions));
        merged->is_reshaped |= result->is_reshaped;
        if (merged->is_marked && result->is_marked)
            prmi_summary_merge(&merged->marks, &result->marks);
    }
    merged->faults.failed |= merged->reductions.failed;
}

/* Sums and products depend on how they are grouped, so their shares all go to rank 0. */
static void fold_reductions(struct prmi_pending *call)
{
    struct prmi_result *result = &call->result;
    const int32_t rank = call->lane->session->order->tree.rank;
    if (rank > 0 && (!call->results || !prmi_reductions_can_group(call->entry->method)))
        return;
    struct sidl_buffer folded = {0};
    prmi_reductions_fold(prmi_bytes_of(&result->reductions), &folded, &result->faults);
    result->faults.failed |= folded.failed;
    if (rank == 0) {
        sidl_buffer_free(&result->reductions);
        result->reductions = folded;
        return;
    }
    result->reductions.size = 0;
    sidl_put_u32(&result->reductions, (uint32_t)rank);
    sidl_put_block(&result->reductions, folded.data, folded.size);
    sidl_buffer_free(&folded);
}

static void put_result(struct sidl_buffer *to, const struct prmi_result *result)
{
    prmi_put_faults(to, &result->faults);
    sidl_put_block(to, result->reductions.data, prmi_faulty(&result->faults) ? 0 : result->reductions.size);
}

static void send_message(struct prmi_session *session, struct prmi_outgoing *outgoing)
{
    struct prmi_remote_caller *remote =
        session->is_dropped ? NULL : prmi_session_remote(session, outgoing->message->peer);
    if (remote && remote->channel &&
        sidl_channel_queued(remote->channel) <= sidl_settings()->max_queued_bytes) {
        prmi_outgoing_send(outgoing, remote->channel);
    } else if (remote && !remote->channel && !remote->has_left) {
        DL_APPEND(remote->waiting, outgoing);
        session->order->unsent++;
    } else {
        outgoing->source.done(&outgoing->source);
        if (!remote || remote->channel)
            prmi_session_abort(
                session, "the callee cannot hold more replies for this caller (PRMI_MAX_QUEUED_BYTES).");
    }
}

static void send_pieces(struct prmi_pending *call)
{
    struct prmi_plan *plan = call->plan;
    struct prmi_session *session = call->lane->session;
    const struct prmi_piece_head head = {
        .header = {PRMI_PIECE, call->lane->number, .version = plan->version, .sequence = call->sequence},
        .plan = plan->id};
    struct prmi_sender *sender =
        plan->back ? prmi_sender_create(plan->back, plan->method, call->views, head) : NULL;
    if (!sender) {
        prmi_session_fail(session, PRMI_FAULT_MEMORY, "the callee has no memory for its results.");
        return;
    }
    for (size_t i = 0; i <= plan->method->count; i++) {
        sender->arrays[i] = call->arrays[i];
        call->arrays[i] = NULL;
    }
    call->has_sent_results = true;
    for (size_t i = 0; i < plan->back->message_count; i++)
        send_message(session, &sender->outgoing[i]);
    if (call->hold)
        call->hold->sender = sender;
    else
        prmi_sender_release(sender);
}

static void trace_bytes(const struct prmi_pending *call)
{
    const struct prmi_session *session = call->lane->session;
    uint64_t proxy;
    memcpy(&proxy, session->uuid, sizeof proxy);
    if (call->plan && !call->is_refused)
        prmi_trace_bytes(true, session->type->name, call->plan->method->name, proxy, call->sequence,
                         call->has_sent_results ? call->plan->back->bytes : 0, call->plan->there->bytes);
}

void prmi_lane_settle(struct prmi_lane *lane, uint64_t sequence)
{
    while (lane->ring.head < sequence && lane->ring.head < lane->gathered) {
        if (prmi_tracing)
            trace_bytes(prmi_lane_at(lane, lane->ring.head));
        prmi_pending_free(prmi_lane_at(lane, lane->ring.head++));
        prmi_lane_touch(lane);
    }
}

static void deliver(struct prmi_pending *call, unsigned flags, struct sidl_reader outcome)
{
    struct prmi_lane *lane = call->lane;
    prmi_lane_settle(lane, call->sequence);
    prmi_pending_reply(call, flags | PRMI_REPLY_SETTLES, outcome);
    lane->told_callers = call->sequence + 1;
    if (call->views && !call->has_lost_results && prmi_outcome_of(flags, outcome).faults.left == 0)
        send_pieces(call);
}

void prmi_take_outcome(struct prmi_lane *lane, uint64_t sequence, unsigned flags, struct sidl_reader outcome)
{
    if (sequence < lane->ring.head || sequence >= lane->gathered)
        return;
    struct prmi_pending *call = prmi_lane_at(lane, sequence);
    struct sidl_reader way_back = prmi_outcome_of(flags, outcome).way_back;
    struct prmi_schedule *back = way_back.left > 0 && call->plan ? prmi_lane_end_planning(lane) : NULL;
    if (back)
        prmi_plan_return(call->plan, back, sidl_get_u64(&way_back));
    if (way_back.left > 0)
        prmi_session_fail(lane->session, PRMI_FAULT_PROTOCOL, "a callee rank has no plan for its results.");
    else
        deliver(call, flags, outcome);
    prmi_lane_settle(lane, sequence + 1);
}

static void announce(struct prmi_pending *call, unsigned flags, struct sidl_reader outcome)
{
    if (call->lane->session->order->tree.size > 1)
        prmi_lane_post(call->lane, PRMI_DOWN_OUTCOME, flags, call->sequence, outcome);
    deliver(call, flags, outcome);
}

static void conclude(struct prmi_pending *call)
{
    const struct prmi_traits *traits = &call->entry->traits;
    struct prmi_result *result = &call->result;
    if (result->is_marked && result->marks.other.rank != PRMI_NO_RANK && !prmi_faulty(&result->faults))
        prmi_summary_explain_results(&result->marks, call->entry->method, &result->faults);
    if (!traits->returns && result->reductions.size == 0 && !prmi_faulty(&result->faults)) {
        if (call->values.size > 0)
            announce(call, 0, prmi_bytes_of(&call->values));
        return;
    }
    const bool has_new_way = call->way_back == PRMI_WAY_BACK_NEW;
    const uint64_t largest = has_new_way ? call->plan->back->largest : 0;
    struct sidl_buffer outcome = {0};
    put_result(&outcome, result);
    sidl_put_block(&outcome, &largest, has_new_way ? sizeof largest : 0);
    if (!prmi_faulty(&call->result.faults))
        append(&outcome, prmi_bytes_of(&call->values));
    if (outcome.failed)
        prmi_session_fail(call->lane->session, PRMI_FAULT_MEMORY,
                          "the callee has no memory for its results.");
    announce(call, PRMI_REPLY_RICH, prmi_bytes_of(&outcome));
    sidl_buffer_free(&outcome);
}

bool prmi_pending_conclude_alone(struct prmi_pending *call)
{
    struct prmi_lane *lane = call->lane;
    const uint64_t sequence = call->sequence;
    if (lane->session->order->tree.size > 1 || sequence != lane->ring.head || sequence >= lane->limit ||
        call->plan || call->cause.debts || call->is_refused || call->result.reductions.size > 0 ||
        prmi_faulty(&call->result.faults))
        return false;
    if (call->values.size > 0)
        prmi_pending_reply(call, PRMI_REPLY_SETTLES, prmi_bytes_of(&call->values));
    else if (call->mode != PRMI_ONEWAY)
        prmi_session_tell(lane->session,
                          (struct prmi_header){PRMI_DONE, lane->number, .sequence = sequence + 1},
                          (struct sidl_reader){0});
    if (call->mode != PRMI_ONEWAY)
        lane->told_callers = sequence + 1;
    else
        prmi_lane_touch(lane);
    lane->gathered = lane->ring.head = sequence + 1;
    prmi_pending_free(call);
    return true;
}

void prmi_pending_gather(struct prmi_pending *call)
{
    struct prmi_lane *lane = call->lane;
    const struct prmi_result *result = &call->result;
    if (call->results)
        merge_results(call);
    if (result->reductions.size > 0 && !prmi_faulty(&result->faults))
        fold_reductions(call);
    if (lane->session->order->tree.rank == 0) {
        if (!call->is_refused)
            conclude(call);
        prmi_lane_settle(lane, call->sequence + 1);
    } else if (!call->is_refused && (prmi_faulty(&result->faults) || result->reductions.size ||
                                     result->is_reshaped || result->is_marked)) {
        struct sidl_buffer record = {0};
        put_result(&record, result);
        sidl_put(&record, &result->marks, result->is_marked ? sizeof result->marks : 0);
        if (record.failed)
            prmi_tree_miss_record(&lane->session->order->tree);
        prmi_lane_post(lane, PRMI_UP_RESULT, result->is_reshaped, call->sequence, prmi_bytes_of(&record));
        sidl_buffer_free(&record);
    }
}
