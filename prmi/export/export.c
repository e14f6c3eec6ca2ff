/* Registers each rank's object under one id, and notes the URLs of all in its target. */
#include "prmi/export/export.h"

#include <inttypes.h>

#include "prmi/callee/dispatch/orders.h"
#include "prmi/target/ranks.h"
#include "sidl/runtime/object/object.h"
#include "sidl/runtime/rmi/references.h"
#include "sidl_rmi_InstanceRegistry.h"

bool prmi_export_prepare(sidl_BaseInterface *ex)
{
    const bool was_built = prmi_cohort_tree != NULL;
    return prmi_orders_open(ex) && (!was_built || prmi_addresses_gather(prmi_cohort_started(), ex));
}

static struct prmi_target *exported(const void *object)
{
    struct prmi_target *target = prmi_target_find(object);
    return target && target->urls && target->generation == prmi_orders_generation() ? target : NULL;
}

/* Ranks that listened on loopback get new addresses when they start a job on other hosts. */
static char *copy_newest_urls(struct prmi_target *target)
{
    const char *first = prmi_address_of(0);
    if (first && sidl_url_is_native(target->urls) && strncmp(target->urls, first, strlen(first)) != 0) {
        struct sidl_buffer urls = {0};
        prmi_addresses_put_urls(&urls, target->id, true);
        if (urls.failed) {
            sidl_buffer_free(&urls);
            return NULL;
        }
        free(target->urls);
        target->urls = (char *)urls.data;
    }
    return strdup(target->urls);
}

char *prmi_export_urls(const void *object)
{
    sidl_loop_lock();
    char *urls = exported(object) ? copy_newest_urls(exported(object)) : NULL;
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
        target->generation = prmi_orders_generation();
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
    const int32_t size = prmi_cohort_tree ? prmi_cohort_tree->size : 0;
    register_id(object, id, size, ex);
    if (!*ex)
        free(sidl_url_of_id(id, true, ex));
    sidl_loop_lock();
    prmi_addresses_put_urls(&urls, id, !is_foreign);
    sidl_loop_unlock();
    return enter(object, id, size, &urls, ex);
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
