/* The ordinary proxy: calls through an InstanceHandle of any protocol. */
#include <stdatomic.h>
#include <stdlib.h>

#include "sidl/runtime/description.h"
#include "sidl/runtime/exec.h"
#include "sidl/runtime/handle.h"
#include "sidl/runtime/object.h"
#include "sidl/runtime/raise.h"
#include "sidl/runtime/references.h"
#include "sidl/runtime/text.h"
#include "sidl/runtime/upcalls.h"
#include "sidl_rmi_Response.h"

struct proxy {
    sidl_rmi_InstanceHandle handle;
    const struct sidl_type *type;
    _Atomic(const struct sidl_type *) description;
    _Atomic(void *) companion;
    atomic_bool has_no_companion;
    _Atomic double seconds;
};

static const struct sidl_remote ordinary;

static bool is_native(sidl_rmi_InstanceHandle handle)
{
    return strcmp(sidl_object_type(handle)->name, "sidl.internal.native.Handle") == 0;
}

static sidl_rmi_Invocation prepare(sidl_rmi_InstanceHandle handle, const struct sidl_method *method,
                                   void *const args[], bool is_asynchronous, sidl_BaseInterface *ex)
{
    sidl_rmi_Invocation invocation = sidl_rmi_InstanceHandle_createInvocation(handle, method->name, ex);
    if (*ex)
        return NULL;
    struct sidl_peer peer = {.is_native = is_native(handle), .outlives_call = is_asynchronous};
    const struct sidl_rules rules = sidl_ordinary_rules(&peer);
    if (invocation)
        sidl_pack_request(method, args, (sidl_io_Serializer)invocation, &rules, ex);
    else
        sidl_raise(ex, "sidl.rmi.NetworkException", "the protocol gave no Invocation for %s.", method->name);
    if (!*ex)
        return invocation;
    sidl_release(invocation);
    return NULL;
}

/* Takes the response. */
static void finish(sidl_rmi_Response response, const struct sidl_method *method, void *const args[],
                   sidl_BaseInterface *ex)
{
    if (*ex)
        return;
    if (!response) {
        sidl_raise(ex, "sidl.rmi.NetworkException", "the protocol gave no Response to %s.", method->name);
        return;
    }
    sidl_BaseException thrown = sidl_rmi_Response_getExceptionThrown(response, ex);
    const struct sidl_rules rules = sidl_ordinary_rules(&(struct sidl_peer){0});
    if (!*ex && thrown)
        *ex = (sidl_BaseInterface)thrown;
    else if (!*ex)
        sidl_unpack_reply(method, args, (sidl_io_Deserializer)response, &rules, ex);
    sidl_release(response);
}

void sidl_handle_call(sidl_rmi_InstanceHandle handle, const struct sidl_method *method, void *const args[],
                      sidl_BaseInterface *ex)
{
    const bool is_oneway = method->flags & SIDL_METHOD_ONEWAY;
    sidl_rmi_Invocation invocation = prepare(handle, method, args, is_oneway, ex);
    if (invocation && is_oneway)
        sidl_rmi_Invocation_invokeOneWay(invocation, ex);
    else if (invocation)
        finish(sidl_rmi_Invocation_invokeMethod(invocation, ex), method, args, ex);
    sidl_release(invocation);
}

bool sidl_handle_take_count(sidl_rmi_InstanceHandle handle, const char *type, bool add_reference,
                            sidl_BaseInterface *ex)
{
    void *address = NULL;
    sidl_bool fits = FALSE;
    sidl_handle_call(handle, &sidl_common_methods[add_reference ? SIDL_CAST : SIDL_ADOPT],
                     (void *[]){(void *)&type, add_reference ? (void *)&address : &fits}, ex);
    return !*ex && (address || fits);
}

void sidl_handle_drop_count(sidl_rmi_InstanceHandle handle, sidl_BaseInterface *ex)
{
    sidl_handle_call(handle, &sidl_common_methods[SIDL_DELETE_REF], (void *[]){NULL}, ex);
}

sidl_io_Serializable sidl_handle_fetch_copy(sidl_rmi_InstanceHandle handle, sidl_BaseInterface *ex)
{
    sidl_io_Serializable copy = NULL;
    sidl_handle_call(handle, &sidl_common_methods[SIDL_SERIALIZE], (void *[]){(void *)&copy}, ex);
    return copy;
}

static const struct sidl_type *describe(void *state, sidl_BaseInterface *ex)
{
    struct proxy *proxy = state;
    const struct sidl_type *description = atomic_load(&proxy->description);
    if (description)
        return description;
    struct sidl_char__array *bytes = NULL;
    sidl_handle_call(proxy->handle, &sidl_common_methods[SIDL_DESCRIBE], (void *[]){(void *)&bytes}, ex);
    const struct sidl_type *fresh =
        bytes ? sidl_description_decode(sidl_char__array_first(bytes), (size_t)sidlLength(bytes, 0)) : NULL;
    sidl_char__array_deleteRef(bytes);
    if (!fresh)
        sidl_raise(ex, "sidl.rmi.ProtocolException", "the server's description of its %s is damaged.",
                   proxy->type->name);
    else if (!atomic_compare_exchange_strong(&proxy->description, &description, fresh))
        sidl_description_free(fresh);
    return atomic_load(&proxy->description);
}

static void *companion_of(struct proxy *proxy, bool connect, sidl_BaseInterface *ex)
{
    void *companion = atomic_load(&proxy->companion);
    const struct sidl_upcalls *upcalls = sidl_upcalls_loaded();
    if (companion || !connect || !upcalls || proxy->has_no_companion)
        return companion;
    char *url = sidl_rmi_InstanceHandle_getObjectURL(proxy->handle, ex);
    void *fresh = *ex ? NULL : upcalls->connect_alone(proxy->type, url, proxy->seconds, ex);
    free(url);
    proxy->has_no_companion = !fresh && !*ex;
    if (!atomic_compare_exchange_strong(&proxy->companion, &companion, fresh))
        sidl_release(fresh);
    return atomic_load(&proxy->companion);
}

/* Once there is a companion all calls go through it, and so keep their order. Otherwise this checks the
 * signature, where the protocol can tell it. */
static void *route(struct proxy *proxy, const struct sidl_method *method, sidl_BaseInterface *ex)
{
    void *companion = companion_of(proxy, method->flags & SIDL_METHOD_COLLECTIVE, ex);
    const struct sidl_type *theirs =
        !companion && !*ex && is_native(proxy->handle) ? describe(proxy, ex) : NULL;
    if (theirs)
        sidl_description_match(theirs, method, ex);
    return companion;
}

static void call(void *state, const struct sidl_method *method, void *const args[], sidl_BaseInterface *ex)
{
    struct proxy *proxy = state;
    if (strcmp(method->name, "isSame") == 0 &&
        (!*(void **)args[0] || !sidl_proxy_remote(*(void **)args[0]))) {
        *(sidl_bool *)args[1] = FALSE;
        return;
    }
    void *companion = route(proxy, method, ex);
    if (companion)
        sidl_call(companion, method, args, ex);
    else if (!*ex)
        sidl_handle_call(proxy->handle, method, args, ex);
}

static void *send(void *state, const struct sidl_method *method, void *const args[], sidl_BaseInterface *ex)
{
    struct proxy *proxy = state;
    void *companion = route(proxy, method, ex);
    if (companion)
        return sidl_send(companion, method, args, ex);
    sidl_rmi_Invocation invocation = *ex ? NULL : prepare(proxy->handle, method, args, true, ex);
    sidl_rmi_Ticket ticket = invocation ? sidl_rmi_Invocation_invokeNonblocking(invocation, ex) : NULL;
    sidl_release(invocation);
    return *ex ? NULL : ticket;
}

static void receive(void *state, const struct sidl_method *method, void *ticket, void *const args[],
                    sidl_BaseInterface *ex)
{
    void *companion = companion_of(state, false, ex);
    if (companion && strcmp(sidl_object_type(ticket)->name, "sidl.internal.collective.Ticket") == 0)
        sidl_receive(companion, method, ticket, args, ex);
    else
        finish(sidl_rmi_Ticket_getResponse(ticket, ex), method, args, ex);
}

static bool is_type(void *state, const char *name, sidl_BaseInterface *ex)
{
    struct proxy *proxy = state;
    /* A native server answers isType only while it serves, but describes itself at any time. */
    if (is_native(proxy->handle))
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

static void close_proxy(void *state, SIDL_UNUSED bool is_heard, sidl_BaseInterface *ex)
{
    struct proxy *proxy = state;
    sidl_BaseInterface thrown = NULL;
    if (proxy->companion)
        sidl_BaseInterface_deleteRef(proxy->companion, ex);
    sidl_rmi_InstanceHandle_close(proxy->handle, &thrown);
    if (*ex)
        sidl_release(thrown);
    else
        *ex = thrown;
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
