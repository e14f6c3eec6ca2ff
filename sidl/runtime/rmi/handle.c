/* Calls by descriptor through an InstanceHandle of any protocol, and the count that a handle owns. */
#include "sidl/runtime/rmi/handle.h"

#include <stdlib.h>

#include "sidl/runtime/marshal/description.h"
#include "sidl/runtime/object/object.h"
#include "sidl/runtime/object/raise.h"
#include "sidl/runtime/object/text.h"
#include "sidl/runtime/rmi/exec.h"
#include "sidl/runtime/rmi/ledger.h"
#include "sidl/runtime/rmi/references.h"
#include "sidl_Exception.h"
#include "sidl_rmi_Response.h"

#define NATIVE_HANDLE "sidl.internal.native.Handle"

enum manner { WAITED_FOR, ASYNCHRONOUS, UNCHECKED };

static const char held_key, guest_key, client_key;

bool sidl_handle_is_native(sidl_rmi_InstanceHandle handle)
{
    return strcmp(sidl_object_type(handle)->name, NATIVE_HANDLE) == 0;
}

static void release_held(struct sidl_buffer *held)
{
    for (size_t i = 0; i < held->size / sizeof(void *); i++)
        sidl_release(((void **)(void *)held->data)[i]);
    sidl_buffer_free(held);
}

static void free_held(void *held)
{
    release_held(held);
    free(held);
}

/* Takes the objects. */
static void attach_held(sidl_rmi_Invocation invocation, struct sidl_buffer *held, sidl_BaseInterface *ex)
{
    struct sidl_buffer *copy = malloc(sizeof *copy);
    if (copy && sidl_attach(invocation, &held_key, copy, free_held)) {
        *copy = *held;
        return;
    }
    free(copy);
    release_held(held);
    sidl_raise_memory(ex, "a reference");
}

struct sidl_buffer sidl_invocation_take_held(sidl_rmi_Invocation invocation)
{
    struct sidl_buffer *attached = sidl_attached(invocation, &held_key);
    if (!attached)
        return (struct sidl_buffer){0};
    const struct sidl_buffer held = *attached;
    *attached = (struct sidl_buffer){0};
    return held;
}

static sidl_rmi_Invocation begin_unchecked(sidl_rmi_InstanceHandle handle, const struct sidl_method *method,
                                           sidl_BaseInterface *ex)
{
    struct sidl_buffer bytes = {0};
    sidl_description_encode(
        &(struct sidl_type){.name = SIDL_EXPECTED_KEY, .methods = method, .method_count = 1}, &bytes);
    struct sidl_char__array *array =
        bytes.failed ? NULL : sidl_char__array_create1dInit((int32_t)bytes.size, (char *)bytes.data);
    char *name = array ? sidl_format(ex, "%c%s", SIDL_UNCHECKED_MARK, method->name) : NULL;
    sidl_rmi_Invocation invocation = name ? sidl_rmi_InstanceHandle_createInvocation(handle, name, ex) : NULL;
    if (invocation)
        sidl_rmi_Invocation_packCharArray(invocation, SIDL_EXPECTED_KEY, array, sidl_column_major_order, 1,
                                          FALSE, ex);
    else
        sidl_raise_memory(ex, "a call");
    free(name);
    sidl_char__array_deleteRef(array);
    sidl_buffer_free(&bytes);
    if (!*ex)
        return invocation;
    sidl_release(invocation);
    return NULL;
}

static sidl_rmi_Invocation prepare(sidl_rmi_InstanceHandle handle, const struct sidl_method *method,
                                   void *const args[], enum manner manner, sidl_BaseInterface *ex)
{
    sidl_rmi_Invocation invocation = manner == UNCHECKED
                                         ? begin_unchecked(handle, method, ex)
                                         : sidl_rmi_InstanceHandle_createInvocation(handle, method->name, ex);
    if (*ex)
        return NULL;
    struct sidl_buffer held = {0};
    struct sidl_peer peer = {.is_native = sidl_handle_is_native(handle),
                             .outlives_call = manner != WAITED_FOR};
    peer.held = peer.is_native ? &held : NULL;
    const struct sidl_rules rules = sidl_ordinary_rules(&peer);
    if (invocation)
        sidl_pack_request(method, args, (sidl_io_Serializer)invocation, &rules, ex);
    else
        sidl_raise(ex, "sidl.rmi.NetworkException", "the protocol gave no Invocation for %s.", method->name);
    if (held.data)
        attach_held(invocation, &held, ex);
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

static void post(sidl_rmi_Invocation invocation, sidl_BaseInterface *ex)
{
    if (invocation)
        sidl_rmi_Invocation_invokeOneWay(invocation, ex);
    sidl_release(invocation);
}

void sidl_handle_post(sidl_rmi_InstanceHandle handle, const struct sidl_method *method, void *const args[],
                      sidl_BaseInterface *ex)
{
    post(prepare(handle, method, args, ASYNCHRONOUS, ex), ex);
}

void sidl_handle_post_unchecked(sidl_rmi_InstanceHandle handle, const struct sidl_method *method,
                                void *const args[], sidl_BaseInterface *ex)
{
    post(prepare(handle, method, args, UNCHECKED, ex), ex);
}

void sidl_handle_call(sidl_rmi_InstanceHandle handle, const struct sidl_method *method, void *const args[],
                      sidl_BaseInterface *ex)
{
    if (method->flags & SIDL_METHOD_ONEWAY) {
        sidl_handle_post(handle, method, args, ex);
        return;
    }
    sidl_rmi_Invocation invocation = prepare(handle, method, args, WAITED_FOR, ex);
    if (invocation)
        finish(sidl_rmi_Invocation_invokeMethod(invocation, ex), method, args, ex);
    sidl_release(invocation);
}

sidl_rmi_Ticket sidl_handle_send(sidl_rmi_InstanceHandle handle, const struct sidl_method *method,
                                 void *const args[], bool is_unchecked, sidl_BaseInterface *ex)
{
    sidl_rmi_Invocation invocation =
        prepare(handle, method, args, is_unchecked ? UNCHECKED : ASYNCHRONOUS, ex);
    sidl_rmi_Ticket ticket = invocation ? sidl_rmi_Invocation_invokeNonblocking(invocation, ex) : NULL;
    sidl_release(invocation);
    return *ex ? NULL : ticket;
}

void sidl_handle_receive(sidl_rmi_Ticket ticket, const struct sidl_method *method, void *const args[],
                         sidl_BaseInterface *ex)
{
    finish(sidl_rmi_Ticket_getResponse(ticket, ex), method, args, ex);
}

sidl_rmi_InstanceHandle sidl_handle_of_guest(const char *url, const char *type, bool is_clients,
                                             bool add_reference, sidl_BaseInterface *ex)
{
    sidl_rmi_InstanceHandle handle = sidl_create_by_name(NATIVE_HANDLE, ex);
    if (!handle || !sidl_attach(handle, is_clients ? &client_key : &guest_key, handle, NULL))
        sidl_raise_memory(ex, "a proxy");
    else if (sidl_rmi_InstanceHandle_initConnect(handle, url, type, add_reference, ex))
        return handle;
    sidl_release(handle);
    return NULL;
}

bool sidl_handle_take_count(sidl_rmi_InstanceHandle handle, const char *type, bool add_reference,
                            sidl_BaseInterface *ex)
{
    const struct sidl_method *method = &sidl_common_methods[add_reference ? SIDL_CAST : SIDL_ADOPT];
    struct sidl_ledger *ledger = sidl_ledger_of(handle);
    if (ledger) {
        ledger->is_clients = sidl_attached(handle, &client_key);
        ledger->is_guest = ledger->is_clients || sidl_attached(handle, &guest_key);
    }
    /* Its release counts on a count, whatever the object is. The signature check covers each of its calls. */
    if (ledger && ledger->is_guest) {
        sidl_handle_post(handle, method, (void *[]){(void *)&sidl_BaseInterface__type.name, NULL}, ex);
        return !*ex;
    }
    void *address = NULL;
    sidl_bool fits = FALSE;
    sidl_handle_call(handle, method, (void *[]){(void *)&type, add_reference ? (void *)&address : &fits}, ex);
    return !*ex && (address || fits);
}

static void send_delete_ref(sidl_rmi_InstanceHandle handle, bool waits, sidl_BaseInterface *ex)
{
    const struct sidl_method *method = &sidl_common_methods[SIDL_DELETE_REF];
    sidl_BaseInterface thrown = NULL;
    if (waits)
        sidl_handle_call(handle, method, (void *[]){NULL}, &thrown);
    else
        sidl_release(sidl_handle_send(handle, method, (void *[]){NULL}, false, &thrown));
    if (!waits || (sidl_handle_is_native(handle) && !SIDL_CATCH(thrown, SIDL_INTERRUPTED_EXCEPTION) &&
                   !SIDL_CATCH(thrown, "sidl.rmi.TimeOutException")))
        sidl_release(thrown);
    else
        sidl_raise_also(ex, thrown);
}

void sidl_handle_drop_count(sidl_rmi_InstanceHandle handle, sidl_BaseInterface *ex)
{
    struct sidl_ledger *ledger = sidl_ledger_of(handle);
    const bool flushes =
        !ledger->is_unheard && ledger->breakage == SIDL_SOUND && !(ledger->is_guest && sidl_cause_current());
    const bool waits = flushes && !ledger->is_clients;
    sidl_library_enter();
    if (flushes)
        sidl_ledger_drain(ledger, ex);
    if (waits && !*ex)
        sidl_ledger_flush(ledger, ex);
    else if (!ledger->is_unheard)
        sidl_ledger_collect(ledger, ex);
    /* Where each call has its own connection, only waiting keeps this one ahead of the next. */
    send_delete_ref(handle, ledger->breakage == SIDL_SOUND && (waits || !sidl_handle_is_native(handle)), ex);
    sidl_library_leave();
}

sidl_io_Serializable sidl_handle_fetch_copy(sidl_rmi_InstanceHandle handle, sidl_BaseInterface *ex)
{
    sidl_io_Serializable copy = NULL;
    sidl_handle_call(handle, &sidl_common_methods[SIDL_SERIALIZE], (void *[]){(void *)&copy}, ex);
    return copy;
}
