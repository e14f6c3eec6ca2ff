/* Chooses, for each call of an ordinary proxy, between its direct proxy and its companion. */
#include "sidl/runtime/rmi/proxy.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "sidl/runtime/object/object.h"
#include "sidl/runtime/object/raise.h"
#include "sidl/runtime/object/upcalls.h"
#include "sidl/runtime/rmi/exec.h"
#include "sidl/runtime/rmi/failures.h"
#include "sidl/runtime/rmi/references.h"
#include "sidl/runtime/rmi/tickets.h"
#include "sidl_string_IOR.h"

struct proxy {
    void *direct;
    const struct sidl_remote *remote; /* the direct proxy's, as is `state` */
    void *state;
    _Atomic(void *) companion;
    _Atomic(char *)
        own_url; /* of this process's rank of the object, once the companion shows that it has one */
    atomic_bool has_no_companion;
    _Atomic double seconds;
};

static char *find_own_url(void *companion, sidl_BaseInterface *ex)
{
    struct sidl_string__array *urls = sidl_upcalls_loaded()->parallel_urls(companion, ex);
    char *own = NULL;
    for (int32_t rank = 0; !own && !*ex && rank < sidl_string__array_length(urls, 0); rank++) {
        char *each = sidl_string__array_get1(urls, rank);
        char *id = sidl_id_in_url(each, ex);
        if (id)
            own = each;
        else
            free(each);
        free(id);
    }
    sidl_string__array_deleteRef(urls);
    return own;
}

static void *companion_of(struct proxy *proxy, bool connect, sidl_BaseInterface *ex)
{
    void *companion = atomic_load(&proxy->companion);
    const struct sidl_upcalls *upcalls = sidl_upcalls_loaded();
    if (companion || !connect || !upcalls || proxy->has_no_companion)
        return companion;
    void *fresh = upcalls->connect_companion(proxy->direct, proxy->seconds, ex);
    proxy->has_no_companion = !fresh && !*ex;
    char *own_url = fresh ? find_own_url(fresh, ex) : NULL;
    char *none = NULL;
    if (!atomic_compare_exchange_strong(&proxy->own_url, &none, own_url))
        free(own_url);
    if (*ex || !atomic_compare_exchange_strong(&proxy->companion, &companion, fresh))
        sidl_release(fresh);
    return atomic_load(&proxy->companion);
}

/* The object that makes a call in place of the direct proxy, as a new reference; or NULL. Once there is a
 * companion all calls go through it, and so keep their order. But a method cannot make a collective call on
 * its own cohort, which is busy with that method: the reference has come home by way of another rank. */
static void *find_detour(struct proxy *proxy, const struct sidl_method *method, sidl_BaseInterface *ex)
{
    const bool is_collective = method->flags & SIDL_METHOD_COLLECTIVE;
    void *companion = sidl_method_is_common(method) ? NULL : companion_of(proxy, is_collective, ex);
    if (companion && is_collective && proxy->own_url && sidl_cause_current())
        return sidl_rmi_connect(&sidl_BaseInterface__type, proxy->own_url, ex);
    return companion ? sidl_retain(companion) : NULL;
}

static void call(void *state, const struct sidl_method *method, void *const args[], sidl_BaseInterface *ex)
{
    struct proxy *proxy = state;
    if (method->name[0] == 'i' && strcmp(method->name, "isSame") == 0 &&
        (!*(void **)args[0] || !sidl_proxy_remote(*(void **)args[0]))) {
        *(sidl_bool *)args[1] = FALSE;
        return;
    }
    void *detour = find_detour(proxy, method, ex);
    if (!detour && !*ex)
        proxy->remote->call(proxy->state, method, args, ex);
    if (!detour)
        return;
    sidl_call_any(detour, method, args, ex);
    sidl_release(detour);
}

static void *send(void *state, const struct sidl_method *method, void *const args[], sidl_BaseInterface *ex)
{
    struct proxy *proxy = state;
    void *detour = find_detour(proxy, method, ex);
    if (!detour)
        return *ex ? NULL : proxy->remote->send(proxy->state, method, args, ex);
    void *ticket = sidl_send(detour, method, args, ex);
    sidl_release(detour);
    return ticket;
}

static void receive(void *state, const struct sidl_method *method, void *ticket, void *const args[],
                    sidl_BaseInterface *ex)
{
    struct proxy *proxy = state;
    void *companion = proxy->companion;
    if (companion && strcmp(sidl_object_type(ticket)->name, "sidl.internal.collective.Ticket") == 0)
        sidl_receive(companion, method, ticket, args, ex);
    else if (companion && strcmp(sidl_object_type(ticket)->name, "sidl.internal.LocalTicket") == 0)
        sidl_local_receive(method, ticket, args, ex);
    else
        proxy->remote->receive(proxy->state, method, ticket, args, ex);
}

static bool is_type(void *state, const char *name, sidl_BaseInterface *ex)
{
    const struct proxy *proxy = state;
    return proxy->remote->is_type(proxy->state, name, ex);
}

static char *url(void *state, sidl_BaseInterface *ex)
{
    const struct proxy *proxy = state;
    return proxy->remote->url(proxy->state, ex);
}

static const struct sidl_type *describe(void *state, sidl_BaseInterface *ex)
{
    const struct proxy *proxy = state;
    return proxy->remote->describe(proxy->state, ex);
}

static void release(void *object, bool is_heard, sidl_BaseInterface *ex)
{
    if (object && is_heard)
        sidl_BaseInterface_deleteRef(object, ex);
    else
        sidl_release(object);
}

static void close_proxy(void *state, bool is_heard, sidl_BaseInterface *ex)
{
    struct proxy *proxy = state;
    sidl_BaseInterface later = NULL;
    release(proxy->companion, is_heard, &later);
    release(proxy->direct, is_heard, ex);
    sidl_raise_also(ex, later);
    free(proxy->own_url);
    free(proxy);
}

static const struct sidl_remote ordinary = {call, send, receive, is_type, url, describe, close_proxy, NULL};

void *sidl_ordinary_proxy(void *direct, sidl_BaseInterface *ex)
{
    if (!direct)
        return NULL;
    struct proxy *proxy = calloc(1, sizeof *proxy);
    void *object = proxy ? sidl_proxy_create(sidl_object_type(direct), &ordinary, proxy) : NULL;
    if (!object) {
        sidl_raise_memory(ex, "a proxy");
        sidl_release(direct);
        free(proxy);
        return NULL;
    }
    proxy->direct = direct;
    proxy->remote = sidl_proxy_remote(direct);
    proxy->state = sidl_proxy_state(direct);
    return object;
}

static struct proxy *proxy_of(const void *object)
{
    return object && sidl_proxy_remote(object) == &ordinary ? sidl_proxy_state(object) : NULL;
}

void *sidl_proxy_direct(const void *object)
{
    return proxy_of(object) ? proxy_of(object)->direct : NULL;
}

void *sidl_proxy_companion(void *object, bool connect, sidl_BaseInterface *ex)
{
    return proxy_of(object) ? companion_of(proxy_of(object), connect, ex) : NULL;
}

void *sidl_proxy_detour(void *object, const struct sidl_method *method, sidl_BaseInterface *ex)
{
    return proxy_of(object) ? find_detour(proxy_of(object), method, ex) : NULL;
}

void sidl_proxy_set_timeout(void *object, double seconds)
{
    if (proxy_of(object))
        proxy_of(object)->seconds = seconds;
}
