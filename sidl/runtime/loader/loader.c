/* sidl.Loader: the process's finder, and the libraries that it keeps. */
#include "sidl/runtime/loader/loader.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "sidl/runtime/base/buffer.h"
#include "sidl/runtime/object/object.h"
#include "sidl_DFinder.h"
#include "sidl_DLL.h"
#include "sidl_Loader_Impl.h"
#include "sidl_String.h"

/* Finders and libraries may be a user's subclasses, so no method is called with the lock. */
static struct {
    pthread_mutex_t lock;
    sidl_Finder finder;
    struct sidl_buffer libraries; /* of sidl_DLL, oldest first */
} loader = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* Each thread's is on the heap: a process has little thread-local room for the libraries that it opens late.
 */
enum { PROBLEM_SIZE = 512 };
static pthread_key_t problem_key;
static bool has_problem_key;

static void make_problem_key(void)
{
    has_problem_key = pthread_key_create(&problem_key, free) == 0;
}

/* NULL if this thread has had none. */
static char *own_problem(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_problem_key);
    return has_problem_key ? pthread_getspecific(problem_key) : NULL;
}

const char *sidl_loader_problem(void)
{
    const char *problem = own_problem();
    return problem ? problem : "";
}

void sidl_loader_set_problem(const char *format, ...)
{
    char *problem = own_problem();
    if (!problem) {
        problem = has_problem_key ? malloc(PROBLEM_SIZE) : NULL;
        if (!problem || pthread_setspecific(problem_key, problem) != 0) {
            free(problem);
            return;
        }
    }
    va_list values;
    va_start(values, format);
    vsnprintf(problem, PROBLEM_SIZE, format, values);
    va_end(values);
}

/* A new reference, or NULL past the end. */
static sidl_DLL kept_library(size_t index)
{
    pthread_mutex_lock(&loader.lock);
    const sidl_DLL *libraries = (const void *)loader.libraries.data;
    sidl_DLL library =
        index < loader.libraries.size / sizeof(sidl_DLL) ? sidl_retain(libraries[index]) : NULL;
    pthread_mutex_unlock(&loader.lock);
    return library;
}

void impl_sidl_Loader_addDLL(sidl_DLL library, sidl_BaseInterface *ex)
{
    *ex = NULL;
    if (!library)
        return;
    pthread_mutex_lock(&loader.lock);
    sidl_DLL *place = sidl_buffer_extend(&loader.libraries, sizeof library);
    if (place)
        *place = sidl_retain(library);
    loader.libraries.failed = false;
    pthread_mutex_unlock(&loader.lock);
    if (!place)
        sidl_raise_memory(ex, "the list of libraries");
}

void impl_sidl_Loader_unloadLibraries(sidl_BaseInterface *ex)
{
    *ex = NULL;
    pthread_mutex_lock(&loader.lock);
    struct sidl_buffer kept = loader.libraries;
    loader.libraries = (struct sidl_buffer){0};
    pthread_mutex_unlock(&loader.lock);
    sidl_release_all(&kept);
}

static bool is_loaded_as(sidl_DLL library, const char *uri, bool global, bool lazy, sidl_BaseInterface *ex)
{
    char *name = sidl_DLL_getName(library, ex);
    if (*ex)
        return false;
    const bool bare = !sidl_uri_has_scheme(uri) && sidl_String_startsWith(name, "file:");
    const bool same = sidl_String_equals(bare ? name + strlen("file:") : name, uri);
    free(name);
    return same && !sidl_DLL_isGlobal(library, ex) == !global && !*ex &&
           !sidl_DLL_isLazy(library, ex) == !lazy && !*ex;
}

sidl_DLL impl_sidl_Loader_loadLibrary(const char *uri, sidl_bool global, sidl_bool lazy,
                                      sidl_BaseInterface *ex)
{
    *ex = NULL;
    if (!uri)
        return NULL;
    sidl_DLL library;
    for (size_t i = 0; !*ex && (library = kept_library(i)); i++) {
        if (is_loaded_as(library, uri, global, lazy, ex))
            return library;
        sidl_release(library);
    }
    library = *ex ? NULL : sidl_DLL__create(ex);
    if (library && sidl_DLL_loadLibrary(library, uri, global, lazy, ex)) {
        impl_sidl_Loader_addDLL(library, ex);
        if (!*ex)
            return library;
    }
    sidl_release(library);
    return NULL;
}

void impl_sidl_Loader_setFinder(sidl_Finder finder, sidl_BaseInterface *ex)
{
    *ex = NULL;
    pthread_mutex_lock(&loader.lock);
    sidl_Finder old = loader.finder;
    loader.finder = sidl_retain(finder);
    pthread_mutex_unlock(&loader.lock);
    sidl_release(old);
}

/* A new reference to the finder; `fresh`, which may be NULL, becomes the finder if there is none. */
static sidl_Finder finder_or(sidl_DFinder fresh)
{
    pthread_mutex_lock(&loader.lock);
    if (!loader.finder)
        loader.finder = sidl_retain(fresh);
    sidl_Finder finder = sidl_retain(loader.finder);
    pthread_mutex_unlock(&loader.lock);
    return finder;
}

sidl_Finder impl_sidl_Loader_getFinder(sidl_BaseInterface *ex)
{
    *ex = NULL;
    sidl_Finder finder = finder_or(NULL);
    if (finder)
        return finder;
    sidl_DFinder fresh = sidl_DFinder__create(ex);
    finder = fresh ? finder_or(fresh) : NULL;
    sidl_release(fresh);
    return finder;
}

sidl_DLL impl_sidl_Loader_findLibrary(const char *class_name, const char *target, enum sidl_Scope__enum scope,
                                      enum sidl_Resolve__enum resolve, sidl_BaseInterface *ex)
{
    sidl_Finder finder = impl_sidl_Loader_getFinder(ex);
    sidl_DLL library =
        finder ? sidl_Finder_findLibrary(finder, class_name, target, scope, resolve, ex) : NULL;
    sidl_release(finder);
    return *ex ? NULL : library;
}

void impl_sidl_Loader_setSearchPath(const char *path, sidl_BaseInterface *ex)
{
    sidl_Finder finder = impl_sidl_Loader_getFinder(ex);
    if (finder)
        sidl_Finder_setSearchPath(finder, path, ex);
    sidl_release(finder);
}

char *impl_sidl_Loader_getSearchPath(sidl_BaseInterface *ex)
{
    sidl_Finder finder = impl_sidl_Loader_getFinder(ex);
    char *path = finder ? sidl_Finder_getSearchPath(finder, ex) : NULL;
    sidl_release(finder);
    return path;
}

void impl_sidl_Loader_addSearchPath(const char *entry, sidl_BaseInterface *ex)
{
    sidl_Finder finder = impl_sidl_Loader_getFinder(ex);
    if (finder)
        sidl_Finder_addSearchPath(finder, entry, ex);
    sidl_release(finder);
}

/* Takes the reference to the library. */
static void *look_in(sidl_DLL library, const char *symbol)
{
    sidl_BaseInterface failure = NULL;
    void *address = sidl_DLL_lookupSymbol(library, symbol, &failure);
    sidl_release(library);
    sidl_release(failure);
    return failure ? NULL : address;
}

/* Looks in the program, then in the kept libraries, then in the one that the finder names. */
static void *find_symbol(const char *class_name, const char *symbol)
{
    void *address = dlsym(RTLD_DEFAULT, symbol);
    sidl_DLL library;
    for (size_t i = 0; !address && (library = kept_library(i)); i++)
        address = look_in(library, symbol);
    if (address)
        return address;

    sidl_BaseInterface failure = NULL;
    library = impl_sidl_Loader_findLibrary(class_name, "ior/impl", sidl_Scope_SCLSCOPE,
                                           sidl_Resolve_SCLRESOLVE, &failure);
    if (failure)
        sidl_loader_set_problem("the loader's finder threw %s", sidl_object_type(failure)->name);
    sidl_release(failure);
    address = library ? look_in(library, symbol) : NULL;
    if (library && !address)
        sidl_loader_set_problem("the library that is listed for it lacks the symbol %s", symbol);
    return address;
}

static const char *seek_class(const char *name, sidl_BaseInterface *ex)
{
    if (own_problem())
        *own_problem() = '\0';
    char *symbol = sidl_class_symbol(name, ex);
    sidl_function register_class = symbol ? (sidl_function)find_symbol(name, symbol) : NULL;
    free(symbol);
    if (register_class)
        register_class();
    return sidl_loader_problem();
}

SIDL_AT_LOAD static void register_class_seeker(void)
{
    sidl_set_class_seeker(seek_class);
}
