/* The class sidl.prmi.CollectiveInvocation, and the native Invocation, which extends it. Each collects a
 * call's arguments, and then makes the call as a stub does. Its data is the call's values, until it is
 * invoked. */
#include "prmi/by_name/invocation.h"

#include "prmi/proxy/keyed.h"
#include "prmi/proxy/proxy.h"
#include "sidl/runtime/marshal/codec_state.h"
#include "sidl/runtime/object/raise.h"
#include "sidl/runtime/object/text.h"
#include "sidl/runtime/rmi/exec.h"
#include "sidl/runtime/rmi/proxy.h"
#include "sidl_String.h"
#include "sidl_dynamic.h"
#include "sidl_internal_Addressed.h"
#include "sidl_internal_collective_Invocation_Impl.h"
#include "sidl_prmi_CollectiveInvocation_Impl.h"

static struct prmi_keyed *values_of(sidl_prmi_CollectiveInvocation self, sidl_BaseInterface *ex)
{
    struct prmi_keyed *values = (void *)sidl_prmi_CollectiveInvocation__get_data(self);
    *ex = NULL;
    if (!values)
        sidl_raise(ex, PRMI_USAGE_EXCEPTION,
                   "an invocation is used once, after createInvocation, createCollectiveInvocation or init.");
    return values;
}

static struct prmi_keyed *take_values(sidl_prmi_CollectiveInvocation self, sidl_BaseInterface *ex)
{
    struct prmi_keyed *values = values_of(self, ex);
    sidl_prmi_CollectiveInvocation__set_data(self, NULL);
    return values;
}

void impl_sidl_prmi_CollectiveInvocation__dtor(sidl_prmi_CollectiveInvocation self, sidl_BaseInterface *ex)
{
    *ex = NULL;
    prmi_keyed_release(sidl_prmi_CollectiveInvocation__get_data(self));
}

static void aim(sidl_prmi_CollectiveInvocation self, void *proxy, const char *name, sidl_BaseInterface *ex)
{
    if (!prmi_proxy_get_ready(prmi_proxy_of(proxy), ex))
        return;
    const struct sidl_type *type = prmi_proxy_of(proxy)->description;
    const struct sidl_method *method = sidl_type_method(type, name);
    if (!method || !(method->flags & SIDL_METHOD_COLLECTIVE)) {
        sidl_raise(ex, PRMI_USAGE_EXCEPTION, "%s has no collective method '%s'.", type->name,
                   name ? name : "");
        return;
    }
    prmi_keyed_release(sidl_prmi_CollectiveInvocation__get_data(self));
    sidl_prmi_CollectiveInvocation__set_data(self, (void *)prmi_keyed_create(method, proxy, ex));
}

sidl_prmi_CollectiveInvocation prmi_invocation_create(void *proxy, const char *name, sidl_BaseInterface *ex)
{
    sidl_prmi_CollectiveInvocation self = sidl_prmi_CollectiveInvocation__create(ex);
    if (self)
        aim(self, proxy, name, ex);
    if (!*ex)
        return self;
    sidl_release(self);
    return NULL;
}

sidl_rmi_Invocation prmi_ordinary_invocation_create(void *proxy, const char *name, sidl_BaseInterface *ex)
{
    const struct sidl_type *type = sidl_object_class(proxy, ex);
    if (!type)
        return NULL;
    const struct sidl_method *method =
        sidl_common_method(name) ? sidl_common_method(name) : sidl_type_method(type, name);
    if (!method || (method->flags & SIDL_METHOD_STATIC)) {
        sidl_raise(ex, PRMI_USAGE_EXCEPTION, "%s has no method '%.200s' that can be called on an object.",
                   type->name, name ? name : "");
        return NULL;
    }
    void *self = sidl_internal_collective_Invocation__create(ex);
    if (self)
        sidl_prmi_CollectiveInvocation__set_data(self, (void *)prmi_keyed_create(method, proxy, ex));
    if (!*ex)
        return self;
    sidl_release(self);
    return NULL;
}

char *impl_sidl_internal_collective_Invocation_getTargetURL(sidl_internal_collective_Invocation self,
                                                            sidl_BaseInterface *ex)
{
    const struct prmi_keyed *values = values_of((void *)self, ex);
    return values ? sidl_rmi_url(values->proxy, ex) : NULL;
}

char *impl_sidl_internal_collective_Invocation_getMethodName(sidl_internal_collective_Invocation self,
                                                             sidl_BaseInterface *ex)
{
    const struct prmi_keyed *values = values_of((void *)self, ex);
    return values ? sidl_String_strdup_ex(values->frame.method->name, ex) : NULL;
}

static char *url_of_invocation(void *invocation, sidl_BaseInterface *ex)
{
    if (sidl_type_is(sidl_object_type(invocation), "sidl.internal.Addressed"))
        return sidl_internal_Addressed_getTargetURL(invocation, ex);
    sidl_raise(ex, PRMI_USAGE_EXCEPTION,
               "a %s does not tell where it goes. Use ParallelInstanceHandle.createCollectiveInvocation.",
               sidl_object_type(invocation)->name);
    return NULL;
}

sidl_bool impl_sidl_prmi_CollectiveInvocation_init(sidl_prmi_CollectiveInvocation self,
                                                   struct sidl_rmi_Invocation__array *invs,
                                                   sidl_BaseInterface *ex)
{
    void *proxy = prmi_connect_through(invs, url_of_invocation, false, ex);
    if (!proxy)
        return FALSE;
    sidl_rmi_Invocation first = sidl_rmi_Invocation__array_get1(invs, sidlLower(invs, 0));
    char *name = sidl_internal_Addressed_getMethodName((sidl_internal_Addressed)first, ex);
    if (name)
        aim(self, proxy, name, ex);
    free(name);
    sidl_release(first);
    sidl_release(proxy);
    return !*ex;
}

/* NULL after an exception. */
static struct prmi_proxy *proxy_of(const struct prmi_keyed *values, sidl_BaseInterface *ex)
{
    const struct sidl_method *method = values->frame.method;
    void *direct = sidl_proxy_direct(values->proxy);
    if (!direct)
        return prmi_proxy_of(values->proxy);
    void *companion = sidl_method_is_common(method)
                          ? NULL
                          : sidl_proxy_companion(values->proxy, method->flags & SIDL_METHOD_COLLECTIVE, ex);
    return *ex ? NULL : prmi_proxy_of(companion ? companion : direct);
}

/* The loss of an independent call is the protocol's failure, and not the method's. */
static void invoke(struct prmi_keyed *values, enum prmi_mode mode, sidl_BaseInterface *ex)
{
    sidl_library_enter();
    struct prmi_proxy *proxy = proxy_of(values, ex);
    struct prmi_scratch *scratch = proxy ? prmi_scratch_take(ex) : NULL;
    struct prmi_call call = {.mode = mode, .reply = scratch ? &scratch->reply : NULL};
    if (scratch && prmi_proxy_start(proxy, &call, values->frame.method, values->frame.args, scratch, ex) &&
        mode == PRMI_SYNCHRONOUS)
        prmi_proxy_conclude(proxy, &call, values->frame.args, scratch,
                            call.is_independent && call.is_lost ? ex : &values->thrown);
    prmi_scratch_give(scratch);
    sidl_library_leave();
}

sidl_rmi_Response impl_sidl_prmi_CollectiveInvocation_invokeMethod(sidl_prmi_CollectiveInvocation self,
                                                                   sidl_BaseInterface *ex)
{
    struct prmi_keyed *values = take_values(self, ex);
    if (values)
        invoke(values, PRMI_SYNCHRONOUS, ex);
    if (values && !*ex)
        return prmi_response_create(values, ex);
    prmi_keyed_release(values);
    return NULL;
}

void impl_sidl_prmi_CollectiveInvocation_invokeOneWay(sidl_prmi_CollectiveInvocation self,
                                                      sidl_BaseInterface *ex)
{
    struct prmi_keyed *values = take_values(self, ex);
    if (values)
        invoke(values, PRMI_ONEWAY, ex);
    prmi_keyed_release(values);
}

sidl_rmi_Ticket impl_sidl_prmi_CollectiveInvocation_invokeNonblocking(sidl_prmi_CollectiveInvocation self,
                                                                      sidl_BaseInterface *ex)
{
    struct prmi_keyed *values = take_values(self, ex);
    sidl_library_enter();
    struct prmi_proxy *proxy = values ? proxy_of(values, ex) : NULL;
    void *ticket = proxy ? prmi_ticket_send(proxy, values->frame.method, values->frame.args, NULL, ex) : NULL;
    sidl_library_leave();
    if (!ticket || !sidl_attach(ticket, &prmi_keyed_key, values, prmi_keyed_release))
        prmi_keyed_release(values);
    return ticket;
}

static void put_scalar(sidl_prmi_CollectiveInvocation self, const char *key, enum sidl_kind kind,
                       const void *value, sidl_BaseInterface *ex)
{
    struct prmi_keyed *values = values_of(self, ex);
    struct prmi_keyed_place place;
    if (!values || !prmi_keyed_find(values, key, SIDL_MODE_IN, kind, 0, &place, ex))
        return;
    if (place.param->kind == SIDL_KIND_ENUM && place.index != SIZE_MAX) {
        *(int *)place.value = (int)*(const int64_t *)value;
    } else if (place.param->kind == SIDL_KIND_OBJECT) {
        sidl_discard(SIDL_KIND_OBJECT, NULL, place.value);
        *(void **)place.value = kind == SIDL_KIND_OBJECT
                                    ? sidl_retain(*(void *const *)value)
                                    : sidl_rmi_connect(&sidl_BaseInterface__type, *(char *const *)value, ex);
    } else if (kind == SIDL_KIND_STRING) {
        sidl_replace_text(place.value, *(char *const *)value, ex);
    } else {
        memcpy(place.value, value, sidl_array_element_size((int32_t)kind));
    }
}

/* An array is read when the call is invoked, and an inout one is then changed in place. */
static void put_array(sidl_prmi_CollectiveInvocation self, const char *key, int32_t type,
                      struct sidl__array *array, sidl_BaseInterface *ex)
{
    struct prmi_keyed *values = values_of(self, ex);
    struct prmi_keyed_place place;
    if (!values || !prmi_keyed_find(values, key, SIDL_MODE_IN, SIDL_KIND_ARRAY, type, &place, ex))
        return;
    sidl__array_addRef(array);
    if (place.param->kind == SIDL_KIND_RARRAY) {
        sidl_frame_set_rarray(&values->frame, place.index, array, ex);
        return;
    }
    sidl_discard(SIDL_KIND_ARRAY, NULL, place.value);
    *(struct sidl__array **)place.value = array;
}

#define PACK(Name, Value, type)                                                                              \
    void impl_sidl_prmi_CollectiveInvocation_pack##Name(                                                     \
        sidl_prmi_CollectiveInvocation self, const char *key, Value value, sidl_BaseInterface *ex)           \
    {                                                                                                        \
        put_scalar(self, key, (enum sidl_kind)sidl_##type##_array, (const void *)&value, ex);                \
    }
#define PACK_ARRAY(Name, tag, type)                                                                          \
    void impl_sidl_prmi_CollectiveInvocation_pack##Name##Array(                                              \
        sidl_prmi_CollectiveInvocation self, const char *key, struct tag *value,                             \
        SIDL_UNUSED int32_t ordering, SIDL_UNUSED int32_t dimen, SIDL_UNUSED sidl_bool reuse_array,          \
        sidl_BaseInterface *ex)                                                                              \
    {                                                                                                        \
        put_array(self, key, sidl_##type##_array, sidl_array_cast(value), ex);                               \
    }

CODEC_NUMBERS(PACK)
PACK(Bool, sidl_bool, bool)
PACK(Opaque, void *, opaque)
PACK(String, const char *, string)
PACK(Serializable, sidl_io_Serializable, interface)
CODEC_ARRAYS(PACK_ARRAY)

void impl_sidl_prmi_CollectiveInvocation_packGenericArray(sidl_prmi_CollectiveInvocation self,
                                                          const char *key, struct sidl__array *value,
                                                          SIDL_UNUSED sidl_bool reuse_array,
                                                          sidl_BaseInterface *ex)
{
    put_array(self, key, sidl__array_type(value), value, ex);
}
