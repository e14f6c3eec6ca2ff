/* Keeps the newest few plans of each method. */
#include "prmi/plan/plan.h"

#include <stdlib.h>
#include <utlist.h>

/* Counts of records seldom come back, so only the last plan with any is kept. */
enum { PLANS_FOR_EACH_METHOD = 8, PLANS_WITH_RECORDS = 1 };

struct prmi_plan *prmi_plan_create(const struct prmi_plan_head *head, struct prmi_schedule *there)
{
    struct prmi_plan *plan = there ? malloc(sizeof *plan) : NULL;
    if (!plan) {
        prmi_schedule_release(there);
        return NULL;
    }
    there->largest = head->largest;
    *plan = (struct prmi_plan){1,
                               head->id,
                               head->key,
                               there->layout->method,
                               there->layout,
                               there,
                               .has_records = head->has_records,
                               .is_stale = head->has_records && !head->is_steady};
    return plan;
}

void prmi_plan_release(struct prmi_plan *plan)
{
    if (!plan || --plan->references > 0)
        return;
    prmi_layout_release(plan->returned);
    prmi_schedule_release(plan->there);
    prmi_schedule_release(plan->back);
    free(plan);
}

void prmi_plan_return(struct prmi_plan *plan, struct prmi_schedule *back, uint64_t largest)
{
    prmi_schedule_release(plan->back);
    back->largest = largest;
    plan->back = back;
    plan->version++;
}

void prmi_plans_add(struct prmi_plan **plans, struct prmi_plan *plan)
{
    const size_t most = plan->has_records ? PLANS_WITH_RECORDS : PLANS_FOR_EACH_METHOD;
    size_t seen = 0;
    LL_PREPEND(*plans, plan);
    for (struct prmi_plan *each = plan; each; each = each->next) {
        if (each->key == plan->key && each->has_records == plan->has_records && ++seen > most) {
            LL_DELETE(*plans, each);
            prmi_plan_release(each);
            return;
        }
    }
}

struct prmi_plan *prmi_plans_find(struct prmi_plan *plans, uint64_t id)
{
    while (plans && plans->id != id)
        plans = plans->next;
    return plans;
}

static struct redist_plan *find_in(const struct prmi_schedule *schedule, uint64_t key)
{
    for (size_t i = 0; schedule && i < schedule->slot_count; i++)
        if (schedule->slots[i].plan && redist_plan_key(schedule->slots[i].plan) == key)
            return schedule->slots[i].plan;
    return NULL;
}

struct redist_plan *prmi_plans_share(const struct prmi_plan *plans, uint64_t key)
{
    struct redist_plan *found = NULL;
    for (; plans && !found; plans = plans->next)
        found = find_in(plans->there, key) ? find_in(plans->there, key) : find_in(plans->back, key);
    return found;
}

void prmi_plans_free(struct prmi_plan *plans)
{
    for (struct prmi_plan *next; plans; plans = next) {
        next = plans->next;
        prmi_plan_release(plans);
    }
}
