/* The ids of this process's objects, the counts that peers own on them, and sidl.rmi.InstanceRegistry. */
#include "sidl/runtime/rmi/instances.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#define HASH_NONFATAL_OOM 1
#include <uthash.h>
#include <utlist.h>

#include "sidl/runtime/object/object.h"
#include "sidl/runtime/object/raise.h"
#include "sidl/runtime/object/upcalls.h"
#include "sidl_rmi_InstanceRegistry_Impl.h"

struct id {
    UT_hash_handle hh;
    struct entry *entry;
    struct id *next; /* of the same object */
    char text[];
};

/* It hangs on its object. */
struct entry {
    void *object;
    struct id *ids; /* the latest first */
    size_t loose, pinned;
};

struct holding {
    UT_hash_handle hh;
    void *object;
    size_t owned, offered;
};

struct sidl_holder {
    struct holding *holdings;
};

static struct {
    pthread_mutex_t lock;
    struct id *ids;
    uint64_t last_number;
} registry = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void remove_id(struct id *id)
{
    HASH_DEL(registry.ids, id);
    LL_DELETE(id->entry->ids, id);
    free(id);
}

static void forget(void *data)
{
    struct entry *entry = data;
    pthread_mutex_lock(&registry.lock);
    for (struct id *id = entry->ids, *next; id && registry.ids; id = next) {
        next = id->next;
        HASH_DEL(registry.ids, id);
        free(id);
    }
    pthread_mutex_unlock(&registry.lock);
    free(entry);
}

static struct entry *entry_of(void *object)
{
    struct entry *entry = sidl_attached(object, &registry);
    if (entry)
        return entry;
    entry = calloc(1, sizeof *entry);
    if (entry && sidl_attach(object, &registry, entry, forget)) {
        entry->object = sidl_local_behind(object);
        return entry;
    }
    free(entry);
    return NULL;
}

static struct id *find_id(const char *text)
{
    struct id *id = NULL;
    if (text)
        HASH_FIND_STR(registry.ids, text, id);
    return id;
}

/* As Babel counts: in base 62, the least significant digit first, four digits at least. */
static void spell_next_number(char *to)
{
    static const char digits[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    uint64_t number = ++registry.last_number;
    for (int place = 0; place < 4 || number > 0; place++, number /= sizeof digits - 1)
        *to++ = digits[number % (sizeof digits - 1)];
    *to = '\0';
}

/* The wanted id, or that with a number behind it. */
static struct id *add_id(struct entry *entry, const char *wanted)
{
    enum { NUMBER_SIZE = 12 };
    struct id *id = calloc(1, sizeof *id + strlen(wanted) + NUMBER_SIZE);
    if (!id)
        return NULL;
    char *end = stpcpy(id->text, wanted);
    while (!*id->text || find_id(id->text))
        spell_next_number(end);
    HASH_ADD_KEYPTR(hh, registry.ids, id->text, strlen(id->text), id);
    if (!id->hh.tbl) {
        free(id);
        return NULL;
    }
    id->entry = entry;
    LL_PREPEND(entry->ids, id);
    return id;
}

static char *register_as(void *object, const char *wanted)
{
    pthread_mutex_lock(&registry.lock);
    struct entry *entry = entry_of(object);
    struct id *id = wanted ? find_id(wanted) : entry ? entry->ids : NULL;
    if (entry && (!id || id->entry != entry))
        id = add_id(entry, wanted ? wanted : "");
    char *text = entry && id ? strdup(id->text) : NULL;
    pthread_mutex_unlock(&registry.lock);
    return text;
}

char *sidl_instance_id(void *object)
{
    return register_as(object, NULL);
}

static void *find_object(const char *text, bool remove)
{
    pthread_mutex_lock(&registry.lock);
    struct id *id = find_id(text);
    void *object = id ? sidl_try_retain(id->entry->object) : NULL;
    if (id && remove)
        remove_id(id);
    pthread_mutex_unlock(&registry.lock);
    return object;
}

void *sidl_instance_find(const char *id)
{
    return find_object(id, false);
}

struct sidl_holder *sidl_holder_create(void)
{
    return calloc(1, sizeof(struct sidl_holder));
}

void sidl_holder_close(struct sidl_holder *holder)
{
    struct holding *holding = holder->holdings;
    HASH_CLEAR(hh, holder->holdings);
    for (struct holding *next; holding; holding = next) {
        next = holding->hh.next;
        for (size_t count = holding->owned + holding->offered; count > 0; count--)
            sidl_release(holding->object);
        free(holding);
    }
    free(holder);
}

static struct holding *holding_of(struct sidl_holder *holder, void *object)
{
    struct holding *holding;
    HASH_FIND_PTR(holder->holdings, &object, holding);
    if (holding || !(holding = calloc(1, sizeof *holding)))
        return holding;
    holding->object = object;
    HASH_ADD_PTR(holder->holdings, object, holding);
    if (holding->hh.tbl)
        return holding;
    free(holding);
    return NULL;
}

enum change { LEND, OFFER, ADOPT, PIN, ACQUIRE, RECLAIM };

/* A count moves from `from` to `to`. Where `from` is empty, a new one is made; where `to` is NULL, the
 * caller's. */
static bool move_count(struct entry *entry, struct holding *holding, enum change change)
{
    size_t none = 0;
    size_t *owned = holding ? &holding->owned : &entry->loose;
    size_t *offered = holding ? &holding->offered : &entry->loose;
    size_t *from = &none;
    size_t *to = change == OFFER     ? offered
                 : change == PIN     ? &entry->pinned
                 : change == RECLAIM ? NULL
                                     : owned;
    if (change == ADOPT)
        from = *offered ? offered : &entry->loose;
    else if (change == ACQUIRE)
        from = &entry->pinned;
    else if (change == RECLAIM)
        from = *owned ? owned : &entry->loose;
    if (!to && !*from)
        return false;
    if (*from)
        --*from;
    else
        sidl_retain(entry->object);
    if (to)
        ++*to;
    return true;
}

static bool change_counts(struct sidl_holder *holder, void *object, enum change change)
{
    pthread_mutex_lock(&registry.lock);
    struct entry *entry = entry_of(object);
    struct holding *holding = holder ? holding_of(holder, sidl_local_behind(object)) : NULL;
    const bool changed = entry && (holding || !holder) && move_count(entry, holding, change);
    if (holding && holding->owned + holding->offered == 0) {
        HASH_DEL(holder->holdings, holding);
        free(holding);
    }
    pthread_mutex_unlock(&registry.lock);
    return changed;
}

bool sidl_lend(struct sidl_holder *holder, void *object)
{
    return change_counts(holder, object, LEND);
}

bool sidl_offer(struct sidl_holder *holder, void *object)
{
    return change_counts(holder, object, OFFER);
}

bool sidl_adopt(struct sidl_holder *holder, void *object)
{
    return change_counts(holder, object, ADOPT);
}

bool sidl_pin(void *object)
{
    return change_counts(NULL, object, PIN);
}

bool sidl_acquire(struct sidl_holder *holder, void *object)
{
    return change_counts(holder, object, ACQUIRE);
}

bool sidl_reclaim(struct sidl_holder *holder, void *object)
{
    return change_counts(holder, object, RECLAIM);
}

char *impl_sidl_rmi_InstanceRegistry_registerInstanceByString(sidl_BaseClass instance, const char *instanceID,
                                                              sidl_BaseInterface *ex)
{
    *ex = NULL;
    char *id = instance ? register_as(instance, instanceID) : NULL;
    if (instance && !id)
        sidl_raise_memory(ex, "an object's id");
    return id;
}

char *impl_sidl_rmi_InstanceRegistry_registerInstance(sidl_BaseClass instance, sidl_BaseInterface *ex)
{
    return impl_sidl_rmi_InstanceRegistry_registerInstanceByString(instance, NULL, ex);
}

char *impl_sidl_rmi_InstanceRegistry_registerParallelInstance(sidl_BaseClass instance, sidl_BaseInterface *ex)
{
    *ex = NULL;
    const struct sidl_upcalls *upcalls = sidl_upcalls(ex);
    return upcalls ? upcalls->register_parallel(instance, ex) : NULL;
}

sidl_BaseClass impl_sidl_rmi_InstanceRegistry_getInstanceByString(const char *instanceID,
                                                                  sidl_BaseInterface *ex)
{
    *ex = NULL;
    return find_object(instanceID, false);
}

sidl_BaseClass impl_sidl_rmi_InstanceRegistry_removeInstanceByString(const char *instanceID,
                                                                     sidl_BaseInterface *ex)
{
    *ex = NULL;
    return find_object(instanceID, true);
}

static char *find_text(void *object, bool remove, sidl_BaseInterface *ex)
{
    *ex = NULL;
    pthread_mutex_lock(&registry.lock);
    struct entry *entry = object ? sidl_attached(object, &registry) : NULL;
    struct id *id = entry ? entry->ids : NULL;
    char *text = id ? strdup(id->text) : NULL;
    if (text && remove)
        remove_id(id);
    pthread_mutex_unlock(&registry.lock);
    if (id && !text)
        sidl_raise_memory(ex, "an object's id");
    return text;
}

char *impl_sidl_rmi_InstanceRegistry_getInstanceByClass(sidl_BaseClass instance, sidl_BaseInterface *ex)
{
    return find_text(instance, false, ex);
}

char *impl_sidl_rmi_InstanceRegistry_removeInstanceByClass(sidl_BaseClass instance, sidl_BaseInterface *ex)
{
    return find_text(instance, true, ex);
}
