/* The native protocol's InstanceHandle. */
#include "protocols/native/calls.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "protocols/native/calls_invocation.h"
#include "protocols/native/calls_server.h"
#include "sidl/runtime/object/object.h"
#include "sidl/runtime/object/raise.h"
#include "sidl/runtime/rmi/handle.h"
#include "sidl_internal_native_Handle_Impl.h"
#include "sidl_rmi_Response.h"

struct sidl_internal_native_Handle__data {
    struct call_target *target; /* NULL until the first init; it outlasts close */
    bool open;                  /* calls can be made */
    bool counted;               /* it owns a count on the object */
};
typedef struct sidl_internal_native_Handle__data handle_data;

static handle_data *data_of(sidl_internal_native_Handle self, sidl_BaseInterface *ex)
{
    *ex = NULL;
    return sidl_internal_native_Handle__get_data(self);
}

static void release_target(struct call_target *target)
{
    sidl_loop_lock();
    call_target_release(target);
    sidl_loop_unlock();
}

static bool aim(sidl_internal_native_Handle self, const char *url, const char *type, sidl_BaseInterface *ex)
{
    handle_data *data = data_of(self, ex);
    if (data->open) {
        sidl_raise(ex, "sidl.PreViolation", "the handle of %s is in use. Close it first.",
                   data->target->ledger->url);
        return false;
    }
    struct call_target *target = call_target_create(self, url, type ? type : "sidl.BaseInterface", ex);
    release_target(data->target);
    data->target = target;
    return target != NULL;
}

static bool aim_at_object(sidl_internal_native_Handle self, const char *url, const char *type,
                          sidl_BaseInterface *ex)
{
    handle_data *data = data_of(self, ex);
    if (aim(self, url, type, ex) && !data->target->id[0])
        sidl_raise(ex, "sidl.rmi.MalformedURLException",
                   "'%s' names a server and no object. An object's URL has the form prmi://host:port/id.",
                   url);
    else if (!*ex)
        data->open = true;
    return !*ex;
}

/* The new object's id. */
static char *create_object(struct call_target *server, sidl_BaseInterface *ex)
{
    char *id = NULL;
    sidl_rmi_Invocation invocation = call_invocation_create(server, CALL_CREATE, "_createRemote", ex);
    sidl_rmi_Response response = invocation ? sidl_rmi_Invocation_invokeMethod(invocation, ex) : NULL;
    sidl_BaseException thrown = response ? sidl_rmi_Response_getExceptionThrown(response, ex) : NULL;
    if (thrown)
        *ex = (sidl_BaseInterface)thrown;
    else if (!*ex)
        sidl_rmi_Response_unpackString(response, "id", &id, ex);
    if (!id)
        sidl_raise(ex, "sidl.rmi.ProtocolException", "the server at %s gave the new object no id.",
                   server->ledger->url);
    sidl_release(response);
    sidl_release(invocation);
    return id;
}

void impl_sidl_internal_native_Handle__ctor(sidl_internal_native_Handle self, sidl_BaseInterface *ex)
{
    *ex = NULL;
    handle_data *data = calloc(1, sizeof *data);
    if (!data)
        sidl_raise_memory(ex, "a handle");
    sidl_internal_native_Handle__set_data(self, data);
}

void impl_sidl_internal_native_Handle__dtor(sidl_internal_native_Handle self, sidl_BaseInterface *ex)
{
    handle_data *data = data_of(self, ex);
    if (!data)
        return;
    if (data->target)
        data->target->ledger->is_unheard = true;
    impl_sidl_internal_native_Handle_close(self, ex);
    release_target(data->target);
    free(data);
}

sidl_bool impl_sidl_internal_native_Handle_initCreate(sidl_internal_native_Handle self, const char *url,
                                                      const char *typeName, sidl_BaseInterface *ex)
{
    handle_data *data = data_of(self, ex);
    char *id = aim(self, url, typeName, ex) ? create_object(data->target, ex) : NULL;
    char *object_url = NULL;
    if (id && asprintf(&object_url, "%s/%s", data->target->connection->url, id) < 0) {
        sidl_raise_memory(ex, "a URL");
    } else if (id) {
        data->counted = aim_at_object(self, object_url, typeName, ex);
        free(object_url);
    }
    free(id);
    return !*ex;
}

sidl_bool impl_sidl_internal_native_Handle_initConnect(sidl_internal_native_Handle self, const char *url,
                                                       const char *typeName, sidl_bool ar,
                                                       sidl_BaseInterface *ex)
{
    handle_data *data = data_of(self, ex);
    if (!aim_at_object(self, url, typeName, ex))
        return FALSE;
    data->counted = sidl_handle_take_count((sidl_rmi_InstanceHandle)self, data->target->ledger->type, ar, ex);
    data->open = data->counted;
    return data->counted;
}

sidl_io_Serializable impl_sidl_internal_native_Handle_initUnserialize(sidl_internal_native_Handle self,
                                                                      const char *url, sidl_BaseInterface *ex)
{
    handle_data *data = data_of(self, ex);
    if (!aim_at_object(self, url, "sidl.io.Serializable", ex))
        return NULL;
    sidl_io_Serializable copy = sidl_handle_fetch_copy((sidl_rmi_InstanceHandle)self, ex);
    data->open = false;
    return copy;
}

char *impl_sidl_internal_native_Handle_getProtocol(SIDL_UNUSED sidl_internal_native_Handle self,
                                                   sidl_BaseInterface *ex)
{
    return call_copy_text("prmi", ex);
}

char *impl_sidl_internal_native_Handle_getObjectID(sidl_internal_native_Handle self, sidl_BaseInterface *ex)
{
    const handle_data *data = data_of(self, ex);
    return data->target ? call_copy_text(data->target->id, ex) : NULL;
}

char *impl_sidl_internal_native_Handle_getObjectURL(sidl_internal_native_Handle self, sidl_BaseInterface *ex)
{
    const handle_data *data = data_of(self, ex);
    return data->target ? call_copy_text(data->target->ledger->url, ex) : NULL;
}

sidl_rmi_Invocation impl_sidl_internal_native_Handle_createInvocation(sidl_internal_native_Handle self,
                                                                      const char *methodName,
                                                                      sidl_BaseInterface *ex)
{
    const handle_data *data = data_of(self, ex);
    if (data->open)
        return call_invocation_create(data->target, CALL_REQUEST, methodName ? methodName : "", ex);
    sidl_raise(ex, "sidl.PreViolation", "cannot call %s: the handle is closed, or was never connected.",
               methodName ? methodName : "");
    return NULL;
}

sidl_bool impl_sidl_internal_native_Handle_close(sidl_internal_native_Handle self, sidl_BaseInterface *ex)
{
    handle_data *data = data_of(self, ex);
    const bool counted = data->counted;
    data->counted = false;
    if (counted)
        sidl_handle_drop_count((sidl_rmi_InstanceHandle)self, ex);
    data->open = false;
    return counted && !*ex;
}

static struct call_target *target_of(void *handle)
{
    if (!handle || strcmp(sidl_object_type(handle)->name, "sidl.internal.native.Handle") != 0)
        return NULL;
    const handle_data *data = sidl_internal_native_Handle__get_data(handle);
    return data ? data->target : NULL;
}

bool native_handle_set_timeout(void *handle, double seconds)
{
    struct call_target *target = target_of(handle);
    if (!target)
        return false;
    sidl_loop_lock();
    target->ledger->seconds = seconds > 0 ? seconds : INFINITY;
    sidl_loop_unlock();
    return true;
}

void native_calls_flush(sidl_BaseInterface *ex)
{
    sidl_loop_lock();
    call_requests_turn_away();
    sidl_loop_unlock();
    sidl_ledgers_flush(ex);
}

void native_calls_finish(void)
{
    sidl_loop_lock();
    /* The destructors of what clients held may still make calls. */
    call_clients_close();
    call_connections_close();
    sidl_loop_unlock();
}
