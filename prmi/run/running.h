/* A collective call while its method runs on a user's thread. */
#ifndef PRMI_RUN_RUNNING_H
#define PRMI_RUN_RUNNING_H

#include "prmi/callee/state.h"
#include "prmi/proxy/reference.h"
#include "prmi/wire/scratch.h"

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
extern _Thread_local struct prmi_running *prmi_running __attribute__((tls_model("initial-exec")));

/* Takes the exception, if there is one, into the call's result. */
void prmi_running_note(struct prmi_running *run, sidl_BaseInterface *ex);
/* Votes with the other ranks: true if the call's result has no fault on any of them. */
bool prmi_running_agree(struct prmi_running *run, enum prmi_topic topic);

#endif
