/* The executor: what a user's thread runs while it serves or waits. All of it needs the loop's lock, which it
 * gives up while user code runs. */
#ifndef BOS_EXECUTOR_H
#define BOS_EXECUTOR_H

#include "prmi/callee.h"
#include "sidl/runtime/upcalls.h"

/* The upcalls of those names. */
void bos_submit(struct sidl_job *job);
bool bos_wait(const struct sidl_wait *wait);
void bos_abandon_wait(uint64_t call);

/* Grows whenever there may be something new to run. */
uint64_t bos_changes(void);
/* Runs the jobs that are queued now: those that `within` caused or, for 0, those that no waiting thread will.
 */
bool bos_run_jobs(uint64_t within);
/* Runs the order's next step, if the filter admits one, and the jobs that came before it. */
enum prmi_work bos_run_step(struct prmi_order *order, const struct prmi_filter *filter,
                            const struct prmi_target **target);
/* For a prmi_filter. */
bool bos_is_claimed(const struct sidl_cause *cause, uint64_t within);
/* Has all jobs answer that the server has ended. */
void bos_cancel_jobs(void);
/* True inside a method that the executor runs on this thread. Needs no lock. */
bool bos_is_in_method(void);

#endif
