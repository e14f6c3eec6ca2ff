/* Holds calls back, and casts their votes. */
#include "prmi/callee/plan_vote.h"

#include <sys/param.h>

/* While a call that was next to run is planned anew, others wait this long, and twice as long each further
 * time. They might otherwise change the parts again and again before it ever runs. */
static const double PRECEDENCE_SECONDS = 0.25;
enum { MOST_DOUBLINGS = 8 };

static const struct sidl_reader nothing;

static void end_precedence(struct sidl_timer *timer)
{
    struct prmi_order *order = SIDL_OWNER_OF(timer, struct prmi_order, precedence);
    sidl_timer_stop(timer);
    order->preceding = NULL;
    order->changes++;
}

void prmi_pending_hold_first(struct prmi_pending *call)
{
    struct prmi_order *order = call->lane->session->order;
    call->is_held = true;
    order->preceding = call;
    order->precedence.fire = end_precedence;
    sidl_timer_start(&order->precedence, PRECEDENCE_SECONDS * (1 << MIN(call->epoch, MOST_DOUBLINGS)));
}

void prmi_pending_stop_holding(struct prmi_pending *call)
{
    struct prmi_order *order = call->lane->session->order;
    call->is_held = call->wants_plan = false;
    prmi_ballot_clear(&call->ballot);
    if (order->preceding == call)
        end_precedence(&order->precedence);
}

static void take_pieces_verdict(struct prmi_ballot *ballot)
{
    struct prmi_pending *call = SIDL_OWNER_OF(ballot, struct prmi_pending, ballot);
    prmi_pending_stop_holding(call);
    prmi_lane_advance_soon(call->lane);
}

void prmi_pending_vote(struct prmi_pending *call, enum prmi_topic topic, struct sidl_reader bytes,
                       void (*decided)(struct prmi_ballot *ballot))
{
    struct prmi_order *order = call->lane->session->order;
    struct prmi_vote_id id =
        prmi_vote_id_of(topic, call->lane->session->uuid, call->lane->number, call->sequence);
    id.round = call->epoch;
    call->ballot.decided = decided;
    prmi_vote_cast_lowest(&order->tree, &id, bytes, order->tree.rank == 0 && decided ? &call->ballot : NULL);
}

void prmi_pending_vote_on_pieces(struct prmi_pending *call)
{
    if (!call->owes_vote || !prmi_pending_is_here(call))
        return;
    call->owes_vote = false;
    prmi_pending_vote(call, PRMI_ON_PIECES, nothing, take_pieces_verdict);
}

void prmi_pending_end_planning(struct prmi_pending *call)
{
    prmi_pending_stop_holding(call);
    if (call->owes_vote)
        prmi_pending_vote(call, PRMI_ON_PIECES, nothing, NULL);
    call->owes_vote = call->keeps_plan = false;
    call->epoch = 0;
}
