/* Turns references into URLs and back, and moves the counts that go with them. */
#include "sidl/runtime/rmi/references.h"

#include <stdlib.h>

#include "sidl/runtime/marshal/codec.h"
#include "sidl/runtime/object/object.h"
#include "sidl/runtime/object/raise.h"
#include "sidl/runtime/object/text.h"
#include "sidl/runtime/object/upcalls.h"
#include "sidl/runtime/rmi/exec.h"
#include "sidl/runtime/rmi/handle.h"
#include "sidl/runtime/rmi/proxy.h"
#include "sidl_rmi_ProtocolFactory.h"
#include "sidl_rmi_ServerRegistry.h"

/* Ends the URL of a native argument that is not its sender's own object. */
#define PASSED_ON "#passed-on"

bool sidl_url_is_native(const char *url)
{
    return url && strncmp(url, "prmi://", strlen("prmi://")) == 0;
}

char *sidl_url_of_id(const char *id, bool native, sidl_BaseInterface *ex)
{
    sidl_rmi_ServerInfo server = sidl_rmi_ServerRegistry_getServer(ex);
    const struct sidl_upcalls *upcalls = sidl_upcalls_loaded();
    sidl_release(server);
    if (upcalls && (native || !server))
        return upcalls->native_url(id, ex);
    return sidl_rmi_ServerRegistry_getServerURL(id, ex);
}

char *sidl_id_in_url(const char *url, sidl_BaseInterface *ex)
{
    const struct sidl_upcalls *upcalls = sidl_upcalls_loaded();
    if (!url)
        return NULL;
    return upcalls && sidl_url_is_native(url) ? upcalls->native_id(url)
                                              : sidl_rmi_ServerRegistry_isLocalObject(url, ex);
}

/* `peer` is NULL if any server will do. */
static char *url_of(void *object, const struct sidl_peer *peer, sidl_BaseInterface *ex)
{
    const struct sidl_remote *remote = sidl_proxy_remote(object);
    if (remote)
        return remote->url(sidl_proxy_state(object), ex);
    char *id = sidl_instance_id(object);
    char *url = NULL;
    if (!id)
        sidl_raise_memory(ex, "an object's id");
    else if (peer && !peer->is_native)
        url = sidl_rmi_ServerRegistry_getServerURL(id, ex);
    else
        url = sidl_url_of_id(id, peer != NULL, ex);
    free(id);
    return url;
}

char *sidl_rmi_url(void *object, sidl_BaseInterface *ex)
{
    *ex = NULL;
    return object ? url_of(object, NULL, ex) : NULL;
}

static void call_owner(void *proxy, enum sidl_common method, sidl_BaseInterface *ex)
{
    sidl_proxy_remote(proxy)->call(sidl_proxy_state(proxy), &sidl_common_methods[method], (void *[]){NULL},
                                   ex);
}

void sidl_rmi_add_reference(void *object, sidl_BaseInterface *ex)
{
    *ex = NULL;
    sidl_library_enter();
    if (sidl_proxy_remote(object))
        call_owner(object, SIDL_ADD_REF, ex);
    else if (!sidl_lend(object))
        sidl_raise_memory(ex, "a reference");
    sidl_library_leave();
}

static void give_count(const struct sidl_peer *peer, void *object, const char *url, sidl_BaseInterface *ex)
{
    if (sidl_proxy_remote(object))
        call_owner(object, peer->is_caller && sidl_url_is_native(url) ? SIDL_ADD_REF_SOON : SIDL_ADD_REF, ex);
    else if (!(peer->offers ? sidl_offer(peer->offers, object) : sidl_lend(object)))
        sidl_raise_memory(ex, "a reference");
}

static void keep_for_receiver(const struct sidl_peer *peer, void *object, const char *url,
                              sidl_BaseInterface *ex)
{
    if (peer->held) {
        sidl_put(peer->held, (void *)&object, sizeof object);
        if (peer->held->failed)
            sidl_raise_memory(ex, "a reference");
        else
            sidl_retain(object);
    } else if (!sidl_proxy_remote(object)) {
        if (!sidl_pin(object))
            sidl_raise_memory(ex, "a reference");
    } else if (sidl_url_is_native(url)) {
        call_owner(object, SIDL_PIN, ex);
    }
}

static char *export_reference(void *context, void *object, enum sidl_count count, sidl_BaseInterface *ex)
{
    const struct sidl_peer *peer = context;
    char *url = url_of(object, peer, ex);
    if (url && count == SIDL_COUNT_GIVEN)
        give_count(peer, object, url, ex);
    else if (url && (count != SIDL_COUNT_KEPT || peer->outlives_call))
        keep_for_receiver(peer, object, url, ex);
    if (!sidl_proxy_remote(object) || !peer->is_native || peer->is_caller || !sidl_url_is_native(url))
        return url;
    char *marked = sidl_format(ex, "%s" PASSED_ON, url);
    free(url);
    return marked;
}

static void *find_local(const char *id, const char *url, sidl_BaseInterface *ex)
{
    void *object = sidl_instance_find(id);
    if (!object)
        sidl_raise(ex, "sidl.rmi.ObjectDoesNotExistException",
                   "%s names an object of this process that is gone.", url);
    return object;
}

static void *connect_remotely(const char *url, const struct sidl_type *type, bool was_given,
                              struct sidl_arrival arrival, sidl_BaseInterface *ex)
{
    void *direct;
    sidl_library_enter();
    if (sidl_url_is_native(url))
        direct = sidl_upcalls(ex) ? sidl_upcalls_loaded()->connect_ordinary(type, url, was_given, arrival, ex)
                                  : NULL;
    else
        direct = sidl_handle_proxy(
            type, sidl_rmi_ProtocolFactory_connectInstance(url, type->name, !was_given, ex), ex);
    sidl_library_leave();
    return sidl_ordinary_proxy(direct, ex);
}

static void *reach_unmarked(const char *url, const struct sidl_type *type, enum sidl_count count,
                            struct sidl_arrival arrival, sidl_BaseInterface *ex)
{
    char *id = sidl_id_in_url(url, ex);
    if (*ex)
        return NULL;
    if (!id)
        return connect_remotely(url, type, count == SIDL_COUNT_GIVEN, arrival, ex);
    void *object = find_local(id, url, ex);
    free(id);
    /* The count that came along, or the pin that kept the object, is not needed at home. */
    if (object)
        sidl_end_count(object, count == SIDL_COUNT_GIVEN, sidl_process_id());
    if (!object || sidl_type_is(sidl_object_type(object), type->name))
        return object;
    sidl_release(object);
    return NULL;
}

static void *reach(const char *text, const struct sidl_type *type, enum sidl_count count,
                   struct sidl_arrival arrival, sidl_BaseInterface *ex)
{
    const char *mark = sidl_url_is_native(text) ? strstr(text, PASSED_ON) : NULL;
    if (!mark)
        return reach_unmarked(text, type, count, arrival, ex);
    char *url = sidl_format(ex, "%.*s", (int)(mark - text), text);
    arrival.is_callers = false;
    void *object = url ? reach_unmarked(url, type, count, arrival, ex) : NULL;
    free(url);
    return object;
}

static void *import_reference(void *context, const char *url, const struct sidl_type *type,
                              enum sidl_count count, sidl_BaseInterface *ex)
{
    const struct sidl_peer *peer = context;
    const struct sidl_arrival arrival = {peer->is_caller, peer->is_caller, peer->replier};
    return sidl_guard_rank(reach(url, type, count, arrival, ex), ex);
}

struct sidl_rules sidl_ordinary_rules(struct sidl_peer *peer)
{
    return (struct sidl_rules){export_reference, import_reference, peer, false};
}

void *sidl_import_argument(const struct sidl_type *type, const char *url, sidl_BaseInterface *ex)
{
    return sidl_guard_rank(reach(url, type, SIDL_COUNT_KEPT, (struct sidl_arrival){.is_argument = true}, ex),
                           ex);
}

void *sidl_connect_as_cohort(const struct sidl_type *type, const char *url, sidl_BaseInterface *ex)
{
    *ex = NULL;
    return url ? reach(url, type, SIDL_COUNT_KEPT, (struct sidl_arrival){0}, ex) : NULL;
}

void *sidl_rmi_connect(const struct sidl_type *type, const char *url, sidl_BaseInterface *ex)
{
    return sidl_guard_rank(sidl_connect_as_cohort(type, url, ex), ex);
}

void *sidl_rmi_create(const struct sidl_type *type, const char *url, sidl_BaseInterface *ex)
{
    void *proxy;
    *ex = NULL;
    sidl_library_enter();
    if (sidl_url_is_native(url))
        proxy = sidl_upcalls(ex) ? sidl_upcalls_loaded()->create_ordinary(type, type->name, url, ex) : NULL;
    else
        proxy = sidl_ordinary_proxy(
            sidl_handle_proxy(type, sidl_rmi_ProtocolFactory_createInstance(url, type->name, ex), ex), ex);
    sidl_library_leave();
    return proxy;
}

static sidl_io_Serializable copy_locally(sidl_io_Serializable object, sidl_BaseInterface *ex)
{
    struct sidl_buffer bytes = {0};
    sidl_io_Serializable copy = NULL;
    sidl_io_Serializer encoder = sidl_encoder_create(ex);
    sidl_io_Deserializer decoder = encoder ? sidl_decoder_create(ex) : NULL;
    if (decoder) {
        sidl_encoder_aim(encoder, &bytes, SIDL_DIALECT_NATIVE);
        sidl_io_Serializer_packSerializable(encoder, "copy", object, ex);
        sidl_decoder_aim(decoder, bytes.data, bytes.size, SIDL_DIALECT_NATIVE);
    }
    if (!*ex)
        sidl_io_Deserializer_unpackSerializable(decoder, "copy", &copy, ex);
    sidl_release(encoder);
    sidl_release(decoder);
    sidl_buffer_free(&bytes);
    return copy;
}

sidl_io_Serializable sidl_copy_from_url(const char *url, sidl_BaseInterface *ex)
{
    char *id = sidl_id_in_url(url, ex);
    if (!id)
        return *ex ? NULL : sidl_rmi_ProtocolFactory_unserializeInstance(url, ex);
    void *object = find_local(id, url, ex);
    sidl_io_Serializable copy = object ? copy_locally(object, ex) : NULL;
    sidl_release(object);
    free(id);
    return copy;
}
