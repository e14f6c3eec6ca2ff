/* Exports and imports parallel references. */
#include "prmi/reference.h"

#include <inttypes.h>
#include <stdio.h>

#include "prmi/proxy.h"
#include "prmi/site.h"
#include "sidl/runtime/object.h"
#include "sidl/runtime/raise.h"
#include "sidl/runtime/references.h"
#include "sidl/runtime/text.h"

enum { ID_SIZE = 80 };

/* How the ids that this message gives begin. Returns the length. */
static int put_stem(const struct prmi_references *references, char id[ID_SIZE])
{
    uint64_t proxy;
    memcpy(&proxy, references->uuid, sizeof proxy);
    return snprintf(id, ID_SIZE, "r%" PRIx64 "-%u-%" PRIu64 "-", proxy ^ references->cohort->id,
                    references->lane, references->sequence);
}

static char *export_local(struct prmi_references *references, void *object, sidl_BaseInterface *ex)
{
    char *urls = prmi_site_urls(object);
    if (urls)
        return urls;
    if (references->cohort->size > 1) {
        char id[ID_SIZE];
        const int length = put_stem(references, id);
        snprintf(id + length, sizeof id - (size_t)length, "%u", references->count);
        urls = prmi_site_adopt(object, id, references->is_foreign, ex) ? prmi_site_urls(object) : NULL;
    } else {
        char *id = sidl_instance_id(object);
        char *url = id ? sidl_url_of_id(id, !references->is_foreign, ex) : NULL;
        urls = url ? sidl_format(ex, "%s\n", url) : NULL;
        free(url);
        free(id);
    }
    if (!urls)
        sidl_raise_memory(ex, "a reference");
    return urls;
}

static char *export_reference(void *context, void *object, SIDL_UNUSED enum sidl_count count,
                              sidl_BaseInterface *ex)
{
    struct prmi_references *references = context;
    references->count++;
    sidl_put(&references->held, (void *)&object, sizeof object);
    if (references->held.failed) {
        sidl_raise_memory(ex, "a reference");
        return NULL;
    }
    sidl_retain(object);
    if (!sidl_proxy_remote(object))
        return export_local(references, sidl_local_behind(object), ex);
    if (prmi_proxy_of(object))
        return prmi_urls_join(&prmi_proxy_of(object)->urls, ex);
    char *url = sidl_rmi_url(object, ex);
    char *text = url ? sidl_format(ex, "=%s", url) : NULL;
    free(url);
    return text;
}

static void *import_reference(void *context, const char *text, const struct sidl_type *type,
                              SIDL_UNUSED enum sidl_count count, sidl_BaseInterface *ex)
{
    struct prmi_references *references = context;
    const struct prmi_cohort *cohort = references->cohort;
    references->count++;
    if (*text == '=')
        return sidl_rmi_connect(type, text + 1, ex);
    struct prmi_urls urls;
    if (!prmi_urls_split(&urls, text, ex))
        return NULL;
    char *id = urls.count == cohort->size ? sidl_id_in_url(urls.items[cohort->rank], ex) : NULL;
    void *object = id ? sidl_connect_as_cohort(type, urls.items[cohort->rank], ex)
                      : prmi_proxy_connect(&(struct prmi_connection){type, &urls, cohort, PRMI_GUEST, 0}, ex);
    free(id);
    prmi_urls_free(&urls);
    return object;
}

struct sidl_rules prmi_reference_rules(struct prmi_references *references)
{
    return (struct sidl_rules){export_reference, import_reference, references, true};
}

void prmi_references_revoke(const struct prmi_references *references)
{
    char stem[ID_SIZE];
    put_stem(references, stem);
    for (size_t i = 0; i < references->held.size / sizeof(void *); i++)
        prmi_site_disown(((void **)(void *)references->held.data)[i], stem);
}

void prmi_release_all(struct sidl_buffer *objects)
{
    for (size_t i = 0; i < objects->size / sizeof(void *); i++)
        sidl_release(((void **)(void *)objects->data)[i]);
    sidl_buffer_free(objects);
}
