/* The InstanceHandle of prmi://, for programs that make calls by hand. Its data is an ordinary proxy, which
 * outlasts close. */
#include "prmi/by_name/invocation.h"
#include "prmi/proxy/proxy.h"
#include "sidl/runtime/object/raise.h"
#include "sidl/runtime/rmi/exec.h"
#include "sidl/runtime/rmi/proxy.h"
#include "sidl_String.h"
#include "sidl_internal_collective_Handle_Impl.h"

typedef sidl_internal_collective_Handle handle;

static void *proxy_of(handle self, sidl_BaseInterface *ex)
{
    *ex = NULL;
    return sidl_internal_collective_Handle__get_data(self);
}

/* NULL if it was never connected. */
static struct prmi_proxy *direct_of(handle self)
{
    return prmi_proxy_of(sidl_proxy_direct(sidl_internal_collective_Handle__get_data(self)));
}

static bool is_open(handle self)
{
    return direct_of(self) && !direct_of(self)->caller.is_closing;
}

/* Begins an init, which keep ends. */
static bool may_init(handle self, sidl_BaseInterface *ex)
{
    *ex = NULL;
    sidl_library_enter();
    if (is_open(self))
        sidl_raise(ex, PRMI_USAGE_EXCEPTION, "the handle of %s is in use. Close it first.",
                   direct_of(self)->urls.items[0]);
    return !*ex;
}

static sidl_bool keep(handle self, void *proxy)
{
    sidl_library_leave();
    if (!proxy)
        return FALSE;
    sidl_release(sidl_internal_collective_Handle__get_data(self));
    sidl_internal_collective_Handle__set_data(self, proxy);
    return TRUE;
}

void impl_sidl_internal_collective_Handle__dtor(handle self, sidl_BaseInterface *ex)
{
    sidl_release(proxy_of(self, ex));
}

sidl_bool impl_sidl_internal_collective_Handle_initCreate(handle self, const char *url, const char *typeName,
                                                          sidl_BaseInterface *ex)
{
    return keep(self, may_init(self, ex) ? sidl_upcalls_loaded()->create_ordinary(&sidl_BaseInterface__type,
                                                                                  typeName, url, ex)
                                         : NULL);
}

sidl_bool impl_sidl_internal_collective_Handle_initConnect(handle self, const char *url, const char *typeName,
                                                           sidl_bool ar, sidl_BaseInterface *ex)
{
    void *direct = may_init(self, ex) ? sidl_upcalls_loaded()->connect_ordinary(
                                            &sidl_BaseInterface__type, url, !ar, (struct sidl_arrival){0}, ex)
                                      : NULL;
    if (direct && typeName && !sidl_type_is(prmi_proxy_of(direct)->description, typeName)) {
        sidl_release(direct);
        direct = NULL;
    }
    return keep(self, sidl_ordinary_proxy(direct, ex));
}

sidl_io_Serializable impl_sidl_internal_collective_Handle_initUnserialize(handle self, const char *url,
                                                                          sidl_BaseInterface *ex)
{
    sidl_io_Serializable copy = NULL;
    if (!impl_sidl_internal_collective_Handle_initConnect(self, url, NULL, TRUE, ex))
        return NULL;
    sidl_call(proxy_of(self, ex), &sidl_common_methods[SIDL_SERIALIZE], (void *[]){(void *)&copy}, ex);
    prmi_proxy_let_go(direct_of(self));
    return copy;
}

char *impl_sidl_internal_collective_Handle_getProtocol(SIDL_UNUSED handle self, sidl_BaseInterface *ex)
{
    return sidl_String_strdup_ex("prmi", ex);
}

char *impl_sidl_internal_collective_Handle_getObjectID(handle self, sidl_BaseInterface *ex)
{
    return sidl_String_strdup_ex(direct_of(self) ? prmi_id_in_url(direct_of(self)->urls.items[0]) : NULL, ex);
}

char *impl_sidl_internal_collective_Handle_getObjectURL(handle self, sidl_BaseInterface *ex)
{
    return sidl_rmi_url(proxy_of(self, ex), ex);
}

sidl_rmi_Invocation impl_sidl_internal_collective_Handle_createInvocation(handle self, const char *methodName,
                                                                          sidl_BaseInterface *ex)
{
    void *proxy = proxy_of(self, ex);
    if (is_open(self))
        return prmi_ordinary_invocation_create(proxy, methodName, ex);
    sidl_raise(ex, PRMI_USAGE_EXCEPTION, "cannot call %s: the handle is closed, or was never connected.",
               methodName ? methodName : "");
    return NULL;
}

sidl_bool impl_sidl_internal_collective_Handle_close(handle self, sidl_BaseInterface *ex)
{
    void *companion = sidl_proxy_companion(proxy_of(self, ex), false, ex);
    sidl_BaseInterface later = NULL;
    if (!is_open(self))
        return FALSE;
    sidl_library_enter();
    if (companion)
        prmi_proxy_close(prmi_proxy_of(companion), &later);
    prmi_proxy_close(direct_of(self), ex);
    sidl_raise_also(ex, later);
    sidl_library_leave();
    return !*ex;
}
