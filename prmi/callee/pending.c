/* Adds calls to their lanes, and collects what comes for each. */
#include "prmi/callee/pending.h"

#include "prmi/callee/order.h"
#include "prmi/callee/planning.h"
#include "prmi/callee/ready.h"
#include "prmi/callee/refusal.h"
#include "prmi/callee/session.h"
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

/* Moves the first spare to the ring's tail. */
static inline bool use_spare(struct prmi_lane *lane)
{
    struct prmi_pending *call = lane->spares;
    struct prmi_pending **place = prmi_ring_extend(&lane->ring, sizeof(void *));
    if (!place)
        return false;
    lane->spares = call->next_spare;
    *place = call;
    call->sequence = lane->ring.tail - 1;
    return true;
}

static bool add_call(struct prmi_lane *lane)
{
    if (!lane->spares && (lane->spares = malloc(sizeof *lane->spares)))
        *lane->spares = (struct prmi_pending){lane, .receiver = {.arrived = arrived, .keeps_strays = true}};
    struct prmi_pending *call = lane->spares;
    if (!call || !use_spare(lane))
        return false;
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

void prmi_take_digest(struct prmi_lane *lane, uint64_t sequence, struct sidl_reader record)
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
    call->digests++;
}

static inline void note_caller(struct prmi_pending *call, const struct prmi_remote_caller *remote,
                               enum prmi_mode mode)
{
    const struct prmi_session *session = remote->session;
    call->has_values = true;
    call->mode = mode;
    call->cause.caller =
        (struct sidl_waiter){prmi_call_id(session->uuid, call->lane->number, call->sequence), session->cohort,
                             remote->process, prmi_origin_id(session->uuid),
                             call->mode == PRMI_SYNCHRONOUS ? SIDL_COHORT_WAITS : SIDL_NOBODY_WAITS};
}

static void take_values(struct prmi_pending *call, const struct prmi_remote_caller *remote,
                        const struct prmi_call_head *head, struct sidl_reader values,
                        struct sidl_reader *chain)
{
    struct prmi_session *session = remote->session;
    note_caller(call, remote, head->header.mode);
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

static void summarize_header(struct prmi_pending *call, const struct prmi_call_head *head, int32_t rank,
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
    add_summary(call, summary, failure);
}

/* Between one rank and one rank there is nothing to compare, so a call without arrays is ready as it comes if
 * all before it are. False, with nothing done, for any other header, and if this would take memory. */
static bool take_ready_call(struct prmi_remote_caller *remote, struct prmi_lane *lane,
                            const unsigned char *bytes, size_t size)
{
    struct prmi_session *session = remote->session;
    struct prmi_call_head head;
    if (session->callers > 1 || session->order->tree.size > 1 || session->is_dropped || size < sizeof head)
        return false;
    memcpy(&head, bytes, sizeof head);
    const uint64_t sequence = head.header.sequence;
    struct prmi_pending *call = lane->spares;
    if (head.header.flags || head.header.mode >= PRMI_CLOSE || head.values != size - sizeof head ||
        sequence != lane->ring.tail || sequence != lane->ready || !call ||
        head.values > call->values.capacity)
        return false;
    const struct prmi_entry *entry = prmi_session_entry(session, head.key);
    if (!entry || !(entry->method->flags & SIDL_METHOD_COLLECTIVE) || prmi_has_plans(&entry->traits) ||
        prmi_tracing || !use_spare(lane))
        return false;
    note_caller(call, remote, head.header.mode);
    call->entry = entry;
    call->headers = 1;
    sidl_put(&call->values, bytes + sizeof head, head.values);
    remote->headers[lane->number > 0] = lane->reported = lane->ready = sequence + 1;
    prmi_lane_enlist(lane);
    return true;
}

__attribute__((noinline)) static void take_any_header(struct prmi_remote_caller *remote,
                                                      struct prmi_lane *lane, const void *bytes, size_t size)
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
    const struct sidl_reader failure =
        flags & PRMI_CALL_FAILED ? sidl_get_block(&message) : (struct sidl_reader){0};
    if (message.failed || head.header.mode >= PRMI_MODES) {
        prmi_session_fail(remote->session, PRMI_FAULT_PROTOCOL, "the header of a call came damaged.");
        return;
    }
    struct prmi_pending *call = prmi_lane_pending(lane, head.header.sequence);
    if (!call || call->sequence < lane->reported)
        return;
    call->headers++;
    remote->headers[lane->number > 0] = call->sequence + 1;
    if ((flags & PRMI_CALL_LEFT) && lane->left <= call->sequence)
        lane->left = call->sequence + 1;
    summarize_header(call, &head, remote->rank, marks, plan, failure);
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

void prmi_take_header(struct prmi_remote_caller *remote, struct prmi_lane *lane, const void *bytes,
                      size_t size)
{
    if (!take_ready_call(remote, lane, bytes, size))
        take_any_header(remote, lane, bytes, size);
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
    if (call->receiver.lacks_memory)
        prmi_pending_fail_with(call, PRMI_FAULT_MEMORY, "out of memory for its pieces.");
    if (call->is_failed)
        prmi_lane_advance(lane);
    return sink;
}
