/* The class sidl.prmi.Naming: collections, whose members are entries under one name. */
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>
#include <utlist.h>

#include "bos/names/names.h"
#include "prmi/cohort/fault.h"
#include "sidl/runtime/object/raise.h"
#include "sidl/runtime/object/text.h"
#include "sidl_prmi_Naming_Impl.h"

/* A member that this process added. It keeps its object, so that the URL stays good. */
struct membership {
    struct bos_claim *claim;
    void *object;
    struct membership *prev, *next;
};

static struct {
    pthread_mutex_t mutex;
    struct membership *list;
} joined = {.mutex = PTHREAD_MUTEX_INITIALIZER};

static bool is_listed(const struct bos_names *members, const char *url)
{
    for (size_t i = 0; i < members->count; i++)
        if (strcmp(members->items[i].urls[0], url) == 0)
            return true;
    return false;
}

/* Those with that URL, or with NULL all, which may be alive and of use here. */
static struct bos_names find_members(const char *name, const char *url, sidl_BaseInterface *ex)
{
    struct bos_names found;
    bos_names_find(
        &(struct bos_query){bos_names_place(), name, true, url, sidl_settings()->connect_seconds, 0}, &found,
        ex);
    struct bos_names members = {found.items, 0};
    for (size_t i = 0; i < found.count; i++) {
        /* Two processes may have added one object at the same moment. */
        if (found.items[i].life > BOS_SILENT || (!url && is_listed(&members, found.items[i].urls[0])))
            bos_name_free(&found.items[i]);
        else
            members.items[members.count++] = found.items[i];
    }
    return members;
}

static char *member_url(const char *text, char name[BOS_NAME_SIZE], sidl_BaseInterface object,
                        sidl_BaseInterface *ex)
{
    *ex = NULL;
    if (!bos_name_take(text, name, ex))
        return NULL;
    if (object)
        return sidl_BaseInterface__getURL(object, ex);
    sidl_raise(ex, PRMI_RANK_EXCEPTION, "a member of the collection '%s' cannot be NULL.", name);
    return NULL;
}

static void add_member(char *name, char *url, sidl_BaseInterface object, sidl_BaseInterface *ex)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    const struct bos_name entry = {.name = name,
                                   .type = (char *)sidl_object_type(object)->name,
                                   .is_member = true,
                                   .ranks = 1,
                                   .urls = &url,
                                   .hosts = (char *[]){host}};
    struct membership *member = sidl_allocate(sizeof *member, "a collection", ex);
    if (member)
        member->claim = bos_name_claim(&entry, ex);
    if (!member || !member->claim) {
        free(member);
        return;
    }
    member->object = sidl_retain(object);
    pthread_mutex_lock(&joined.mutex);
    DL_PREPEND(joined.list, member);
    pthread_mutex_unlock(&joined.mutex);
}

void impl_sidl_prmi_Naming_joinCollection(const char *name, sidl_BaseInterface obj, sidl_BaseInterface *ex)
{
    char collection[BOS_NAME_SIZE];
    char *url = member_url(name, collection, obj, ex);
    if (!url)
        return;
    struct bos_names same = find_members(collection, url, ex);
    if (same.count == 0 && !*ex)
        add_member(collection, url, obj, ex);
    bos_names_free(&same);
    free(url);
}

/* Ends this process's membership with that entry, or with NULL its newest. False if there is none. */
static bool end_membership(const struct bos_name *entry)
{
    struct membership *member;
    pthread_mutex_lock(&joined.mutex);
    DL_FOREACH (joined.list, member)
        if (!entry || bos_claim_token(member->claim) == entry->token)
            break;
    if (member)
        DL_DELETE(joined.list, member);
    pthread_mutex_unlock(&joined.mutex);
    if (!member)
        return false;
    bos_name_withdraw(member->claim);
    sidl_release(member->object);
    free(member);
    return true;
}

void impl_sidl_prmi_Naming_leaveCollection(const char *name, sidl_BaseInterface obj, sidl_BaseInterface *ex)
{
    char collection[BOS_NAME_SIZE];
    char *url = member_url(name, collection, obj, ex);
    if (!url)
        return;
    struct bos_names same = find_members(collection, url, ex);
    if (same.count == 0)
        sidl_raise(ex, PRMI_RANK_EXCEPTION, "%s is not a member of the collection '%s' in %s.", url,
                   collection, bos_names_place());
    for (size_t i = 0; i < same.count && !*ex; i++) {
        bos_member_expel(&same.items[i], ex);
        end_membership(&same.items[i]);
    }
    bos_names_free(&same);
    free(url);
}

struct sidl_string__array *impl_sidl_prmi_Naming_resolveCollection(const char *name, sidl_BaseInterface *ex)
{
    char collection[BOS_NAME_SIZE];
    *ex = NULL;
    if (!bos_name_take(name, collection, ex))
        return NULL;
    struct bos_names members = find_members(collection, NULL, ex);
    struct sidl_string__array *urls = *ex ? NULL : sidl_string__array_create1d((int32_t)members.count);
    for (size_t i = 0; urls && i < members.count; i++)
        sidl_string__array_set1(urls, (int32_t)i, members.items[i].urls[0]);
    if (!urls)
        sidl_raise_memory(ex, "a collection");
    bos_names_free(&members);
    return urls;
}

void bos_naming_finish(void)
{
    while (end_membership(NULL))
        continue;
}
