/* Run: one call of a method, on a user's thread. */
#ifndef PRMI_RUN_RUN_H
#define PRMI_RUN_RUN_H

#include "prmi/callee/callee.h"
#include "prmi/proxy/reference.h"
#include "prmi/run/share.h"
#include "prmi/wire/scratch.h"

/* Runs what prmi_order_next gave, and finishes it. It starts and ends with the loop's lock. */
void prmi_run(struct prmi_pending *call);

/* A collective call while it runs. */
struct prmi_running {
    struct prmi_pending *call;
    void *object;
    const struct sidl_method *method;
    const struct prmi_plan *plan;
    struct sidl_activation *outer; /* the innermost before it began */
    struct prmi_shares *shares;
    struct prmi_scratch *scratch;
    struct prmi_references references;
    bool must_hold; /* some result is the method's own state, and is read in place */
};

/* This thread's innermost, or NULL. */
struct prmi_running *prmi_running(void);

/* results.c */

/* Moves what the method has given from the frame to the call. Without the lock. */
void prmi_give_results(struct prmi_running *run, struct sidl_frame *frame, sidl_BaseInterface *ex);
/* Finishes a call that returns parallel arrays or objects, and sees them off. Needs the lock. */
void prmi_finish_running(struct prmi_running *run);

#endif
