/* What a published name means, wherever it is kept: what can be one, who may take it, and who reaches it. */
#include "bos/names/names.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "bos/names/life.h"
#include "bos/names/server.h"
#include "sidl/runtime/io/cause.h"
#include "sidl/runtime/object/raise.h"
#include "sidl/runtime/object/text.h"
#include "sidl/runtime/object/waiting.h"

static char own_place[PATH_MAX];

static const struct bos_store *store_at(const char *place)
{
    return strstr(place, "://") ? &bos_remote_store : &bos_folder_store;
}

static void find_own_place(void)
{
    const char *names = sidl_settings()->names;
    char *directory = names[0] == '/' || store_at(names) == &bos_remote_store ? NULL : getcwd(NULL, 0);
    snprintf(own_place, sizeof own_place, "%s%s%s", directory ? directory : "",
             directory && directory[1] ? "/" : "", names);
    free(directory);
}

const char *bos_names_place(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_own_place);
    return own_place;
}

char *bos_trim(const char *text, sidl_BaseInterface *ex)
{
    static const char blanks[] = " \t\r\n";
    const char *start = text ? text + strspn(text, blanks) : "";
    size_t length = strlen(start);
    while (length > 0 && strchr(blanks, start[length - 1]))
        length--;
    char *trimmed = strndup(start, length);
    if (!trimmed)
        sidl_raise_memory(ex, "a name");
    return trimmed;
}

bool bos_name_take(const char *text, char name[BOS_NAME_SIZE], sidl_BaseInterface *ex)
{
    char *trimmed = bos_trim(text, ex);
    const bool is_name = trimmed && bos_is_name(trimmed);
    snprintf(name, BOS_NAME_SIZE, "%s", trimmed ? trimmed : "");
    if (!is_name)
        sidl_raise(
            ex, "sidl.rmi.MalformedURLException",
            "'%s' cannot be a name: a name has 1 to %d bytes, no '/' and no control character, and does "
            "not begin with '.'.",
            name, BOS_NAME_SIZE - 1);
    free(trimmed);
    return is_name;
}

static void raise_taken(const struct bos_name *rival, const char *name, sidl_BaseInterface *ex)
{
    char advice[2 * BOS_NAME_SIZE] = ". Stop that server";
    if (rival->life != BOS_ALIVE)
        snprintf(advice, sizeof advice,
                 ", which cannot be asked. If it has ended for sure, remove %s and .prmi-*-%016" PRIx64
                 "-* there",
                 name, rival->token);
    sidl_raise(ex, "sidl.rmi.BindException",
               "the name '%s' in %s is held by process %" PRIu64
               " on %s (%s at %s)%s, or choose another name or PRMI_NAMES.",
               name, bos_names_place(), rival->holder.pid, rival->hosts[0], rival->type, rival->urls[0],
               advice);
}

static bool prepare_claim(struct bos_claim *claim, struct bos_name entry, sidl_BaseInterface *ex)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    entry.since = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
    entry.token = sidl_new_call_id();
    *claim =
        (struct bos_claim){.is_member = entry.is_member, .token = entry.token, .process = sidl_process_id()};
    snprintf(claim->name, sizeof claim->name, "%s", entry.name);
    if (bos_holder_describe(&entry.holder, ex) && !bos_name_format(&entry, &claim->text))
        sidl_raise(ex, "sidl.rmi.MalformedURLException",
                   "cannot publish '%s': a type, host or URL is empty or holds a control character.",
                   entry.name);
    if (claim->text.failed)
        sidl_raise_memory(ex, "a name");
    return !*ex;
}

static void free_claim(struct bos_claim *claim)
{
    sidl_buffer_free(&claim->text);
    free(claim);
}

struct bos_claim *bos_name_claim(const struct bos_name *entry, sidl_BaseInterface *ex)
{
    struct bos_claim *claim = sidl_allocate(sizeof *claim, "a name", ex);
    if (!claim)
        return NULL;
    if (prepare_claim(claim, *entry, ex)) {
        struct bos_name rival = {0};
        bos_life_begin(claim);
        if (store_at(bos_names_place())->claim(claim, &rival, ex))
            return claim;
        bos_life_end(claim);
        if (!*ex)
            raise_taken(&rival, entry->name, ex);
        bos_name_free(&rival);
    }
    free_claim(claim);
    return NULL;
}

void bos_name_withdraw(struct bos_claim *claim)
{
    if (!claim)
        return;
    store_at(bos_names_place())->withdraw(claim);
    bos_life_end(claim);
    free_claim(claim);
}

uint64_t bos_claim_token(const struct bos_claim *claim)
{
    return claim->token;
}

void bos_member_expel(const struct bos_name *member, sidl_BaseInterface *ex)
{
    store_at(bos_names_place())->expel(member, ex);
}

static int compare_entries(const void *first, const void *second)
{
    const struct bos_name *one = first, *other = second;
    const int order = strcmp(one->name, other->name);
    return order ? order : (one->since > other->since) - (one->since < other->since);
}

void bos_names_find(const struct bos_query *query, struct bos_names *found, sidl_BaseInterface *ex)
{
    *found = (struct bos_names){0};
    if (sidl_may_wait(ex))
        store_at(query->place)->find(query, found, ex);
    if (found->count > 1)
        qsort(found->items, found->count, sizeof *found->items, compare_entries);
}

static enum bos_life life_from_here(const struct bos_name *entry)
{
    return entry->life != BOS_DEAD && bos_is_out_of_reach(entry, entry->urls[0]) ? BOS_HIDDEN : entry->life;
}

bool bos_name_find(const struct bos_query *query, struct bos_name *entry, sidl_BaseInterface *ex)
{
    struct bos_names found;
    struct bos_name *best = NULL;
    bos_names_find(query, &found, ex);
    for (size_t i = 0; i < found.count && !*ex; i++)
        if (!best || life_from_here(&found.items[i]) <= life_from_here(best))
            best = &found.items[i];
    *entry = (struct bos_name){0};
    if (best) {
        *entry = *best;
        *best = (struct bos_name){0};
    }
    bos_names_free(&found);
    return entry->name;
}

bool bos_name_check_reach(const struct bos_name *entry, sidl_BaseInterface *ex)
{
    if (life_from_here(entry) != BOS_HIDDEN)
        return true;
    sidl_raise(
        ex, "sidl.rmi.NoRouteToHostException",
        "the server of '%s' %s on another host (%s) and listens only on its loopback interface. Start it "
        "with PRMI_LISTEN set to an interface or address that this host can reach.",
        entry->name, entry->life == BOS_ALIVE ? "runs" : "has ended, or runs", entry->hosts[0]);
    return false;
}

bool bos_names_try(sidl_BaseInterface *ex)
{
    char name[BOS_NAME_SIZE], host[HOST_NAME_MAX + 1] = "", *url = "none";
    struct bos_name entry = {name, "trial", .ranks = 1, .urls = &url, .hosts = (char *[]){host}};
    snprintf(name, sizeof name, "trial-%" PRIx64, sidl_new_call_id());
    gethostname(host, sizeof host - 1);
    struct bos_claim *claim = bos_name_claim(&entry, ex);
    if (!claim)
        return false;
    const struct bos_query query = {bos_names_place(), name, .seconds = sidl_settings()->connect_seconds};
    if (!bos_name_find(&query, &entry, ex) || entry.life != BOS_ALIVE)
        sidl_raise(ex, "sidl.io.IOException", "a name that is published in %s is not found there.",
                   query.place);
    bos_name_free(&entry);
    bos_name_withdraw(claim);
    return !*ex;
}

__attribute__((constructor)) static void take_questions(void)
{
    sidl_loop_lock();
    sidl_channel_serve(SIDL_SERVICE_NAMES, bos_names_accept);
    sidl_loop_unlock();
}
