/* Makes a class ready at its first use: finds its implementation, builds its views, and runs its `load`. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "sidl/runtime/object/state.h"
#include "sidl/runtime/object/upcalls.h"

/* Never held while user code runs. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t load_ended = PTHREAD_COND_INITIALIZER;
/* Its address names the thread. */
static _Thread_local char this_thread;

static sidl_class_seeker *seek_class;

void sidl_set_class_seeker(sidl_class_seeker *seeker)
{
    seek_class = seeker;
}

/* NULL with no exception if there is none; `problem` may then tell why. */
static struct sidl_class *find_implementation(const char *name, const char **problem, sidl_BaseInterface *ex)
{
    struct sidl_class *implementation = sidl_class_by_name(name);
    if (implementation)
        return implementation;
    /* The stubs of these are in libsidl, so the linker may have seen no need for libprmi. */
    if (strncmp(name, "sidl.prmi.", strlen("sidl.prmi.")) == 0 && sidl_type_by_name(name))
        sidl_upcalls(ex);
    else
        *problem = seek_class(name, ex);
    return *ex ? NULL : sidl_class_by_name(name);
}

static struct sidl_class *implementation_of(const struct sidl_type *type, sidl_BaseInterface *ex)
{
    struct sidl_link *link = sidl_type_link(type, ex);
    if (!link)
        return NULL;
    struct sidl_class *implementation = __atomic_load_n(&link->implementation, __ATOMIC_ACQUIRE);
    if (implementation)
        return implementation;
    const char *problem = "";
    implementation = find_implementation(type->name, &problem, ex);
    if (implementation && implementation->type->link->first == link)
        return implementation;
    if (implementation) {
        sidl_raise_stale(ex, type->name);
        return NULL;
    }
    sidl_raise(
        ex, "sidl.NotImplementedException",
        "No implementation of %s was found%s%s%s. Link its _IOR, _Skel and _Impl files into the program, "
        "or name their library in a .scl file on SIDL_DLL_PATH.",
        type->name, *problem ? " (" : "", problem, *problem ? ")" : "");
    return NULL;
}

/* Where no copy of `seen_as` has stubs, nothing can call through the view, and it may have gaps. */
static void fill_view(const struct sidl_loaded_class *class, const struct sidl_type *seen_as,
                      sidl_function *view)
{
    sidl_view fallbacks = seen_as->link->fallbacks;
    if (!fallbacks)
        fallbacks = __atomic_load_n(&sidl_fallback_views[seen_as->link->slot], __ATOMIC_RELAXED);
    for (uint32_t i = 0; i < seen_as->method_count; i++) {
        const char *name = sidl_type_answer(class->implementation->type, seen_as, seen_as->methods[i].name);
        sidl_function function = sidl_class_answer(class, name, false).function;
        view[i] = function || !fallbacks ? function : fallbacks[i];
    }
}

void sidl_class_complete_view(const struct sidl_class *implementation, const struct sidl_type *seen_as)
{
    pthread_mutex_lock(&lock);
    const struct sidl_loaded_class *class = implementation->loaded;
    const size_t slot = seen_as->link->slot;
    if (class && slot < class->view_count && class->views[slot])
        fill_view(class, seen_as, (sidl_function *)class->views[slot]);
    pthread_mutex_unlock(&lock);
}

static struct sidl_loaded_class *build_views(struct sidl_class *implementation,
                                             const struct sidl_loaded_class *parent)
{
    const struct sidl_type *type = implementation->type;
    /* A type is registered after its ancestors, so its slot is the highest. */
    size_t view_count = type->link->slot + 1;
    size_t function_count = 0;
    for (uint32_t i = 0; i <= type->ancestor_count; i++)
        function_count += sidl_type_lineage(type, i)->method_count;
    struct sidl_loaded_class *class =
        calloc(1, sizeof *class + view_count * sizeof(sidl_view) + function_count * sizeof(sidl_function));
    if (!class)
        return NULL;
    class->implementation = implementation;
    class->parent = parent;
    class->depth = parent ? parent->depth + 1 : 0;
    class->view_count = view_count;

    sidl_function *view = (sidl_function *)(void *)&class->views[view_count];
    for (uint32_t i = 0; i <= type->ancestor_count; i++) {
        const struct sidl_type *seen_as = sidl_type_lineage(type, i);
        fill_view(class, seen_as, view);
        class->views[seen_as->link->slot] = view;
        view += seen_as->method_count;
    }
    return class;
}

static void run_load(struct sidl_loaded_class *class)
{
    struct sidl_class *implementation = class->implementation;
    implementation->inherited = class->parent ? class->parent->views : NULL;
    if (implementation->inherit)
        implementation->inherit();
    sidl_BaseInterface dropped = NULL;
    if (implementation->load)
        ((void (*)(sidl_BaseInterface *))implementation->load)(&dropped);
    sidl_release(dropped);

    pthread_mutex_lock(&lock);
    atomic_store(&class->loading_thread, NULL);
    pthread_cond_broadcast(&load_ended);
    pthread_mutex_unlock(&lock);
}

/* The first thread to come loads the class, and the others wait for it. NULL if memory ran out. */
static const struct sidl_loaded_class *load_once(struct sidl_class *implementation,
                                                 const struct sidl_loaded_class *parent)
{
    pthread_mutex_lock(&lock);
    struct sidl_loaded_class *class = implementation->loaded;
    if (class) {
        while (class->loading_thread && class->loading_thread != &this_thread)
            pthread_cond_wait(&load_ended, &lock);
        pthread_mutex_unlock(&lock);
        return class;
    }
    class = build_views(implementation, parent);
    if (class) {
        atomic_store(&class->loading_thread, &this_thread);
        __atomic_store_n(&implementation->loaded, class, __ATOMIC_RELEASE);
    }
    pthread_mutex_unlock(&lock);
    if (class)
        run_load(class);
    return class;
}

static const struct sidl_type *parent_class(const struct sidl_type *type)
{
    for (uint32_t i = 0; i < type->ancestor_count; i++)
        if (type->ancestors[i]->category == SIDL_CATEGORY_CLASS)
            return type->ancestors[i];
    return NULL;
}

const struct sidl_loaded_class *sidl_class_load(const struct sidl_type *type, sidl_BaseInterface *ex)
{
    struct sidl_class *implementation = implementation_of(type, ex);
    if (!implementation)
        return NULL;
    const struct sidl_loaded_class *class = __atomic_load_n(&implementation->loaded, __ATOMIC_ACQUIRE);
    if (class && !atomic_load(&class->loading_thread))
        return class;

    const struct sidl_type *parent_type = parent_class(implementation->type);
    const struct sidl_loaded_class *parent = parent_type ? sidl_class_load(parent_type, ex) : NULL;
    if (parent_type && !parent)
        return NULL;
    class = load_once(implementation, parent);
    if (!class)
        sidl_raise_memory(ex, "a class's table of methods");
    return class;
}

/* NULL after an exception, and if no typed function answers the method. */
static sidl_function load_static(const struct sidl_type *type, size_t index, sidl_BaseInterface *ex)
{
    *ex = NULL;
    if (type->category != SIDL_CATEGORY_CLASS) {
        sidl_raise(ex, "sidl.NotImplementedException",
                   "The static method %s.%s has no implementation that a stub can call. Only a class can "
                   "give it one.",
                   type->name, type->methods[index].name);
        return NULL;
    }
    const struct sidl_loaded_class *class = sidl_class_load(type, ex);
    if (!class)
        return NULL;
    /* Until `load` has ended, other threads' calls must go on coming here, to wait for it. */
    if (!atomic_load(&class->loading_thread))
        __atomic_store_n(&type->link->statics, class->views[type->link->slot], __ATOMIC_RELEASE);
    return sidl_class_answer(class, type->methods[index].name, false).function;
}

sidl_function sidl_call_static(const struct sidl_type *type, size_t index, void *const args[],
                               sidl_BaseInterface *ex)
{
    sidl_function function = load_static(type, index, ex);
    const struct sidl_loaded_class *class = function || *ex ? NULL : sidl_class_load(type, ex);
    if (class)
        sidl_class_call(class, NULL, &type->methods[index], args, SIDL_CALL_ANY, ex);
    return function;
}

sidl_function sidl_load_static(const struct sidl_type *type, size_t index, sidl_BaseInterface *ex)
{
    sidl_function function = load_static(type, index, ex);
    if (!function)
        sidl_raise(
            ex, "sidl.NotImplementedException",
            "The static method %s.%s has no compiled implementation, and these stubs can call no other. "
            "Generate them again with this sidlc.",
            type->name, type->methods[index].name);
    return function;
}

void *sidl_create_by_name(const char *name, sidl_BaseInterface *ex)
{
    *ex = NULL;
    const char *problem;
    const struct sidl_class *implementation = name ? find_implementation(name, &problem, ex) : NULL;
    return implementation ? sidl_create(implementation->type, NULL, ex) : NULL;
}

bool sidl_is_implemented(const struct sidl_type *type)
{
    sidl_BaseInterface thrown = NULL;
    const bool is_found = type && type->category == SIDL_CATEGORY_CLASS && implementation_of(type, &thrown);
    sidl_release(thrown);
    return is_found;
}

void sidl_set_static_hooks(const struct sidl_type *type, int on, sidl_BaseInterface *ex)
{
    *ex = NULL;
    if (type->category != SIDL_CATEGORY_CLASS)
        return;
    /* A class's stubs reach the static methods of its ancestors too. */
    for (const struct sidl_loaded_class *class = sidl_class_load(type, ex); class; class = class->parent)
        __atomic_store_n(&class->implementation->static_hooks, on != 0, __ATOMIC_RELAXED);
}
