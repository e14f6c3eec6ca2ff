/* Turns references into URLs and back, and moves the counts that go with them. */
#include "sidl/runtime/references.h"

#include <stdlib.h>

#include "sidl/runtime/codec.h"
#include "sidl/runtime/handle.h"
#include "sidl/runtime/object.h"
#include "sidl/runtime/raise.h"
#include "sidl/runtime/upcalls.h"
#include "sidl_rmi_ProtocolFactory.h"
#include "sidl_rmi_ServerRegistry.h"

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

void sidl_rmi_add_reference(void *object, sidl_BaseInterface *ex)
{
    *ex = NULL;
    const struct sidl_remote *remote = sidl_proxy_remote(object);
    if (remote)
        remote->add_reference(sidl_proxy_state(object), ex);
    else if (!sidl_lend(NULL, object))
        sidl_raise_memory(ex, "a reference");
}

static char *export_reference(void *context, void *object, enum sidl_count count, sidl_BaseInterface *ex)
{
    const struct sidl_peer *peer = context;
    char *url = url_of(object, peer, ex);
    if (!url || (count == SIDL_COUNT_KEPT && !peer->outlives_call))
        return url;
    if (!sidl_proxy_remote(object)) {
        if (!(count == SIDL_COUNT_GIVEN ? sidl_offer(peer->holder, object) : sidl_pin(object)))
            sidl_raise_memory(ex, "a reference");
    } else if (count == SIDL_COUNT_GIVEN) {
        sidl_rmi_add_reference(object, ex);
    } else if (sidl_url_is_native(url)) {
        sidl_proxy_pin(object, ex);
    }
    return url;
}

static void *find_local(const char *id, const char *url, sidl_BaseInterface *ex)
{
    void *object = sidl_instance_find(id);
    if (!object)
        sidl_raise(ex, "sidl.rmi.ObjectDoesNotExistException",
                   "%s names an object of this process that is gone.", url);
    return object;
}

static void *import_reference(SIDL_UNUSED void *context, const char *url, const struct sidl_type *type,
                              enum sidl_count count, sidl_BaseInterface *ex)
{
    char *id = sidl_id_in_url(url, ex);
    if (*ex)
        return NULL;
    if (!id) {
        sidl_rmi_InstanceHandle handle =
            sidl_rmi_ProtocolFactory_connectInstance(url, type->name, count != SIDL_COUNT_GIVEN, ex);
        return handle ? sidl_proxy_of_handle(type, handle, ex) : NULL;
    }
    void *object = find_local(id, url, ex);
    free(id);
    /* The count that came along, or the pin that kept the object, is not needed at home. */
    if (object && (count == SIDL_COUNT_GIVEN || sidl_acquire(NULL, object)) && sidl_reclaim(NULL, object))
        sidl_release(object);
    if (!object || sidl_type_is(sidl_object_type(object), type->name))
        return object;
    sidl_release(object);
    return NULL;
}

struct sidl_rules sidl_ordinary_rules(struct sidl_peer *peer)
{
    return (struct sidl_rules){export_reference, import_reference, peer, false};
}

void *sidl_rmi_connect(const struct sidl_type *type, const char *url, sidl_BaseInterface *ex)
{
    *ex = NULL;
    return url ? import_reference(NULL, url, type, SIDL_COUNT_KEPT, ex) : NULL;
}

void *sidl_rmi_create(const struct sidl_type *type, const char *url, sidl_BaseInterface *ex)
{
    sidl_rmi_InstanceHandle handle = sidl_rmi_ProtocolFactory_createInstance(url, type->name, ex);
    return handle ? sidl_proxy_of_handle(type, handle, ex) : NULL;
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
