/* The process's protocols, its one server, and pointers by name: ProtocolFactory, ServerRegistry,
 * ConnectRegistry. */
#include <pthread.h>
#include <stdlib.h>
#include <utlist.h>

#include "sidl/runtime/object/object.h"
#include "sidl/runtime/object/raise.h"
#include "sidl/runtime/object/text.h"
#include "sidl/runtime/object/upcalls.h"
#include "sidl/runtime/rmi/references.h"
#include "sidl_String.h"
#include "sidl_rmi_ConnectRegistry_Impl.h"
#include "sidl_rmi_ProtocolFactory_Impl.h"
#include "sidl_rmi_ServerRegistry_Impl.h"

#define NATIVE_HANDLE "sidl.internal.collective.Handle"

struct pair {
    struct pair *next;
    void *value;
    char key[];
};

static struct {
    pthread_mutex_t lock;
    struct pair *protocols, *pointers;
    sidl_rmi_ServerInfo server;
} process = {.lock = PTHREAD_MUTEX_INITIALIZER};

static struct pair *find(struct pair *list, const char *key)
{
    while (list && (!key || strcmp(list->key, key) != 0))
        list = list->next;
    return list;
}

static bool add(struct pair **list, const char *key, void *value, sidl_BaseInterface *ex)
{
    struct pair *pair = sidl_allocate(sizeof *pair + strlen(key) + 1, "an entry of a registry", ex);
    if (!pair)
        return false;
    stpcpy(pair->key, key);
    pair->value = value;
    LL_PREPEND(*list, pair);
    return true;
}

/* Gives the value that the key had. */
static void *take(struct pair **list, const char *key)
{
    pthread_mutex_lock(&process.lock);
    struct pair *pair = find(*list, key);
    void *value = pair ? pair->value : NULL;
    if (pair)
        LL_DELETE(*list, pair);
    pthread_mutex_unlock(&process.lock);
    free(pair);
    return value;
}

sidl_bool impl_sidl_rmi_ProtocolFactory_addProtocol(const char *prefix, const char *typeName,
                                                    sidl_BaseInterface *ex)
{
    char *name = sidl_String_strdup_ex(typeName, ex);
    pthread_mutex_lock(&process.lock);
    const bool added = prefix && name && strcmp(prefix, "prmi") != 0 && !find(process.protocols, prefix) &&
                       add(&process.protocols, prefix, name, ex);
    pthread_mutex_unlock(&process.lock);
    if (!added)
        free(name);
    return added;
}

char *impl_sidl_rmi_ProtocolFactory_getProtocol(const char *prefix, sidl_BaseInterface *ex)
{
    pthread_mutex_lock(&process.lock);
    const struct pair *pair = find(process.protocols, prefix);
    char *name = sidl_String_strdup_ex(pair                                 ? pair->value
                                       : sidl_String_equals(prefix, "prmi") ? NATIVE_HANDLE
                                                                            : NULL,
                                       ex);
    pthread_mutex_unlock(&process.lock);
    return name;
}

sidl_bool impl_sidl_rmi_ProtocolFactory_deleteProtocol(const char *prefix, sidl_BaseInterface *ex)
{
    *ex = NULL;
    char *name = take(&process.protocols, prefix);
    const bool was_known = name != NULL;
    free(name);
    return was_known;
}

static sidl_rmi_InstanceHandle create_handle(const char *url, sidl_BaseInterface *ex)
{
    *ex = NULL;
    const char *end = url ? strstr(url, "://") : NULL;
    if (!end || end == url) {
        sidl_raise(ex, "sidl.rmi.MalformedURLException",
                   "'%.200s' is no URL: it has no scheme, such as prmi://.", url ? url : "");
        return NULL;
    }
    char *scheme = sidl_String_strndup_ex(url, (size_t)(end - url), ex);
    char *name = scheme ? impl_sidl_rmi_ProtocolFactory_getProtocol(scheme, ex) : NULL;
    if (!name)
        sidl_raise(ex, "sidl.rmi.MalformedURLException",
                   "no protocol is known for '%.200s'. Name its class with ProtocolFactory.addProtocol; that "
                   "of simhandle "
                   "is sidlx.rmi.SimHandle.",
                   url);
    else if (sidl_url_is_native(url))
        sidl_upcalls(ex);
    void *handle = *ex ? NULL : sidl_create_by_name(name, ex);
    if (!handle || !sidl_type_is(sidl_object_type(handle), "sidl.rmi.InstanceHandle"))
        sidl_raise(ex, "sidl.rmi.NetworkException",
                   "the protocol of '%.200s' is the class %s, which is not linked in or is no "
                   "sidl.rmi.InstanceHandle.",
                   url, name ? name : "");
    free(name);
    free(scheme);
    if (!*ex)
        return handle;
    sidl_release(handle);
    return NULL;
}

sidl_rmi_InstanceHandle impl_sidl_rmi_ProtocolFactory_createInstance(const char *url, const char *typeName,
                                                                     sidl_BaseInterface *ex)
{
    sidl_rmi_InstanceHandle handle = create_handle(url, ex);
    if (handle && sidl_rmi_InstanceHandle_initCreate(handle, url, typeName, ex) && !*ex)
        return handle;
    sidl_raise(ex, "sidl.rmi.NetworkException", "the server at %s did not create a %s.", url ? url : "",
               typeName ? typeName : "");
    sidl_release(handle);
    return NULL;
}

sidl_rmi_InstanceHandle impl_sidl_rmi_ProtocolFactory_connectInstance(const char *url, const char *typeName,
                                                                      sidl_bool ar, sidl_BaseInterface *ex)
{
    sidl_rmi_InstanceHandle handle = create_handle(url, ex);
    if (handle && sidl_rmi_InstanceHandle_initConnect(handle, url, typeName, ar, ex) && !*ex)
        return handle;
    sidl_release(handle);
    return NULL;
}

sidl_io_Serializable impl_sidl_rmi_ProtocolFactory_unserializeInstance(const char *url,
                                                                       sidl_BaseInterface *ex)
{
    sidl_rmi_InstanceHandle handle = create_handle(url, ex);
    sidl_io_Serializable copy = handle ? sidl_rmi_InstanceHandle_initUnserialize(handle, url, ex) : NULL;
    sidl_release(handle);
    return *ex ? NULL : copy;
}

static const struct sidl_upcalls *above_for(struct sidl_string__array *typeNames, bool creates,
                                            sidl_BaseInterface *ex)
{
    *ex = NULL;
    if (creates && !typeNames)
        sidl_raise(ex, "sidl.PreViolation", "the list of type names is NULL.");
    return *ex ? NULL : sidl_upcalls(ex);
}

sidl_prmi_ParallelInstanceHandle impl_sidl_rmi_ProtocolFactory_createParallelInstance(
    struct sidl_string__array *urls, struct sidl_string__array *typeNames, sidl_BaseInterface *ex)
{
    const struct sidl_upcalls *upcalls = above_for(typeNames, true, ex);
    return upcalls ? upcalls->parallel_instance(urls, typeNames, ex) : NULL;
}

/* A parallel proxy always has a count of its own, whatever `ar` says. */
sidl_prmi_ParallelInstanceHandle
impl_sidl_rmi_ProtocolFactory_connectParallelInstance(struct sidl_string__array *urls,
                                                      SIDL_UNUSED sidl_bool ar, sidl_BaseInterface *ex)
{
    const struct sidl_upcalls *upcalls = above_for(NULL, false, ex);
    return upcalls ? upcalls->parallel_instance(urls, NULL, ex) : NULL;
}

sidl_rmi_InstanceHandle impl_sidl_rmi_ProtocolFactory_createIndependentInstance(
    struct sidl_string__array *urls, struct sidl_string__array *typeNames, sidl_BaseInterface *ex)
{
    const struct sidl_upcalls *upcalls = above_for(typeNames, true, ex);
    return upcalls ? upcalls->independent_instance(urls, typeNames, true, ex) : NULL;
}

sidl_rmi_InstanceHandle
impl_sidl_rmi_ProtocolFactory_connectIndependentInstance(struct sidl_string__array *urls, sidl_bool ar,
                                                         sidl_BaseInterface *ex)
{
    const struct sidl_upcalls *upcalls = above_for(NULL, false, ex);
    return upcalls ? upcalls->independent_instance(urls, NULL, ar, ex) : NULL;
}

void impl_sidl_rmi_ServerRegistry_registerServer(sidl_rmi_ServerInfo si, sidl_BaseInterface *ex)
{
    *ex = NULL;
    pthread_mutex_lock(&process.lock);
    sidl_rmi_ServerInfo former = process.server;
    process.server = sidl_retain(si);
    pthread_mutex_unlock(&process.lock);
    sidl_release(former);
}

sidl_rmi_ServerInfo impl_sidl_rmi_ServerRegistry_getServer(sidl_BaseInterface *ex)
{
    *ex = NULL;
    pthread_mutex_lock(&process.lock);
    sidl_rmi_ServerInfo server = sidl_retain(process.server);
    pthread_mutex_unlock(&process.lock);
    return server;
}

char *impl_sidl_rmi_ServerRegistry_getServerURL(const char *objID, sidl_BaseInterface *ex)
{
    sidl_rmi_ServerInfo server = impl_sidl_rmi_ServerRegistry_getServer(ex);
    char *url = server ? sidl_rmi_ServerInfo_getServerURL(server, objID, ex) : NULL;
    if (!url)
        sidl_raise(ex, "sidl.rmi.NoServerException",
                   "an object of this process needs a URL, and the process has no server. Start a SimpleOrb, "
                   "and give it to "
                   "ServerRegistry.registerServer.");
    sidl_release(server);
    return *ex ? NULL : url;
}

char *impl_sidl_rmi_ServerRegistry_isLocalObject(const char *url, sidl_BaseInterface *ex)
{
    sidl_rmi_ServerInfo server = impl_sidl_rmi_ServerRegistry_getServer(ex);
    char *id = server ? sidl_rmi_ServerInfo_isLocalObject(server, url, ex) : NULL;
    sidl_release(server);
    return *ex ? NULL : id;
}

struct sidl_io_Serializable__array *impl_sidl_rmi_ServerRegistry_getExceptions(sidl_BaseInterface *ex)
{
    sidl_rmi_ServerInfo server = impl_sidl_rmi_ServerRegistry_getServer(ex);
    struct sidl_io_Serializable__array *exceptions =
        server ? sidl_rmi_ServerInfo_getExceptions(server, ex) : NULL;
    sidl_release(server);
    return exceptions;
}

void impl_sidl_rmi_ConnectRegistry_registerConnect(const char *key, void *func, sidl_BaseInterface *ex)
{
    *ex = NULL;
    pthread_mutex_lock(&process.lock);
    struct pair *pair = find(process.pointers, key);
    if (pair)
        pair->value = func;
    else if (key)
        add(&process.pointers, key, func, ex);
    pthread_mutex_unlock(&process.lock);
}

void *impl_sidl_rmi_ConnectRegistry_getConnect(const char *key, sidl_BaseInterface *ex)
{
    *ex = NULL;
    pthread_mutex_lock(&process.lock);
    const struct pair *pair = find(process.pointers, key);
    void *value = pair ? pair->value : NULL;
    pthread_mutex_unlock(&process.lock);
    return value;
}

void *impl_sidl_rmi_ConnectRegistry_removeConnect(const char *key, sidl_BaseInterface *ex)
{
    *ex = NULL;
    return take(&process.pointers, key);
}
