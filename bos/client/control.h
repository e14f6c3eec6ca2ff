/* What stands behind the proxies and handles that users hold. */
#ifndef BOS_CLIENT_CONTROL_H
#define BOS_CLIENT_CONTROL_H

#include "prmi/proxy/proxy.h"

/* The parallel proxy that an object is or has; else NULL. With `connect`, an ordinary proxy gets its
 * companion if need be. */
struct prmi_proxy *bos_parallel_proxy_of(void *object, bool connect, sidl_BaseInterface *ex);

#endif
