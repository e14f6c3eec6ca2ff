/* The serve loops. Rank 0 decides what runs and when a loop ends; the other ranks follow its steps. */
#include "bos/serve.h"

#include <errno.h>
#include <math.h>
#include <prmi.h>
#include <stdatomic.h>
#include <stdio.h>

#include "bos/executor.h"
#include "bos/factory.h"
#include "prmi/doing.h"
#include "prmi/site.h"
#include "sidl/runtime/object.h"
#include "sidl/runtime/raise.h"
#include "sidl/runtime/settings.h"

static const double DIAL_SECONDS = 0.1;
enum { TURNS_BEFORE_POLL = 16 };

enum loop_kind { LOOP_UNTIL_STOPPED, LOOP_CLIENTS, LOOP_CALLS, LOOP_POLL };

struct loop {
    const char *function;
    enum loop_kind kind;
    size_t count; /* of clients or calls */
    void *object;

    struct prmi_order *order, *solo; /* the second only if it is another */
    struct prmi_target *target;
    struct prmi_filter filter;
    uint64_t number, seen;
    int ran;
    bool is_stopped, is_closed;
};

static struct {
    atomic_bool is_stop_wanted;
    uint64_t loops;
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

static bool is_stop_news(const struct loop *loop)
{
    return !loop->is_stopped && atomic_load_explicit(&server.is_stop_wanted, memory_order_relaxed);
}

static bool is_stirred(void *context)
{
    const struct loop *loop = context;
    return bos_changes() != loop->seen || is_stop_news(loop);
}

/* On rank 0, once all earlier steps have run. False if there is nothing to do yet. */
static bool lead(struct loop *loop)
{
    struct prmi_order *order = loop->order;
    const bool is_stopped = order->stop == loop->number;
    const bool have_left = loop->kind == LOOP_CLIENTS && order->departed >= loop->count;
    const bool is_complete = loop->kind == LOOP_CALLS && loop->filter.most == 0;
    if (loop->is_closed)
        return false;
    if (!is_stopped && !have_left && !is_complete && prmi_order_pick(order, &loop->filter))
        return true;
    const bool is_deserted =
        loop->kind == LOOP_CALLS && !is_stopped && !is_complete && loop->target->is_deserted;
    loop->is_closed = is_stopped || have_left || is_complete || is_deserted || loop->kind == LOOP_POLL;
    if (!loop->is_closed)
        return false;
    if (have_left)
        order->departed -= loop->count;
    prmi_order_close_loop(order, 0, is_deserted);
    return true;
}

static void report_stall(void *context, double seconds)
{
    const struct loop *loop = context;
    struct prmi_status status = {0};
    prmi_order_describe(loop->order, &status);
    if (loop->kind == LOOP_CALLS && loop->order->rank == 0)
        fprintf(stderr, "prmi: %s has waited %g s in prmi_serve_calls for %llu more of %s; %s\n",
                program_invocation_short_name, seconds, (unsigned long long)loop->filter.most,
                sidl_object_type(loop->object)->name,
                *status.waiting         ? status.waiting
                : loop->target->proxies ? "no call has begun to arrive"
                                        : "it has no proxy");
    else if (loop->kind == LOOP_POLL && loop->order->rank == 1)
        fprintf(stderr, "prmi: %s has waited %g s in prmi_poll for its rank 0\n",
                program_invocation_short_name, seconds);
}

static bool run_solo(struct loop *loop)
{
    const struct prmi_filter filter = {.is_poll = loop->kind == LOOP_POLL, .is_claimed = bos_is_claimed};
    const struct prmi_target *target;
    return loop->solo && (bos_run_step(loop->solo, &filter, &target) != PRMI_WORK_NONE ||
                          prmi_order_pick(loop->solo, &filter));
}

static void note_stop(struct loop *loop)
{
    loop->is_stopped = true;
    prmi_tree_tell_root(loop->order, (struct prmi_record){PRMI_UP_STOP, .sequence = loop->number}, NULL,
                        (struct sidl_reader){0});
    prmi_order_flush(loop->order);
}

/* Gives the marker that ended the loop, or PRMI_WORK_NONE if the cohort broke. */
static enum prmi_work run_steps(struct loop *loop)
{
    struct prmi_order *order = loop->order;
    const bool needs_turns = sidl_settings()->transport == SIDL_TRANSPORT_MPI;
    for (;;) {
        if (is_stop_news(loop))
            note_stop(loop);
        loop->seen = bos_changes();
        const struct prmi_target *target = NULL;
        const enum prmi_work work = bos_run_step(order, &loop->filter, &target);
        if (work == PRMI_WORK_END || work == PRMI_WORK_DESERTED)
            return work;
        loop->ran += work == PRMI_WORK_CALL && loop->ran < INT32_MAX;
        loop->filter.most -= target && target == loop->target && loop->filter.most > 0;
        if (work == PRMI_WORK_CALL && !loop->solo && !needs_turns)
            continue;
        if (work == PRMI_WORK_NONE && prmi_faulty(&order->broken))
            return work;
        const bool has_led = work == PRMI_WORK_NONE && order->rank == 0 && lead(loop);
        const bool has_worked = run_solo(loop) || has_led || work != PRMI_WORK_NONE || bos_run_jobs(0);
        if (!has_worked)
            bos_wait(&(struct sidl_wait){is_stirred, report_stall, loop, .seconds = INFINITY});
        else if (needs_turns && work == PRMI_WORK_CALL)
            sidl_loop_turn();
    }
}

static bool is_answered(void *context)
{
    const struct prmi_order *order = context;
    return order->owed == 0 || prmi_faulty(&order->broken);
}

static bool is_linked(void *context)
{
    return ((const struct prmi_order *)context)->unlinked == 0;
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

static void run_loop(struct loop *loop, sidl_BaseInterface *ex)
{
    struct prmi_order *order = loop->order;
    const struct prmi_doing before = prmi_doing_swap((struct prmi_doing){.activity = PRMI_SERVING});
    sidl_loop_lock();
    loop->number = ++server.loops;
    loop->solo = order->size > 1 ? prmi_site_solo() : NULL;
    loop->filter = (struct prmi_filter){
        0, loop->kind == LOOP_POLL, loop->kind <= LOOP_CLIENTS, loop->target, loop->count, bos_is_claimed};
    if (loop->kind == LOOP_POLL)
        mark_horizon(loop);
    const enum prmi_work end = run_steps(loop);
    while (loop->kind == LOOP_POLL && run_solo(loop))
        continue;
    prmi_order_flush(order);
    sidl_loop_wait(is_answered, order, INFINITY);
    prmi_order_flush(order);
    sidl_loop_wait(is_linked, order, DIAL_SECONDS);
    sidl_channel_settle();
    atomic_store(&server.is_stop_wanted, false);
    if (end == PRMI_WORK_DESERTED)
        loop->target->is_deserted = false;
    sidl_loop_unlock();
    prmi_doing_swap(before);
    if (end == PRMI_WORK_NONE)
        prmi_fault_raise(order->broken.data, order->broken.size, loop->function, NULL, ex);
    else if (end == PRMI_WORK_DESERTED)
        sidl_raise(ex, PRMI_LOST_EXCEPTION,
                   "prmi_serve_calls: the last proxy of the %s has closed or been lost, with %llu of %zu "
                   "calls still to come.",
                   sidl_object_type(loop->object)->name, (unsigned long long)loop->filter.most, loop->count);
}

static void join_background(sidl_BaseInterface *ex)
{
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
    if (bos_is_in_method())
        sidl_raise(ex, PRMI_USAGE_EXCEPTION,
                   "%s cannot be called from a method: each rank runs one method at a time.", loop->function);
    else if (count < 0)
        sidl_raise(ex, PRMI_USAGE_EXCEPTION, "%s was given the count %d.", loop->function, count);
    else
        join_background(ex);
    loop->count = (size_t)count;
    loop->order = *ex ? NULL : prmi_site_open(ex);
    return loop->order && bos_factory_open(false, ex);
}

void prmi_serve(sidl_BaseInterface *ex)
{
    struct loop loop = {.function = "prmi_serve", .kind = LOOP_UNTIL_STOPPED};
    if (prepare(&loop, 0, ex))
        run_loop(&loop, ex);
}

void prmi_serve_clients(int n, sidl_BaseInterface *ex)
{
    struct loop loop = {.function = "prmi_serve_clients", .kind = LOOP_CLIENTS};
    if (prepare(&loop, n, ex))
        run_loop(&loop, ex);
}

void prmi_serve_calls(void *object, int n, sidl_BaseInterface *ex)
{
    struct loop loop = {.function = "prmi_serve_calls", .kind = LOOP_CALLS, .object = object};
    if (!prepare(&loop, n, ex))
        return;
    sidl_loop_lock();
    loop.target = object && !sidl_proxy_remote(object) ? prmi_target_of(object) : NULL;
    sidl_loop_unlock();
    if (!loop.target || (loop.order->size > 1 && !loop.target->urls)) {
        sidl_raise(ex, PRMI_USAGE_EXCEPTION,
                   "prmi_serve_calls needs a local object that has been published or handed out.");
        return;
    }
    sidl_retain(object);
    run_loop(&loop, ex);
    sidl_release(object);
}

int prmi_poll(sidl_BaseInterface *ex)
{
    struct loop loop = {.function = "prmi_poll", .kind = LOOP_POLL};
    if (prepare(&loop, 0, ex))
        run_loop(&loop, ex);
    return loop.ran;
}

static void *serve_on_thread(SIDL_UNUSED void *unused)
{
    run_loop(&server.background, &server.thrown);
    return NULL;
}

void prmi_serve_in_background(sidl_BaseInterface *ex)
{
    struct loop loop = {.function = "prmi_serve_in_background", .kind = LOOP_UNTIL_STOPPED};
    if (!prepare(&loop, 0, ex))
        return;
    const struct prmi_cohort *cohort = prmi_cohort_started();
    if (!sidl_prmi_ParallelContext_isThreadSafe(cohort->context, ex))
        sidl_raise(ex, PRMI_THREAD_EXCEPTION,
                   "prmi_serve_in_background needs a thread-safe context. Start MPI with MPI_Init_thread and "
                   "MPI_THREAD_MULTIPLE, or "
                   "call prmi_poll from your own loop.");
    if (!prmi_cohort_agree(cohort, ex))
        return;
    server.background = loop;
    const int error = sidl_thread_start(&server.thread, serve_on_thread, NULL);
    server.has_thread = error == 0;
    if (error)
        sidl_raise_errno(ex, PRMI_THREAD_EXCEPTION, error,
                         "prmi_serve_in_background cannot start its thread");
}

void bos_serve_finish(void)
{
    sidl_BaseInterface ex = NULL;
    if (server.has_thread)
        prmi_stop();
    /* Only the loop's sentry hears that, and it may be another thread. */
    sidl_loop_lock();
    sidl_loop_notify();
    sidl_loop_unlock();
    join_background(&ex);
    sidl_release(ex);
    atomic_store(&server.is_stop_wanted, false);
    server.loops = 0;
}
