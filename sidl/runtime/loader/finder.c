/* sidl.DFinder: finds a class's library through the .scl files of a search path. */
#include <pthread.h>
#include <stdlib.h>

#include "sidl/runtime/loader/scl.h"
#include "sidl/runtime/object/text.h"
#include "sidl_DFinder_Impl.h"
#include "sidl_Loader.h"
#include "sidl_String.h"

struct sidl_DFinder__data {
    pthread_mutex_t lock;
    char *path; /* NULL until it is set: SIDL_DLL_PATH then counts */
};

struct search {
    enum sidl_Scope__enum scope;
    enum sidl_Resolve__enum resolve;
    sidl_DLL library;
    sidl_BaseInterface *ex;
};

void impl_sidl_DFinder__ctor(sidl_DFinder self, sidl_BaseInterface *ex)
{
    struct sidl_DFinder__data *data = sidl_allocate(sizeof *data, "a finder", ex);
    if (data)
        pthread_mutex_init(&data->lock, NULL);
    sidl_DFinder__set_data(self, data);
}

void impl_sidl_DFinder__dtor(sidl_DFinder self, sidl_BaseInterface *ex)
{
    *ex = NULL;
    struct sidl_DFinder__data *data = sidl_DFinder__get_data(self);
    pthread_mutex_destroy(&data->lock);
    free(data->path);
    free(data);
}

static const char *search_path(const struct sidl_DFinder__data *data)
{
    const char *path = data->path ? data->path : secure_getenv("SIDL_DLL_PATH");
    return path ? path : "";
}

void impl_sidl_DFinder_setSearchPath(sidl_DFinder self, const char *path, sidl_BaseInterface *ex)
{
    struct sidl_DFinder__data *data = sidl_DFinder__get_data(self);
    pthread_mutex_lock(&data->lock);
    sidl_replace_text(&data->path, path, ex);
    pthread_mutex_unlock(&data->lock);
}

char *impl_sidl_DFinder_getSearchPath(sidl_DFinder self, sidl_BaseInterface *ex)
{
    struct sidl_DFinder__data *data = sidl_DFinder__get_data(self);
    pthread_mutex_lock(&data->lock);
    char *path = sidl_String_strdup_ex(search_path(data), ex);
    pthread_mutex_unlock(&data->lock);
    return path;
}

void impl_sidl_DFinder_addSearchPath(sidl_DFinder self, const char *entry, sidl_BaseInterface *ex)
{
    *ex = NULL;
    if (!entry || !*entry)
        return;
    struct sidl_DFinder__data *data = sidl_DFinder__get_data(self);
    pthread_mutex_lock(&data->lock);
    const char *rest = search_path(data);
    char *path = sidl_String_concat3_ex(entry, *rest ? ";" : "", rest, ex);
    if (path) {
        free(data->path);
        data->path = path;
    }
    pthread_mutex_unlock(&data->lock);
}

static bool load(void *context, const char *uri, bool global, bool lazy)
{
    struct search *search = context;
    if (search->scope != sidl_Scope_SCLSCOPE)
        global = search->scope == sidl_Scope_GLOBAL;
    if (search->resolve != sidl_Resolve_SCLRESOLVE)
        lazy = search->resolve == sidl_Resolve_LAZY;
    search->library = sidl_Loader_loadLibrary(uri, global, lazy, search->ex);
    return search->library || *search->ex;
}

sidl_DLL impl_sidl_DFinder_findLibrary(sidl_DFinder self, const char *class_name, const char *target,
                                       enum sidl_Scope__enum scope, enum sidl_Resolve__enum resolve,
                                       sidl_BaseInterface *ex)
{
    struct search search = {.scope = scope, .resolve = resolve, .ex = ex};
    char *path = sidl_DFinder_getSearchPath(self, ex);
    if (*ex)
        return NULL;
    if (path && class_name && target)
        sidl_scl_search(path, &(struct sidl_scl_query){class_name, target, load, &search});
    free(path);
    return search.library;
}
