/* Flushes, time limits and sizes, for each kind of proxy. */
#include "bos/client/control.h"

#include <math.h>
#include <prmi.h>

#include "prmi/by_name/invocation.h"
#include "prmi/proxy/proxy.h"
#include "prmi/target/target.h"
#include "sidl/runtime/rmi/call_log.h"
#include "sidl/runtime/rmi/handle.h"
#include "sidl/runtime/rmi/proxy.h"

/* The proxy that a handle stands for; anything else as it is. */
static void *behind_handle(void *object)
{
    return object && prmi_handle_proxy(object) ? prmi_handle_proxy(object) : object;
}

struct prmi_proxy *bos_parallel_proxy_of(void *object, bool connect, sidl_BaseInterface *ex)
{
    object = behind_handle(object);
    return prmi_proxy_of(sidl_proxy_direct(object) ? sidl_proxy_companion(object, connect, ex) : object);
}

void prmi_flush(void *proxy, sidl_BaseInterface *ex)
{
    *ex = NULL;
    sidl_library_enter();
    struct prmi_proxy *parallel = bos_parallel_proxy_of(proxy, false, ex);
    void *direct = sidl_proxy_direct(behind_handle(proxy));
    struct sidl_call_log *call_log = sidl_call_log_of(direct ? sidl_proxy_handle(direct) : proxy);
    sidl_BaseInterface later = NULL;
    if (call_log)
        sidl_call_log_flush(call_log, ex);
    else if (prmi_proxy_of(direct))
        prmi_proxy_flush(prmi_proxy_of(direct), ex);
    if (parallel)
        prmi_proxy_flush(parallel, &later);
    sidl_raise_also(ex, later);
    sidl_library_leave();
}

int prmi_peer_size(void *proxy)
{
    sidl_BaseInterface ignored = NULL;
    const struct prmi_proxy *parallel = bos_parallel_proxy_of(proxy, true, &ignored);
    const bool has_failed = ignored != NULL;
    sidl_release(ignored);
    if (parallel || !proxy || has_failed)
        return parallel ? parallel->urls.count : 0;
    sidl_loop_lock();
    const struct prmi_target *target = prmi_target_find(proxy);
    const int32_t ranks = target && target->urls ? target->ranks : 1;
    sidl_loop_unlock();
    return ranks;
}

void prmi_set_timeout(void *proxy, double seconds)
{
    sidl_BaseInterface ignored = NULL;
    struct prmi_proxy *const both[] = {bos_parallel_proxy_of(proxy, false, &ignored),
                                       prmi_proxy_of(sidl_proxy_direct(behind_handle(proxy)))};
    sidl_proxy_set_timeout(behind_handle(proxy), seconds);
    sidl_loop_lock();
    for (size_t i = 0; i < 2; i++)
        if (both[i])
            both[i]->seconds = seconds > 0 ? seconds : INFINITY;
    sidl_loop_unlock();
}
