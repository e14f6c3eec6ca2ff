/* Queues jobs, and runs them and the steps of orders. */
#include "bos/thread/executor.h"

#include "prmi/callee/dispatch/orders.h"
#include "prmi/run/run.h"
#include "prmi/tree/exchange.h"
#include "sidl/runtime/object/orphans.h"
#include "sidl_dynamic.h"

static struct {
    struct sidl_job *jobs;
    size_t queued;
    uint64_t changes;
} executor;

static _Thread_local unsigned depth __attribute__((tls_model("initial-exec")));

bool bos_is_in_method(void)
{
    return depth > 0;
}

uint64_t bos_changes(void)
{
    return executor.changes + prmi_orders_changes();
}

void bos_note_change(void)
{
    executor.changes++;
}

void bos_submit(struct sidl_job *job)
{
    DL_APPEND(executor.jobs, job);
    executor.queued++;
    executor.changes++;
}

static void run_job(struct sidl_job *job, bool cancelled)
{
    DL_DELETE(executor.jobs, job);
    executor.queued--;
    /* An object that a client gave up before this call is gone by the time that the call runs. */
    sidl_orphans_destroy();
    sidl_channel_settle();
    sidl_loop_unlock();
    depth++;
    job->run(job, cancelled);
    depth--;
    sidl_loop_lock();
}

bool bos_run_jobs(struct bos_choice choice, bool cancelled)
{
    bool has_run = false;
    for (size_t left = executor.queued; left > 0; left--) {
        struct sidl_job *job = executor.jobs;
        while (job && !choice.admits(choice.context, &job->cause))
            job = job->next;
        if (!job)
            break;
        run_job(job, cancelled);
        has_run = true;
    }
    return has_run;
}

void bos_cancel_jobs(void)
{
    while (executor.jobs)
        run_job(executor.jobs, true);
}

/* All ranks run the destructor in this step, so what it exchanges can be named by it. */
static void retire(const struct prmi_order *order, const struct prmi_next *next)
{
    struct prmi_exchanges exchanges;
    prmi_exchanges_start(&exchanges, next->vote);
    const bool is_shared = order->tree.size > 1;
    sidl_channel_settle();
    sidl_loop_unlock();
    struct prmi_scope *outer = is_shared ? prmi_cohort_enter(&exchanges.scope) : NULL;
    const struct sidl_entry entry = sidl_library_suspend();
    sidl_release(next->object);
    sidl_library_resume(entry);
    if (is_shared)
        prmi_cohort_enter(outer);
    sidl_loop_lock();
}

struct bos_step bos_run_step(struct prmi_order *order, const struct prmi_filter *filter,
                             struct bos_choice choice)
{
    struct prmi_next next = {0};
    struct bos_step step = {prmi_order_next(order, filter, &next), .ending = 0};
    if (step.work == PRMI_WORK_NONE)
        return step;
    step.ending = next.ending;
    /* Independent calls that were made before it have come before it. */
    if (executor.jobs)
        bos_run_jobs(choice, false);
    depth++;
    if (next.call) {
        const struct prmi_session *session = next.call->lane->session;
        step.target = session->role == PRMI_TOOL ? NULL : session->target;
        step.method = next.call->entry->method;
        prmi_run(next.call);
    } else if (next.object) {
        retire(order, &next);
    }
    depth--;
    return step;
}
