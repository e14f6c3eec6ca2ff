/* Calls through an InstanceHandle, which is how all protocols but the native one make them. A built-in handle
 * owns one count on its object from initCreate or initConnect until close. */
#ifndef SIDL_RUNTIME_RMI_HANDLE_H
#define SIDL_RUNTIME_RMI_HANDLE_H

#include <stdbool.h>

#include "sidl/runtime/base/shared.h"
#include "sidl_descriptor.h"
#include "sidl_io_Serializable.h"
#include "sidl_rmi_InstanceHandle.h"

/* The end of initConnect, once createInvocation works: acquires a count if `add_reference`, else adopts the
 * one that came with the URL. False if the object is not of that type; the handle then owns nothing. */
SIDL_SHARED bool sidl_handle_take_count(sidl_rmi_InstanceHandle handle, const char *type, bool add_reference,
                                        sidl_BaseInterface *ex);
/* The start of close: sends deleteRef, after a flush unless the call log `is_unheard`. */
SIDL_SHARED void sidl_handle_drop_count(sidl_rmi_InstanceHandle handle, sidl_BaseInterface *ex);
/* A copy of the object, by its method _serialize. */
sidl_io_Serializable sidl_handle_fetch_copy(sidl_rmi_InstanceHandle handle, sidl_BaseInterface *ex);

/* A proxy that makes every call through the handle, which it takes. NULL for NULL. */
void *sidl_handle_proxy(const struct sidl_type *type, sidl_rmi_InstanceHandle handle, sidl_BaseInterface *ex);
/* The handle of such a proxy, borrowed; NULL for any other object. */
SIDL_SHARED sidl_rmi_InstanceHandle sidl_proxy_handle(const void *object);

#endif
