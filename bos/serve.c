/* The serve loops. Rank 0 decides what runs and when a loop ends; the other ranks follow its steps. */
#include "bos/serve.h"

#include <errno.h>
#include <math.h>
#include <prmi.h>
#include <stdatomic.h>
#include <stdio.h>

#include "bos/exit.h"
#include "bos/factory.h"
#include "bos/wait.h"
#include "prmi/callee/dispatch/orders.h"
#include "prmi/callee/dispatch/pick.h"
#include "prmi/callee/report/status.h"
#include "prmi/cohort/activity.h"
#include "prmi/cohort/context_world.h"
#include "sidl/runtime/base/settings.h"
#include "sidl/runtime/object/object.h"
#include "sidl/runtime/object/raise.h"

static const double DIAL_SECONDS = 0.1;
enum { TURNS_BEFORE_POLL = 16 };

enum loop_kind { LOOP_UNTIL_STOPPED, LOOP_CLIENTS, LOOP_CALLS, LOOP_POLL };

struct loop {
    const char *function;
    enum loop_kind kind;
    size_t count; /* of clients or calls */
    void *object;
    const struct sidl_method *method; /* the only one that is counted, or NULL */

    struct prmi_order *order, *solo; /* the second only if it is another */
    struct prmi_target *target;
    struct prmi_filter filter;
    uint64_t number, seen;
    unsigned mark; /* for interrupts */
    double stall_seconds;
    int ran;
    bool is_in_background, is_interrupt_wanted;
    bool has_asked_stop, has_asked_interrupt, is_closed;
};

static struct {
    atomic_bool is_stop_wanted;
    uint64_t loops;
    uint64_t stops; /* that have been used up */
    bool has_seen_stop, is_in_loop;
    bool has_thread;
    pthread_t thread;
    struct loop background;
    sidl_BaseInterface thrown; /* by the background loop */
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

static bool is_stop_news(const struct loop *loop)
{
    return !loop->has_asked_stop && atomic_load_explicit(&server.is_stop_wanted, memory_order_relaxed);
}

/* Nobody waits in a loop in the background, until the next loop does. */
static bool is_interrupt_news(const struct loop *loop)
{
    return !loop->has_asked_interrupt &&
           (loop->is_in_background ? loop->is_interrupt_wanted : sidl_is_interrupted(loop->mark));
}

static bool is_stirred(void *context)
{
    const struct loop *loop = context;
    return bos_changes() != loop->seen || is_stop_news(loop) || is_interrupt_news(loop);
}

static void ask_root(struct prmi_order *order, enum prmi_record_kind kind, uint64_t number)
{
    prmi_order_signal(order, kind, number);
    prmi_tree_flush(&order->tree);
}

/* A stop in a poll outlasts it. It names the stops before it, so that several ranks' stops count as one. */
static void pass_on_news(struct loop *loop)
{
    if (is_interrupt_news(loop)) {
        loop->has_asked_interrupt = true;
        ask_root(loop->order, PRMI_UP_INTERRUPT, loop->number);
    }
    if (!is_stop_news(loop))
        return;
    loop->has_asked_stop = true;
    atomic_store(&server.is_stop_wanted, false);
    if (loop->kind == LOOP_POLL)
        ask_root(loop->order, PRMI_UP_KEPT_STOP, server.stops + 1);
    else
        ask_root(loop->order, PRMI_UP_STOP, loop->number);
}

/* On rank 0, once all earlier steps have run. False if there is nothing to do yet. */
static bool lead(struct loop *loop)
{
    struct prmi_order *order = loop->order;
    const bool is_poll = loop->kind == LOOP_POLL;
    const bool is_stopped = order->stop == loop->number || order->kept_stop > server.stops;
    const bool is_interrupted = order->interrupt == loop->number;
    const bool have_left = loop->kind == LOOP_CLIENTS && order->departed >= loop->count && !is_interrupted;
    const bool is_over = (is_stopped && !is_poll) || is_interrupted || have_left ||
                         (loop->kind == LOOP_CALLS && loop->filter.most == 0);
    if (loop->is_closed)
        return false;
    if (!is_over && prmi_order_pick(order, &loop->filter))
        return true;
    const bool is_deserted = loop->kind == LOOP_CALLS && !is_over && loop->target->is_deserted;
    loop->is_closed = is_over || is_deserted || (is_poll && !order->preceding);
    if (!loop->is_closed)
        return false;
    if (have_left)
        order->departed -= loop->count;
    prmi_order_close_loop(order, 0,
                          is_interrupted ? PRMI_END_INTERRUPTED
                          : is_deserted  ? PRMI_END_DESERTED
                          : is_stopped   ? PRMI_END_STOPPED
                                         : 0);
    return true;
}

static void report_stall(const struct loop *loop)
{
    const double seconds = loop->stall_seconds;
    struct prmi_status status = {0};
    prmi_order_describe(loop->order, &status);
    if (loop->kind == LOOP_CALLS && loop->order->tree.rank == 0)
        fprintf(stderr, "prmi: %s has waited %g s in %s for %llu more of %s%s%s; %s\n",
                program_invocation_short_name, seconds, loop->function, (unsigned long long)loop->filter.most,
                sidl_object_type(loop->object)->name, loop->method ? "." : "",
                loop->method ? loop->method->name : "",
                *status.waiting         ? status.waiting
                : loop->target->proxies ? "no call has begun to arrive"
                                        : "it has no proxy");
    else if (loop->kind == LOOP_POLL && loop->order->tree.rank == 1)
        fprintf(stderr, "prmi: %s has waited %g s in prmi_poll for its rank 0\n",
                program_invocation_short_name, seconds);
}

static bool run_solo(struct loop *loop)
{
    struct prmi_filter filter = {.is_poll = loop->kind == LOOP_POLL};
    bos_leave_claims(loop->solo, &filter);
    return bos_run_step(loop->solo, &filter, bos_unclaimed()).work != PRMI_WORK_NONE ||
           prmi_order_pick(loop->solo, &filter);
}

static void count_call(struct loop *loop, const struct bos_step *step)
{
    loop->ran += loop->ran < INT32_MAX;
    if (step->target == loop->target && loop->filter.most > 0 &&
        (!loop->method || strcmp(loop->method->name, step->method->name) == 0))
        loop->filter.most--;
}

/* A loop that some rank will never enter cannot go on. */
static bool is_forsaken(const struct loop *loop)
{
    return loop->number > loop->order->last_loop;
}

static void give_up(const struct loop *loop)
{
    struct sidl_buffer faults = {0};
    prmi_fault_say(
        &faults, PRMI_FAULT_LOST,
        "a callee rank has ended or called prmi_finalize while others serve. All ranks must enter the same "
        "serve loops.");
    prmi_tree_break(&loop->order->tree, prmi_bytes_of(&faults));
    sidl_buffer_free(&faults);
}

/* The loop sees to its own interrupts, and goes on waiting for rank 0's word. */
static void idle(struct loop *loop)
{
    if (is_forsaken(loop)) {
        give_up(loop);
    } else if (!sidl_loop_wait(is_stirred, loop, loop->stall_seconds)) {
        report_stall(loop);
        sidl_loop_wait(is_stirred, loop, INFINITY);
    }
}

/* Gives the marker that ended the loop; its work is PRMI_WORK_NONE if the cohort broke. */
static struct bos_step run_steps(struct loop *loop)
{
    struct prmi_order *order = loop->order;
    const bool needs_turns = sidl_settings()->transport == SIDL_TRANSPORT_MPI;
    const struct bos_choice unclaimed = bos_unclaimed();
    for (;;) {
        if (is_stop_news(loop) || is_interrupt_news(loop))
            pass_on_news(loop);
        loop->seen = bos_changes();
        const struct bos_step step = order->steps || (order->listed && order->tree.size > 1)
                                         ? bos_run_step(order, &loop->filter, unclaimed)
                                         : (struct bos_step){.work = PRMI_WORK_NONE};
        if (step.target)
            count_call(loop, &step);
        if (step.work == PRMI_WORK_CALL && !loop->solo && !needs_turns)
            continue;
        if (step.work == PRMI_WORK_END || (step.work == PRMI_WORK_NONE && prmi_faulty(&order->tree.broken)))
            return step;
        const bool has_led = step.work == PRMI_WORK_NONE && order->tree.rank == 0 && lead(loop);
        const bool has_worked = (loop->solo && run_solo(loop)) || has_led || step.work != PRMI_WORK_NONE ||
                                bos_run_jobs(unclaimed, false);
        if (!has_worked)
            idle(loop);
        else if (needs_turns && step.work == PRMI_WORK_CALL)
            sidl_loop_turn();
    }
}

static bool is_answered(void *context)
{
    const struct loop *loop = context;
    return loop->order->owed == 0 || prmi_faulty(&loop->order->tree.broken) || is_forsaken(loop);
}

static bool has_channels(void *context)
{
    return ((const struct prmi_order *)context)->unsent == 0;
}

static void mark_horizon(struct loop *loop)
{
    for (int turn = 0; turn < TURNS_BEFORE_POLL && (turn == 0 || bos_changes() != loop->seen); turn++) {
        loop->seen = bos_changes();
        sidl_loop_turn();
    }
    prmi_order_mark(loop->order);
    if (loop->solo)
        prmi_order_mark(loop->solo);
}

static void see_calls_answered(struct loop *loop, struct bos_step *end)
{
    struct prmi_order *order = loop->order;
    prmi_tree_flush(&order->tree);
    sidl_loop_wait(is_answered, loop, INFINITY);
    if (order->owed > 0 && is_forsaken(loop)) {
        give_up(loop);
        end->work = PRMI_WORK_NONE;
    }
    prmi_tree_flush(&order->tree);
    sidl_loop_wait(has_channels, order, DIAL_SECONDS);
    sidl_channel_settle();
}

/* A stop that came while a loop ended otherwise was for that loop; one that an interrupt has overtaken still
 * holds. */
static void note_ending(struct loop *loop, unsigned ending)
{
    const bool is_stopped = ending & PRMI_END_STOPPED;
    server.has_seen_stop = is_stopped && loop->kind == LOOP_POLL;
    if (loop->kind != LOOP_POLL) {
        server.stops += is_stopped;
        if (!(ending & PRMI_END_INTERRUPTED) || loop->has_asked_stop)
            atomic_store(&server.is_stop_wanted, ending & PRMI_END_INTERRUPTED);
    }
    if (ending & PRMI_END_DESERTED)
        loop->target->is_deserted = false;
}

static void raise_ending(const struct loop *loop, const struct bos_step *end, sidl_BaseInterface *ex)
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

static void run_loop(struct loop *loop, sidl_BaseInterface *ex)
{
    struct prmi_order *order = loop->order;
    const struct prmi_activity before = prmi_activity_swap((struct prmi_activity){.kind = PRMI_SERVING});
    sidl_loop_lock();
    server.is_in_loop = true;
    bos_set_serving(true);
    loop->number = ++server.loops;
    loop->stall_seconds = sidl_settings()->stall_seconds;
    loop->solo = order->tree.size > 1 ? prmi_solo_order() : NULL;
    loop->filter = (struct prmi_filter){.is_poll = loop->kind == LOOP_POLL,
                                        .runs_early = loop->kind <= LOOP_CLIENTS,
                                        .counted = loop->target,
                                        .most = loop->count};
    bos_leave_claims(order, &loop->filter);
    if (loop->kind == LOOP_POLL)
        mark_horizon(loop);
    struct bos_step end = run_steps(loop);
    while (loop->kind == LOOP_POLL && loop->solo && run_solo(loop))
        continue;
    see_calls_answered(loop, &end);
    note_ending(loop, end.ending);
    bos_set_serving(false);
    if (end.work == PRMI_WORK_NONE || end.ending) {
        sidl_loop_unlock();
        raise_ending(loop, &end, ex);
        sidl_loop_lock();
    }
    server.is_in_loop = false;
    sidl_loop_notify();
    sidl_loop_unlock();
    prmi_activity_swap(before);
}

static bool is_out_of_loop(SIDL_UNUSED void *context)
{
    return !server.is_in_loop;
}

/* Waits for the loop that another thread runs. An interrupt ends one in the background, on all ranks. */
static void await_other_loop(sidl_BaseInterface *ex)
{
    const struct sidl_wait wait = {is_out_of_loop, .seconds = INFINITY};
    sidl_loop_lock();
    /* Only the loop's sentry hears of a stop, and it may be another thread. */
    sidl_loop_notify();
    if (server.is_in_loop && !bos_wait(&wait)) {
        server.background.is_interrupt_wanted = true;
        sidl_loop_notify();
        sidl_loop_wait(is_out_of_loop, NULL, INFINITY);
    }
    sidl_loop_unlock();
    if (!server.has_thread)
        return;
    pthread_join(server.thread, NULL);
    server.has_thread = false;
    *ex = server.thrown;
    server.thrown = NULL;
}

/* A loop in the background must have ended first. */
static bool prepare(struct loop *loop, int count, sidl_BaseInterface *ex)
{
    *ex = NULL;
    loop->mark = sidl_interrupt_mark();
    if (bos_is_in_method())
        sidl_raise(ex, PRMI_USAGE_EXCEPTION,
                   "%s cannot be called from a method: each rank runs one method at a time.", loop->function);
    else if (count < 0)
        sidl_raise(ex, PRMI_USAGE_EXCEPTION, "%s was given the count %d.", loop->function, count);
    else if (prmi_world_check_transport(ex) && server.has_thread)
        await_other_loop(ex);
    loop->count = (size_t)count;
    loop->order = *ex ? NULL : prmi_orders_open(ex);
    return loop->order && bos_factory_open(false, ex);
}

static bool find_counted(struct loop *loop, const char *method, sidl_BaseInterface *ex)
{
    void *object = loop->object;
    sidl_loop_lock();
    loop->target = object && !sidl_proxy_remote(object) ? prmi_target_of(object) : NULL;
    sidl_loop_unlock();
    if (!loop->target || (loop->order->tree.size > 1 && !loop->target->urls)) {
        sidl_raise(ex, PRMI_USAGE_EXCEPTION, "%s needs a local object that has been published or handed out.",
                   loop->function);
        return false;
    }
    loop->method = method ? sidl_type_method(sidl_object_type(object), method) : NULL;
    if (method && !(loop->method && (loop->method->flags & SIDL_METHOD_COLLECTIVE)))
        sidl_raise(ex, PRMI_USAGE_EXCEPTION, "%s: %s has no collective method '%s'.", loop->function,
                   sidl_object_type(object)->name, method);
    return !*ex;
}

static int serve(struct loop loop, int count, const char *method, sidl_BaseInterface *ex)
{
    sidl_library_enter();
    if (prepare(&loop, count, ex) && (loop.kind != LOOP_CALLS || find_counted(&loop, method, ex))) {
        sidl_retain(loop.object);
        run_loop(&loop, ex);
        bos_exit_give_way();
        sidl_release(loop.object);
    }
    sidl_library_leave();
    return loop.ran;
}

void prmi_serve(sidl_BaseInterface *ex)
{
    serve((struct loop){"prmi_serve", .kind = LOOP_UNTIL_STOPPED}, 0, NULL, ex);
}

void prmi_serve_clients(int n, sidl_BaseInterface *ex)
{
    serve((struct loop){"prmi_serve_clients", .kind = LOOP_CLIENTS}, n, NULL, ex);
}

void prmi_serve_calls(void *object, int n, sidl_BaseInterface *ex)
{
    serve((struct loop){"prmi_serve_calls", LOOP_CALLS, .object = object}, n, NULL, ex);
}

void prmi_serve_method(void *object, const char *method, int n, sidl_BaseInterface *ex)
{
    serve((struct loop){"prmi_serve_method", LOOP_CALLS, .object = object}, n, method ? method : "", ex);
}

int prmi_poll(sidl_BaseInterface *ex)
{
    return serve((struct loop){"prmi_poll", .kind = LOOP_POLL}, 0, NULL, ex);
}

static void *serve_on_thread(SIDL_UNUSED void *unused)
{
    sidl_library_enter();
    run_loop(&server.background, &server.thrown);
    sidl_library_leave();
    return NULL;
}

static void start_background(struct loop *loop, sidl_BaseInterface *ex)
{
    const struct prmi_cohort *cohort = prmi_cohort_started();
    if (!sidl_prmi_ParallelContext_isThreadSafe(cohort->context, ex))
        sidl_raise(ex, PRMI_THREAD_EXCEPTION,
                   "prmi_serve_in_background needs a thread-safe context. Start MPI with MPI_Init_thread and "
                   "MPI_THREAD_MULTIPLE, or call prmi_poll from your own loop.");
    if (!prmi_cohort_agree(cohort, ex))
        return;
    sidl_loop_lock();
    server.background = *loop;
    const int error = sidl_thread_start_for_methods(&server.thread, serve_on_thread, NULL);
    server.is_in_loop = server.has_thread = error == 0;
    sidl_loop_unlock();
    if (error)
        sidl_raise_errno(ex, PRMI_THREAD_EXCEPTION, error,
                         "prmi_serve_in_background cannot start its thread");
}

void prmi_serve_in_background(sidl_BaseInterface *ex)
{
    struct loop loop = {"prmi_serve_in_background", LOOP_UNTIL_STOPPED, .is_in_background = true};
    sidl_library_enter();
    if (prepare(&loop, 0, ex))
        start_background(&loop, ex);
    sidl_library_leave();
}

bool bos_serve_finish(sidl_BaseInterface *ex)
{
    prmi_stop();
    await_other_loop(ex);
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
