/* The classes for calls without stubs, as the library makes them. */
#ifndef PRMI_BY_NAME_INVOCATION_H
#define PRMI_BY_NAME_INVOCATION_H

#include <stdbool.h>

#include "sidl_prmi_CollectiveInvocation.h"
#include "sidl_prmi_ParallelInstanceHandle.h"
#include "sidl_rmi_Invocation.h"

/* Takes the reference to a parallel proxy. */
sidl_prmi_ParallelInstanceHandle prmi_handle_create(void *proxy, sidl_BaseInterface *ex);
/* The proxy of an open ParallelInstanceHandle or native InstanceHandle, borrowed; NULL for any other object.
 */
void *prmi_handle_proxy(void *object);
/* Begins a call of the method with that long name, on a parallel proxy. */
sidl_prmi_CollectiveInvocation prmi_invocation_create(void *proxy, const char *name, sidl_BaseInterface *ex);
/* The same for any method, on an ordinary proxy of prmi://. */
sidl_rmi_Invocation prmi_ordinary_invocation_create(void *proxy, const char *name, sidl_BaseInterface *ex);
/* Connects to the URLs of an array of handles or invocations, which `url_of` tells. Collective. */
void *prmi_connect_through(const void *array, char *(*url_of)(void *element, sidl_BaseInterface *ex),
                           bool is_client, sidl_BaseInterface *ex);

#endif
