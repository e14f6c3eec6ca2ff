/* Calls by descriptor through an InstanceHandle of any protocol, and the count that a handle owns. */
#include "sidl/runtime/rmi/handle.h"

#include <stdlib.h>

#include "sidl/runtime/io/interrupt.h"
#include "sidl/runtime/object/object.h"
#include "sidl/runtime/object/raise.h"
#include "sidl/runtime/object/waiting.h"
#include "sidl/runtime/rmi/call_log.h"
#include "sidl/runtime/rmi/described.h"
#include "sidl/runtime/rmi/exec.h"
#include "sidl/runtime/rmi/references.h"
#include "sidl_rmi_Response.h"

struct proxy {
    sidl_rmi_InstanceHandle handle;
    _Atomic(const struct sidl_type *) description;
};

static sidl_rmi_Invocation prepare(sidl_rmi_InstanceHandle handle, const struct sidl_method *method,
                                   void *const args[], bool is_asynchronous, sidl_BaseInterface *ex)
{
    sidl_rmi_Invocation invocation = sidl_rmi_InstanceHandle_createInvocation(handle, method->name, ex);
    if (*ex)
        return NULL;
    struct sidl_peer peer = {.outlives_call = is_asynchronous};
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

static void call_handle(sidl_rmi_InstanceHandle handle, const struct sidl_method *method, void *const args[],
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

static sidl_rmi_Ticket send_on_handle(sidl_rmi_InstanceHandle handle, const struct sidl_method *method,
                                      void *const args[], sidl_BaseInterface *ex)
{
    sidl_rmi_Invocation invocation = prepare(handle, method, args, true, ex);
    sidl_rmi_Ticket ticket = invocation ? sidl_rmi_Invocation_invokeNonblocking(invocation, ex) : NULL;
    sidl_release(invocation);
    return *ex ? NULL : ticket;
}

bool sidl_handle_take_count(sidl_rmi_InstanceHandle handle, const char *type, bool add_reference,
                            sidl_BaseInterface *ex)
{
    void *address = NULL;
    sidl_bool fits = FALSE;
    call_handle(handle, &sidl_common_methods[add_reference ? SIDL_CAST : SIDL_ADOPT],
                (void *[]){(void *)&type, add_reference ? (void *)&address : &fits}, ex);
    return !*ex && (address || fits);
}

/* Each call has its own connection, so only waiting keeps deleteRef ahead of the next. */
void sidl_handle_drop_count(sidl_rmi_InstanceHandle handle, sidl_BaseInterface *ex)
{
    const struct sidl_method *method = &sidl_common_methods[SIDL_DELETE_REF];
    struct sidl_call_log *call_log = sidl_call_log_of(handle);
    sidl_BaseInterface thrown = NULL;
    sidl_library_enter();
    if (!call_log->is_unheard && call_log->is_interrupted)
        sidl_call_log_collect(call_log, ex);
    else if (!call_log->is_unheard)
        sidl_call_log_flush(call_log, ex);
    if (call_log->is_interrupted) {
        sidl_release(send_on_handle(handle, method, (void *[]){NULL}, &thrown));
        sidl_release(thrown);
    } else {
        call_handle(handle, method, (void *[]){NULL}, &thrown);
        sidl_raise_also(ex, thrown);
    }
    sidl_library_leave();
}

sidl_io_Serializable sidl_handle_fetch_copy(sidl_rmi_InstanceHandle handle, sidl_BaseInterface *ex)
{
    sidl_io_Serializable copy = NULL;
    call_handle(handle, &sidl_common_methods[SIDL_SERIALIZE], (void *[]){(void *)&copy}, ex);
    return copy;
}

static void call(void *state, const struct sidl_method *method, void *const args[], sidl_BaseInterface *ex)
{
    if (sidl_may_wait(ex))
        call_handle(((struct proxy *)state)->handle, method, args, ex);
}

static void *send(void *state, const struct sidl_method *method, void *const args[], sidl_BaseInterface *ex)
{
    return sidl_may_wait(ex) ? send_on_handle(((struct proxy *)state)->handle, method, args, ex) : NULL;
}

static void receive(SIDL_UNUSED void *state, const struct sidl_method *method, void *ticket,
                    void *const args[], sidl_BaseInterface *ex)
{
    finish(sidl_rmi_Ticket_getResponse(ticket, ex), method, args, ex);
}

static bool is_type(void *state, const char *name, sidl_BaseInterface *ex)
{
    sidl_bool fits = FALSE;
    call(state, &sidl_common_methods[SIDL_IS_TYPE], (void *[]){(void *)&name, &fits}, ex);
    return fits;
}

static char *url(void *state, sidl_BaseInterface *ex)
{
    return sidl_rmi_InstanceHandle_getObjectURL(((struct proxy *)state)->handle, ex);
}

static const struct sidl_type *describe(void *state, sidl_BaseInterface *ex)
{
    struct proxy *proxy = state;
    struct sidl_char__array *bytes = NULL;
    if (proxy->description)
        return proxy->description;
    call(state, &sidl_common_methods[SIDL_DESCRIBE], (void *[]){(void *)&bytes}, ex);
    if (bytes)
        proxy->description = sidl_described_type(sidl_char__array_first(bytes), (size_t)sidlLength(bytes, 0));
    sidl_char__array_deleteRef(bytes);
    if (!proxy->description)
        sidl_raise(ex, "sidl.rmi.ProtocolException", "the server's description of its object is damaged.");
    return proxy->description;
}

static void close_proxy(void *state, bool is_heard, sidl_BaseInterface *ex)
{
    struct proxy *proxy = state;
    struct sidl_call_log *call_log = sidl_call_log_of(proxy->handle);
    if (call_log)
        call_log->is_unheard = !is_heard;
    sidl_rmi_InstanceHandle_close(proxy->handle, ex);
    sidl_release(proxy->handle);
    free(proxy);
}

static const struct sidl_remote through_handle = {call, send,     receive,     is_type,
                                                  url,  describe, close_proxy, NULL};

void *sidl_handle_proxy(const struct sidl_type *type, sidl_rmi_InstanceHandle handle, sidl_BaseInterface *ex)
{
    if (!handle)
        return NULL;
    struct proxy *proxy = calloc(1, sizeof *proxy);
    void *object = proxy ? sidl_proxy_create(type, &through_handle, proxy) : NULL;
    if (!object) {
        sidl_raise_memory(ex, "a proxy");
        sidl_release(handle);
        free(proxy);
        return NULL;
    }
    proxy->handle = handle;
    return object;
}

sidl_rmi_InstanceHandle sidl_proxy_handle(const void *object)
{
    return sidl_proxy_remote(object) == &through_handle ? ((struct proxy *)sidl_proxy_state(object))->handle
                                                        : NULL;
}
