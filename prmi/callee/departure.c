/* Cuts lanes at their limits, closes channels and retires sessions. */
#include "prmi/callee/departure.h"

#include <sys/param.h>

#include "prmi/callee/independent.h"
#include "prmi/callee/order.h"
#include "prmi/callee/rendezvous.h"
#include "prmi/callee/session.h"
#include "prmi/target/release.h"
#include "sidl/runtime/object/orphans.h"

static const struct sidl_reader nothing;

static void close_channels(struct prmi_session *session, struct sidl_reader faults, bool linger)
{
    prmi_session_answer_held(session);
    for (struct prmi_remote_caller *remote = session->remotes; remote; remote = remote->hh.next) {
        while (remote->waiting) {
            struct prmi_outgoing *outgoing = remote->waiting;
            DL_DELETE(remote->waiting, outgoing);
            session->order->unsent--;
            outgoing->source.done(&outgoing->source);
        }
        struct sidl_channel *channel = remote->channel;
        remote->channel = NULL;
        remote->has_left = true;
        if (!channel)
            continue;
        prmi_say(channel, (struct prmi_header){.kind = PRMI_FAREWELL}, faults.at, faults.left);
        sidl_channel_close(channel, linger);
    }
}

void prmi_session_abort(struct prmi_session *session, const char *why)
{
    struct sidl_buffer faults = {0};
    prmi_fault_say(&faults, PRMI_FAULT_MEMORY, "%s", why);
    close_channels(session, prmi_bytes_of(&faults), false);
    prmi_session_lose(session, &faults);
    sidl_buffer_free(&faults);
}

static void cut_lane(struct prmi_lane *lane, uint64_t limit)
{
    lane->limit = limit;
    prmi_schedule_release(prmi_lane_end_planning(lane));
    if (lane->gathered < lane->ran && prmi_ring_has(&lane->ring, lane->gathered) &&
        prmi_lane_at(lane, lane->gathered)->way_back == PRMI_WAY_BACK_WANTED)
        prmi_lane_advance_soon(lane);
    /* A relaxed call may have run, or be running, beyond the limit. */
    const uint64_t kept = MAX(lane->ran + lane->is_running, limit);
    while (lane->ring.tail > kept && lane->ring.tail > lane->ring.head)
        prmi_pending_free(prmi_lane_at(lane, --lane->ring.tail));
    lane->reported = MIN(lane->reported, lane->ring.tail);
    lane->ready = MIN(lane->ready, lane->ring.tail);
    prmi_lane_list(lane);
    prmi_lane_release_independent(lane, false);
}

static uint64_t limit_in(struct sidl_reader limits, const struct prmi_lane *lane)
{
    while (limits.left > 0) {
        const uint8_t number = sidl_get_u8(&limits);
        const uint64_t limit = sidl_get_u64(&limits);
        if (number == lane->number)
            return limit;
    }
    return 0;
}

static void abandon_session(struct prmi_session *session, struct sidl_reader faults)
{
    session->is_dropped = true;
    for (struct prmi_lane *lane = session->lanes; lane; lane = lane->sibling) {
        cut_lane(lane, 0);
        for (uint64_t sequence = lane->ring.head; sequence < lane->ring.tail; sequence++) {
            struct prmi_pending *call = prmi_lane_at(lane, sequence);
            if (call->hold)
                call->hold->is_answered = true;
            call->hold = NULL;
        }
    }
    close_channels(session, faults, true);
}

void *prmi_session_retire(struct prmi_session *session)
{
    struct prmi_order *order = session->order;
    void *object = session->object;
    if (!object || !order->sessions)
        return NULL;
    /* A channel may have come after so many other proxies had gone that its own was forgotten. */
    if (!session->is_dropped)
        abandon_session(session, nothing);
    if (session->is_counted && --session->target->proxies == 0)
        session->target->is_deserted = true;
    for (struct prmi_lane *lane = session->lanes; lane; lane = lane->sibling)
        prmi_lane_release_independent(lane, true);
    prmi_session_unpin(session, NULL, 0);
    session->object = NULL;
    session->target = NULL;
    HASH_DEL(order->sessions, session);
    prmi_session_release(session);
    return object;
}

void prmi_order_bury(struct prmi_order *order, const unsigned char uuid[])
{
    memcpy(&order->dropped_ids[order->dropped++ % PRMI_DROPPED_IDS], uuid, sizeof *order->dropped_ids);
}

/* The proxy whose call caused the release lets go of the object with that call, and so at the same place on
 * all ranks. */
static void release_with_call(void *object, const struct sidl_waiter *waiter)
{
    struct sidl_origin *origin = sidl_origin_find(waiter->origin);
    if (object && !(origin && origin->entrust && origin->entrust(origin, waiter->call, object)))
        prmi_release_later(object);
}

/* A proxy that closes in a callback is retired at once: its callee waits in a call, and may never serve. So
 * is an ordinary one, whose only channel this was. */
void prmi_session_drop(struct prmi_session *session, struct sidl_reader record, bool in_callback)
{
    struct prmi_order *order = session->order;
    if (session->is_dropped)
        return;
    session->references++;
    /* The outcomes that are known go out first. */
    prmi_tree_flush(&order->tree);
    session->is_dropped = true;
    if (session->role != PRMI_ORDINARY)
        prmi_order_bury(order, session->uuid);
    const struct sidl_reader faults = sidl_get_block(&record);
    struct sidl_waiter waiter;
    sidl_get(&record, &waiter, sizeof waiter);
    for (struct prmi_lane *lane = session->lanes; lane; lane = lane->sibling)
        cut_lane(lane, limit_in(record, lane));
    if (session->role == PRMI_ORDINARY) {
        sidl_release_later(prmi_session_retire(session));
    } else if (in_callback) {
        order->departed += session->role == PRMI_CLIENT && session->is_counted && order->tree.rank == 0;
        release_with_call(prmi_session_retire(session), &waiter);
    }
    close_channels(session, faults, true);
    order->changes++;
    prmi_session_release(session);
}

void prmi_session_check_due(struct prmi_session *session)
{
    if (session->order->tree.rank > 0 || !session->is_dropped || session->is_due || !session->object)
        return;
    for (const struct prmi_lane *lane = session->lanes; lane; lane = lane->sibling)
        if (lane->ring.head < lane->limit)
            return;
    session->is_due = true;
    LL_APPEND2(session->order->due, session, next_due);
    session->order->changes++;
}

/* A call that waits for the pieces of a new plan is not ready, whatever the cursor says. */
static uint64_t first_unready(const struct prmi_lane *lane)
{
    uint64_t sequence = lane->picked > lane->ring.head ? lane->picked : lane->ring.head;
    while (sequence < lane->ready && !prmi_lane_at(lane, sequence)->is_held)
        sequence++;
    return MIN(sequence, lane->ready);
}

void prmi_order_drop_stranger(struct prmi_order *order, const unsigned char uuid[], struct sidl_reader faults)
{
    struct prmi_record drop = {PRMI_DOWN_DROP, .flags = true};
    memcpy(drop.subject, uuid, sizeof drop.subject);
    prmi_order_bury(order, uuid);
    prmi_order_post(order, drop, NULL, sidl_reader_of(&(uint64_t){faults.left}, sizeof(uint64_t)), faults);
}

void prmi_session_end(struct prmi_session *session, struct sidl_reader faults, const struct sidl_cause *cause)
{
    if (session->is_dropped)
        return;
    /* The record fits here whatever memory is left, if the faults are cut short. */
    enum { LONGEST_FAULTS = 2048 };
    unsigned char room[sizeof(uint64_t) + LONGEST_FAULTS + sizeof(struct sidl_waiter) +
                       PRMI_LANES * (1 + sizeof(uint64_t))];
    struct sidl_buffer record = {room, .capacity = sizeof room};
    const struct sidl_waiter *waiter = cause ? sidl_cause_origin(cause) : NULL;
    bool in_callback = cause != NULL;
    sidl_put_block(&record, faults.at, MIN(faults.left, LONGEST_FAULTS));
    sidl_put(&record, waiter ? waiter : &(struct sidl_waiter){0}, sizeof *waiter);
    for (const struct prmi_lane *lane = session->lanes; lane; lane = lane->sibling) {
        sidl_put_u8(&record, lane->number);
        sidl_put_u64(&record, first_unready(lane));
        in_callback &= lane->ring.head == first_unready(lane);
    }
    session->references++;
    prmi_tree_flush(&session->order->tree);
    prmi_order_post(session->order, (struct prmi_record){PRMI_DOWN_DROP, .flags = in_callback}, session,
                    prmi_bytes_of(&record), nothing);
    prmi_session_drop(session, prmi_bytes_of(&record), in_callback);
    prmi_session_check_due(session);
    prmi_session_release(session);
}

void prmi_order_abandon(struct prmi_order *order)
{
    for (struct prmi_session *session = order->sessions; session; session = session->hh.next)
        abandon_session(session, prmi_bytes_of(&order->tree.broken));
    prmi_order_clear_steps(order, false);
    prmi_take_rendezvous(order, order->rendezvous.number, 0, nothing);
    order->due = NULL;
    order->changes++;
}

void prmi_order_dismiss(struct prmi_order *order)
{
    struct sidl_buffer faults = {0};
    struct sidl_buffer unplanned = {0};
    prmi_fault_ended(&faults, order->tree.rank);
    prmi_fault_say(&unplanned, PRMI_FAULT_LOST,
                   "the callee has run a call whose arrays are lost, and has ended. It waited "
                   "PRMI_CONNECT_SECONDS for all caller ranks to plan their way back.");
    prmi_tree_flush(&order->tree);
    prmi_order_clear_steps(order, true);
    order->due = NULL;
    while (order->sessions) {
        struct prmi_session *session = order->sessions;
        prmi_order_bury(order, session->uuid);
        abandon_session(session, prmi_bytes_of(prmi_session_plans_results(session) ? &unplanned : &faults));
        prmi_release_later(prmi_session_retire(session));
    }
    sidl_buffer_free(&faults);
    sidl_buffer_free(&unplanned);
}

void prmi_order_end(struct prmi_order *order)
{
    order->tree.is_ending = true;
    prmi_order_dismiss(order);
    prmi_tree_end(&order->tree);
    sidl_timer_stop(&order->precedence);
    sidl_buffer_free(&order->scratch);
    free(order->spare_step);
    *order = (struct prmi_order){.tree = order->tree};
}
