/* The classes and interfaces that are in memory: their slots, their names and their ancestry. */
#include <pthread.h>
#include <string.h>

#include "sidl/runtime/object/state.h"

enum { MAX_TYPES = 1 << 17, BUCKET_COUNT = 1024 };

/* It never moves, so a proxy can be cast to a type that is loaded later. Pages cost nothing until used. */
sidl_view sidl_fallback_views[MAX_TYPES];

/* Registering runs before main and cannot report a failure, so the table allocates nothing: its chains run
 * through the types' links. It only grows, so readers need no lock. */
static struct {
    pthread_mutex_t lock;
    size_t slot_count;
    uint64_t clock;
    _Atomic(const struct sidl_type *) buckets[BUCKET_COUNT];
} types = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* By slot, the clock when the type was registered or last preferred. */
static _Atomic uint64_t preferred_at[MAX_TYPES];

static _Atomic(const struct sidl_type *) *bucket_of(const char *name)
{
    uint32_t hash = 2166136261U; /* FNV-1a */
    for (; *name; name++)
        hash = (hash ^ (unsigned char)*name) * 16777619U;
    return &types.buckets[hash % BUCKET_COUNT];
}

static const struct sidl_type *first_named(const struct sidl_type *chain, const char *name)
{
    while (chain && strcmp(chain->name, name) != 0)
        chain = chain->link->next;
    return chain;
}

static struct sidl_class *implementation_of(const struct sidl_type *type)
{
    return __atomic_load_n(&type->link->implementation, __ATOMIC_ACQUIRE);
}

static const struct sidl_type *latest_named(const char *name, bool is_implemented)
{
    const struct sidl_type *latest = NULL;
    for (const struct sidl_type *type = name ? first_named(atomic_load(bucket_of(name)), name) : NULL; type;
         type = first_named(type->link->next, name))
        if ((!is_implemented || implementation_of(type)) &&
            (!latest || preferred_at[type->link->slot] > preferred_at[latest->link->slot]))
            latest = type;
    return latest;
}

const struct sidl_type *sidl_type_by_name(const char *name)
{
    return latest_named(name, false);
}

static bool is_defined(const struct sidl_type *type)
{
    return type->methods && !type->link->fallbacks;
}

/* Whether a view made for one copy of a type suits the other. Their ancestors are registered. */
static bool same_declaration(const struct sidl_type *one, const struct sidl_type *other)
{
    if (one->method_count != other->method_count || one->ancestor_count != other->ancestor_count)
        return false;
    for (uint32_t i = 0; i < one->method_count; i++)
        if (strcmp(one->methods[i].name, other->methods[i].name) != 0 ||
            strcmp(one->methods[i].signature, other->methods[i].signature) != 0)
            return false;
    for (uint32_t i = 0; i < one->ancestor_count; i++)
        if (one->ancestors[i]->link->first != other->ancestors[i]->link->first)
            return false;
    return true;
}

/* A type that was defined at run time has no fallbacks, until a copy with stubs brings them. */
static void supply_fallbacks(const struct sidl_type *stubs)
{
    __atomic_store_n(&sidl_fallback_views[stubs->link->slot], stubs->link->fallbacks, __ATOMIC_RELAXED);
    for (size_t i = 0; i < BUCKET_COUNT; i++)
        for (const struct sidl_type *type = atomic_load(&types.buckets[i]); type; type = type->link->next)
            if (type->link->implementation)
                sidl_class_complete_view(type->link->implementation, stubs);
}

static bool register_locked(const struct sidl_type *type)
{
    struct sidl_link *link = type->link;
    if (link->first)
        return true;
    for (uint32_t i = 0; i < type->ancestor_count; i++)
        if (!register_locked(type->ancestors[i]))
            return false;

    const struct sidl_type *earlier = first_named(atomic_load(bucket_of(type->name)), type->name);
    /* A type that is defined anew may differ where signatures do not tell, as in its structs and layouts. */
    while (earlier && ((is_defined(earlier) && is_defined(type)) || !same_declaration(earlier, type)))
        earlier = first_named(earlier->link->next, type->name);
    if (earlier) {
        link->slot = earlier->link->slot;
        if (link->fallbacks && !sidl_fallback_views[link->slot])
            supply_fallbacks(type);
        __atomic_store_n(&link->first, earlier->link, __ATOMIC_RELEASE);
        return true;
    }
    if (types.slot_count == MAX_TYPES)
        return false;
    link->slot = types.slot_count++;
    preferred_at[link->slot] = ++types.clock;
    sidl_fallback_views[link->slot] = link->fallbacks;
    link->next = atomic_load(bucket_of(type->name));
    __atomic_store_n(&link->first, link, __ATOMIC_RELEASE);
    atomic_store(bucket_of(type->name), type);
    return true;
}

void sidl_register_type(const struct sidl_type *type)
{
    pthread_mutex_lock(&types.lock);
    register_locked(type);
    pthread_mutex_unlock(&types.lock);
}

void sidl_prefer_type(const struct sidl_type *type)
{
    pthread_mutex_lock(&types.lock);
    if (register_locked(type))
        preferred_at[type->link->slot] = ++types.clock;
    pthread_mutex_unlock(&types.lock);
}

void sidl_register_class(struct sidl_class *implementation)
{
    pthread_mutex_lock(&types.lock);
    if (register_locked(implementation->type)) {
        struct sidl_link *first = implementation->type->link->first;
        if (!first->implementation)
            __atomic_store_n(&first->implementation, implementation, __ATOMIC_RELEASE);
    }
    pthread_mutex_unlock(&types.lock);
}

struct sidl_link *sidl_type_link(const struct sidl_type *type, sidl_BaseInterface *ex)
{
    if (!type->link) {
        sidl_raise(ex, "sidl.PreViolation",
                   "This descriptor of %s is a server's, or was never given to sidl_define_type, so it "
                   "cannot be used here.",
                   type->name);
        return NULL;
    }
    struct sidl_link *first = __atomic_load_n(&type->link->first, __ATOMIC_ACQUIRE);
    if (first)
        return first;
    /* Someone's constructor has run before the type's. */
    sidl_register_type(type);
    first = __atomic_load_n(&type->link->first, __ATOMIC_ACQUIRE);
    if (!first)
        sidl_raise(ex, "sidl.MemAllocException",
                   "%s cannot be used: a process can hold at most %d SIDL types.", type->name, MAX_TYPES);
    return first;
}

struct sidl_class *sidl_class_by_name(const char *name)
{
    const struct sidl_type *type = latest_named(name, true);
    return type ? implementation_of(type) : NULL;
}

void sidl_classes_visit(void (*visit)(const char *name))
{
    for (size_t i = 0; i < BUCKET_COUNT; i++)
        for (const struct sidl_type *type = atomic_load(&types.buckets[i]); type; type = type->link->next)
            if (implementation_of(type))
                visit(type->name);
}

void sidl_raise_stale(sidl_BaseInterface *ex, const char *type_name)
{
    sidl_raise(ex, "sidl.CastException",
               "The stubs of %s and the implementation were generated from different declarations. Generate "
               "both from the same SIDL files, and compile them again.",
               type_name);
}

bool sidl_type_is(const struct sidl_type *type, const char *name)
{
    if (!name)
        return false;
    for (uint32_t i = 0; i < type->ancestor_count; i++)
        if (strcmp(type->ancestors[i]->name, name) == 0)
            return true;
    return strcmp(type->name, name) == 0;
}

const char *sidl_type_answer(const struct sidl_type *type, const struct sidl_type *ancestor, const char *name)
{
    for (uint32_t i = 0; i < type->rename_count; i++) {
        const struct sidl_rename *rename = &type->renames[i];
        if (strcmp(rename->name, name) == 0 && strcmp(rename->ancestor->name, ancestor->name) == 0)
            return rename->new_name;
    }
    return name;
}

const struct sidl_method *sidl_type_own_method(const struct sidl_type *type, const char *name)
{
    for (uint32_t i = 0; i < type->method_count; i++)
        if (type->methods[i].name[0] == name[0] && strcmp(type->methods[i].name, name) == 0)
            return &type->methods[i];
    return NULL;
}

const char *sidl_type_answer_method(const struct sidl_type *type, const struct sidl_method *method)
{
    const struct sidl_type *declarer = NULL;
    for (uint32_t i = 0; i <= type->ancestor_count; i++) {
        const struct sidl_type *each = sidl_type_lineage(type, i);
        const struct sidl_method *own = sidl_type_own_method(each, method->name);
        /* Only the address tells two ancestors' equal methods apart, which matters if one is renamed. */
        if (own == method || (own && !declarer && strcmp(own->signature, method->signature) == 0))
            declarer = each;
        if (declarer && type->rename_count == 0)
            break;
    }
    return declarer ? sidl_type_answer(type, declarer, method->name) : NULL;
}

/* One that the type has renamed counts only if no other has the name. */
static const struct sidl_method *inherited_method(const struct sidl_type *type, enum sidl_category category,
                                                  const char *name)
{
    const struct sidl_method *renamed = NULL;
    for (uint32_t i = 0; i < type->ancestor_count; i++) {
        const struct sidl_type *ancestor = type->ancestors[i];
        const struct sidl_method *method =
            ancestor->category == category ? sidl_type_own_method(ancestor, name) : NULL;
        if (method && strcmp(sidl_type_answer(type, ancestor, name), name) == 0)
            return method;
        renamed = renamed ? renamed : method;
    }
    return renamed;
}

const struct sidl_method *sidl_type_method(const struct sidl_type *type, const char *name)
{
    if (!name)
        return NULL;
    /* Classes come first: the declaration that is implemented has the layouts that count. */
    const struct sidl_method *method = sidl_type_own_method(type, name);
    if (!method)
        method = inherited_method(type, SIDL_CATEGORY_CLASS, name);
    if (!method)
        method = inherited_method(type, SIDL_CATEGORY_INTERFACE, name);
    if (!method && strcmp(name, sidl_set_hooks_method.name) == 0)
        method = &sidl_set_hooks_method;
    return method;
}
