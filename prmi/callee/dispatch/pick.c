/* Picks among the lanes in turn, and sends each step down the tree. */
#include "prmi/callee/dispatch/pick.h"

#include "prmi/callee/planning.h"
#include "prmi/callee/ready.h"
#include "prmi/callee/records.h"
#include "prmi/callee/refusal.h"
#include "prmi/callee/rendezvous.h"

/* Ranks share a go among the calls of a stream while those are quick. Slow calls go one by one, for fairness.
 */
enum { LARGEST_BATCH = 64 };
static const double QUICK_BATCH_SECONDS = 300e-6;

/* Each call that passes objects has channels to their owner until its outcome. */
enum { MOST_CALLS_WITH_OBJECTS = 16 };

/* The go is on its way before this rank can enter the method. */
static inline void issue(struct prmi_order *order, struct prmi_step step)
{
    if (order->tree.size > 1) {
        /* A rank that attends a rendezvous takes no other step. */
        if (order->rendezvous.is_open && step.within != prmi_rendezvous_token(order->rendezvous.number))
            prmi_rendezvous_end(order, true);
        const struct prmi_record record = {PRMI_DOWN_STEP, step.lane ? step.lane->number : 0,
                                           (uint8_t)step.kind, .number = step.first};
        const uint64_t words[] = {step.count, step.within, step.ending};
        prmi_order_post(order, record, step.session, sidl_reader_of(words, sizeof words),
                        (struct sidl_reader){0});
        prmi_tree_flush(&order->tree);
    }
    prmi_order_add_step(order, step);
}

void prmi_order_close_loop(struct prmi_order *order, uint64_t within, unsigned ending)
{
    issue(order, (struct prmi_step){.kind = PRMI_STEP_END, .count = 1, .within = within, .ending = ending});
}

void prmi_order_mark(struct prmi_order *order)
{
    for (struct prmi_lane *lane = order->listed; lane; lane = lane->next)
        lane->poll_end = lane->ready;
}

/* The origin in this process whose waits may run the call, or 0. On lane 0 that is only one which holds up
 * its caller: the others are what programs that call each other count in their serve loops. */
static uint64_t origin_of(const struct prmi_pending *call)
{
    const struct sidl_waiter *waiter =
        call->lane->number > 0 || call->mode == PRMI_SYNCHRONOUS ? sidl_cause_origin(&call->cause) : NULL;
    return waiter && waiter != &call->cause.caller && waiter->waiting != SIDL_COHORT_WAITS ? waiter->origin
                                                                                           : 0;
}

static bool passes_objects(const struct prmi_pending *call)
{
    return call->entry && call->entry->traits.takes_references;
}

/* Only its own client waits for this. */
static bool must_wait_for_channels(const struct prmi_pending *call)
{
    size_t earlier = 0;
    for (uint64_t each = call->lane->ring.head; passes_objects(call) && each < call->sequence; each++)
        earlier += passes_objects(prmi_lane_at(call->lane, each));
    return earlier >= MOST_CALLS_WITH_OBJECTS;
}

static bool admits(const struct prmi_filter *filter, const struct prmi_pending *call)
{
    if (filter->origin)
        return call->sequence == call->lane->ran && origin_of(call) == filter->origin;
    if (filter->within)
        return sidl_cause_has(&call->cause, filter->within);
    if (call->lane->number == 0)
        return !must_wait_for_channels(call);
    return !filter->is_claimed || !filter->is_claimed(&call->cause, 0);
}

static uint64_t batch_size(struct prmi_order *order)
{
    const double now = sidl_now();
    const bool is_quick = now - order->picked_at < QUICK_BATCH_SECONDS;
    order->picked_at = now;
    order->batch = !is_quick ? 1 : order->batch < LARGEST_BATCH ? 2 * order->batch : LARGEST_BATCH;
    return order->batch;
}

/* A call with a plan goes first or not at all, since an earlier method may change the object's parts. */
static uint64_t count_batch(struct prmi_lane *lane, const struct prmi_filter *filter)
{
    uint64_t most = filter->within || lane->number > 0 || lane->ready - lane->picked == 1
                        ? 1
                        : batch_size(lane->session->order);
    if (filter->counted == lane->session->target && filter->most < most)
        most = filter->most;
    const uint64_t end = filter->is_poll ? lane->poll_end : lane->ready;
    uint64_t count = 1;
    for (; count < most && lane->picked + count < end; count++) {
        const struct prmi_pending *call = prmi_lane_at(lane, lane->picked + count);
        if (call->plan || call->is_held || call->is_refused || passes_objects(call))
            break;
    }
    return count;
}

/* The lane's next call, if it is ready everywhere; else NULL. */
static struct prmi_pending *next_ready(const struct prmi_lane *lane, bool is_poll)
{
    if (lane->is_running || lane->picked >= lane->ready || (is_poll && lane->picked >= lane->poll_end))
        return NULL;
    struct prmi_pending *call = prmi_lane_at(lane, lane->picked);
    return call->is_held || call->is_refused ? NULL : call;
}

static struct prmi_pending *find_pickable(const struct prmi_order *order, const struct prmi_filter *filter)
{
    for (const struct prmi_lane *lane = order->listed; lane; lane = lane->next) {
        struct prmi_pending *call = next_ready(lane, filter->is_poll);
        if (call && admits(filter, call))
            return call;
    }
    return NULL;
}

static struct prmi_session *find_due(const struct prmi_order *order, bool only_lent)
{
    struct prmi_session *session = order->due;
    while (session && only_lent && !(session->role == PRMI_GUEST && session->target->is_lent))
        session = session->next_due;
    return session;
}

uint64_t prmi_order_find_callback(const struct prmi_order *order,
                                  bool (*suits)(const void *context, uint64_t origin), const void *context)
{
    for (const struct prmi_lane *lane = order->listed; lane; lane = lane->next) {
        const struct prmi_pending *call = next_ready(lane, false);
        const uint64_t origin = call && call->sequence == lane->ran ? origin_of(call) : 0;
        if (origin && suits(context, origin))
            return origin;
    }
    return find_due(order, true) && suits(context, PRMI_FOR_RELEASE) ? PRMI_FOR_RELEASE : 0;
}

bool prmi_order_turn_away(struct prmi_order *order)
{
    for (struct prmi_lane *lane = order->listed; lane; lane = lane->next) {
        struct prmi_pending *call = next_ready(lane, false);
        if (!call || origin_of(call) || (lane->number > 0 && sidl_cause_origin(&call->cause)))
            continue;
        struct sidl_buffer faults = {0};
        prmi_fault_ended(&faults, 0);
        prmi_pending_refuse(call, prmi_bytes_of(&faults));
        sidl_buffer_free(&faults);
        prmi_lane_advance(lane);
        return true;
    }
    return false;
}

bool prmi_order_pick(struct prmi_order *order, const struct prmi_filter *filter)
{
    struct prmi_session *session = order->due && (!filter->within || filter->origin == PRMI_FOR_RELEASE)
                                       ? find_due(order, filter->within)
                                       : NULL;
    if (session) {
        LL_DELETE2(order->due, session, next_due);
        order->departed += session->role == PRMI_CLIENT && session->is_counted;
        issue(order, (struct prmi_step){PRMI_STEP_RETIRE, session, .count = 1, .within = filter->within});
        return true;
    }
    struct prmi_pending *call = order->preceding && !filter->within ? NULL : find_pickable(order, filter);
    if (!call)
        return false;
    struct prmi_lane *lane = call->lane;
    if (lane->picked >= lane->ran && !prmi_pending_has_current_plan(call)) {
        /* It keeps its turn. */
        DL_DELETE(order->listed, lane);
        DL_PREPEND(order->listed, lane);
        prmi_pending_replan(call);
        prmi_lane_advance(lane);
        return true;
    }
    const struct prmi_step step = {PRMI_STEP_CALLS,           lane->session,           lane, lane->picked,
                                   count_batch(lane, filter), .within = filter->within};
    lane->picked += step.count;
    prmi_lane_end_turn(lane);
    issue(order, step);
    return true;
}
