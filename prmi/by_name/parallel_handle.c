/* The class sidl.prmi.ParallelInstanceHandle. Its data is a parallel proxy. */
#include "prmi/by_name/invocation.h"

#include "prmi/proxy/proxy.h"
#include "sidl/runtime/object/raise.h"
#include "sidl_String.h"
#include "sidl_internal_collective_Handle_Impl.h"
#include "sidl_prmi_ParallelInstanceHandle_Impl.h"

void *prmi_handle_proxy(void *object)
{
    const struct sidl_type *type = sidl_object_type(object);
    if (sidl_proxy_remote(object))
        return NULL;
    if (type == &sidl_internal_collective_Handle__type)
        return sidl_internal_collective_Handle__get_data(object);
    return sidl_type_is(type, "sidl.prmi.ParallelInstanceHandle")
               ? sidl_prmi_ParallelInstanceHandle__get_data(object)
               : NULL;
}

sidl_prmi_ParallelInstanceHandle prmi_handle_create(void *proxy, sidl_BaseInterface *ex)
{
    sidl_prmi_ParallelInstanceHandle self = sidl_prmi_ParallelInstanceHandle__create(ex);
    if (self)
        sidl_prmi_ParallelInstanceHandle__set_data(self, proxy);
    else
        sidl_release(proxy);
    return self;
}

void *prmi_connect_through(const void *array, char *(*url_of)(void *element, sidl_BaseInterface *ex),
                           bool is_client, sidl_BaseInterface *ex)
{
    *ex = NULL;
    const struct prmi_cohort *cohort = prmi_cohort(ex);
    if (!cohort)
        return NULL;
    struct sidl_buffer text = {0};
    for (int32_t i = 0; i < sidl_BaseInterface__array_length(array, 0) && !*ex; i++) {
        void *element = sidl_BaseInterface__array_get1(array, sidlLower(array, 0) + i);
        char *url = element ? url_of(element, ex) : NULL;
        if (url)
            sidl_buffer_printf(&text, "%s\n", url);
        else
            sidl_raise(ex, PRMI_RANK_EXCEPTION, "entry %d of the list is NULL, or is not connected.", i);
        free(url);
        sidl_release(element);
    }
    struct prmi_urls urls = {0};
    if (!*ex)
        prmi_urls_split(&urls, sidl_buffer_text(&text), ex);
    void *proxy = prmi_proxy_connect(&(struct prmi_connection){&sidl_BaseInterface__type, &urls, cohort,
                                                               is_client ? PRMI_CLIENT : PRMI_GUEST, 0, NULL},
                                     ex);
    prmi_urls_free(&urls);
    sidl_buffer_free(&text);
    return proxy;
}

static char *url_of_handle(void *handle, sidl_BaseInterface *ex)
{
    return sidl_rmi_InstanceHandle_getObjectURL(handle, ex);
}

sidl_bool impl_sidl_prmi_ParallelInstanceHandle_close(sidl_prmi_ParallelInstanceHandle self,
                                                      sidl_BaseInterface *ex)
{
    void *proxy = sidl_prmi_ParallelInstanceHandle__get_data(self);
    *ex = NULL;
    sidl_prmi_ParallelInstanceHandle__set_data(self, NULL);
    if (proxy)
        prmi_proxy_close(prmi_proxy_of(proxy), ex);
    sidl_release(proxy);
    return proxy && !*ex;
}

void impl_sidl_prmi_ParallelInstanceHandle__dtor(sidl_prmi_ParallelInstanceHandle self,
                                                 sidl_BaseInterface *ex)
{
    void *proxy = sidl_prmi_ParallelInstanceHandle__get_data(self);
    *ex = NULL;
    if (proxy)
        sidl_BaseInterface_deleteRef(proxy, ex);
}

sidl_bool impl_sidl_prmi_ParallelInstanceHandle_init(sidl_prmi_ParallelInstanceHandle self,
                                                     struct sidl_rmi_InstanceHandle__array *h,
                                                     sidl_BaseInterface *ex)
{
    void *proxy = prmi_connect_through(h, url_of_handle, true, ex);
    if (!proxy)
        return FALSE;
    sidl_release(sidl_prmi_ParallelInstanceHandle__get_data(self));
    sidl_prmi_ParallelInstanceHandle__set_data(self, proxy);
    return TRUE;
}

static const struct prmi_urls *urls_of(sidl_prmi_ParallelInstanceHandle self, sidl_BaseInterface *ex)
{
    const struct prmi_proxy *proxy = prmi_proxy_of(sidl_prmi_ParallelInstanceHandle__get_data(self));
    *ex = NULL;
    if (!proxy)
        sidl_raise(ex, PRMI_USAGE_EXCEPTION, "the ParallelInstanceHandle is closed, or was never connected.");
    return proxy ? &proxy->urls : NULL;
}

char *impl_sidl_prmi_ParallelInstanceHandle_getProtocol(sidl_prmi_ParallelInstanceHandle self,
                                                        sidl_BaseInterface *ex)
{
    const struct prmi_urls *urls = urls_of(self, ex);
    return urls ? sidl_String_strndup_ex(urls->items[0], strcspn(urls->items[0], ":"), ex) : NULL;
}

char *impl_sidl_prmi_ParallelInstanceHandle_getObjectID(sidl_prmi_ParallelInstanceHandle self,
                                                        sidl_BaseInterface *ex)
{
    const struct prmi_urls *urls = urls_of(self, ex);
    return urls ? sidl_String_strdup_ex(strrchr(urls->items[0], '/') + 1, ex) : NULL;
}

struct sidl_string__array *
impl_sidl_prmi_ParallelInstanceHandle_getObjectURLs(sidl_prmi_ParallelInstanceHandle self,
                                                    sidl_BaseInterface *ex)
{
    const struct prmi_urls *urls = urls_of(self, ex);
    return urls ? prmi_urls_to_array(urls, ex) : NULL;
}

sidl_prmi_CollectiveInvocation
impl_sidl_prmi_ParallelInstanceHandle_createCollectiveInvocation(sidl_prmi_ParallelInstanceHandle self,
                                                                 const char *m, sidl_BaseInterface *ex)
{
    return urls_of(self, ex) ? prmi_invocation_create(sidl_prmi_ParallelInstanceHandle__get_data(self), m, ex)
                             : NULL;
}
