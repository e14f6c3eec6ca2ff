/* Connects each rank of the cohort to its parent. */
#include "prmi/tree/build.h"

#include <math.h>

#include "prmi/tree/addresses.h"
#include "prmi/tree/neighbour.h"
#include "sidl/runtime/base/settings.h"

struct prmi_tree *prmi_cohort_tree;
static struct prmi_tree *accepting; /* the same, but from the start of its building */

static bool accept_child(struct sidl_channel *channel)
{
    return accepting && accepting->size > 0 && prmi_tree_accept(accepting, channel);
}

static bool has_answer(void *context)
{
    const struct prmi_tree *tree = context;
    return tree->is_joined || prmi_faulty(&tree->broken);
}

static void join_parent(struct prmi_tree *tree, sidl_BaseInterface *ex)
{
    sidl_loop_lock();
    const char *address = prmi_address_of(tree->parent.rank);
    struct sidl_channel *channel =
        address ? sidl_channel_open(address, SIDL_SERVICE_TREE, &prmi_tree_handler, &tree->parent) : NULL;
    if (channel) {
        prmi_tree_join(tree, channel);
        sidl_loop_wait(has_answer, tree, INFINITY);
    }
    if (!tree->is_joined)
        prmi_fault_raise(tree->broken.data, tree->broken.size, "the cohort's ranks cannot reach each other",
                         NULL, ex);
    sidl_loop_unlock();
}

bool prmi_cohort_tree_build(struct prmi_tree *tree, const struct prmi_cohort *cohort, sidl_BaseInterface *ex)
{
    struct sidl_buffer setting = {0};
    sidl_put_u8(&setting, (uint8_t)sidl_settings()->fan_out);
    const int32_t fan_out = prmi_cohort_broadcast(cohort, &setting, ex) ? setting.data[0] : 0;
    sidl_buffer_free(&setting);
    if (*ex)
        return false;
    sidl_loop_lock();
    prmi_tree_place(tree, cohort->rank, cohort->size, fan_out, cohort->id);
    accepting = tree;
    sidl_channel_serve(SIDL_SERVICE_TREE, accept_child);
    sidl_loop_unlock();
    if (prmi_addresses_gather(cohort, ex) && tree->rank > 0)
        join_parent(tree, ex);
    if (!prmi_cohort_agree(cohort, ex))
        return false;
    sidl_loop_lock();
    prmi_cohort_tree = tree;
    sidl_loop_unlock();
    return true;
}

void prmi_cohort_tree_forget(void)
{
    prmi_cohort_tree = accepting = NULL;
    prmi_addresses_forget();
}
