/* Starts the two orders when they are first needed, and ends them. */
#include "prmi/callee/dispatch/orders.h"

#include "prmi/callee/departure.h"
#include "prmi/callee/dispatch/from_tree.h"

static struct prmi_order solo, shared;
static uint64_t generation;

struct prmi_order *prmi_solo_order(void)
{
    if (solo.tree.size == 0)
        prmi_order_start(&solo);
    const struct prmi_cohort *cohort = prmi_cohort_started();
    solo.tree.id = cohort ? cohort->id : 0;
    return &solo;
}

struct prmi_order *prmi_order_of(const struct prmi_target *target)
{
    return prmi_cohort_tree && target->ranks > 1 && target->generation == generation ? &shared
                                                                                     : prmi_solo_order();
}

uint64_t prmi_orders_changes(void)
{
    return solo.changes + shared.changes;
}

uint64_t prmi_orders_generation(void)
{
    return generation;
}

static void start_shared(const struct prmi_cohort *cohort, sidl_BaseInterface *ex)
{
    sidl_loop_lock();
    prmi_order_start(&shared);
    sidl_loop_unlock();
    if (prmi_cohort_tree_build(&shared.tree, cohort, ex))
        return;
    sidl_loop_lock();
    prmi_order_end(&shared);
    sidl_loop_unlock();
}

struct prmi_order *prmi_orders_open(sidl_BaseInterface *ex)
{
    const struct prmi_cohort *cohort = prmi_cohort(ex);
    if (cohort && cohort->size > 1 && !prmi_cohort_tree)
        start_shared(cohort, ex);
    if (!cohort || *ex)
        return NULL;
    sidl_loop_lock();
    struct prmi_order *order = prmi_cohort_tree ? &shared : prmi_solo_order();
    sidl_loop_unlock();
    return order;
}

void prmi_orders_close(void)
{
    if (shared.tree.size > 0)
        prmi_order_end(&shared);
    if (solo.tree.size > 0)
        prmi_order_end(&solo);
    prmi_cohort_tree_forget();
    generation++;
}
