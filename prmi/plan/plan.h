/* One rank's plan for a method's parallel arguments, to the callee and back, and the plans that a lane keeps.
 * Both sides keep the same ones: they add them in the same order. */
#ifndef PRMI_PLAN_PLAN_H
#define PRMI_PLAN_PLAN_H

#include "prmi/plan/schedule.h"
#include "prmi/wire/messages.h"

struct prmi_plan {
    size_t references;
    uint64_t id; /* from 1, within its lane */
    uint64_t key;
    const struct sidl_method *method;
    struct prmi_layout *layout; /* that of `there` */
    struct prmi_schedule *there, *back;
    uint32_t version; /* counts how often `back` has been planned */
    bool has_records;
    bool is_stale; /* a caller's: the object may have other parts now, or the next call other records */

    /* A callee's: */
    bool is_proven;               /* its rarrays have fitted their extents on all ranks */
    struct prmi_layout *returned; /* of this rank's last results */
    bool is_outdated;             /* on rank 0: `back` lags behind those of some rank */

    struct prmi_plan *next;
};

/* Takes the schedule. NULL if memory ran out. */
struct prmi_plan *prmi_plan_create(const struct prmi_plan_head *head, struct prmi_schedule *there);
/* Ignores NULL. */
void prmi_plan_release(struct prmi_plan *plan);

static inline struct prmi_plan *prmi_plan_retain(struct prmi_plan *plan)
{
    plan->references++;
    return plan;
}

/* The bytes that a call by this plan takes of the lane's window. */
static inline size_t prmi_plan_charge(const struct prmi_plan *plan)
{
    return plan->there->largest + (plan->back ? plan->back->largest : 0);
}

/* Takes the schedule, as the new way back. */
void prmi_plan_return(struct prmi_plan *plan, struct prmi_schedule *back, uint64_t largest);

/* Takes the plan, as the newest, and drops the oldest if its method then has too many. */
void prmi_plans_add(struct prmi_plan **plans, struct prmi_plan *plan);
/* The plan with that id, or NULL. */
struct prmi_plan *prmi_plans_find(struct prmi_plan *plans, uint64_t id);
/* What any argument of any of them has by terms with that key, or NULL. */
struct redist_plan *prmi_plans_share(const struct prmi_plan *plans, uint64_t key);
void prmi_plans_free(struct prmi_plan *plans);

#endif
