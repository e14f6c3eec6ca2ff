/* The ordinary proxy, which belongs to one process. It makes its calls through a direct proxy to the process
 * at its URL: a session of one rank to one for prmi://, and a handle's for any other protocol. A collective
 * call needs all of the object's ranks, so the first one connects a parallel proxy, its companion. */
#ifndef SIDL_RUNTIME_RMI_PROXY_H
#define SIDL_RUNTIME_RMI_PROXY_H

#include <stdbool.h>

#include "sidl/runtime/base/shared.h"
#include "sidl_BaseInterface.h"
#include "sidl_descriptor.h"

/* Takes the direct proxy. NULL for NULL. */
SIDL_SHARED void *sidl_ordinary_proxy(void *direct, sidl_BaseInterface *ex);
/* These two lend theirs, and give NULL for any other object. With `connect` the companion is made if need be;
 * there is none if the server knows nothing of collective calls. */
SIDL_SHARED void *sidl_proxy_direct(const void *object);
SIDL_SHARED void *sidl_proxy_companion(void *object, bool connect, sidl_BaseInterface *ex);
/* A new reference to the object that makes this call in place of the direct proxy: the companion, as a rule.
 * NULL if there is none, and for any other object. */
SIDL_SHARED void *sidl_proxy_detour(void *object, const struct sidl_method *method, sidl_BaseInterface *ex);
/* Notes the time limit for the companion that it may yet get. Ignores other objects. */
SIDL_SHARED void sidl_proxy_set_timeout(void *object, double seconds);

#endif
