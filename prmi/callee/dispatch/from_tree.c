/* Hands each record of the tree to the state machine that it is for. */
#include "prmi/callee/dispatch/from_tree.h"

#include <sys/param.h>

#include "prmi/callee/departure.h"
#include "prmi/callee/order.h"
#include "prmi/callee/outcome.h"
#include "prmi/callee/pending.h"
#include "prmi/callee/planning.h"
#include "prmi/callee/ready.h"
#include "prmi/callee/refusal.h"
#include "prmi/callee/rendezvous.h"
#include "prmi/callee/report/stall.h"
#include "prmi/callee/session.h"
#include "prmi/callee/waves.h"

/* NULL if the session has gone. */
static inline struct prmi_lane *lane_of(const struct prmi_order *order, const struct prmi_record *record)
{
    struct prmi_session *session = prmi_session_find(order, record->subject);
    return session ? prmi_session_lane(session, record->part) : NULL;
}

static bool from_child(struct prmi_tree *tree, int32_t child, const struct prmi_record *record,
                       struct sidl_reader bytes)
{
    struct prmi_order *order = prmi_order_on(tree);
    if (record->kind == PRMI_UP_ATTENDANCE)
        prmi_take_attendance(order, record->number, bytes);
    if (record->kind >= PRMI_UP_ATTENDANCE)
        return record->kind == PRMI_UP_ATTENDANCE;
    struct prmi_lane *lane = lane_of(order, record);
    if (!lane)
        return true;
    if (record->kind == PRMI_UP_DIGEST)
        prmi_take_digest(lane, record->number, bytes);
    else if (record->kind == PRMI_UP_READY)
        lane->child_ready[child] = record->number;
    else if (record->kind == PRMI_UP_RESULT)
        prmi_take_result(lane, child, record->number, record->flags, bytes);
    else
        lane->child_gathered[child] = record->number;
    prmi_lane_advance(lane);
    return true;
}

static void take_last_loop(struct prmi_order *order, uint64_t loop)
{
    if (loop >= order->last_loop)
        return;
    order->last_loop = loop;
    if (order->tree.rank == 0)
        prmi_order_signal(order, PRMI_DOWN_LAST_LOOP, loop);
    order->changes++;
}

static void take_request(struct prmi_order *order, enum prmi_record_kind kind, uint64_t number)
{
    if (kind == PRMI_UP_STOP)
        order->stop = MAX(order->stop, number);
    else if (kind == PRMI_UP_INTERRUPT)
        order->interrupt = MAX(order->interrupt, number);
    else if (kind == PRMI_UP_KEPT_STOP)
        order->kept_stop = MAX(order->kept_stop, number);
    else if (kind == PRMI_UP_LAST_LOOP)
        take_last_loop(order, number);
    else if (number == order->rendezvous.number)
        prmi_rendezvous_end(order, true);
    order->changes++;
}

static void take_loss(struct prmi_order *order, const struct prmi_record *record, struct sidl_reader faults)
{
    struct prmi_session *session = prmi_session_find(order, record->subject);
    if (session && record->flags)
        prmi_session_count(session);
    if (session)
        prmi_session_end(session, faults, NULL);
    else
        prmi_order_drop_stranger(order, record->subject, faults);
}

static void take_for_lane_at_root(struct prmi_lane *lane, const struct prmi_record *record,
                                  struct sidl_reader bytes)
{
    struct prmi_pending *failed =
        record->kind == PRMI_UP_FAIL ? prmi_lane_pending(lane, record->number) : NULL;
    if (failed)
        prmi_take_failure(failed, bytes);
    else if (record->kind == PRMI_UP_EXCUSE)
        prmi_take_excuse(lane, record->number, record->flags);
    else if (record->kind == PRMI_UP_AHEAD)
        prmi_take_ahead(lane, record->number);
    else if (record->kind == PRMI_UP_QUERY)
        prmi_take_query(lane, record->number, bytes);
    else if (record->kind == PRMI_UP_WAITING)
        prmi_take_waiting(lane, record->number, bytes);
}

static bool at_root(struct prmi_tree *tree, const struct prmi_record *record, struct sidl_reader bytes)
{
    struct prmi_order *order = prmi_order_on(tree);
    if (record->kind < PRMI_UP_FAIL || record->kind > PRMI_UP_DISMISS)
        return false;
    struct prmi_lane *lane = record->kind < PRMI_UP_LOST ? lane_of(order, record) : NULL;
    if (lane)
        take_for_lane_at_root(lane, record, bytes);
    else if (record->kind == PRMI_UP_LOST)
        take_loss(order, record, bytes);
    else if (record->kind > PRMI_UP_LOST)
        take_request(order, record->kind, record->number);
    return true;
}

static void take_drop(struct prmi_order *order, const struct prmi_record *record, struct sidl_reader bytes)
{
    struct prmi_session *session = prmi_session_find(order, record->subject);
    if (session)
        prmi_session_drop(session, bytes, record->flags);
    else
        prmi_order_bury(order, record->subject);
}

static void take_for_lane(struct prmi_lane *lane, const struct prmi_record *record, struct sidl_reader bytes)
{
    const uint64_t sequence = record->number;
    switch (record->kind) {
    case PRMI_DOWN_PLAN:
        prmi_take_plan_record(lane, sequence, bytes);
        break;
    case PRMI_DOWN_ACCEPT:
        if (prmi_ring_has(&lane->ring, sequence))
            prmi_lane_at(lane, sequence)->is_accepted = true;
        break;
    case PRMI_DOWN_VALID_IDS:
        prmi_take_valid_ids(lane, sequence);
        break;
    case PRMI_DOWN_INQUIRY:
        prmi_take_inquiry(lane, sequence);
        break;
    case PRMI_DOWN_EXCUSE:
        prmi_take_excuse(lane, sequence, record->flags);
        break;
    case PRMI_DOWN_AHEAD:
        prmi_take_ahead(lane, sequence);
        break;
    case PRMI_DOWN_REFUSE:
        if (prmi_ring_has(&lane->ring, sequence))
            prmi_pending_refuse(prmi_lane_at(lane, sequence), bytes);
        break;
    case PRMI_DOWN_OUTCOME:
        prmi_take_outcome(lane, sequence, record->flags, bytes);
        break;
    case PRMI_DOWN_SETTLED:
        prmi_lane_settle(lane, sequence);
        break;
    case PRMI_DOWN_PROBE:
        prmi_take_probe(lane, sequence);
        break;
    default:
        prmi_take_report(lane, sequence, bytes);
    }
    prmi_lane_advance(lane);
}

static bool from_parent(struct prmi_tree *tree, const struct prmi_record *record, struct sidl_reader bytes)
{
    struct prmi_order *order = prmi_order_on(tree);
    if (record->kind < PRMI_DOWN_STEP || record->kind > PRMI_DOWN_REPORT)
        return false;
    struct prmi_lane *lane = record->kind > PRMI_DOWN_DROP ? lane_of(order, record) : NULL;
    if (lane)
        take_for_lane(lane, record, bytes);
    else if (record->kind == PRMI_DOWN_STEP)
        prmi_take_step(order, record, bytes);
    else if (record->kind == PRMI_DOWN_RENDEZVOUS)
        prmi_take_rendezvous(order, record->number, record->flags, bytes);
    else if (record->kind == PRMI_DOWN_LAST_LOOP)
        take_last_loop(order, record->number);
    else if (record->kind == PRMI_DOWN_DROP)
        take_drop(order, record, bytes);
    return true;
}

static struct sidl_sink *from_any(struct prmi_tree *tree, int32_t rank, const struct prmi_record *record,
                                  struct sidl_reader bytes, size_t body_size)
{
    struct prmi_session *session = prmi_session_find(prmi_order_on(tree), record->subject);
    struct prmi_header header;
    sidl_get(&(struct sidl_reader){bytes.at, .left = bytes.left}, &header, sizeof header);
    struct prmi_lane *lane = session ? prmi_session_lane(session, header.lane) : NULL;
    if (!lane)
        return NULL;
    session->references++;
    struct sidl_sink *sink = prmi_take_planning(lane, true, rank, bytes, body_size);
    prmi_session_release(session);
    return sink;
}

/* Only plannings send across. */
static void cut_off(struct prmi_tree *tree, int32_t rank, const char *why)
{
    struct sidl_buffer faults = {0};
    prmi_fault_say(&faults, PRMI_FAULT_LOST, "rank %d of the callee's %d was lost to callee rank %d: %s.",
                   rank, tree->size, tree->rank, why);
    for (struct prmi_session *session = prmi_order_on(tree)->sessions; session; session = session->hh.next)
        for (const struct prmi_lane *lane = session->lanes; lane; lane = lane->sibling)
            if (prmi_lane_is_planning(lane))
                prmi_session_lose(session, &faults);
    sidl_buffer_free(&faults);
}

static void flushing(struct prmi_tree *tree)
{
    prmi_order_post_cursors(prmi_order_on(tree));
}

static void broken(struct prmi_tree *tree)
{
    prmi_order_abandon(prmi_order_on(tree));
    prmi_probes_free(prmi_order_on(tree));
}

static void advance(struct sidl_task *task)
{
    prmi_lane_advance(SIDL_OWNER_OF(task, struct prmi_lane, advance));
}

void prmi_order_start(struct prmi_order *order)
{
    static const struct prmi_tree_owner owner = {from_child, from_parent, at_root,  flushing,
                                                 broken,     "callee",    from_any, cut_off};
    *order = (struct prmi_order){.last_loop = UINT64_MAX, .batch = 1, .advance = advance};
    prmi_tree_start(&order->tree, &owner);
}
