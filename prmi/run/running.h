/* A collective call while its method runs on a user's thread. */
#ifndef PRMI_RUN_RUNNING_H
#define PRMI_RUN_RUNNING_H

#include "prmi/callee/state.h"
#include "prmi/proxy/reference.h"
#include "prmi/wire/scratch.h"

/* What prmi_new_array has made for one parameter. */
struct prmi_share {
    bool is_made;
    struct redist_shape shape;
    struct prmi_layout *layout; /* a reference: the object's parts at that time */
};

struct prmi_shares {
    size_t count;
    struct prmi_share each[]; /* for each parameter */
};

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

/* Ignores NULL. Not with the lock. */
void prmi_shares_free(void *shares);

#endif
