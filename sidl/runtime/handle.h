/* What the InstanceHandles and Tickets of the built-in protocols share. A handle owns one count on its
 * object from initCreate or initConnect until close. */
#ifndef SIDL_RUNTIME_HANDLE_H
#define SIDL_RUNTIME_HANDLE_H

#include <stdbool.h>

#include "sidl_descriptor.h"
#include "sidl_io_Serializable.h"
#include "sidl_rmi_InstanceHandle.h"
#include "sidl_rmi_TicketBook.h"

/* The end of initConnect, once createInvocation works: acquires a count if `add_reference`, else adopts the
 * one that came with the URL. False if the object is not of that type; the handle then owns nothing. */
bool sidl_handle_take_count(sidl_rmi_InstanceHandle handle, const char *type, bool add_reference,
                            sidl_BaseInterface *ex);
/* The start of close: sends deleteRef, and waits for the answer. */
void sidl_handle_drop_count(sidl_rmi_InstanceHandle handle, sidl_BaseInterface *ex);
/* Calls a method by its descriptor. */
void sidl_handle_call(sidl_rmi_InstanceHandle handle, const struct sidl_method *method, void *const args[],
                      sidl_BaseInterface *ex);
/* A copy of the object, by its method _serialize. */
sidl_io_Serializable sidl_handle_fetch_copy(sidl_rmi_InstanceHandle handle, sidl_BaseInterface *ex);

/* An ordinary proxy, which takes the handle. */
void *sidl_proxy_of_handle(const struct sidl_type *type, sidl_rmi_InstanceHandle handle,
                           sidl_BaseInterface *ex);
/* Has the server of a native proxy keep the object until somebody next connects to it. */
void sidl_proxy_pin(void *proxy, sidl_BaseInterface *ex);
/* The parallel proxy through which an ordinary one makes its collective calls, borrowed. With `connect` it is
 * made if need be. NULL for any other object, and if the server knows nothing of collective calls. */
void *sidl_proxy_companion(void *object, bool connect, sidl_BaseInterface *ex);
/* Notes the time limit for the companion that an ordinary proxy may yet get. Ignores other objects. */
void sidl_proxy_set_timeout(void *object, double seconds);
/* The handle of an ordinary proxy, borrowed; NULL for anything else. */
sidl_rmi_InstanceHandle sidl_proxy_handle(const void *object);

/* For Ticket.createEmptyTicketBook. */
sidl_rmi_TicketBook sidl_ticket_book_create(sidl_BaseInterface *ex);

#endif
