/* Queues jobs, and runs callbacks on the threads that wait for their causes. */
#include "bos/executor.h"

#include <math.h>

#include "prmi/run.h"
#include "prmi/site.h"
#include "sidl/runtime/object.h"
#include "sidl/runtime/settings.h"

static const double ABANDONED_WAIT_SECONDS = 1;

struct waiter {
    const struct sidl_wait *wait;
    uint64_t seen;
    unsigned mark;
    struct waiter *prev, *next;
};

static struct {
    struct sidl_job *jobs;
    size_t queued;
    uint64_t submitted;
    struct waiter *waiters;
} executor;

static _Thread_local unsigned depth __attribute__((tls_model("initial-exec")));

bool bos_is_in_method(void)
{
    return depth > 0;
}

uint64_t bos_changes(void)
{
    return executor.submitted + prmi_site_changes();
}

void bos_submit(struct sidl_job *job)
{
    DL_APPEND(executor.jobs, job);
    executor.queued++;
    executor.submitted++;
}

bool bos_is_claimed(const struct sidl_cause *cause, uint64_t within)
{
    for (const struct waiter *waiter = executor.waiters; waiter; waiter = waiter->next)
        if (cause ? sidl_cause_has(cause, waiter->wait->call) : waiter->wait->call == within)
            return true;
    return false;
}

static void run_job(struct sidl_job *job, bool cancelled)
{
    DL_DELETE(executor.jobs, job);
    executor.queued--;
    sidl_channel_settle();
    sidl_loop_unlock();
    depth++;
    job->run(job, cancelled);
    depth--;
    sidl_loop_lock();
}

static bool admits(const struct sidl_wait *wait, const struct sidl_cause *cause)
{
    const struct sidl_waiter *waiter = sidl_cause_origin(cause);
    return (wait->call && sidl_cause_has(cause, wait->call)) ||
           (waiter && (waiter->origin == wait->origin ||
                       pthread_equal(sidl_origin_find(waiter->origin)->thread, pthread_self())));
}

static bool run_admitted_job(const struct sidl_wait *wait)
{
    struct sidl_job *job = executor.jobs;
    while (job && !admits(wait, &job->cause))
        job = job->next;
    if (job)
        run_job(job, false);
    return job != NULL;
}

bool bos_run_jobs(uint64_t within)
{
    bool has_run = false;
    for (size_t left = executor.queued; left > 0; left--) {
        struct sidl_job *job = executor.jobs;
        while (job && (within ? !sidl_cause_has(&job->cause, within) : bos_is_claimed(&job->cause, 0)))
            job = job->next;
        if (!job)
            break;
        run_job(job, false);
        has_run = true;
    }
    return has_run;
}

void bos_cancel_jobs(void)
{
    while (executor.jobs)
        run_job(executor.jobs, true);
}

enum prmi_work bos_run_step(struct prmi_order *order, const struct prmi_filter *filter,
                            const struct prmi_target **target)
{
    struct prmi_pending *call = NULL;
    void *object = NULL;
    const enum prmi_work work = prmi_order_next(order, filter, &call, &object);
    if (work == PRMI_WORK_NONE)
        return work;
    /* Independent calls that were made before it have come before it. */
    if (executor.jobs)
        bos_run_jobs(filter->within);
    depth++;
    if (call) {
        *target = call->lane->session->target;
        prmi_run(call);
    } else if (object) {
        sidl_channel_settle();
        sidl_loop_unlock();
        sidl_release(object);
        sidl_loop_lock();
    }
    depth--;
    return work;
}

static enum prmi_work run_callback(struct prmi_order *order, uint64_t within)
{
    const struct prmi_filter filter = {.within = within};
    const struct prmi_target *target;
    if (!order || (!order->steps && !order->listed))
        return PRMI_WORK_NONE;
    const enum prmi_work work = bos_run_step(order, &filter, &target);
    if (work == PRMI_WORK_NONE && order->rank == 0 && prmi_order_pick(order, &filter))
        return PRMI_WORK_CALL;
    return work;
}

static bool run_callbacks(const struct sidl_wait *wait)
{
    if (run_admitted_job(wait))
        return true;
    return wait->call &&
           (run_callback(prmi_site_solo(), wait->call) != PRMI_WORK_NONE ||
            (wait->collective && run_callback(prmi_site_shared(), wait->call) != PRMI_WORK_NONE));
}

static bool is_stirred(void *context)
{
    const struct waiter *waiter = context;
    return waiter->wait->done(waiter->wait->context) || bos_changes() != waiter->seen ||
           sidl_is_interrupted(waiter->mark);
}

static bool has_changed(void *seen)
{
    return bos_changes() != *(const uint64_t *)seen;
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
    struct prmi_order *order = prmi_site_shared();
    if (!order || !has_callback_lanes(order))
        return;
    if (order->rank == 0)
        prmi_order_close_loop(order, call, false);
    const double deadline = sidl_now() + ABANDONED_WAIT_SECONDS;
    for (;;) {
        uint64_t seen = bos_changes();
        const struct prmi_target *target;
        const enum prmi_work work = bos_run_step(order, &(struct prmi_filter){.within = call}, &target);
        if (work == PRMI_WORK_END ||
            (work == PRMI_WORK_NONE && !sidl_loop_wait(has_changed, &seen, deadline - sidl_now())))
            return;
    }
}

/* Waits for up to `seconds`, or until there may be a callback. */
static bool wait_once(struct waiter *waiter, double seconds)
{
    const struct sidl_wait *wait = waiter->wait;
    waiter->seen = bos_changes();
    return run_callbacks(wait) || sidl_loop_wait(is_stirred, waiter, seconds);
}

/* The clock is first read when the first stretch of waiting has not been enough. */
bool bos_wait(const struct sidl_wait *wait)
{
    const double stall_seconds = sidl_settings()->stall_seconds;
    struct waiter waiter = {.wait = wait, .mark = sidl_interrupt_mark()};
    double start = wait->seconds < INFINITY ? sidl_now() : 0;
    double waited = 0;
    double stall_at = stall_seconds;
    if (wait->call)
        DL_APPEND(executor.waiters, &waiter);
    bool is_done;
    for (;;) {
        const double seconds = (wait->seconds < stall_at ? wait->seconds : stall_at) - waited;
        const bool was_stirred = wait_once(&waiter, seconds);
        if ((is_done = wait->done(wait->context)) || sidl_is_interrupted(waiter.mark))
            break;
        const double now = sidl_now();
        start = start > 0 ? start : now - (was_stirred ? 0 : seconds);
        waited = now - start;
        if (waited >= wait->seconds)
            break;
        if (waited >= stall_at) {
            wait->stalled(wait->context, stall_seconds);
            stall_at = INFINITY;
        }
    }
    if (wait->call) {
        DL_DELETE(executor.waiters, &waiter);
        /* What it has left unclaimed is now for a serve loop. */
        executor.submitted += executor.jobs != NULL;
    }
    return is_done;
}
