/* The ordinary proxy: calls through an InstanceHandle of any protocol. */
#include <stdatomic.h>
#include <stdlib.h>

#include "sidl/runtime/io/callbacks.h"
#include "sidl/runtime/marshal/description.h"
#include "sidl/runtime/object/object.h"
#include "sidl/runtime/object/raise.h"
#include "sidl/runtime/object/text.h"
#include "sidl/runtime/object/upcalls.h"
#include "sidl/runtime/rmi/exec.h"
#include "sidl/runtime/rmi/handle.h"
#include "sidl/runtime/rmi/ledger.h"
#include "sidl/runtime/rmi/references.h"
#include "sidl_string_IOR.h"

struct proxy {
    sidl_rmi_InstanceHandle handle;
    const struct sidl_type *type;
    _Atomic(const struct sidl_type *) description;
    _Atomic(sidl_rmi_Ticket) describing; /* of a guest that has asked for the description, and not waited */
    _Atomic(void *) companion;
    _Atomic(char *)
        own_url; /* of this process's rank of the object, once the companion shows that it has one */
    atomic_bool has_no_companion;
    _Atomic double seconds;
};

static const struct sidl_remote ordinary;

/* Takes the bytes. */
static void keep_description(struct proxy *proxy, struct sidl_char__array *bytes, sidl_BaseInterface *ex)
{
    const struct sidl_type *none = NULL;
    const struct sidl_type *fresh =
        bytes ? sidl_description_decode(sidl_char__array_first(bytes), (size_t)sidlLength(bytes, 0)) : NULL;
    sidl_char__array_deleteRef(bytes);
    if (!fresh)
        sidl_raise(ex, "sidl.rmi.ProtocolException", "the server's description of its %s is damaged.",
                   proxy->type->name);
    else if (!atomic_compare_exchange_strong(&proxy->description, &none, fresh))
        sidl_description_free(fresh);
}

static const struct sidl_type *describe(void *state, sidl_BaseInterface *ex)
{
    struct proxy *proxy = state;
    if (!atomic_load(&proxy->description)) {
        struct sidl_char__array *bytes = NULL;
        sidl_handle_call(proxy->handle, &sidl_common_methods[SIDL_DESCRIBE], (void *[]){(void *)&bytes}, ex);
        keep_description(proxy, bytes, ex);
    }
    return atomic_load(&proxy->description);
}

/* A guest's asynchronous calls do not wait for the description. They go unchecked until it has come. */
static bool must_go_unchecked(struct proxy *proxy)
{
    if (atomic_load(&proxy->description))
        return false;
    const struct sidl_ledger *ledger = sidl_ledger_of(proxy->handle);
    if (!ledger || !ledger->is_guest)
        return false;
    const struct sidl_method *method = &sidl_common_methods[SIDL_DESCRIBE];
    sidl_BaseInterface failure = NULL;
    sidl_rmi_Ticket ticket = atomic_exchange(&proxy->describing, NULL);
    if (!ticket) {
        ticket = sidl_handle_send(proxy->handle, method, (void *[]){NULL}, false, &failure);
    } else if (sidl_rmi_Ticket_test(ticket, &failure)) {
        struct sidl_char__array *bytes = NULL;
        sidl_handle_receive(ticket, method, (void *[]){(void *)&bytes}, &failure);
        keep_description(proxy, bytes, &failure);
        sidl_release(ticket);
        ticket = NULL;
    }
    sidl_release(atomic_exchange(&proxy->describing, ticket));
    /* The call itself meets the same trouble, and tells of it. */
    sidl_release(failure);
    return !atomic_load(&proxy->description);
}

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
    /* Calls by the new way must not overtake those on the old, unless those are waiting for this callback. */
    struct sidl_ledger *ledger = sidl_ledger_of(proxy->handle);
    const struct sidl_cause *cause = sidl_cause_current();
    if (ledger && !(cause && sidl_chain_has_process(&cause->chain, sidl_process_id())))
        sidl_ledger_drain(ledger, ex);
    char *url = *ex ? NULL : sidl_rmi_InstanceHandle_getObjectURL(proxy->handle, ex);
    void *fresh = *ex ? NULL : upcalls->connect_alone(proxy->type, url, proxy->seconds, ex);
    free(url);
    proxy->has_no_companion = !fresh && !*ex;
    char *own_url = fresh ? find_own_url(fresh, ex) : NULL;
    char *none = NULL;
    if (!atomic_compare_exchange_strong(&proxy->own_url, &none, own_url))
        free(own_url);
    if (*ex || !atomic_compare_exchange_strong(&proxy->companion, &companion, fresh))
        sidl_release(fresh);
    return atomic_load(&proxy->companion);
}

/* The way of one call: to another object, or else through the handle. */
struct route {
    void *companion; /* borrowed */
    void *stand_in;
    bool is_unchecked;
};

/* Once there is a companion all calls go through it, and so keep their order. But a method cannot make a
 * collective call on its own cohort, which is busy with that method: the reference has come home by way of
 * another rank. */
static struct route find_route(struct proxy *proxy, const struct sidl_method *method, bool is_asynchronous,
                               sidl_BaseInterface *ex)
{
    const bool is_collective = method->flags & SIDL_METHOD_COLLECTIVE;
    void *companion = companion_of(proxy, is_collective, ex);
    if (companion && is_collective && proxy->own_url && sidl_cause_current())
        return (struct route){.stand_in = sidl_rmi_connect(&sidl_BaseInterface__type, proxy->own_url, ex)};
    if (companion || *ex || !sidl_handle_is_native(proxy->handle))
        return (struct route){.companion = companion};
    if (is_asynchronous && must_go_unchecked(proxy))
        return (struct route){.is_unchecked = true};
    const struct sidl_type *theirs = describe(proxy, ex);
    if (theirs)
        sidl_description_match(theirs, method, ex);
    return (struct route){0};
}

static void call(void *state, const struct sidl_method *method, void *const args[], sidl_BaseInterface *ex)
{
    struct proxy *proxy = state;
    if (strcmp(method->name, "isSame") == 0 &&
        (!*(void **)args[0] || !sidl_proxy_remote(*(void **)args[0]))) {
        *(sidl_bool *)args[1] = FALSE;
        return;
    }
    const struct route route = find_route(proxy, method, method->flags & SIDL_METHOD_ONEWAY, ex);
    if (route.stand_in) {
        method->thunk(route.stand_in, args, ex);
        sidl_release(route.stand_in);
    } else if (route.companion) {
        sidl_call(route.companion, method, args, ex);
    } else if (route.is_unchecked) {
        sidl_handle_post_unchecked(proxy->handle, method, args, ex);
    } else if (!*ex) {
        sidl_handle_call(proxy->handle, method, args, ex);
    }
}

static void *send(void *state, const struct sidl_method *method, void *const args[], sidl_BaseInterface *ex)
{
    struct proxy *proxy = state;
    const struct route route = find_route(proxy, method, true, ex);
    if (!route.stand_in && !route.companion)
        return *ex ? NULL : sidl_handle_send(proxy->handle, method, args, route.is_unchecked, ex);
    void *ticket = sidl_send(route.stand_in ? route.stand_in : route.companion, method, args, ex);
    sidl_release(route.stand_in);
    return ticket;
}

static void receive(void *state, const struct sidl_method *method, void *ticket, void *const args[],
                    sidl_BaseInterface *ex)
{
    void *companion = companion_of(state, false, ex);
    if (companion && strcmp(sidl_object_type(ticket)->name, "sidl.internal.collective.Ticket") == 0)
        sidl_receive(companion, method, ticket, args, ex);
    else if (companion && strcmp(sidl_object_type(ticket)->name, "sidl.internal.LocalTicket") == 0)
        sidl_local_receive(NULL, method, ticket, args, ex);
    else
        sidl_handle_receive(ticket, method, args, ex);
}

static bool is_type(void *state, const char *name, sidl_BaseInterface *ex)
{
    struct proxy *proxy = state;
    /* A native server answers isType only while it serves, but describes itself at any time. */
    if (sidl_handle_is_native(proxy->handle))
        return describe(proxy, ex) && sidl_type_is(proxy->description, name);
    sidl_bool fits = FALSE;
    sidl_handle_call(proxy->handle, &sidl_common_methods[SIDL_IS_TYPE], (void *[]){(void *)&name, &fits}, ex);
    return fits;
}

static char *url(void *state, sidl_BaseInterface *ex)
{
    return sidl_rmi_InstanceHandle_getObjectURL(((struct proxy *)state)->handle, ex);
}

static void add_reference(void *state, sidl_BaseInterface *ex)
{
    sidl_handle_call(((struct proxy *)state)->handle, &sidl_common_methods[SIDL_ADD_REF], (void *[]){NULL},
                     ex);
}

static void close_proxy(void *state, bool is_heard, sidl_BaseInterface *ex)
{
    struct proxy *proxy = state;
    struct sidl_ledger *ledger = sidl_ledger_of(proxy->handle);
    sidl_BaseInterface later = NULL;
    if (ledger)
        ledger->is_unheard = !is_heard;
    if (proxy->companion && is_heard)
        sidl_BaseInterface_deleteRef(proxy->companion, &later);
    else
        sidl_release(proxy->companion);
    sidl_rmi_InstanceHandle_close(proxy->handle, ex);
    sidl_raise_also(ex, later);
    sidl_release(proxy->describing);
    free(proxy->own_url);
    sidl_release(proxy->handle);
    sidl_description_free(proxy->description);
    free(proxy);
}

static const struct sidl_remote ordinary = {call, send,          receive,  is_type,
                                            url,  add_reference, describe, close_proxy};

void *sidl_proxy_of_handle(const struct sidl_type *type, sidl_rmi_InstanceHandle handle,
                           sidl_BaseInterface *ex)
{
    struct proxy *proxy = sidl_allocate(sizeof *proxy, "a proxy", ex);
    void *object = proxy ? sidl_proxy_create(type, &ordinary, proxy) : NULL;
    if (!object) {
        sidl_raise_memory(ex, "a proxy");
        sidl_release(handle);
        free(proxy);
        return NULL;
    }
    proxy->handle = handle;
    proxy->type = type;
    return object;
}

sidl_rmi_InstanceHandle sidl_proxy_handle(const void *object)
{
    return sidl_proxy_remote(object) == &ordinary ? ((struct proxy *)sidl_proxy_state(object))->handle : NULL;
}

void *sidl_proxy_companion(void *object, bool connect, sidl_BaseInterface *ex)
{
    return sidl_proxy_remote(object) == &ordinary ? companion_of(sidl_proxy_state(object), connect, ex)
                                                  : NULL;
}

void sidl_proxy_set_timeout(void *object, double seconds)
{
    if (sidl_proxy_remote(object) == &ordinary)
        ((struct proxy *)sidl_proxy_state(object))->seconds = seconds;
}

void sidl_proxy_pin(void *proxy, sidl_BaseInterface *ex)
{
    if (sidl_proxy_handle(proxy))
        sidl_handle_call(sidl_proxy_handle(proxy), &sidl_common_methods[SIDL_PIN], (void *[]){NULL}, ex);
}
