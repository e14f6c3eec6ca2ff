/* Gathers the addresses of the cohort's ranks, and connects each rank to its parent. */
#include "prmi/tree/build.h"

#include <math.h>
#include <stdlib.h>
#include <xxhash.h>

#include "prmi/tree/neighbour.h"
#include "sidl/runtime/base/settings.h"
#include "sidl/runtime/object/raise.h"
#include "sidl/runtime/object/text.h"
#include "sidl/runtime/rmi/references.h"

/* Stands for an id in a URL. */
#define ANY_ID "_any"

struct prmi_tree *prmi_cohort_tree;
static struct prmi_tree *accepting; /* the same, but from the start of its building */

struct addresses {
    /* For each rank a block of texts: its native address and, if that is another, its usual one. */
    struct sidl_buffer blocks;
    size_t *starts; /* of each block */
    int32_t count;
    uint64_t digest; /* the sum of the blocks' */
};

static struct addresses addresses;

static void free_addresses(struct addresses *table)
{
    sidl_buffer_free(&table->blocks);
    free(table->starts);
    *table = (struct addresses){0};
}

/* NULL, or of no use, after an exception. */
static char *own_address(bool is_native, sidl_BaseInterface *ex)
{
    char *url = *ex ? NULL : sidl_url_of_id(ANY_ID, is_native, ex);
    char *end = url ? strstr(url, ANY_ID) : NULL;
    if (end && strcmp(end, ANY_ID) == 0)
        *end = '\0';
    else if (url)
        sidl_raise(ex, "sidl.rmi.MalformedURLException",
                   "for collective calls, a server's URLs must end in the object's id; '%s' does not.", url);
    return url;
}

static void put_own_addresses(struct sidl_buffer *to, sidl_BaseInterface *ex)
{
    char *native = own_address(true, ex);
    char *usual = own_address(false, ex);
    sidl_put_text(to, native ? native : "");
    if (!native || !usual || strcmp(native, usual) != 0)
        sidl_put_text(to, usual ? usual : "");
    if (to->failed)
        sidl_raise_memory(ex, "a rank's address");
    free(native);
    free(usual);
}

static uint64_t digest_of(struct sidl_reader block, int32_t rank)
{
    return XXH3_64bits_withSeed(block.at, block.left, (uint64_t)rank);
}

/* Each rank checks its own table, since another thread's gathering may have ended on only some ranks. */
static bool is_any_outdated(const struct prmi_cohort *cohort, struct sidl_reader mine, sidl_BaseInterface *ex)
{
    uint64_t digest = digest_of(mine, cohort->rank);
    if (!prmi_cohort_sum(cohort, &digest, 1, ex))
        return false;
    sidl_loop_lock();
    const bool is_outdated = addresses.count != cohort->size || addresses.digest != digest;
    sidl_loop_unlock();
    return prmi_cohort_any(cohort, is_outdated, ex);
}

static void gather_table(const struct prmi_cohort *cohort, struct sidl_reader mine, sidl_BaseInterface *ex)
{
    struct addresses table = {.count = cohort->size};
    table.starts = sidl_allocate((size_t)table.count * sizeof *table.starts, "the ranks' addresses", ex);
    if (prmi_cohort_gather(cohort, mine.at, mine.left, &table.blocks, ex) && table.starts) {
        struct sidl_reader each = prmi_bytes_of(&table.blocks);
        for (int32_t rank = 0; rank < table.count; rank++) {
            table.starts[rank] = table.blocks.size - each.left;
            table.digest += digest_of(sidl_get_block(&each), rank);
        }
        sidl_loop_lock();
        const struct addresses old = addresses;
        addresses = table;
        table = old;
        sidl_loop_unlock();
    }
    free_addresses(&table);
}

bool prmi_addresses_gather(const struct prmi_cohort *cohort, sidl_BaseInterface *ex)
{
    struct sidl_buffer mine = {0};
    put_own_addresses(&mine, ex);
    if (is_any_outdated(cohort, prmi_bytes_of(&mine), ex))
        gather_table(cohort, prmi_bytes_of(&mine), ex);
    sidl_buffer_free(&mine);
    return !*ex;
}

static const char *address_at(int32_t rank, bool is_native)
{
    struct sidl_reader rest = prmi_bytes_of(&addresses.blocks);
    sidl_take(&rest, addresses.starts[rank]);
    struct sidl_reader texts = sidl_get_block(&rest);
    const char *native = sidl_get_text(&texts);
    return is_native || texts.left == 0 ? native : sidl_get_text(&texts);
}

const char *prmi_address_of(int32_t rank)
{
    return rank >= 0 && rank < addresses.count ? address_at(rank, true) : NULL;
}

void prmi_addresses_put_urls(struct sidl_buffer *urls, const char *id, bool is_native)
{
    for (int32_t rank = 0; rank < addresses.count; rank++)
        sidl_buffer_printf(urls, "%s%s\n", address_at(rank, is_native), id);
}

static bool accept_rank(struct sidl_channel *channel)
{
    return accepting && accepting->size > 0 && prmi_tree_accept(accepting, channel);
}

static bool has_answer(void *context)
{
    const struct prmi_tree *tree = context;
    return tree->is_joined || prmi_faulty(&tree->broken);
}

static struct sidl_channel *dial(SIDL_UNUSED struct prmi_tree *tree, int32_t rank,
                                 const struct sidl_channel_handler *handler, void *context)
{
    const char *address = prmi_address_of(rank);
    return address ? sidl_channel_open(address, SIDL_SERVICE_TREE, handler, context) : NULL;
}

static void join_parent(struct prmi_tree *tree, sidl_BaseInterface *ex)
{
    sidl_loop_lock();
    struct sidl_channel *channel = dial(tree, tree->parent.rank, &prmi_tree_handler, &tree->parent);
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
    tree->dial = dial;
    accepting = tree;
    sidl_channel_serve(SIDL_SERVICE_TREE, accept_rank);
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
    free_addresses(&addresses);
}
