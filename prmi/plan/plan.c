/* Makes plans from layouts, and keeps the newest few of each method. */
#include "prmi/plan/plan.h"

#include <stdlib.h>
#include <utlist.h>

#include "prmi/cohort/fault.h"
#include "prmi/wire/method.h"

enum { PLANS_FOR_EACH_METHOD = 8 };

struct prmi_plan *prmi_plan_create(struct sidl_reader layouts, const struct sidl_method *method, uint64_t key,
                                   struct prmi_party party, struct sidl_buffer *faults)
{
    const bool returns = prmi_traits_of(method).returns;
    const bool keeps_returned = party.callee && party.rank == 0 && returns;
    struct prmi_plan *plan = malloc(sizeof *plan);
    struct sidl_buffer *returned = keeps_returned ? calloc((size_t)party.callees, sizeof *returned) : NULL;
    if (!plan || (keeps_returned && !returned)) {
        prmi_fault_say(faults, PRMI_FAULT_MEMORY, "out of memory for its plan.");
        free(plan);
        free(returned);
        return NULL;
    }
    *plan = (struct prmi_plan){
        .references = 1, .key = key, .method = method, .party = party, .returned = returned};
    plan->layouts = prmi_layouts_get(layouts, method, party.callers, party.callees, faults);
    if (plan->layouts)
        plan->there = prmi_schedule_create(plan->layouts, method, party, NULL, faults);
    if (!plan->there) {
        prmi_plan_release(plan);
        return NULL;
    }
    plan->parts = sidl_get_u64(&layouts);
    if (!returns) {
        prmi_layouts_free(plan->layouts);
        plan->layouts = NULL;
    }
    return plan;
}

void prmi_plan_release(struct prmi_plan *plan)
{
    if (!plan || --plan->references > 0)
        return;
    for (int32_t rank = 0; plan->returned && rank < plan->party.callees; rank++)
        sidl_buffer_free(&plan->returned[rank]);
    free(plan->returned);
    sidl_buffer_free(&plan->shapes);
    sidl_buffer_free(&plan->caller_layouts);
    prmi_schedule_release(plan->there);
    prmi_schedule_release(plan->back);
    prmi_layouts_free(plan->layouts);
    free(plan);
}

bool prmi_plan_return(struct prmi_plan *plan, struct sidl_reader returned, struct sidl_buffer *faults)
{
    struct prmi_schedule *back =
        prmi_schedule_create(plan->layouts, plan->method, plan->party, &returned, faults);
    if (!back)
        return false;
    prmi_schedule_release(plan->back);
    plan->back = back;
    plan->version++;
    return true;
}

struct prmi_plan *prmi_plans_find(struct prmi_plan *plans, uint64_t id)
{
    while (plans && plans->id != id)
        plans = plans->next;
    return plans;
}

struct prmi_plan *prmi_plans_take(struct prmi_plan **plans, uint64_t id)
{
    struct prmi_plan *plan = prmi_plans_find(*plans, id);
    if (plan)
        LL_DELETE(*plans, plan);
    return plan;
}

struct prmi_plan *prmi_plans_add(struct prmi_plan **plans, struct prmi_plan *plan)
{
    LL_PREPEND(*plans, plan);
    size_t seen = 0;
    for (const struct prmi_plan *each = plan; each; each = each->next)
        if (each->key == plan->key && ++seen > PLANS_FOR_EACH_METHOD)
            return prmi_plans_take(plans, each->id);
    return NULL;
}

void prmi_plans_free(struct prmi_plan *plans)
{
    for (struct prmi_plan *next; plans; plans = next) {
        next = plans->next;
        prmi_plan_release(plans);
    }
}
