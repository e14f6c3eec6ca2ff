/* sidl.DLL: one shared library, named by a URI. */
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sidl/runtime/loader/loader.h"
#include "sidl/runtime/object/object.h"
#include "sidl/runtime/object/text.h"
#include "sidl_DLL_Impl.h"
#include "sidl_String.h"

struct sidl_DLL__data {
    void *handle;
    char *uri;
    bool global, lazy;
};

static const char PROGRAM[] = "main:";

/* What a libtool .la file says of its shared library. */
struct archive {
    char name[1024], folder[1024];
};

static bool read_archive(const char *path, struct archive *archive)
{
    FILE *file = fopen(path, "re");
    if (!file) {
        sidl_loader_set_problem("%s: %m", path);
        return false;
    }
    char line[2048];
    while (fgets(line, sizeof line, file)) {
        if (sscanf(line, "dlname='%1023[^']", archive->name) != 1)
            (void)sscanf(line, "libdir='%1023[^']", archive->folder);
    }
    fclose(file);
    if (!archive->name[0])
        sidl_loader_set_problem("%s names no shared library; link it with -rpath", path);
    return archive->name[0];
}

static void *open_file(const char *path, int flags)
{
    void *handle = dlopen(path, flags);
    if (!handle)
        sidl_loader_set_problem("%s", dlerror());
    return handle;
}

/* The library is in .libs before it is installed, and afterwards beside the .la file or in its libdir. */
static void *open_archive(const char *path, int flags)
{
    struct archive archive = {0};
    if (!read_archive(path, &archive))
        return NULL;
    const char *slash = strrchr(path, '/');
    const int length = slash ? (int)(slash - path) : 1;
    const char *folder = slash ? path : ".";
    char file[PATH_MAX];
    snprintf(file, sizeof file, "%.*s/.libs/%s", length, folder, archive.name);
    if (access(file, F_OK) != 0)
        snprintf(file, sizeof file, "%.*s/%s", length, folder, archive.name);
    if (access(file, F_OK) != 0 && archive.folder[0])
        snprintf(file, sizeof file, "%s/%s", archive.folder, archive.name);
    return open_file(file, flags);
}

/* `uri` has its scheme. */
static void *open_uri(const char *uri, int flags)
{
    if (strcmp(uri, PROGRAM) == 0)
        return open_file(NULL, flags);
    const char *rest = strchr(uri, ':') + 1;
    char file[PATH_MAX];
    if (sidl_String_startsWith(uri, "lib:")) {
        snprintf(file, sizeof file, "lib%s.so", rest);
        return open_file(file, flags);
    }
    if (sidl_String_endsWith(rest, ".la"))
        return open_archive(rest, flags);
    /* dlopen would not look for a bare name in the current folder, and would take "" for the program. */
    const bool here = !strchr(rest, '/') && (!*rest || access(rest, F_OK) == 0);
    snprintf(file, sizeof file, "%s%s", here ? "./" : "", rest);
    return open_file(file, flags);
}

bool sidl_uri_has_scheme(const char *uri)
{
    return strcmp(uri, PROGRAM) == 0 || sidl_String_startsWith(uri, "lib:") ||
           sidl_String_startsWith(uri, "file:");
}

void impl_sidl_DLL__ctor(sidl_DLL self, sidl_BaseInterface *ex)
{
    sidl_DLL__set_data(self, sidl_allocate(sizeof(struct sidl_DLL__data), "a library", ex));
}

void impl_sidl_DLL_unloadLibrary(sidl_DLL self, sidl_BaseInterface *ex)
{
    *ex = NULL;
    struct sidl_DLL__data *data = sidl_DLL__get_data(self);
    if (!data->handle)
        return;
    dlclose(data->handle);
    free(data->uri);
    *data = (struct sidl_DLL__data){0};
}

void impl_sidl_DLL__dtor(sidl_DLL self, sidl_BaseInterface *ex)
{
    impl_sidl_DLL_unloadLibrary(self, ex);
    free(sidl_DLL__get_data(self));
}

sidl_bool impl_sidl_DLL_loadLibrary(sidl_DLL self, const char *uri, sidl_bool global, sidl_bool lazy,
                                    sidl_BaseInterface *ex)
{
    impl_sidl_DLL_unloadLibrary(self, ex);
    char *full = uri ? sidl_String_concat2_ex(sidl_uri_has_scheme(uri) ? "" : "file:", uri, ex) : NULL;
    if (!full)
        return FALSE;
    /* The code stays mapped, because its types are registered for good and its objects may live on. */
    void *handle =
        open_uri(full, RTLD_NODELETE | (global ? RTLD_GLOBAL : RTLD_LOCAL) | (lazy ? RTLD_LAZY : RTLD_NOW));
    if (!handle) {
        free(full);
        return FALSE;
    }
    *sidl_DLL__get_data(self) = (struct sidl_DLL__data){handle, full, global, lazy};
    return TRUE;
}

char *impl_sidl_DLL_getName(sidl_DLL self, sidl_BaseInterface *ex)
{
    return sidl_String_strdup_ex(sidl_DLL__get_data(self)->uri, ex);
}

sidl_bool impl_sidl_DLL_isGlobal(sidl_DLL self, sidl_BaseInterface *ex)
{
    *ex = NULL;
    return sidl_DLL__get_data(self)->global;
}

sidl_bool impl_sidl_DLL_isLazy(sidl_DLL self, sidl_BaseInterface *ex)
{
    *ex = NULL;
    return sidl_DLL__get_data(self)->lazy;
}

void *impl_sidl_DLL_lookupSymbol(sidl_DLL self, const char *symbol, sidl_BaseInterface *ex)
{
    *ex = NULL;
    void *handle = sidl_DLL__get_data(self)->handle;
    return handle && symbol ? dlsym(handle, symbol) : NULL;
}

char *sidl_class_symbol(const char *class_name, sidl_BaseInterface *ex)
{
    char *symbol = sidl_String_concat2_ex(class_name, "__set_epv", ex);
    sidl_String_replace(symbol, '.', '_');
    return symbol;
}

static bool implements(sidl_DLL self, const char *class_name, sidl_BaseInterface *ex)
{
    /* A program's own symbols are seldom exported. */
    if (sidl_String_equals(sidl_DLL__get_data(self)->uri, PROGRAM))
        return sidl_class_by_name(class_name) != NULL;
    char *symbol = sidl_class_symbol(class_name, ex);
    const bool found = symbol && impl_sidl_DLL_lookupSymbol(self, symbol, ex);
    free(symbol);
    return found;
}

sidl_BaseClass impl_sidl_DLL_createClass(sidl_DLL self, const char *class_name, sidl_BaseInterface *ex)
{
    *ex = NULL;
    return class_name && implements(self, class_name, ex) ? sidl_create_by_name(class_name, ex) : NULL;
}
