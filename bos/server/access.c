/* Keeps the ids that are exposed and the classes that are served. */
#include "bos/server/access.h"

#include <pthread.h>
#include <stdlib.h>
#define HASH_NONFATAL_OOM 1
#include <uthash.h>

#include "sidl/runtime/object/object.h"
#include "sidl/runtime/rmi/instances.h"

struct permit {
    UT_hash_handle hh;
    unsigned objects; /* those that have had this id and still live */
    char name[];
};

static struct {
    pthread_mutex_t mutex;
    struct permit *ids, *classes;
} permits = {.mutex = PTHREAD_MUTEX_INITIALIZER};

static struct permit *find(struct permit *table, const char *name)
{
    struct permit *permit;
    HASH_FIND_STR(table, name, permit);
    return permit;
}

static struct permit *grant(struct permit **table, const char *name)
{
    struct permit *permit = find(*table, name);
    if (permit)
        return permit;
    const size_t size = strlen(name) + 1;
    permit = calloc(1, sizeof *permit + size);
    if (!permit)
        return NULL;
    memcpy(permit->name, name, size);
    HASH_ADD_KEYPTR(hh, *table, permit->name, size - 1, permit);
    if (permit->hh.tbl)
        return permit;
    free(permit);
    return NULL;
}

static bool is_granted(struct permit *const *table, const char *name)
{
    pthread_mutex_lock(&permits.mutex);
    const bool granted = find(*table, name) != NULL;
    pthread_mutex_unlock(&permits.mutex);
    return granted;
}

static void withdraw(void *data)
{
    struct permit *permit = data;
    pthread_mutex_lock(&permits.mutex);
    if (--permit->objects == 0) {
        HASH_DEL(permits.ids, permit);
        free(permit);
    }
    pthread_mutex_unlock(&permits.mutex);
}

bool bos_expose(const char *id)
{
    void *object = sidl_instance_find(id);
    pthread_mutex_lock(&permits.mutex);
    struct permit *permit = grant(&permits.ids, id);
    if (permit && object && !sidl_attached(object, &permits) &&
        sidl_attach(object, &permits, permit, withdraw))
        permit->objects++;
    pthread_mutex_unlock(&permits.mutex);
    sidl_release(object);
    return permit != NULL;
}

bool bos_is_exposed(const char *id)
{
    return is_granted(&permits.ids, id);
}

bool bos_serve_class(const char *name)
{
    pthread_mutex_lock(&permits.mutex);
    const bool granted = grant(&permits.classes, name) != NULL;
    pthread_mutex_unlock(&permits.mutex);
    return granted;
}

bool bos_class_is_served(const char *name)
{
    return is_granted(&permits.classes, name);
}
