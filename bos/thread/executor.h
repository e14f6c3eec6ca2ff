/* The executor: what a user's thread runs while it serves or waits. All of it needs the loop's lock, which it
 * gives up while user code runs. */
#ifndef BOS_THREAD_EXECUTOR_H
#define BOS_THREAD_EXECUTOR_H

#include "prmi/callee/dispatch/next.h"
#include "sidl/runtime/object/upcalls.h"

/* The upcall of that name. */
void bos_submit(struct sidl_job *job);

/* Grows whenever there may be something new to run. */
uint64_t bos_changes(void);
/* Has the threads that serve or wait look again. */
void bos_note_change(void);

/* Picks jobs by their causes. */
struct bos_choice {
    bool (*admits)(const void *context, const struct sidl_cause *cause);
    const void *context;
};

/* Runs, or cancels, the jobs that are queued now and are chosen. False if there were none. */
bool bos_run_jobs(struct bos_choice choice, bool cancelled);
/* Has all jobs answer that the server has ended. */
void bos_cancel_jobs(void);

/* What a step was. */
struct bos_step {
    enum prmi_work work;
    const struct prmi_target *target; /* of a call, unless the prmi command made it */
    const struct sidl_method *method;
    unsigned ending;
};

/* Runs the order's next step, if the filter admits one, and the chosen jobs that came before it. */
struct bos_step bos_run_step(struct prmi_order *order, const struct prmi_filter *filter,
                             struct bos_choice choice);
/* True inside a method that the executor runs on this thread. Needs no lock. */
bool bos_is_in_method(void);

#endif
