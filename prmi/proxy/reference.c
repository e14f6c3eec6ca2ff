/* Exports and imports parallel references. */
#include "prmi/proxy/reference.h"

#include <inttypes.h>
#include <stdio.h>
#include <xxhash.h>

#include "prmi/callee/dispatch/orders.h"
#include "prmi/export/export.h"
#include "prmi/proxy/proxy.h"
#include "sidl/runtime/object/object.h"
#include "sidl/runtime/object/raise.h"
#include "sidl/runtime/object/text.h"
#include "sidl/runtime/rmi/references.h"

void prmi_references_stem(const struct prmi_references *references, char stem[PRMI_STEM_SIZE])
{
    uint64_t proxy;
    memcpy(&proxy, references->uuid, sizeof proxy);
    snprintf(stem, PRMI_STEM_SIZE, "%c%" PRIx64 "-%u-%" PRIu64 "-%u-", references->is_request ? 'a' : 'r',
             proxy ^ references->cohort->id, references->lane, references->sequence, references->attempt);
}

struct passing {
    struct prmi_awaited awaited;
    const struct prmi_target *target;
};

static bool has_verdict(void *context)
{
    const struct passing *passing = SIDL_OWNER_OF(context, struct passing, awaited);
    const struct prmi_caller_lane *lane = passing->awaited.lane;
    return !prmi_claim_is_open(passing->target, lane) || lane->caller->is_broken;
}

/* Only this lane's verdict is waited for: other ranks may make another proxy's call after this one. */
static void settle_claim(struct prmi_references *references, void *object)
{
    struct prmi_caller_lane *lane = references->caller_lane;
    sidl_loop_lock();
    struct prmi_target *target = prmi_target_find(object);
    if (target && target->claims) {
        struct passing passing = {{has_verdict, lane, .method = references->method}, target};
        references->has_given_up |=
            !prmi_proxy_await(SIDL_OWNER_OF(lane->caller, struct prmi_proxy, caller), &passing.awaited);
        prmi_claim_withdraw(target, lane);
    }
    sidl_loop_unlock();
}

/* A result cannot be refused, so it needs no claim, and leaves none. False if memory ran out. */
static bool claim_id(const struct prmi_references *references, void *object, const char *stem, bool is_new)
{
    sidl_loop_lock();
    struct prmi_target *target = prmi_target_of(object);
    bool is_claimed = target != NULL;
    if (target && !references->caller_lane)
        prmi_claims_clear(target);
    else if (target && (is_new || target->claims))
        is_claimed = prmi_claim_add(target, stem);
    sidl_loop_unlock();
    return is_claimed;
}

static char *urls_on_all_ranks(struct prmi_references *references, void *object, sidl_BaseInterface *ex)
{
    char stem[PRMI_STEM_SIZE];
    char id[PRMI_STEM_SIZE + 16];
    prmi_references_stem(references, stem);
    if (references->caller_lane)
        settle_claim(references, object);
    char *urls = prmi_export_urls(object);
    if (!claim_id(references, object, stem, !urls)) {
        free(urls);
        return NULL;
    }
    if (urls)
        return urls;
    snprintf(id, sizeof id, "%s%u", stem, references->count);
    return prmi_export_adopt(object, id, references->is_foreign, ex) ? prmi_export_urls(object) : NULL;
}

static char *urls_on_one_rank(const struct prmi_references *references, void *object, sidl_BaseInterface *ex)
{
    char *urls = prmi_export_urls(object);
    if (urls)
        return urls;
    char *id = sidl_instance_id(object);
    char *url = id ? sidl_url_of_id(id, !references->is_foreign, ex) : NULL;
    urls = url ? sidl_format(ex, "%s\n", url) : NULL;
    free(url);
    free(id);
    return urls;
}

/* Takes the URLs. With their owner, a proxy can tell a callback before it has connected. */
static char *text_of(char *urls, uint64_t cohort, uint64_t process, sidl_BaseInterface *ex)
{
    char *text = urls ? sidl_format(ex, "%" PRIx64 " %" PRIx64 "\n%s", cohort, process, urls) : NULL;
    free(urls);
    return text;
}

static char *export_local(struct prmi_references *references, void *object, sidl_BaseInterface *ex)
{
    char *urls = references->cohort->size > 1 ? urls_on_all_ranks(references, object, ex)
                                              : urls_on_one_rank(references, object, ex);
    if (!urls)
        sidl_raise_memory(ex, "a reference");
    if (urls && references->caller_lane)
        references->hash = XXH3_64bits_withSeed(urls, strlen(urls), references->hash + references->count);
    const bool is_alone = urls && strchr(urls, '\n')[1] == '\0';
    sidl_loop_lock();
    struct prmi_target *target = references->is_request ? prmi_target_of(object) : NULL;
    if (target)
        target->is_lent = true;
    const uint64_t cohort = prmi_solo_order()->tree.id;
    sidl_loop_unlock();
    return text_of(urls, cohort, is_alone ? sidl_process_id() : 0, ex);
}

static char *export_proxy(const struct prmi_proxy *proxy, sidl_BaseInterface *ex)
{
    const struct prmi_welcome owner = prmi_proxy_welcome(proxy);
    return text_of(prmi_urls_join(&proxy->urls, ex), owner.cohort, owner.process, ex);
}

static bool hold(struct sidl_buffer *objects, void *object, sidl_BaseInterface *ex)
{
    sidl_put(objects, (void *)&object, sizeof object);
    if (objects->failed)
        sidl_raise_memory(ex, "a reference");
    else
        sidl_retain(object);
    return !objects->failed;
}

static char *export_reference(void *context, void *object, SIDL_UNUSED enum sidl_count count,
                              sidl_BaseInterface *ex)
{
    struct prmi_references *references = context;
    references->count++;
    object = sidl_local_behind(object);
    if (!hold(&references->held, object, ex))
        return NULL;
    if (!sidl_proxy_remote(object))
        return export_local(references, object, ex);
    if (prmi_proxy_of(object))
        return export_proxy(prmi_proxy_of(object), ex);
    char *url = sidl_rmi_url(object, ex);
    char *text = url ? sidl_format(ex, "=%s", url) : NULL;
    free(url);
    return text;
}

static void *make_proxy(struct prmi_references *references, const struct sidl_type *type,
                        const struct prmi_urls *urls, const char *owner, sidl_BaseInterface *ex)
{
    char stem[PRMI_STEM_SIZE];
    prmi_references_stem(references, stem);
    const XXH128_hash_t uuid = XXH3_128bits_withSeed(stem, strlen(stem), references->count);
    char *rest;
    struct prmi_welcome welcome = {.cohort = strtoull(owner, &rest, 16)};
    welcome.process = strtoull(rest, NULL, 16);
    void *object =
        prmi_proxy_prepare(&(struct prmi_connection){type, urls, references->cohort, PRMI_GUEST, 0, NULL},
                           (const unsigned char *)&uuid, ex);
    if (!object)
        return NULL;
    prmi_proxy_of(object)->caller.welcome = welcome;
    prmi_proxy_of(object)->is_argument = references->is_request;
    const struct sidl_waiter *client = references->is_request ? &sidl_cause_current()->caller : NULL;
    prmi_proxy_of(object)->is_clients =
        client && (welcome.cohort ? welcome.cohort == client->cohort : welcome.process == client->process);
    hold(&references->made, object, ex);
    return object;
}

static void *import_reference(void *context, const char *text, const struct sidl_type *type,
                              SIDL_UNUSED enum sidl_count count, sidl_BaseInterface *ex)
{
    struct prmi_references *references = context;
    const struct prmi_cohort *cohort = references->cohort;
    references->count++;
    if (*text == '=')
        return references->is_request ? sidl_import_argument(type, text + 1, ex)
                                      : sidl_rmi_connect(type, text + 1, ex);
    struct prmi_urls urls;
    if (!prmi_urls_split(&urls, strchr(text, '\n') ? strchr(text, '\n') + 1 : "", ex))
        return NULL;
    char *id = urls.count == cohort->size ? sidl_id_in_url(urls.items[cohort->rank], ex) : NULL;
    void *object = *ex  ? NULL
                   : id ? sidl_connect_as_cohort(type, urls.items[cohort->rank], ex)
                        : make_proxy(references, type, &urls, text, ex);
    free(id);
    prmi_urls_free(&urls);
    return object;
}

struct sidl_rules prmi_reference_rules(struct prmi_references *references)
{
    return (struct sidl_rules){export_reference, import_reference, references, true};
}

void prmi_references_connect(struct prmi_references *references, sidl_BaseInterface *ex)
{
    void *const *made = (void **)(void *)references->made.data;
    const size_t count = references->made.size / sizeof *made;
    for (size_t i = 0; i < count; i++)
        prmi_proxy_dial(prmi_proxy_of(made[i]));
    for (size_t i = 0; i < count && !references->is_request && !*ex; i++)
        prmi_proxy_get_ready(prmi_proxy_of(made[i]), ex);
}
