/* What a published name means: who may take it, and who can reach its server. */
#include "bos/names/names.h"

#include <limits.h>
#include <unistd.h>

#include "bos/names/file.h"
#include "bos/names/format.h"
#include "sidl/runtime/base/process.h"
#include "sidl/runtime/object/raise.h"

enum { NAME_LIMIT = 200 };

static bool is_name(const char *name)
{
    return name && bos_name_is_field(name) && name[0] != '.' && !strchr(name, '/') &&
           strlen(name) <= NAME_LIMIT;
}

bool bos_name_check(const char *name, sidl_BaseInterface *ex)
{
    if (is_name(name))
        return true;
    sidl_raise(
        ex, "sidl.rmi.MalformedURLException",
        "'%.*s' cannot be a name: a name has 1 to %d bytes, no '/' and no control character, and does not "
        "begin with '.'.",
        NAME_LIMIT, name ? name : "", NAME_LIMIT);
    return false;
}

/* False if the holder has gone meanwhile. */
static bool raise_taken(const char *name, sidl_BaseInterface *ex)
{
    struct bos_name holder;
    sidl_BaseInterface unreadable = NULL;
    if (bos_file_read(name, &holder, &unreadable) && holder.alive)
        sidl_raise(ex, "sidl.rmi.BindException",
                   "the name '%s' in %s is held by process %ld on %s (%s at %s). Stop that server, or choose "
                   "another name or PRMI_NAMES.",
                   name, bos_names_folder(), holder.pid, holder.hosts[0], holder.type, holder.urls[0]);
    else if (unreadable)
        sidl_raise(ex, "sidl.rmi.BindException",
                   "the name '%s' in %s is held by a live process whose file is damaged.", name,
                   bos_names_folder());
    sidl_release(unreadable);
    bos_name_free(&holder);
    return *ex != NULL;
}

struct bos_claim *bos_name_claim(const char *name, const char *type, int32_t ranks, char *const urls[],
                                 char *const hosts[], sidl_BaseInterface *ex)
{
    if (!bos_name_check(name, ex))
        return NULL;
    const struct bos_name entry = {.name = (char *)name,
                                   .type = (char *)type,
                                   .ranks = ranks,
                                   .urls = (char **)urls,
                                   .hosts = (char **)hosts};
    bos_files_sweep();
    struct bos_claim *claim;
    do
        claim = bos_file_claim(name, &entry, ex);
    while (!claim && !*ex && !raise_taken(name, ex));
    return claim;
}

bool bos_name_inspect(const char *name, struct bos_name *entry, sidl_BaseInterface *ex)
{
    *entry = (struct bos_name){0};
    return bos_name_check(name, ex) && bos_file_read(name, entry, ex);
}

static bool is_loopback(const char *url)
{
    static const char *const loopbacks[] = {"://127.", "://localhost:", "://[::1]"};
    const char *host = strstr(url, "://");
    for (size_t i = 0; host && i < sizeof loopbacks / sizeof *loopbacks; i++)
        if (strncmp(host, loopbacks[i], strlen(loopbacks[i])) == 0)
            return true;
    return false;
}

static bool is_elsewhere(const struct bos_name *entry)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    const uint64_t network = sidl_place("net");
    return strcmp(host, entry->hosts[0]) != 0 || (network && entry->network && network != entry->network);
}

bool bos_name_read(const char *name, struct bos_name *entry, sidl_BaseInterface *ex)
{
    if (!bos_name_inspect(name, entry, ex))
        return false;
    if (entry->alive && is_loopback(entry->urls[0]) && is_elsewhere(entry))
        sidl_raise(ex, "sidl.rmi.NoRouteToHostException",
                   "the server of '%s' runs on another host (%s) and listens only on its loopback interface. "
                   "Start it with PRMI_LISTEN set to an interface or address that this host can reach.",
                   name, entry->hosts[0]);
    else if (entry->alive)
        return true;
    bos_name_free(entry);
    return false;
}

void bos_names_list(void (*visit)(const char *name, void *context), void *context, sidl_BaseInterface *ex)
{
    bos_files_list(is_name, visit, context, ex);
}
