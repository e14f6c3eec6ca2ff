/* Publishes parallel objects. */
#include "bos/server/publish.h"

#include <limits.h>
#include <prmi.h>
#include <unistd.h>

#include "bos/names/names.h"
#include "prmi/export/export.h"
#include "prmi/proxy/proxy.h"
#include "sidl/runtime/object/text.h"
#include "sidl/runtime/rmi/proxy.h"
#include "sidl_String.h"
#include "sidl_dynamic.h"

struct publication {
    void *object;
    struct bos_claim *claim; /* on rank 0 */
    struct publication *next;
    char name[];
};

/* Publishing is collective, and so is done by one thread at a time. */
static struct publication *publications;
static bool has_published;

static bool urls_of(void *object, struct prmi_urls *urls, sidl_BaseInterface *ex)
{
    char *text = prmi_export_object(object, NULL, ex) ? prmi_export_urls(object) : NULL;
    *urls = (struct prmi_urls){0};
    if (text)
        prmi_urls_split(urls, text, ex);
    else
        sidl_raise_memory(ex, "a list of URLs");
    free(text);
    return !*ex;
}

struct sidl_string__array *bos_parallel_urls(void *object, sidl_BaseInterface *ex)
{
    const struct prmi_proxy *proxy =
        object ? prmi_proxy_of(sidl_proxy_direct(object) ? sidl_proxy_companion(object, true, ex) : object)
               : NULL;
    if (proxy)
        return prmi_urls_to_array(&proxy->urls, ex);
    struct prmi_urls urls;
    if (*ex || !urls_of(object, &urls, ex))
        return NULL;
    struct sidl_string__array *array = prmi_urls_to_array(&urls, ex);
    prmi_urls_free(&urls);
    return array;
}

char *bos_register_parallel(void *object, sidl_BaseInterface *ex)
{
    const struct prmi_target *target = prmi_export_object(object, NULL, ex);
    return target ? sidl_String_strdup_ex(target->id, ex) : NULL;
}

/* Raises only on the ranks whose name is not rank 0's. */
static void agree_on_name(const struct prmi_cohort *cohort, const char *text, char name[BOS_NAME_SIZE],
                          sidl_BaseInterface *ex)
{
    struct sidl_buffer first = {0};
    if (bos_name_take(text, name, ex))
        sidl_put(&first, name, strlen(name) + 1);
    if (prmi_cohort_broadcast(cohort, &first, ex) && strcmp(name, sidl_buffer_text(&first)) != 0)
        sidl_raise(ex, PRMI_MISMATCH_EXCEPTION, "prmi_publish: rank 0 gave the name '%s', but rank %d '%s'.",
                   sidl_buffer_text(&first), cohort->rank, name);
    sidl_buffer_free(&first);
}

/* Only rank 0 gets them, since it claims the name. */
static bool collect_hosts(const struct prmi_cohort *cohort, struct prmi_urls *hosts, sidl_BaseInterface *ex)
{
    char line[HOST_NAME_MAX + sizeof "\n"] = "";
    struct sidl_buffer text = {0};
    gethostname(line, sizeof line - 1);
    line[strlen(line)] = '\n';
    if (prmi_cohort_collect(cohort, line, &text, ex) && cohort->rank == 0)
        prmi_urls_split(hosts, (const char *)text.data, ex);
    sidl_buffer_free(&text);
    if (prmi_cohort_agree(cohort, ex))
        return true;
    prmi_urls_free(hosts);
    return false;
}

static void publish(void *object, const char *text, sidl_BaseInterface *ex)
{
    char name[BOS_NAME_SIZE];
    const struct prmi_cohort *cohort = prmi_cohort(ex);
    struct prmi_urls hosts = {0}, urls = {0};
    if (!cohort)
        return;
    agree_on_name(cohort, text, name, ex);
    if (!collect_hosts(cohort, &hosts, ex))
        return;
    struct publication *publication =
        urls_of(object, &urls, ex) ? sidl_allocate(sizeof *publication + strlen(name) + 1, "a name", ex)
                                   : NULL;
    if (publication && cohort->rank == 0)
        publication->claim = bos_name_claim(&(struct bos_name){name, (char *)sidl_object_type(object)->name,
                                                               .ranks = cohort->size, .urls = urls.items,
                                                               .hosts = hosts.items},
                                            ex);
    if (prmi_cohort_agree(cohort, ex) && publication) {
        publication->object = sidl_retain(object);
        stpcpy(publication->name, name);
        LL_APPEND(publications, publication);
        has_published = true;
    } else if (publication) {
        bos_name_withdraw(publication->claim);
        free(publication);
    }
    prmi_urls_free(&hosts);
    prmi_urls_free(&urls);
}

void prmi_publish(void *object, const char *name, sidl_BaseInterface *ex)
{
    *ex = NULL;
    sidl_library_enter();
    publish(object, name, ex);
    sidl_library_leave();
}

void prmi_unpublish(const char *name, sidl_BaseInterface *ex)
{
    *ex = NULL;
    const struct prmi_cohort *cohort = prmi_cohort(ex);
    char *trimmed = bos_trim(name, ex);
    struct publication *publication = publications;
    while (publication && (!trimmed || strcmp(publication->name, trimmed) != 0))
        publication = publication->next;
    if (publication) {
        bos_name_withdraw(publication->claim);
        LL_DELETE(publications, publication);
    } else {
        sidl_raise(ex, PRMI_USAGE_EXCEPTION, "prmi_unpublish: this cohort has not published '%s'.",
                   trimmed ? trimmed : "");
    }
    free(trimmed);
    if (cohort)
        prmi_cohort_agree(cohort, ex);
    if (publication)
        sidl_release(publication->object);
    free(publication);
}

bool bos_withdraw_names(void)
{
    for (struct publication *publication = publications; publication; publication = publication->next) {
        bos_name_withdraw(publication->claim);
        publication->claim = NULL;
    }
    return has_published;
}

void bos_release_published(void)
{
    has_published = false;
    while (publications) {
        struct publication *publication = publications;
        publications = publication->next;
        sidl_release(publication->object);
        free(publication);
    }
}
