/* The objects through which a user's thread makes an ordinary call. Nothing here needs the loop's lock. */
#ifndef PROTOCOLS_NATIVE_CALLS_INVOCATION_H
#define PROTOCOLS_NATIVE_CALLS_INVOCATION_H

#include "protocols/native/calls_client.h"
#include "sidl_rmi_Invocation.h"

/* `kind` is CALL_REQUEST or CALL_CREATE. */
sidl_rmi_Invocation call_invocation_create(struct call_target *target, enum call_kind kind,
                                           const char *method, sidl_BaseInterface *ex);

/* A method's string result. */
char *call_copy_text(const char *text, sidl_BaseInterface *ex);

#endif
