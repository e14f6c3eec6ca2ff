/* sidlx.rmi.SimHandle: a client's handle of one object. */
#include <stdlib.h>

#include "protocols/simple/address.h"
#include "protocols/simple/client.h"
#include "sidl/runtime/object/text.h"
#include "sidl/runtime/rmi/handle.h"
#include "sidl_String.h"
#include "sidl_dynamic.h"
#include "sidlx_rmi_SimHandle_Impl.h"

struct sidlx_rmi_SimHandle__data {
    struct sidlx_target target; /* its `url` is NULL unless the handle is open */
    bool owns_count;
};

static struct sidlx_rmi_SimHandle__data *data_of(sidlx_rmi_SimHandle self, sidl_BaseInterface *ex)
{
    *ex = NULL;
    return sidlx_rmi_SimHandle__get_data(self);
}

void impl_sidlx_rmi_SimHandle__ctor(sidlx_rmi_SimHandle self, sidl_BaseInterface *ex)
{
    sidlx_rmi_SimHandle__set_data(self,
                                  sidl_allocate(sizeof(struct sidlx_rmi_SimHandle__data), "a handle", ex));
}

sidl_bool impl_sidlx_rmi_SimHandle_close(sidlx_rmi_SimHandle self, sidl_BaseInterface *ex)
{
    struct sidlx_rmi_SimHandle__data *data = data_of(self, ex);
    const bool owned = data->owns_count;
    if (owned)
        sidl_handle_drop_count((sidl_rmi_InstanceHandle)self, ex);
    sidlx_target_free(&data->target);
    *data = (struct sidlx_rmi_SimHandle__data){0};
    return owned && !*ex;
}

/* Closes the handle, and drops what that throws. */
static void reset(sidlx_rmi_SimHandle self)
{
    sidl_BaseInterface failure;
    struct sidl_call_log *call_log = data_of(self, &failure)->target.call_log;
    if (call_log)
        call_log->is_unheard = true;
    impl_sidlx_rmi_SimHandle_close(self, &failure);
    sidl_release(failure);
}

void impl_sidlx_rmi_SimHandle__dtor(sidlx_rmi_SimHandle self, sidl_BaseInterface *ex)
{
    reset(self);
    free(data_of(self, ex));
}

/* Gives the target the URL of a server, and the id of an object on it unless that is empty. */
static bool set_url(struct sidlx_target *target, const char *server, int server_length, const char *id,
                    int id_length, sidl_BaseInterface *ex)
{
    char *url = sidl_format(ex, "%.*s%s%.*s", server_length, server, id_length ? "/" : "", id_length, id);
    if (!url)
        return false;
    free(target->url);
    target->url = url;
    target->id = url + strlen(url) - id_length;
    return true;
}

/* Once the target is an object. */
static bool open_call_log(sidlx_rmi_SimHandle self, const char *type, sidl_BaseInterface *ex)
{
    struct sidlx_target *target = &data_of(self, ex)->target;
    target->call_log = sidl_call_log_create(self, type ? type : "sidl.BaseInterface", target->url, ex);
    return target->call_log != NULL;
}

/* Aims the handle at an object's URL, or at a server's. */
static bool aim(sidlx_rmi_SimHandle self, const char *text, bool at_object, sidl_BaseInterface *ex)
{
    struct sidlx_target *target = &data_of(self, ex)->target;
    reset(self);
    struct sidlx_url url;
    const char *fault = sidlx_url_parse(text, &url);
    if (!fault && at_object != (url.id_length > 0))
        fault = at_object ? "it has no object id" : "it has an object id";
    if (fault) {
        sidl_raise(ex, "sidl.rmi.MalformedURLException", "cannot use the URL '%.200s': %s. Write %s",
                   text ? text : "", fault,
                   at_object ? "simhandle://HOST:PORT/ID." : "simhandle://HOST:PORT.");
        return false;
    }
    target->port = url.port;
    return sidlx_resolve(url.host, &target->address, NULL, ex) &&
           set_url(target, text, url.server_length, url.id, url.id_length, ex);
}

/* A CREATE or a SERIAL. NULL if it failed, or if the server threw. */
static sidl_rmi_Response ask(const struct sidlx_target *target, enum sidlx_verb verb, const char *name,
                             sidl_BaseInterface *ex)
{
    sidl_rmi_Invocation request = sidlx_invocation_create(target, verb, NULL, ex);
    if (request)
        sidl_rmi_Invocation_packString(request, "name", name, ex);
    sidl_rmi_Response response = *ex ? NULL : sidl_rmi_Invocation_invokeMethod(request, ex);
    sidl_release(request);
    sidl_BaseException thrown = response ? sidl_rmi_Response_getExceptionThrown(response, ex) : NULL;
    if (!thrown)
        return response;
    *ex = (sidl_BaseInterface)thrown;
    sidl_release(response);
    return NULL;
}

sidl_bool impl_sidlx_rmi_SimHandle_initCreate(sidlx_rmi_SimHandle self, const char *url, const char *type,
                                              sidl_BaseInterface *ex)
{
    struct sidlx_rmi_SimHandle__data *data = data_of(self, ex);
    struct sidlx_target *target = &data->target;
    sidl_rmi_Response response = aim(self, url, false, ex) ? ask(target, SIDLX_CREATE, type, ex) : NULL;
    if (response) {
        const char *id = sidlx_response_id(response);
        data->owns_count = set_url(target, target->url, (int)strlen(target->url), id, (int)strlen(id), ex) &&
                           open_call_log(self, type, ex);
        sidl_release(response);
    }
    if (!data->owns_count)
        reset(self);
    return data->owns_count;
}

sidl_bool impl_sidlx_rmi_SimHandle_initConnect(sidlx_rmi_SimHandle self, const char *url, const char *type,
                                               sidl_bool add_reference, sidl_BaseInterface *ex)
{
    struct sidlx_rmi_SimHandle__data *data = data_of(self, ex);
    data->owns_count = aim(self, url, true, ex) && open_call_log(self, type, ex) &&
                       sidl_handle_take_count((sidl_rmi_InstanceHandle)self,
                                              type ? type : "sidl.BaseInterface", add_reference, ex);
    if (!data->owns_count)
        reset(self);
    return data->owns_count;
}

sidl_io_Serializable impl_sidlx_rmi_SimHandle_initUnserialize(sidlx_rmi_SimHandle self, const char *url,
                                                              sidl_BaseInterface *ex)
{
    struct sidlx_rmi_SimHandle__data *data = data_of(self, ex);
    sidl_rmi_Response response = aim(self, url, true, ex) && open_call_log(self, "sidl.io.Serializable", ex)
                                     ? ask(&data->target, SIDLX_SERIAL, data->target.id, ex)
                                     : NULL;
    sidl_io_Serializable copy = NULL;
    if (response)
        sidl_rmi_Response_unpackSerializable(response, "_retval", &copy, ex);
    /* A server keeps a count for each SERIAL that it answers. */
    data->owns_count = response != NULL;
    sidl_release(response);
    reset(self);
    return copy;
}

char *impl_sidlx_rmi_SimHandle_getProtocol(sidlx_rmi_SimHandle self, sidl_BaseInterface *ex)
{
    const char *url = data_of(self, ex)->target.url;
    url = url ? url : "simhandle";
    return sidl_String_strndup_ex(url, strcspn(url, ":"), ex);
}

char *impl_sidlx_rmi_SimHandle_getObjectID(sidlx_rmi_SimHandle self, sidl_BaseInterface *ex)
{
    return sidl_String_strdup_ex(data_of(self, ex)->target.id, ex);
}

char *impl_sidlx_rmi_SimHandle_getObjectURL(sidlx_rmi_SimHandle self, sidl_BaseInterface *ex)
{
    return sidl_String_strdup_ex(data_of(self, ex)->target.url, ex);
}

sidl_rmi_Invocation impl_sidlx_rmi_SimHandle_createInvocation(sidlx_rmi_SimHandle self, const char *method,
                                                              sidl_BaseInterface *ex)
{
    const struct sidlx_target *target = &data_of(self, ex)->target;
    if (!target->url)
        sidl_raise(ex, "sidl.rmi.ProtocolException",
                   "the handle is not open; call initCreate or initConnect");
    else if (!method || !*method || strchr(method, ':'))
        sidl_raise(ex, "sidl.rmi.ProtocolException", "'%s' is not the name of a method",
                   method ? method : "");
    if (*ex)
        return NULL;
    /* This protocol does not tell its peers' counts apart, so to adopt one is only to check the type. */
    return sidlx_invocation_create(target, SIDLX_EXEC, strcmp(method, "_adopt") == 0 ? "isType" : method, ex);
}
