/* Builds the cohort's tree, and registers parallel objects. */
#include "prmi/export/export.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "prmi/target/claim.h"
#include "prmi/target/ranks.h"
#include "sidl/runtime/base/settings.h"
#include "sidl/runtime/object/object.h"
#include "sidl/runtime/object/raise.h"
#include "sidl/runtime/object/text.h"
#include "sidl/runtime/object/upcalls.h"
#include "sidl/runtime/rmi/references.h"
#include "sidl_rmi_InstanceRegistry.h"

/* Stands for an id in a URL. */
#define ANY_ID "_any"

static struct {
    struct prmi_order solo, shared;
    bool is_shared;
    uint64_t generation; /* tells this start of the library from earlier ones */
    struct sidl_buffer
        stems; /* for each rank a block of two texts: what precedes an id in its native and its usual URLs */
} site;

struct prmi_order *prmi_solo_order(void)
{
    if (site.solo.size == 0)
        prmi_order_start(&site.solo, 0, 1, PRMI_MOST_CHILDREN, 0);
    const struct prmi_cohort *cohort = prmi_cohort_started();
    site.solo.id = cohort ? cohort->id : 0;
    return &site.solo;
}

struct prmi_order *prmi_cohort_order(void)
{
    return site.is_shared ? &site.shared : NULL;
}

struct prmi_order *prmi_order_of(const struct prmi_target *target)
{
    return site.is_shared && target->ranks > 1 && target->generation == site.generation ? &site.shared
                                                                                        : prmi_solo_order();
}

uint64_t prmi_orders_changes(void)
{
    return site.solo.changes + site.shared.changes;
}

static void put_stem(struct sidl_buffer *to, bool is_native, sidl_BaseInterface *ex)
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

static bool gather_stems(const struct prmi_cohort *cohort, sidl_BaseInterface *ex)
{
    struct sidl_buffer mine = {0};
    struct sidl_buffer all = {0};
    put_stem(&mine, true, ex);
    put_stem(&mine, false, ex);
    if (prmi_cohort_gather(cohort, mine.data, mine.size, &all, ex)) {
        sidl_loop_lock();
        const struct sidl_buffer old = site.stems;
        site.stems = all;
        all = old;
        sidl_loop_unlock();
    }
    sidl_buffer_free(&mine);
    sidl_buffer_free(&all);
    return !*ex;
}

/* Reads the next rank's. */
static const char *next_stem(struct sidl_reader *stems, bool is_native)
{
    struct sidl_reader both = sidl_get_block(stems);
    const char *native = sidl_get_text(&both);
    return is_native ? native : sidl_get_text(&both);
}

static bool accept_child(struct sidl_channel *channel)
{
    return site.shared.size > 0 && prmi_tree_accept(&site.shared, channel);
}

static bool has_joined(SIDL_UNUSED void *context)
{
    return site.shared.is_joined || prmi_faulty(&site.shared.broken);
}

static void join_parent(sidl_BaseInterface *ex)
{
    struct prmi_order *order = &site.shared;
    sidl_loop_lock();
    struct sidl_reader stems = prmi_bytes_of(&site.stems);
    const char *url = NULL;
    for (int32_t rank = 0; rank <= order->parent.rank; rank++)
        url = next_stem(&stems, true);
    struct sidl_channel *channel =
        url ? sidl_channel_open(url, SIDL_SERVICE_TREE, &prmi_tree_handler, &order->parent) : NULL;
    if (channel) {
        prmi_tree_join(order, channel);
        sidl_loop_wait(has_joined, NULL, INFINITY);
    }
    if (!order->is_joined)
        prmi_fault_raise(order->broken.data, order->broken.size, "the cohort's ranks cannot reach each other",
                         NULL, ex);
    sidl_loop_unlock();
}

static void build_tree(const struct prmi_cohort *cohort, sidl_BaseInterface *ex)
{
    struct sidl_buffer fan_out = {0};
    sidl_put_u8(&fan_out, (uint8_t)sidl_settings()->fan_out);
    const int32_t most_children = prmi_cohort_broadcast(cohort, &fan_out, ex) ? fan_out.data[0] : 0;
    sidl_buffer_free(&fan_out);
    if (*ex)
        return;
    sidl_loop_lock();
    prmi_order_start(&site.shared, cohort->rank, cohort->size, most_children, cohort->id);
    sidl_channel_serve(SIDL_SERVICE_TREE, accept_child);
    sidl_loop_unlock();
    if (gather_stems(cohort, ex))
        join_parent(ex);
    prmi_cohort_agree(cohort, ex);
    sidl_loop_lock();
    site.is_shared = !*ex;
    if (*ex)
        prmi_order_end(&site.shared);
    sidl_loop_unlock();
}

struct prmi_order *prmi_orders_open(sidl_BaseInterface *ex)
{
    const struct prmi_cohort *cohort = prmi_cohort(ex);
    if (cohort && cohort->size > 1 && !site.is_shared)
        build_tree(cohort, ex);
    if (!cohort || *ex)
        return NULL;
    sidl_loop_lock();
    struct prmi_order *order = site.is_shared ? &site.shared : prmi_solo_order();
    sidl_loop_unlock();
    return order;
}

bool prmi_export_prepare(sidl_BaseInterface *ex)
{
    const bool was_built = site.is_shared;
    return prmi_orders_open(ex) && (!was_built || gather_stems(prmi_cohort_started(), ex));
}

static const struct prmi_target *exported(const void *object)
{
    const struct prmi_target *target = prmi_target_find(object);
    return target && target->urls && target->generation == site.generation ? target : NULL;
}

char *prmi_export_urls(const void *object)
{
    sidl_loop_lock();
    char *urls = exported(object) ? strdup(exported(object)->urls) : NULL;
    sidl_loop_unlock();
    return urls;
}

static void register_id(void *object, const char *id, int32_t size, sidl_BaseInterface *ex)
{
    if (!prmi_type_check_ranks(sidl_object_type(object), size, ex))
        return;
    char *given = sidl_rmi_InstanceRegistry_registerInstanceByString(object, id, ex);
    if (given && strcmp(given, id) != 0)
        sidl_raise(ex, PRMI_RANK_EXCEPTION,
                   "the ranks gave different objects: rank 0's is a part of another parallel object.");
    if (size > 1 && !sidl_mark_as_rank(object))
        sidl_raise_memory(ex, "a parallel object");
    free(given);
}

/* Takes the URLs. */
static struct prmi_target *enter(void *object, const char *id, int32_t size, struct sidl_buffer *urls,
                                 sidl_BaseInterface *ex)
{
    sidl_loop_lock();
    char *copy = *ex || urls->failed ? NULL : strdup(id);
    struct prmi_target *target = copy ? prmi_target_of(object) : NULL;
    if (target) {
        free(target->id);
        free(target->urls);
        target->id = copy;
        target->urls = (char *)urls->data;
        target->ranks = size;
        target->generation = site.generation;
    }
    sidl_loop_unlock();
    if (target)
        return target;
    free(copy);
    sidl_buffer_free(urls);
    sidl_raise_memory(ex, "a parallel object");
    return NULL;
}

struct prmi_target *prmi_export_adopt(void *object, const char *id, bool is_foreign, sidl_BaseInterface *ex)
{
    struct sidl_buffer urls = {0};
    register_id(object, id, site.shared.size, ex);
    if (!*ex)
        free(sidl_url_of_id(id, true, ex));
    sidl_loop_lock();
    for (struct sidl_reader stems = prmi_bytes_of(&site.stems); stems.left > 0;)
        sidl_buffer_printf(&urls, "%s%s\n", next_stem(&stems, !is_foreign), id);
    sidl_loop_unlock();
    return enter(object, id, site.shared.size, &urls, ex);
}

/* Rank 0's word counts. */
static void choose_id(const struct prmi_cohort *cohort, void *object, const char *wanted,
                      struct sidl_buffer *id, sidl_BaseInterface *ex)
{
    if (!object || sidl_proxy_remote(object)) {
        sidl_raise(ex, PRMI_USAGE_EXCEPTION,
                   "rank %d gave %s. A parallel object is made of one local object on each rank.",
                   cohort->rank, object ? "a proxy" : "NULL");
    } else {
        sidl_loop_lock();
        if (wanted || exported(object))
            sidl_buffer_printf(id, "%s", wanted ? wanted : exported(object)->id);
        else
            sidl_buffer_printf(id, "p%016" PRIx64, sidl_new_call_id());
        sidl_loop_unlock();
        sidl_buffer_printf(id, "%c%s%c", 0, sidl_object_type(object)->name, 0);
    }
    if (!prmi_cohort_broadcast(cohort, id, ex))
        return;
    const char *class_name = strchr((char *)id->data, '\0') + 1;
    if (strcmp(class_name, sidl_object_type(object)->name) != 0)
        sidl_raise(ex, PRMI_MISMATCH_EXCEPTION,
                   "rank 0 gave a %s, but rank %d a %s. A parallel object has one class.", class_name,
                   cohort->rank, sidl_object_type(object)->name);
}

struct prmi_target *prmi_export_object(void *object, const char *wanted, sidl_BaseInterface *ex)
{
    if (!prmi_export_prepare(ex))
        return NULL;
    const struct prmi_cohort *cohort = prmi_cohort_started();
    struct sidl_buffer id = {0}, all = {0}, urls = {0};
    choose_id(cohort, object, wanted, &id, ex);
    if (!*ex)
        register_id(object, (char *)id.data, cohort->size, ex);
    char *url = *ex ? NULL : sidl_url_of_id((char *)id.data, false, ex);
    prmi_cohort_gather(cohort, url, url ? strlen(url) : 0, &all, ex);
    for (struct sidl_reader each = prmi_bytes_of(&all); !*ex && each.left > 0;) {
        const struct sidl_reader text = sidl_get_block(&each);
        sidl_buffer_printf(&urls, "%.*s\n", (int)text.left, (const char *)text.at);
    }
    struct prmi_target *target = enter(object, (char *)id.data, cohort->size, &urls, ex);
    sidl_loop_lock();
    if (target)
        prmi_claims_clear(target);
    sidl_loop_unlock();
    /* No rank may hand the URLs out before all can be reached by them. */
    prmi_cohort_agree(cohort, ex);
    free(url);
    sidl_buffer_free(&id);
    sidl_buffer_free(&all);
    return *ex ? NULL : target;
}

void prmi_orders_close(void)
{
    if (site.shared.size > 0)
        prmi_order_end(&site.shared);
    if (site.solo.size > 0)
        prmi_order_end(&site.solo);
    site.is_shared = false;
    site.generation++;
    sidl_buffer_free(&site.stems);
}
