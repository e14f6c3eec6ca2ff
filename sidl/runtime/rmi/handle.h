/* What the InstanceHandles and Tickets of the built-in protocols share. A handle owns one count on its
 * object from initCreate or initConnect until close. */
#ifndef SIDL_RUNTIME_RMI_HANDLE_H
#define SIDL_RUNTIME_RMI_HANDLE_H

#include <stdbool.h>

#include "sidl/runtime/base/buffer.h"
#include "sidl_descriptor.h"
#include "sidl_io_Serializable.h"
#include "sidl_rmi_InstanceHandle.h"
#include "sidl_rmi_TicketBook.h"

/* The end of initConnect, once createInvocation works: acquires a count if `add_reference`, else adopts the
 * one that came with the URL. False if the object is not of that type; the handle then owns nothing. */
bool sidl_handle_take_count(sidl_rmi_InstanceHandle handle, const char *type, bool add_reference,
                            sidl_BaseInterface *ex);
/* The start of close: flushes, and sends deleteRef. It waits for neither if the ledger `is_unheard`, nor for
 * a guest's peer from within a method. A server that has gone took the count with it, so over prmi:// that is
 * an error only if calls went with it too. */
void sidl_handle_drop_count(sidl_rmi_InstanceHandle handle, sidl_BaseInterface *ex);
bool sidl_handle_is_native(sidl_rmi_InstanceHandle handle);
/* A handle for a prmi:// reference that has come in the call that this thread runs. It asks for its count and
 * does not wait; the call owes a debt until the answer. */
sidl_rmi_InstanceHandle sidl_handle_of_guest(const char *url, const char *type, bool is_clients,
                                             bool add_reference, sidl_BaseInterface *ex);

/* These call a method by its descriptor. If the call is unchecked, which only prmi:// allows, the server
 * compares the signatures. */
void sidl_handle_call(sidl_rmi_InstanceHandle handle, const struct sidl_method *method, void *const args[],
                      sidl_BaseInterface *ex);
/* As a oneway call, whatever the method is. */
void sidl_handle_post(sidl_rmi_InstanceHandle handle, const struct sidl_method *method, void *const args[],
                      sidl_BaseInterface *ex);
void sidl_handle_post_unchecked(sidl_rmi_InstanceHandle handle, const struct sidl_method *method,
                                void *const args[], sidl_BaseInterface *ex);
sidl_rmi_Ticket sidl_handle_send(sidl_rmi_InstanceHandle handle, const struct sidl_method *method,
                                 void *const args[], bool is_unchecked, sidl_BaseInterface *ex);
void sidl_handle_receive(sidl_rmi_Ticket ticket, const struct sidl_method *method, void *const args[],
                         sidl_BaseInterface *ex);
/* For the native protocol: the objects that an asynchronous call must keep until its outcome, as a buffer of
 * pointers. The caller takes over the references. */
struct sidl_buffer sidl_invocation_take_held(sidl_rmi_Invocation invocation);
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
