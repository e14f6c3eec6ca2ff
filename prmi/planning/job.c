/* Runs jobs. */
#include "prmi/planning/job.h"

#include <math.h>

#include "sidl/runtime/io/cause.h"
#include "sidl_glue.h"

/* Less takes no longer than a thread takes to start and to report back. */
enum { WORTH_A_THREAD = 16384 };

static struct {
    size_t count;
    uint64_t process; /* a forked child has none of the threads */
} running;

static void *work_apart(void *context)
{
    struct prmi_job *job = context;
    job->work(job);
    sidl_loop_lock();
    job->done(job);
    running.count--;
    sidl_loop_notify();
    sidl_loop_unlock();
    return NULL;
}

bool prmi_job_run(struct prmi_job *job, int64_t bulk)
{
    pthread_t thread;
    if (bulk < WORTH_A_THREAD || sidl_thread_start(&thread, work_apart, job) != 0) {
        job->work(job);
        return true;
    }
    pthread_detach(thread);
    running.count = running.process == sidl_process_id() ? running.count + 1 : 1;
    running.process = sidl_process_id();
    return false;
}

static bool have_ended(SIDL_UNUSED void *context)
{
    return running.count == 0 || running.process != sidl_process_id();
}

void prmi_jobs_wait(void)
{
    if (!have_ended(NULL))
        sidl_loop_wait(have_ended, NULL, INFINITY);
}
