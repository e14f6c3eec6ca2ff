/* A job: a step of planning. One that takes long runs on a thread of its own, without the loop's lock, so
 * that the process's other calls go on meanwhile. All here needs the lock. */
#ifndef PRMI_PLANNING_JOB_H
#define PRMI_PLANNING_JOB_H

#include "sidl/runtime/io/loop.h"

struct prmi_job {
    void (*work)(struct prmi_job *job); /* touches nothing that the lock guards */
    void (*done)(struct prmi_job *job); /* with the lock, on any thread: it may defer a task, but not send */
};

/* `bulk` is about the number of loose elements that take as long. True if the work is done, and `done` is not
 * called. */
bool prmi_job_run(struct prmi_job *job, int64_t bulk);
/* Waits for the jobs that run on threads. */
void prmi_jobs_wait(void);

#endif
