/* Runs a serve loop. Rank 0 decides what runs and when the loop ends; the other ranks follow its steps, and
 * pass their stops and interrupts on to it. */
#include "bos/server/serve_loop.h"

#include <errno.h>
#include <math.h>
#include <prmi.h>
#include <stdatomic.h>
#include <stdio.h>

#include "bos/thread/wait.h"
#include "prmi/callee/dispatch/orders.h"
#include "prmi/callee/dispatch/pick.h"
#include "prmi/callee/report/status.h"
#include "sidl/runtime/base/settings.h"
#include "sidl/runtime/io/check.h"
#include "sidl_dynamic.h"

/* How long a loop that ends waits for the channels that its last messages need. */
static const double SENDING_SECONDS = 0.1;
enum { TURNS_BEFORE_POLL = 16 };
/* A single call takes up to so many rounds of the loop, which then reads no clock. */
enum { ROUNDS_PER_CALL = 3 };

static struct {
    atomic_bool is_stop_wanted;
    uint64_t loops;     /* that this rank has entered */
    uint64_t stops;     /* that have been used up */
    bool has_seen_stop; /* the last loop was a poll, and found a stop */
} server;

void prmi_stop(void)
{
    atomic_store(&server.is_stop_wanted, true);
    sidl_loop_wake();
}

void prmi_interrupt(void)
{
    sidl_interrupt();
}

sidl_bool prmi_take_stop(void)
{
    sidl_loop_lock();
    const bool has_seen_stop = server.has_seen_stop;
    server.stops += has_seen_stop;
    server.has_seen_stop = false;
    sidl_loop_unlock();
    return has_seen_stop;
}

bool bos_loop_has_stop(const struct bos_loop *loop)
{
    return loop->has_asked_stop || atomic_load(&server.is_stop_wanted) ||
           loop->order->kept_stop > server.stops;
}

static bool is_stop_news(const struct bos_loop *loop)
{
    return !loop->has_asked_stop && atomic_load_explicit(&server.is_stop_wanted, memory_order_relaxed);
}

/* An interrupt ends waits, so it reaches a loop in the background only through a thread that waits for it. */
static bool is_interrupt_news(const struct bos_loop *loop)
{
    return !loop->has_asked_interrupt &&
           (loop->is_in_background ? loop->is_interrupt_wanted : sidl_is_interrupted(loop->mark));
}

static bool has_news(void *context)
{
    const struct bos_loop *loop = context;
    return bos_changes() != loop->seen || is_stop_news(loop) || is_interrupt_news(loop);
}

static void ask_root(struct prmi_order *order, enum prmi_record_kind kind, uint64_t number)
{
    prmi_order_signal(order, kind, number);
    prmi_tree_flush(&order->tree);
}

/* A stop that comes in a poll holds for later loops too. It carries its number, so that several ranks' stops
 * count as one. */
static void pass_on_news(struct bos_loop *loop)
{
    if (is_interrupt_news(loop)) {
        loop->has_asked_interrupt = true;
        ask_root(loop->order, PRMI_UP_INTERRUPT, loop->number);
    }
    if (!is_stop_news(loop))
        return;
    loop->has_asked_stop = true;
    atomic_store(&server.is_stop_wanted, false);
    if (loop->kind == BOS_LOOP_POLL)
        ask_root(loop->order, PRMI_UP_KEPT_STOP, server.stops + 1);
    else
        ask_root(loop->order, PRMI_UP_STOP, loop->number);
}

static bool is_stopped(const struct bos_loop *loop)
{
    return loop->order->stop == loop->number || loop->order->kept_stop > server.stops;
}

static bool is_interrupted(const struct bos_loop *loop)
{
    return loop->order->interrupt == loop->number;
}

static bool have_clients_left(const struct bos_loop *loop)
{
    return loop->kind == BOS_LOOP_CLIENTS && loop->order->departed >= loop->count;
}

/* On rank 0: no more calls are picked. */
static inline bool is_over(const struct bos_loop *loop)
{
    return (is_stopped(loop) && loop->kind != BOS_LOOP_POLL) || is_interrupted(loop) ||
           have_clients_left(loop) || (loop->kind == BOS_LOOP_CALLS && loop->filter.most == 0);
}

/* On rank 0, once all earlier steps have run. False if there is nothing to do yet. */
static bool lead(struct bos_loop *loop)
{
    struct prmi_order *order = loop->order;
    const bool must_end = is_over(loop);
    if (loop->is_closed)
        return false;
    if (!must_end && prmi_order_pick(order, &loop->filter))
        return true;
    const bool is_deserted = loop->kind == BOS_LOOP_CALLS && !must_end && loop->target->is_deserted;
    loop->is_closed = must_end || is_deserted || (loop->kind == BOS_LOOP_POLL && !order->preceding);
    if (!loop->is_closed)
        return false;
    if (have_clients_left(loop) && !is_interrupted(loop))
        order->departed -= loop->count;
    prmi_order_close_loop(order, 0,
                          is_interrupted(loop) ? PRMI_END_INTERRUPTED
                          : is_deserted        ? PRMI_END_DESERTED
                          : is_stopped(loop)   ? PRMI_END_STOPPED
                                               : 0);
    return true;
}

static void report_stall(const struct bos_loop *loop)
{
    const double seconds = loop->stall_seconds;
    struct prmi_status status = {0};
    prmi_order_describe(loop->order, &status);
    if (loop->kind == BOS_LOOP_CALLS && loop->order->tree.rank == 0)
        fprintf(stderr, "prmi: %s has waited %g s in %s for %llu more of %s%s%s; %s\n",
                program_invocation_short_name, seconds, loop->function, (unsigned long long)loop->filter.most,
                sidl_object_type(loop->object)->name, loop->method ? "." : "",
                loop->method ? loop->method->name : "",
                *status.waiting         ? status.waiting
                : loop->target->proxies ? "no call has begun to arrive"
                                        : "it has no proxy");
    else if (loop->kind == BOS_LOOP_POLL && loop->order->tree.rank == 1)
        fprintf(stderr, "prmi: %s has waited %g s in prmi_poll for its rank 0\n",
                program_invocation_short_name, seconds);
}

static bool run_solo(struct bos_loop *loop)
{
    struct prmi_filter filter = {.is_poll = loop->kind == BOS_LOOP_POLL};
    bos_leave_claims(loop->solo, &filter);
    return bos_run_step(loop->solo, &filter, bos_unclaimed()).work != PRMI_WORK_NONE ||
           prmi_order_pick(loop->solo, &filter);
}

static void count_call(struct bos_loop *loop, const struct bos_step *step)
{
    loop->ran += loop->ran < INT32_MAX;
    if (step->target == loop->target && loop->filter.most > 0 &&
        (!loop->method || strcmp(loop->method->name, step->method->name) == 0))
        loop->filter.most--;
}

/* A loop that some rank will never enter cannot go on. */
static bool lacks_a_rank(const struct bos_loop *loop)
{
    return loop->number > loop->order->last_loop;
}

static void give_up(const struct bos_loop *loop)
{
    struct sidl_buffer faults = {0};
    prmi_fault_say(
        &faults, PRMI_FAULT_LOST,
        "a callee rank has ended or called prmi_finalize while others serve. All ranks must enter the same "
        "serve loops.");
    prmi_tree_break(&loop->order->tree, prmi_bytes_of(&faults));
    sidl_buffer_free(&faults);
}

/* An interrupt does not end this wait: the loop passes it on, and rank 0 ends the loop on all ranks. */
static void idle(struct bos_loop *loop)
{
    if (lacks_a_rank(loop)) {
        give_up(loop);
    } else if (!sidl_loop_wait(has_news, loop, loop->stall_seconds)) {
        report_stall(loop);
        sidl_loop_wait(has_news, loop, INFINITY);
    }
}

/* A loop that always finds a call waiting never comes to a wait, where the check would run. */
static void check_between_calls(void)
{
    if (!sidl_check_is_due())
        return;
    sidl_channel_settle();
    sidl_loop_unlock();
    sidl_check_run();
    sidl_loop_lock();
}

/* Gives the marker that ended the loop; its work is PRMI_WORK_NONE if the cohort broke. */
static struct bos_step run_steps(struct bos_loop *loop)
{
    struct prmi_order *order = loop->order;
    const bool needs_turns = sidl_settings()->transport == SIDL_TRANSPORT_MPI;
    const struct bos_choice unclaimed = bos_unclaimed();
    const bool has_check = sidl_check_due() < INFINITY;
    for (unsigned busy_rounds = 0;; busy_rounds++) {
        if (has_check && busy_rounds > ROUNDS_PER_CALL)
            check_between_calls();
        if (is_stop_news(loop) || is_interrupt_news(loop))
            pass_on_news(loop);
        loop->filter.picks = order->tree.size == 1 && !is_over(loop);
        const struct bos_step step = order->steps || order->listed
                                         ? bos_run_step(order, &loop->filter, unclaimed)
                                         : (struct bos_step){.work = PRMI_WORK_NONE};
        if (step.target)
            count_call(loop, &step);
        if (step.work == PRMI_WORK_CALL && !loop->solo && !needs_turns)
            continue;
        if (step.work == PRMI_WORK_END || (step.work == PRMI_WORK_NONE && prmi_faulty(&order->tree.broken)))
            return step;
        loop->seen = bos_changes();
        const bool has_led = step.work == PRMI_WORK_NONE && order->tree.rank == 0 && lead(loop);
        const bool has_worked = (loop->solo && run_solo(loop)) || has_led || step.work != PRMI_WORK_NONE ||
                                bos_run_jobs(unclaimed, false);
        if (!has_worked) {
            idle(loop);
            busy_rounds = 0;
        } else if (needs_turns && step.work == PRMI_WORK_CALL) {
            sidl_loop_turn();
        }
    }
}

static bool is_answered(void *context)
{
    const struct bos_loop *loop = context;
    return loop->order->owed == 0 || prmi_faulty(&loop->order->tree.broken) || lacks_a_rank(loop);
}

static bool has_sent_all(void *context)
{
    return ((const struct prmi_order *)context)->unsent == 0;
}

/* A poll runs only the calls that have come by now, or it might never return. */
static void mark_arrived_calls(struct bos_loop *loop)
{
    for (int turn = 0; turn < TURNS_BEFORE_POLL && (turn == 0 || bos_changes() != loop->seen); turn++) {
        loop->seen = bos_changes();
        sidl_loop_turn();
    }
    prmi_order_mark(loop->order);
    if (loop->solo)
        prmi_order_mark(loop->solo);
}

static void await_answers(struct bos_loop *loop, struct bos_step *end)
{
    struct prmi_order *order = loop->order;
    prmi_tree_flush(&order->tree);
    sidl_loop_wait(is_answered, loop, INFINITY);
    if (order->owed > 0 && lacks_a_rank(loop)) {
        give_up(loop);
        end->work = PRMI_WORK_NONE;
    }
    prmi_tree_flush(&order->tree);
    sidl_loop_wait(has_sent_all, order, SENDING_SECONDS);
    sidl_channel_settle();
}

/* A stop that came while a loop ended otherwise was for that loop; one that an interrupt has overtaken still
 * holds. */
static void note_ending(struct bos_loop *loop, unsigned ending)
{
    const bool has_stopped = ending & PRMI_END_STOPPED;
    server.has_seen_stop = has_stopped && loop->kind == BOS_LOOP_POLL;
    if (loop->kind != BOS_LOOP_POLL) {
        server.stops += has_stopped;
        if (!(ending & PRMI_END_INTERRUPTED) || loop->has_asked_stop)
            atomic_store(&server.is_stop_wanted, ending & PRMI_END_INTERRUPTED);
    }
    if (ending & PRMI_END_DESERTED)
        loop->target->is_deserted = false;
}

static void raise_ending(const struct bos_loop *loop, const struct bos_step *end, sidl_BaseInterface *ex)
{
    if (end->work == PRMI_WORK_NONE)
        prmi_fault_raise(loop->order->tree.broken.data, loop->order->tree.broken.size, loop->function, NULL,
                         ex);
    else if (end->ending & PRMI_END_INTERRUPTED)
        sidl_raise(ex, SIDL_INTERRUPTED_EXCEPTION,
                   "%s: prmi_interrupt has ended the loop. It can be entered again.", loop->function);
    else if (end->ending & PRMI_END_DESERTED)
        sidl_raise(
            ex, PRMI_LOST_EXCEPTION,
            "%s: the last proxy of the %s has closed or been lost, with %llu of %zu calls still to come.",
            loop->function, sidl_object_type(loop->object)->name, (unsigned long long)loop->filter.most,
            loop->count);
}

void bos_loop_run_locked(struct bos_loop *loop, sidl_BaseInterface *ex)
{
    struct prmi_order *order = loop->order;
    bos_set_serving(true);
    loop->number = ++server.loops;
    loop->stall_seconds = sidl_settings()->stall_seconds;
    loop->solo = order->tree.size > 1 ? prmi_solo_order() : NULL;
    loop->filter = (struct prmi_filter){.is_poll = loop->kind == BOS_LOOP_POLL,
                                        .runs_early = loop->kind <= BOS_LOOP_CLIENTS,
                                        .counted = loop->target,
                                        .most = loop->count};
    bos_leave_claims(order, &loop->filter);
    if (loop->kind == BOS_LOOP_POLL)
        mark_arrived_calls(loop);
    struct bos_step end = run_steps(loop);
    while (loop->kind == BOS_LOOP_POLL && loop->solo && run_solo(loop))
        continue;
    await_answers(loop, &end);
    note_ending(loop, end.ending);
    bos_set_serving(false);
    if (end.work == PRMI_WORK_NONE || end.ending) {
        sidl_loop_unlock();
        raise_ending(loop, &end, ex);
        sidl_loop_lock();
    }
}

bool bos_loops_finish(void)
{
    sidl_loop_lock();
    const uint64_t loops = server.loops;
    if (prmi_cohort_order())
        ask_root(prmi_cohort_order(), PRMI_UP_LAST_LOOP, loops);
    atomic_store(&server.is_stop_wanted, false);
    server.loops = server.stops = 0;
    server.has_seen_stop = false;
    sidl_loop_unlock();
    return loops > 0;
}
