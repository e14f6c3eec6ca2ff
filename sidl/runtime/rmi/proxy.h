/* The ordinary proxy, which belongs to one process. It makes its calls through a direct proxy to the process
 * at its URL: a session of one rank to one for prmi://, and a handle's for any other protocol. A collective
 * call needs all of the object's ranks, so the first one connects a parallel proxy, its companion. */
#ifndef SIDL_RUNTIME_RMI_PROXY_H
#define SIDL_RUNTIME_RMI_PROXY_H

#include <stdbool.h>

#include "sidl/runtime/base/shared.h"
#include "sidl_BaseInterface.h"

/* Takes the direct proxy. NULL for NULL. */
SIDL_SHARED void *sidl_ordinary_proxy(void *direct, sidl_BaseInterface *ex);
/* These two lend theirs, and give NULL for any other object. With `connect` the companion is made if need be;
 * there is none if the server knows nothing of collective calls. */
SIDL_SHARED void *sidl_proxy_direct(const void *object);
SIDL_SHARED void *sidl_proxy_companion(void *object, bool connect, sidl_BaseInterface *ex);
/* Notes the time limit for the companion that it may yet get. Ignores other objects. */
SIDL_SHARED void sidl_proxy_set_timeout(void *object, double seconds);

#endif
