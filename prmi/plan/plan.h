/* One rank's plan for a method's parallel arguments, to the callee and back, and the plans that a lane keeps.
 * Both sides keep the same ones: they add them in the same order. */
#ifndef PRMI_PLAN_PLAN_H
#define PRMI_PLAN_PLAN_H

#include "prmi/plan/schedule.h"

struct prmi_plan {
    size_t references;
    uint64_t id; /* from 1, within its lane */
    uint64_t key;
    const struct sidl_method *method;
    struct prmi_party party;
    uint64_t parts;               /* the prmi_parts_hash of this side's parts */
    struct prmi_layouts *layouts; /* kept only for a method with parallel results */
    struct prmi_schedule *there, *back;
    uint32_t version;          /* counts how often `back` has been planned */
    struct sidl_buffer shapes; /* on a caller, those it was made for; on a callee, the last returned */

    bool is_stale;  /* a caller's: the object may have other parts now */
    bool is_proven; /* a callee's: its rarrays have fitted their extents on all ranks */

    /* On callee rank 0: what it was made from, and when it left its lane's list. */
    struct sidl_buffer caller_layouts;
    uint32_t dropped_at;

    /* On callee rank 0: what each rank last returned, and whether `back` lags behind that. */
    struct sidl_buffer *returned;
    bool outdated;

    struct prmi_plan *next;
};

/* NULL after a fault. */
struct prmi_plan *prmi_plan_create(struct sidl_reader layouts, const struct sidl_method *method, uint64_t key,
                                   struct prmi_party party, struct sidl_buffer *faults);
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

/* Plans the way back anew. `returned` has a block for each callee rank, with the shapes of its results. */
bool prmi_plan_return(struct prmi_plan *plan, struct sidl_reader returned, struct sidl_buffer *faults);

/* Takes the plan, as the newest. If its method then has too many, takes out and gives the oldest; else NULL.
 */
struct prmi_plan *prmi_plans_add(struct prmi_plan **plans, struct prmi_plan *plan);
/* The plan with that id, or NULL. The second takes it out of the list. */
struct prmi_plan *prmi_plans_find(struct prmi_plan *plans, uint64_t id);
struct prmi_plan *prmi_plans_take(struct prmi_plan **plans, uint64_t id);
void prmi_plans_free(struct prmi_plan *plans);

#endif
