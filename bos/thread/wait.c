/* Runs callbacks on the threads that wait.
 *
 * Those of a synchronous call run in the wait for it, which all its ranks are sure to be in. Those of any
 * other call run in any wait of its thread or on its proxy; if they are collective, once a rendezvous has
 * found all ranks waiting.
 */
#include "bos/thread/wait.h"

#include <math.h>

#include "prmi/callee/dispatch/orders.h"
#include "prmi/callee/dispatch/pick.h"
#include "prmi/callee/rendezvous.h"
#include "sidl/runtime/base/settings.h"

static const double ABANDONED_WAIT_SECONDS = 1;
/* How long a test stays for the other ranks' tests, while a collective callback needs them all. */
static const double LINGERING_SECONDS = 2e-3;
enum { SOLO_TOKEN = 2 };

struct waiter {
    const struct sidl_wait *wait;
    uint64_t seen;
    unsigned mark;
    struct waiter *prev, *next;
};

static struct {
    struct waiter *claimants; /* those in synchronous calls */
    bool is_serving, is_ending;
    pthread_t server;
    uint64_t attended; /* the number of the rendezvous that `attendee` is in; 0 for none */
    pthread_t attendee;
} waits;

void bos_set_serving(bool is_serving)
{
    waits.is_serving = is_serving;
    waits.server = pthread_self();
    bos_note_change();
}

bool bos_is_serving(void)
{
    return waits.is_serving;
}

void bos_set_ending(bool is_ending)
{
    waits.is_ending = is_ending;
}

static bool find_claimant(const struct sidl_cause *cause, uint64_t within, bool only_collective)
{
    for (const struct waiter *waiter = waits.claimants; waiter; waiter = waiter->next)
        if ((waiter->wait->collective || !only_collective) &&
            (cause ? sidl_cause_has(cause, waiter->wait->call) : waiter->wait->call == within))
            return true;
    return false;
}

static bool is_claimed_alone(const struct sidl_cause *cause, uint64_t within)
{
    return find_claimant(cause, within, false);
}

static bool is_claimed_by_all(const struct sidl_cause *cause, uint64_t within)
{
    return (!cause && waits.attended && within == prmi_rendezvous_token(waits.attended)) ||
           find_claimant(cause, within, true);
}

void bos_leave_claims(const struct prmi_order *order, struct prmi_filter *filter)
{
    filter->is_claimed = order->tree.size > 1 ? is_claimed_by_all : is_claimed_alone;
}

static bool is_unclaimed(SIDL_UNUSED const void *context, const struct sidl_cause *cause)
{
    return !is_claimed_alone(cause, 0);
}

struct bos_choice bos_unclaimed(void)
{
    return (struct bos_choice){is_unclaimed, NULL};
}

/* Whether the wait runs the callbacks of that origin. A serve loop keeps them to its own thread, so that
 * methods still run one at a time. */
static bool suits(const void *context, uint64_t id)
{
    const struct sidl_wait *wait = context;
    if (id == PRMI_FOR_RELEASE)
        return !waits.is_serving && !bos_is_in_method();
    if (waits.is_serving)
        return bos_is_in_method() && pthread_equal(waits.server, pthread_self());
    const struct sidl_origin *origin = sidl_origin_find(id);
    return waits.is_ending || id == wait->origin || (origin && pthread_equal(origin->thread, pthread_self()));
}

static bool is_callback(const void *context, const struct sidl_cause *cause)
{
    const struct sidl_wait *wait = context;
    if (wait->call && sidl_cause_has(cause, wait->call))
        return true;
    const struct sidl_waiter *waiter = sidl_cause_origin(cause);
    return waiter && waiter != &cause->caller && waiter->waiting != SIDL_COHORT_WAITS &&
           !is_claimed_alone(cause, 0) && suits(wait, waiter->origin);
}

static bool needs_serve_loop(SIDL_UNUSED const void *context, const struct sidl_cause *cause)
{
    const struct sidl_waiter *waiter = sidl_cause_origin(cause);
    return !is_claimed_alone(cause, 0) && (!waiter || waiter == &cause->caller);
}

static enum prmi_work run_step(struct prmi_order *order, const struct sidl_wait *wait, uint64_t within)
{
    return bos_run_step(order, &(struct prmi_filter){.within = within},
                        (struct bos_choice){is_callback, wait})
        .work;
}

static bool run_own_callback(struct prmi_order *order, const struct sidl_wait *wait)
{
    return run_step(order, wait, wait->call) != PRMI_WORK_NONE ||
           (order->tree.rank == 0 && prmi_order_pick(order, &(struct prmi_filter){.within = wait->call}));
}

static bool run_solo(struct prmi_order *order, const struct sidl_wait *wait)
{
    if (!order->steps && !order->listed && !order->due)
        return false;
    if (wait->call && run_own_callback(order, wait))
        return true;
    const uint64_t origin = prmi_order_find_callback(order, suits, wait);
    if (!origin || !prmi_order_pick(order, &(struct prmi_filter){SOLO_TOKEN, .origin = origin}))
        return waits.is_ending && prmi_order_turn_away(order);
    run_step(order, wait, SOLO_TOKEN);
    return true;
}

static bool attends(void)
{
    return waits.attended && pthread_equal(waits.attendee, pthread_self());
}

/* Runs the step that the rendezvous has led to, if it has ended. */
static bool conclude_rendezvous(struct prmi_order *order, const struct sidl_wait *wait)
{
    const uint64_t token = prmi_rendezvous_token(waits.attended);
    if (order->rendezvous.is_open && order->rendezvous.number == waits.attended)
        return false;
    waits.attended = 0;
    bos_note_change();
    run_step(order, wait, token);
    return true;
}

static bool join_rendezvous(struct prmi_order *order, const struct sidl_wait *wait)
{
    const struct prmi_rendezvous *rendezvous = &order->rendezvous;
    if (order->tree.rank == 0 && !rendezvous->is_open && !order->steps && (order->listed || order->due)) {
        const uint64_t origin = prmi_order_find_callback(order, suits, wait);
        if (origin)
            prmi_rendezvous_call(order, origin);
    }
    if (!rendezvous->is_open || rendezvous->taken != order->taken || !suits(wait, rendezvous->origin))
        return false;
    waits.attended = rendezvous->number;
    waits.attendee = pthread_self();
    prmi_rendezvous_attend(order, wait->place);
    return true;
}

static bool follow_rendezvous(struct prmi_order *order, const struct sidl_wait *wait)
{
    if (!waits.attended)
        return join_rendezvous(order, wait);
    if (!attends())
        return false;
    if (order->tree.rank == 0 && prmi_rendezvous_is_complete(order)) {
        prmi_order_pick(order, &(struct prmi_filter){prmi_rendezvous_token(waits.attended),
                                                     .origin = order->rendezvous.origin});
        prmi_rendezvous_end(order, false);
    }
    return conclude_rendezvous(order, wait);
}

static bool run_shared(struct prmi_order *order, const struct sidl_wait *wait)
{
    return follow_rendezvous(order, wait) ||
           (wait->collective && !attends() && (order->steps || order->listed) &&
            run_own_callback(order, wait)) ||
           (wait->collective && attends() && order->tree.rank == 0 &&
            prmi_order_pick(order, &(struct prmi_filter){.within = wait->call})) ||
           (waits.is_ending && order->tree.rank == 0 && prmi_order_turn_away(order));
}

static bool run_callbacks(const struct sidl_wait *wait)
{
    return bos_run_jobs((struct bos_choice){is_callback, wait}, false) || run_solo(prmi_solo_order(), wait) ||
           (prmi_cohort_order() && run_shared(prmi_cohort_order(), wait)) ||
           (waits.is_ending && bos_run_jobs((struct bos_choice){needs_serve_loop, NULL}, true));
}

static bool has_changed(void *seen)
{
    return bos_changes() != *(const uint64_t *)seen;
}

/* Rank 0 may count on this rank until it has answered. A wait that has failed does not stay long for that. */
static void leave_rendezvous(const struct sidl_wait *wait, bool has_failed)
{
    struct prmi_order *order = prmi_cohort_order();
    const double deadline = has_failed ? sidl_now() + ABANDONED_WAIT_SECONDS : INFINITY;
    if (order)
        prmi_order_signal(order, PRMI_UP_DISMISS, waits.attended);
    while (order && !conclude_rendezvous(order, wait)) {
        uint64_t seen = bos_changes();
        if (!sidl_loop_wait(has_changed, &seen, deadline - sidl_now()))
            break;
    }
    if (attends())
        waits.attended = 0;
    sidl_channel_settle();
}

static bool has_callback_lanes(const struct prmi_order *order)
{
    for (const struct prmi_session *session = order->sessions; session; session = session->hh.next)
        for (const struct prmi_lane *lane = session->lanes; lane; lane = lane->sibling)
            if (lane->number > 0 && lane->ring.head < lane->ring.tail)
                return true;
    return false;
}

void bos_abandon_wait(uint64_t call)
{
    struct prmi_order *order = prmi_cohort_order();
    const struct sidl_wait wait = {.call = call};
    if (!order || !has_callback_lanes(order))
        return;
    if (order->tree.rank == 0)
        prmi_order_close_loop(order, call, 0);
    const double deadline = sidl_now() + ABANDONED_WAIT_SECONDS;
    for (;;) {
        uint64_t seen = bos_changes();
        const enum prmi_work work = run_step(order, &wait, call);
        if (work == PRMI_WORK_END ||
            (work == PRMI_WORK_NONE && !sidl_loop_wait(has_changed, &seen, deadline - sidl_now())))
            return;
    }
}

static bool has_news(void *context)
{
    const struct waiter *waiter = context;
    return waiter->wait->done(waiter->wait->context) || bos_changes() != waiter->seen ||
           sidl_is_interrupted(waiter->mark);
}

/* Waits for up to `seconds`, or until there may be a callback. */
static bool wait_once(struct waiter *waiter, double seconds)
{
    waiter->seen = bos_changes();
    return run_callbacks(waiter->wait) || sidl_loop_wait(has_news, waiter, seconds);
}

static double limit_of(const struct sidl_wait *wait)
{
    const struct prmi_order *order = wait->seconds > 0 ? NULL : prmi_cohort_order();
    return order && order->rendezvous.is_wanted && !waits.is_serving ? LINGERING_SECONDS : wait->seconds;
}

/* The clock is first read when the first stretch of waiting has not been enough. */
static bool wait_in_stretches(struct waiter *waiter)
{
    const struct sidl_wait *wait = waiter->wait;
    const double stall_seconds = sidl_settings()->stall_seconds;
    double start = wait->seconds < INFINITY ? sidl_now() : 0;
    double waited = 0;
    double stall_at = wait->stalled ? stall_seconds : INFINITY;
    for (;;) {
        const double limit = limit_of(wait);
        const double seconds = (limit < stall_at ? limit : stall_at) - waited;
        const bool had_news = wait_once(waiter, seconds);
        if (wait->done(wait->context))
            return true;
        const double now = sidl_now();
        start = start > 0 ? start : now - (had_news ? 0 : seconds);
        waited = now - start;
        if (waited >= limit_of(wait) || sidl_is_interrupted(waiter->mark))
            return false;
        if (waited >= stall_at) {
            wait->stalled(wait->context, stall_seconds);
            stall_at = INFINITY;
        }
    }
}

bool bos_wait(const struct sidl_wait *wait)
{
    struct waiter waiter = {wait, .mark = sidl_interrupt_mark()};
    if (wait->call)
        DL_APPEND(waits.claimants, &waiter);
    bool is_done = wait_in_stretches(&waiter);
    while (attends()) {
        leave_rendezvous(wait, !is_done && wait->seconds > 0);
        /* A callback may have taken the room that was waited for. */
        if (is_done && !wait->done(wait->context))
            is_done = wait_in_stretches(&waiter);
    }
    if (wait->call) {
        DL_DELETE(waits.claimants, &waiter);
        /* What it has left unclaimed is now for a serve loop. */
        if (waits.is_serving)
            bos_note_change();
    }
    return is_done;
}
