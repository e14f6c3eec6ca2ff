/* What a callee's ranks say to each other on their tree. A record's subject is a session, its part a lane,
 * and its number a call, unless its kind says otherwise. */
#ifndef PRMI_CALLEE_RECORDS_H
#define PRMI_CALLEE_RECORDS_H

#include "prmi/callee/state.h"
#include "prmi/tree/record.h"

enum prmi_record_kind {
    /* To the parent */
    PRMI_UP_DIGEST = PRMI_TREE_OWNERS_KINDS, /* a summary; the failure as a block */
    PRMI_UP_READY,                           /* the subtree's cursor */
    PRMI_UP_RESULT,     /* blocks: faults, reductions; perhaps a summary. The flags: is_reshaped */
    PRMI_UP_RAN,        /* the subtree's cursor */
    PRMI_UP_ATTENDANCE, /* of the rendezvous with that number: a prmi_attendance */
    /* To rank 0 */
    PRMI_UP_FAIL, /* faults */
    PRMI_UP_EXCUSE,
    PRMI_UP_AHEAD,   /* as a PRMI_AHEAD, like the PRMI_DOWN_AHEAD that follows */
    PRMI_UP_QUERY,   /* u32: the caller rank that asks */
    PRMI_UP_WAITING, /* the answer to a probe */
    PRMI_UP_LOST,    /* faults; the flags say that the session is counted */
    PRMI_UP_STOP,    /* these four have the number for the order's member of their name */
    PRMI_UP_INTERRUPT,
    PRMI_UP_KEPT_STOP,
    PRMI_UP_LAST_LOOP,
    PRMI_UP_DISMISS, /* the rendezvous with that number */
    /* From rank 0 to all */
    PRMI_DOWN_STEP,       /* u64 count, u64 within, u64 ending; the flags are the kind */
    PRMI_DOWN_RENDEZVOUS, /* u64 origin, u64 taken */
    PRMI_DOWN_LAST_LOOP,
    PRMI_DOWN_DROP, /* a block of faults; a sidl_waiter; then u8 a lane and u64 its limit, for each */
    PRMI_DOWN_PLAN, /* as in a PRMI_PLAN */
    PRMI_DOWN_ACCEPT,
    PRMI_DOWN_VALID_IDS, /* those that the call gave its objects, even if it is refused */
    PRMI_DOWN_INQUIRY,   /* has any rank run this relaxed call? */
    PRMI_DOWN_REFUSE,    /* faults */
    PRMI_DOWN_EXCUSE,
    PRMI_DOWN_AHEAD,
    PRMI_DOWN_OUTCOME, /* an outcome */
    PRMI_DOWN_SETTLED, /* the first call without one */
    PRMI_DOWN_PROBE,
    PRMI_DOWN_REPORT /* u32 the caller rank; a text */
};

/* Posts a record the way that its kind goes. `session` may be NULL. One for rank 0 has no `second`, and on
 * that rank it is dispatched at once: so only a task, a timer or the start of an event may post one there. */
static inline void prmi_order_post(struct prmi_order *order, struct prmi_record record,
                                   const struct prmi_session *session, struct sidl_reader first,
                                   struct sidl_reader second)
{
    if (session)
        memcpy(record.subject, session->uuid, sizeof record.subject);
    if (record.kind >= PRMI_DOWN_STEP)
        prmi_tree_down(&order->tree, &record, first, second);
    else if (record.kind >= PRMI_UP_FAIL)
        prmi_tree_to_root(&order->tree, &record, first);
    else
        prmi_tree_up(&order->tree, &record, first, second);
}

/* The same for a record that is only a number. */
static inline void prmi_order_signal(struct prmi_order *order, enum prmi_record_kind kind, uint64_t number)
{
    prmi_order_post(order, (struct prmi_record){(uint8_t)kind, .number = number}, NULL,
                    (struct sidl_reader){0}, (struct sidl_reader){0});
}

/* The same for a record about a lane. */
static inline void prmi_lane_post(const struct prmi_lane *lane, enum prmi_record_kind kind, unsigned flags,
                                  uint64_t sequence, struct sidl_reader bytes)
{
    const struct prmi_record record = {(uint8_t)kind, lane->number, (uint8_t)flags, .number = sequence};
    prmi_order_post(lane->session->order, record, lane->session, bytes, (struct sidl_reader){0});
}

/* Has the next flush pass on the lane's cursors, which have moved. */
static inline void prmi_lane_touch(struct prmi_lane *lane)
{
    struct prmi_order *order = lane->session->order;
    if (lane->is_dirty)
        return;
    lane->is_dirty = true;
    lane->session->references++;
    LL_PREPEND2(order->dirty, lane, next_dirty);
    prmi_tree_flush_soon(&order->tree);
}

#endif
