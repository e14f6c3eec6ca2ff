/* The class sidl.prmi.Naming. Each member of a collection is a name file, numbered in the order of joining.
 */
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <utlist.h>

#include "bos/names/file.h"
#include "sidl/runtime/base/buffer.h"
#include "sidl/runtime/object/raise.h"
#include "sidl_prmi_Naming_Impl.h"

#define MEMBER_PREFIX ".member-"
enum { NUMBER_DIGITS = 12 };

/* A member that this process added. It keeps its object, so that the URL stays good. */
struct membership {
    char file[NAME_MAX + 1];
    struct bos_claim *claim;
    void *object;
    struct membership *prev, *next;
};

static struct {
    pthread_mutex_t mutex;
    struct membership *list;
} joined = {.mutex = PTHREAD_MUTEX_INITIALIZER};

/* One pass over a collection's files. */
struct survey {
    const char *collection;
    const char *wanted;             /* a URL to look for, or NULL */
    char wanted_file[NAME_MAX + 1]; /* empty unless a live member has it */
    uint64_t last_number;
    struct sidl_buffer urls; /* of the live members, as texts */
    int32_t count;
    sidl_BaseInterface *ex;
};

static void survey_file(const char *file, void *context)
{
    struct survey *survey = context;
    if (*survey->ex || strncmp(file, MEMBER_PREFIX, strlen(MEMBER_PREFIX)) != 0)
        return;
    const char *number = file + strlen(MEMBER_PREFIX);
    if (strspn(number, "0123456789") != NUMBER_DIGITS || number[NUMBER_DIGITS] != '-' ||
        strcmp(number + NUMBER_DIGITS + 1, survey->collection) != 0)
        return;
    survey->last_number = strtoull(number, NULL, 10);
    struct bos_name entry;
    if (bos_file_read(file, &entry, survey->ex) && entry.alive) {
        sidl_put_text(&survey->urls, entry.urls[0]);
        survey->count++;
        if (survey->wanted && strcmp(survey->wanted, entry.urls[0]) == 0)
            snprintf(survey->wanted_file, sizeof survey->wanted_file, "%s", file);
    }
    bos_name_free(&entry);
}

/* The caller frees `urls`. */
static struct survey survey_collection(const char *name, const char *wanted, sidl_BaseInterface *ex)
{
    struct survey survey = {.collection = name, .wanted = wanted, .ex = ex};
    bos_files_list(NULL, survey_file, &survey, ex);
    if (survey.urls.failed)
        sidl_raise_memory(ex, "a collection");
    return survey;
}

static char *member_url(const char *name, sidl_BaseInterface object, sidl_BaseInterface *ex)
{
    *ex = NULL;
    if (!bos_name_check(name, ex))
        return NULL;
    if (object)
        return sidl_BaseInterface__getURL(object, ex);
    sidl_raise(ex, "sidl.prmi.RankException", "a member of the collection '%s' cannot be NULL.", name);
    return NULL;
}

/* Takes the number after the last one. Leaves the claim NULL if the URL is a member already. */
static void claim_next(struct membership *member, const char *name, char *url, sidl_BaseInterface *ex)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    const struct bos_name entry = {.name = (char *)name,
                                   .type = (char *)sidl_object_type(member->object)->name,
                                   .ranks = 1,
                                   .urls = &url,
                                   .hosts = (char *[]){host}};
    while (!member->claim && !*ex) {
        struct survey survey = survey_collection(name, url, ex);
        sidl_buffer_free(&survey.urls);
        if (*ex || survey.wanted_file[0])
            return;
        snprintf(member->file, sizeof member->file, MEMBER_PREFIX "%0*" PRIu64 "-%s", NUMBER_DIGITS,
                 survey.last_number + 1, name);
        member->claim = bos_file_claim(member->file, &entry, ex);
    }
}

static void end_membership(struct membership *member)
{
    bos_name_withdraw(member->claim);
    sidl_release(member->object);
    free(member);
}

void impl_sidl_prmi_Naming_joinCollection(const char *name, sidl_BaseInterface obj, sidl_BaseInterface *ex)
{
    char *url = member_url(name, obj, ex);
    if (!url)
        return;
    struct membership *member = calloc(1, sizeof *member);
    if (member) {
        member->object = sidl_retain(obj);
        bos_files_sweep();
        claim_next(member, name, url, ex);
    }
    free(url);
    if (!member) {
        sidl_raise_memory(ex, "a collection");
    } else if (!member->claim) {
        end_membership(member);
    } else {
        pthread_mutex_lock(&joined.mutex);
        DL_PREPEND(joined.list, member);
        pthread_mutex_unlock(&joined.mutex);
    }
}

/* Takes this process's newest membership of that file, or any with NULL, off the list. */
static struct membership *take_membership(const char *file)
{
    struct membership *member;
    pthread_mutex_lock(&joined.mutex);
    DL_FOREACH (joined.list, member)
        if (!file || strcmp(member->file, file) == 0)
            break;
    if (member)
        DL_DELETE(joined.list, member);
    pthread_mutex_unlock(&joined.mutex);
    return member;
}

void impl_sidl_prmi_Naming_leaveCollection(const char *name, sidl_BaseInterface obj, sidl_BaseInterface *ex)
{
    char *url = member_url(name, obj, ex);
    if (!url)
        return;
    struct survey survey = survey_collection(name, url, ex);
    if (survey.wanted_file[0]) {
        bos_file_remove(survey.wanted_file);
        struct membership *member = take_membership(survey.wanted_file);
        if (member)
            end_membership(member);
    } else {
        sidl_raise(ex, "sidl.prmi.RankException", "%s is not a member of the collection '%s' in %s.", url,
                   name, bos_names_folder());
    }
    sidl_buffer_free(&survey.urls);
    free(url);
}

struct sidl_string__array *impl_sidl_prmi_Naming_resolveCollection(const char *name, sidl_BaseInterface *ex)
{
    *ex = NULL;
    if (!bos_name_check(name, ex))
        return NULL;
    struct survey survey = survey_collection(name, NULL, ex);
    struct sidl_string__array *urls = *ex ? NULL : sidl_string__array_create1d(survey.count);
    struct sidl_reader from = sidl_reader_of(survey.urls.data, survey.urls.size);
    for (int32_t i = 0; urls && i < survey.count; i++)
        sidl_string__array_set1(urls, i, sidl_get_text(&from));
    if (!urls)
        sidl_raise_memory(ex, "a collection");
    sidl_buffer_free(&survey.urls);
    return urls;
}

void bos_naming_finish(void)
{
    for (struct membership *member = take_membership(NULL); member; member = take_membership(NULL))
        end_membership(member);
}
