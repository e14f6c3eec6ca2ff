/* Gathers the addresses of the cohort's ranks, and connects each rank to its parent. */
#include "prmi/tree/build.h"

#include <math.h>
#include <stdlib.h>

#include "prmi/tree/neighbour.h"
#include "sidl/runtime/base/settings.h"
#include "sidl/runtime/rmi/references.h"

/* Stands for an id in a URL. */
#define ANY_ID "_any"

struct prmi_tree *prmi_cohort_tree;
static struct prmi_tree *accepting; /* the same, but from the start of its building */

/* For each rank a block of two texts: its native address and its usual one. */
static struct sidl_buffer addresses;

static void put_address(struct sidl_buffer *to, bool is_native, sidl_BaseInterface *ex)
{
    char *url = *ex ? NULL : sidl_url_of_id(ANY_ID, is_native, ex);
    char *end = url ? strstr(url, ANY_ID) : NULL;
    if (end && strcmp(end, ANY_ID) == 0)
        *end = '\0';
    else if (url)
        sidl_raise(ex, "sidl.rmi.MalformedURLException",
                   "for collective calls, a server's URLs must end in the object's id; '%s' does not.", url);
    sidl_put_text(to, url ? url : "");
    free(url);
}

bool prmi_addresses_gather(const struct prmi_cohort *cohort, sidl_BaseInterface *ex)
{
    struct sidl_buffer mine = {0};
    struct sidl_buffer all = {0};
    put_address(&mine, true, ex);
    put_address(&mine, false, ex);
    if (prmi_cohort_gather(cohort, mine.data, mine.size, &all, ex)) {
        sidl_loop_lock();
        const struct sidl_buffer old = addresses;
        addresses = all;
        all = old;
        sidl_loop_unlock();
    }
    sidl_buffer_free(&mine);
    sidl_buffer_free(&all);
    return !*ex;
}

/* Reads the next rank's. */
static const char *next_address(struct sidl_reader *each, bool is_native)
{
    struct sidl_reader both = sidl_get_block(each);
    const char *native = sidl_get_text(&both);
    return is_native ? native : sidl_get_text(&both);
}

/* The native protocol's address of a rank, until the next gathering. Needs the lock. */
static const char *address_of(int32_t rank)
{
    struct sidl_reader each = prmi_bytes_of(&addresses);
    for (; rank > 0; rank--)
        sidl_get_block(&each);
    return next_address(&each, true);
}

void prmi_addresses_put_urls(struct sidl_buffer *urls, const char *id, bool is_native)
{
    for (struct sidl_reader each = prmi_bytes_of(&addresses); each.left > 0;)
        sidl_buffer_printf(urls, "%s%s\n", next_address(&each, is_native), id);
}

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
    const char *address = address_of(tree->parent.rank);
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
    sidl_buffer_free(&addresses);
}
