/* One rank's plan for a method's parallel arguments, there and back, and the plans that a lane keeps. Both
 * sides keep the same ones: they add them in the same order, and a caller alone may forget early. */
#ifndef PRMI_PLAN_H
#define PRMI_PLAN_H

#include "prmi/schedule.h"

struct prmi_plan {
    size_t references;
    uint64_t id; /* one more than the number of the call that it was made for */
    uint64_t key;
    const struct sidl_method *method;
    struct prmi_party party;
    uint64_t parts;           /* the prmi_parts_hash of this side's parts */
    struct prmi_terms *terms; /* kept only for a method with parallel results */
    struct prmi_schedule *there, *back;
    uint32_t version;          /* counts the ways back */
    struct sidl_buffer shapes; /* a caller's, for which it holds; the last that a callee rank returned */

    /* On callee rank 0: what each rank last returned, and whether `back` lags behind that. */
    struct sidl_buffer *returned;
    bool outdated;

    struct prmi_plan *next;
};

/* NULL after a fault. */
struct prmi_plan *prmi_plan_create(struct sidl_reader terms, const struct sidl_method *method, uint64_t key,
                                   struct prmi_party party, struct sidl_buffer *faults);
/* Ignores NULL. */
void prmi_plan_release(struct prmi_plan *plan);

static inline struct prmi_plan *prmi_plan_retain(struct prmi_plan *plan)
{
    plan->references++;
    return plan;
}

/* Plans the way back anew, from each callee rank's shapes as a block. */
bool prmi_plan_return(struct prmi_plan *plan, struct sidl_reader returned, struct sidl_buffer *faults);

/* Takes the plan, as the newest, and drops the method's oldest if it has too many. */
void prmi_plans_add(struct prmi_plan **plans, struct prmi_plan *plan);
/* Drops a method's plans, or with key 0 all. */
void prmi_plans_forget(struct prmi_plan **plans, uint64_t key);

#endif
