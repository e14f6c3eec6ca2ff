/* The ids of this process's objects, the counts that peers own on them, and sidl.rmi.InstanceRegistry. */
#include "sidl/runtime/rmi/instances.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#define HASH_NONFATAL_OOM 1
#include <uthash.h>
#include <utlist.h>

#include "sidl/runtime/object/object.h"
#include "sidl/runtime/object/orphans.h"
#include "sidl/runtime/object/raise.h"
#include "sidl/runtime/object/upcalls.h"
#include "sidl_rmi_InstanceRegistry_Impl.h"

struct id {
    UT_hash_handle hh;
    struct entry *entry;
    struct id *next; /* of the same object */
    bool is_exposed;
    char text[];
};

/* It hangs on its object. */
struct entry {
    void *object;
    struct id *ids; /* the latest first */
    size_t loose, pinned;
    struct sidl_offer *offers;
};

/* It is in two lists. */
struct sidl_offer {
    struct entry *entry;
    struct sidl_offers *owner;
    struct sidl_offer *prev, *next; /* the entry's */
    struct sidl_offer *prev_of_owner, *next_of_owner;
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

void sidl_instance_expose(const char *text)
{
    pthread_mutex_lock(&registry.lock);
    struct id *id = find_id(text);
    if (id)
        id->is_exposed = true;
    pthread_mutex_unlock(&registry.lock);
}

void *sidl_instance_find_exposed(const char *text)
{
    pthread_mutex_lock(&registry.lock);
    const struct id *id = find_id(text);
    void *object = id && id->is_exposed ? sidl_try_retain(id->entry->object) : NULL;
    pthread_mutex_unlock(&registry.lock);
    return object;
}

static bool add_count(void *object, bool is_pin)
{
    pthread_mutex_lock(&registry.lock);
    struct entry *entry = entry_of(object);
    if (entry) {
        sidl_retain(entry->object);
        ++*(is_pin ? &entry->pinned : &entry->loose);
    }
    pthread_mutex_unlock(&registry.lock);
    return entry != NULL;
}

bool sidl_lend(void *object)
{
    return add_count(object, false);
}

bool sidl_pin(void *object)
{
    return add_count(object, true);
}

bool sidl_offer(struct sidl_offers *offers, void *object)
{
    pthread_mutex_lock(&registry.lock);
    struct entry *entry = entry_of(object);
    struct sidl_offer *offer = entry ? malloc(sizeof *offer) : NULL;
    if (offer) {
        *offer = (struct sidl_offer){.entry = entry, .owner = offers};
        sidl_retain(entry->object);
        DL_APPEND(entry->offers, offer);
        DL_APPEND2(offers->list, offer, prev_of_owner, next_of_owner);
    }
    pthread_mutex_unlock(&registry.lock);
    return offer != NULL;
}

/* Gives its reference. */
static void *remove_offer(struct sidl_offer *offer)
{
    struct entry *entry = offer->entry;
    DL_DELETE(entry->offers, offer);
    DL_DELETE2(offer->owner->list, offer, prev_of_owner, next_of_owner);
    free(offer);
    return entry->object;
}

void sidl_offers_withdraw(struct sidl_offers *offers)
{
    pthread_mutex_lock(&registry.lock);
    while (offers->list)
        sidl_release_later(
            remove_offer(offers->list)); /* NOLINT(clang-analyzer-unix.Malloc): it leaves the list */
    pthread_mutex_unlock(&registry.lock);
}

static bool take_count(struct entry *entry, bool was_given, uint64_t process)
{
    struct sidl_offer *offer = was_given ? entry->offers : NULL;
    while (offer && offer->owner->process != process)
        offer = offer->next;
    if (offer)
        return remove_offer(offer);
    size_t *counts = was_given ? &entry->loose : &entry->pinned;
    if (*counts == 0)
        return false;
    --*counts;
    return true;
}

bool sidl_end_count(void *object, bool was_given, uint64_t process)
{
    pthread_mutex_lock(&registry.lock);
    struct entry *entry = sidl_attached(object, &registry);
    const bool has_ended = entry && take_count(entry, was_given, process);
    pthread_mutex_unlock(&registry.lock);
    if (has_ended)
        sidl_release(entry->object);
    return has_ended;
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
