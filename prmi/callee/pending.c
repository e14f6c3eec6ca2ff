/* The pending queue: takes the headers, pieces and plans of calls, in whatever order they come. */
#include "prmi/callee/state.h"

#include "prmi/cohort/trace.h"
#include "sidl/runtime/base/settings.h"

/* A rank may lag a window behind the home of a caller, which may be a window ahead of that, and callbacks
 * overdraw windows. A number further off is damaged. */
enum { QUEUE_SLACK = 4096 };

static void arrived(struct prmi_receiver *receiver)
{
    struct prmi_pending *call = SIDL_OWNER_OF(receiver, struct prmi_pending, receiver);
    if (call->epoch)
        prmi_pending_follow_plan(call);
    if (prmi_receiver_is_whole(receiver) || call->is_failed)
        prmi_lane_advance(call->lane);
}

static bool add_call(struct prmi_lane *lane)
{
    if (!lane->spares)
        lane->spares = calloc(1, sizeof *lane->spares);
    struct prmi_pending *call = lane->spares;
    struct prmi_pending **place = call ? prmi_ring_extend(&lane->ring, sizeof(void *)) : NULL;
    if (!place)
        return false;
    lane->spares = call->next_spare;
    *place = call;
    call->lane = lane;
    call->sequence = lane->ring.tail - 1;
    call->receiver.arrived = arrived;
    call->receiver.keeps_strays = true;
    prmi_summary_start(&call->summary);
    if (prmi_tracing)
        call->began = sidl_now();
    return true;
}

struct prmi_pending *prmi_lane_pending(struct prmi_lane *lane, uint64_t sequence)
{
    if (sequence < lane->ring.head || sequence >= lane->limit)
        return NULL;
    if (sequence > lane->ring.tail &&
        sequence - lane->ring.tail >= 2 * sidl_settings()->window_calls + QUEUE_SLACK) {
        prmi_session_fail(lane->session, PRMI_FAULT_PROTOCOL,
                          "the caller sent more calls than its window holds.");
        return NULL;
    }
    while (sequence >= lane->ring.tail) {
        if (!add_call(lane)) {
            prmi_session_fail(lane->session, PRMI_FAULT_MEMORY, "the callee has no memory for another call.");
            return NULL;
        }
    }
    return prmi_lane_at(lane, sequence);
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
    prmi_caller_layouts_free(&call->caller_layouts);
    sidl_buffer_free(&call->failure);
    sidl_chain_free(&call->cause.chain);
    prmi_result_free(&call->result);
    while (call->results) {
        struct prmi_result *result = call->results;
        call->results = result->next;
        prmi_result_free(result);
        free(result);
    }
}

/* It becomes a spare, with the memory of its values. */
void prmi_pending_free(struct prmi_pending *call)
{
    struct prmi_lane *lane = call->lane;
    if (call->plan || call->receiver.arrivals || call->receiver.starved || call->caller_layouts.has_usual ||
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
    call->next_spare = lane->spares;
    lane->spares = call;
}

void prmi_lane_free(struct prmi_lane *lane)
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
    prmi_plans_free(lane->plans);
    prmi_plans_free(lane->retired);
    free(lane->ring.entries);
    free(lane);
}

void prmi_pending_fail(struct prmi_pending *call, struct sidl_buffer *faults)
{
    if (!call->is_failed && !call->is_refused) {
        call->is_failed = true;
        prmi_receiver_clear(&call->receiver);
        prmi_fault_blame(faults, "callee", call->lane->session->order->rank);
        prmi_lane_post(call->lane, PRMI_UP_FAIL, 0, call->sequence, prmi_bytes_of(faults));
        prmi_pending_follow_plan(call);
    }
    sidl_buffer_free(faults);
}

void prmi_pending_fail_with(struct prmi_pending *call, enum prmi_fault_kind kind, const char *text)
{
    struct sidl_buffer faults = {0};
    prmi_fault_say(&faults, kind, "%s", text);
    prmi_pending_fail(call, &faults);
}

/* `summary` may be the call's own, which was empty. */
static inline void add_summary(struct prmi_pending *call, const struct prmi_summary *summary,
                               struct sidl_reader failure)
{
    if (call->summary.first.rank == PRMI_NO_RANK)
        call->summary = *summary;
    else if (summary != &call->summary)
        prmi_summary_merge(&call->summary, summary);
    if (summary->failed == PRMI_NO_RANK || call->summary.failed != summary->failed)
        return;
    call->failure.size = 0;
    sidl_put(&call->failure, failure.at, failure.left);
}

/* The caller ranks whose home is in a child's subtree. */
static struct prmi_ranks callers_below(const struct prmi_session *session, int32_t child)
{
    const struct prmi_order *order = session->order;
    const int32_t end = child + 1 < order->child_count ? order->children[child + 1].rank : order->end;
    return (struct prmi_ranks){
        prmi_dependents(order->children[child].rank, order->size, session->callers).first,
        prmi_dependents(end - 1, order->size, session->callers).end};
}

void prmi_take_digest(struct prmi_lane *lane, int32_t child, uint64_t sequence, struct sidl_reader record)
{
    struct prmi_pending *call = prmi_lane_pending(lane, sequence);
    if (!call)
        return;
    struct prmi_summary summary;
    sidl_get(&record, &summary, sizeof summary);
    const struct sidl_reader failure = sidl_get_block(&record);
    add_summary(call, &summary, failure);
    if (!prmi_faulty(&call->failure))
        sidl_put(&call->failure, failure.at, failure.left);
    if (record.left > 0)
        prmi_caller_layouts_merge(&call->caller_layouts, &record, callers_below(lane->session, child));
    call->digests++;
}

static void take_values(struct prmi_pending *call, const struct prmi_remote_caller *remote,
                        const struct prmi_call_head *head, struct sidl_reader values,
                        struct sidl_reader *chain)
{
    struct prmi_session *session = remote->session;
    call->has_values = true;
    call->mode = head->header.mode;
    call->cause.caller =
        (struct sidl_waiter){prmi_call_id(session->uuid, call->lane->number, call->sequence), session->cohort,
                             remote->process, prmi_origin_id(session->uuid),
                             call->mode == PRMI_SYNCHRONOUS ? SIDL_COHORT_WAITS : SIDL_NOBODY_WAITS};
    if (call->mode == PRMI_CLOSE && chain->left > 0)
        sidl_chain_get(chain, &call->cause.chain);
    if (call->mode == PRMI_CLOSE || (head->header.flags & PRMI_CALL_FAILED))
        return;
    call->entry = prmi_session_entry(session, head->key);
    sidl_put(&call->values, values.at, values.left);
    if (!call->entry || !(call->entry->method->flags & SIDL_METHOD_COLLECTIVE))
        prmi_pending_fail_with(call, PRMI_FAULT_USAGE, "the object has no such collective method.");
    else if (call->values.failed)
        prmi_pending_fail_with(call, PRMI_FAULT_MEMORY, "out of memory for its arguments.");
    else if (chain->left > 0 && !sidl_chain_get(chain, &call->cause.chain))
        prmi_pending_fail_with(call, PRMI_FAULT_PROTOCOL, "calls are nested deeper than PRMI_MAX_DEPTH.");
}

static void summary_header(struct prmi_pending *call, const struct prmi_call_head *head, int32_t rank,
                           const void *marks, uint64_t plan, struct sidl_reader failure)
{
    static const struct prmi_marks unmarked;
    struct prmi_summary later;
    struct prmi_summary *summary = call->summary.first.rank == PRMI_NO_RANK ? &call->summary : &later;
    prmi_summary_start(summary);
    summary->first.key = head->key;
    summary->first.plan = plan;
    memcpy(&summary->first.marks, marks ? marks : &unmarked, sizeof unmarked);
    summary->first.rank = rank;
    summary->first.mode = head->header.mode;
    summary->failed = head->header.flags & PRMI_CALL_FAILED ? rank : PRMI_NO_RANK;
    summary->heard = head->header.version;
    add_summary(call, summary, failure);
}

void prmi_take_header(struct prmi_remote_caller *remote, struct prmi_lane *lane, const void *bytes,
                      size_t size)
{
    struct sidl_reader message = sidl_reader_of(bytes, size);
    const struct prmi_session *session = remote->session;
    struct prmi_call_head head;
    sidl_get(&message, &head, sizeof head);
    const unsigned flags = head.header.flags;
    const struct sidl_reader values = sidl_reader_of(sidl_take(&message, head.values), head.values);
    const void *marks = flags & PRMI_CALL_MARKED ? sidl_take(&message, sizeof(struct prmi_marks)) : NULL;
    struct sidl_reader chain = flags & PRMI_CALL_CAUSED ? sidl_get_block(&message) : (struct sidl_reader){0};
    const uint64_t plan = flags & PRMI_CALL_PLANNED ? sidl_get_u64(&message) : 0;
    const struct sidl_reader last = flags & (PRMI_CALL_CALLER_LAYOUTS | PRMI_CALL_FAILED)
                                        ? sidl_get_block(&message)
                                        : (struct sidl_reader){0};
    if (message.failed || head.header.mode >= PRMI_MODES) {
        prmi_session_fail(remote->session, PRMI_FAULT_PROTOCOL, "the header of a call came damaged.");
        return;
    }
    struct prmi_pending *call = prmi_lane_pending(lane, head.header.sequence);
    if (!call || call->sequence < lane->reported)
        return;
    call->headers++;
    remote->headers[lane->number > 0] = call->sequence + 1;
    summary_header(call, &head, remote->rank, marks, plan, last);
    if (flags & (PRMI_CALL_CALLER_LAYOUTS | PRMI_CALL_PLANNED))
        prmi_caller_layouts_name(&call->caller_layouts, (struct prmi_ranks){remote->rank, remote->rank + 1},
                                 plan);
    if ((flags & PRMI_CALL_CALLER_LAYOUTS) && prmi_among(session->dependents, remote->rank))
        prmi_caller_layouts_add(&call->caller_layouts, remote->rank, last);
    if (remote->rank == session->partners.first && !call->has_values)
        take_values(call, remote, &head, values, &chain);
    if (plan && !call->plan_id) {
        call->plan_id = plan;
        prmi_pending_bind(call);
    }
    if (head.header.mode == PRMI_ONEWAY)
        prmi_lane_advance_soon(lane);
    else
        prmi_lane_advance(lane);
}

struct sidl_sink *prmi_take_piece(struct prmi_remote_caller *remote, struct prmi_lane *lane,
                                  struct sidl_reader message, size_t size)
{
    struct prmi_piece_head head;
    sidl_get(&message, &head, sizeof head);
    struct prmi_pending *call = message.failed ? NULL : prmi_lane_pending(lane, head.header.sequence);
    if (!call || call->sequence < lane->ran + lane->is_running)
        return NULL;
    if (!call->plan_id && head.header.version == 0)
        call->plan_id = head.plan;
    prmi_pending_bind(call);
    const uint64_t tag = prmi_piece_tag(head.plan, head.header.version);
    const bool is_expected = call->plan && tag == call->receiver.tag;
    const bool will_come_again = (head.header.flags & PRMI_PIECE_KEPT) && !is_expected &&
                                 prmi_tag_is_past(tag, (uint16_t)(call->epoch + (call->plan != NULL)));
    struct sidl_sink *sink = NULL;
    if (!is_expected && size > sidl_settings()->max_array_bytes)
        prmi_pending_fail_with(call, PRMI_FAULT_PROTOCOL, "a piece is larger than PRMI_MAX_ARRAY_BYTES.");
    else if (!call->is_failed && !call->is_refused && !will_come_again)
        sink = prmi_receiver_accept(&call->receiver, remote->rank, tag, &head, size);
    if (call->receiver.starved)
        prmi_pending_fail_with(call, PRMI_FAULT_MEMORY, "out of memory for its pieces.");
    if (call->is_failed)
        prmi_lane_advance(lane);
    return sink;
}
