/* The native protocol's Invocation, Ticket and Response. The data of each is the call that it is a user of.
 */
#include "protocols/native/calls_invocation.h"

#include "sidl/runtime/marshal/codec.h"
#include "sidl/runtime/object/object.h"
#include "sidl/runtime/object/raise.h"
#include "sidl/runtime/rmi/handle.h"
#include "sidl_internal_native_Invocation_Impl.h"
#include "sidl_internal_native_Response_Impl.h"
#include "sidl_internal_native_Ticket_Impl.h"

char *call_copy_text(const char *text, sidl_BaseInterface *ex)
{
    *ex = NULL;
    char *copy = strdup(text);
    if (!copy)
        sidl_raise_memory(ex, "a string");
    return copy;
}

static void release(void *call, sidl_BaseInterface *ex)
{
    *ex = NULL;
    if (!call)
        return;
    sidl_loop_lock();
    call_release(call);
    sidl_loop_unlock();
}

/* Begins a function that may wait. */
static void enter(sidl_BaseInterface *ex)
{
    *ex = NULL;
    sidl_library_enter();
    sidl_loop_lock();
}

/* Ends it. An exception of the library's also tells of the proxy's earlier failures; a chore's may be
 * dropped. */
static void leave(const struct call *call, sidl_BaseInterface *ex)
{
    sidl_loop_unlock();
    if (*ex && !call->is_chore)
        sidl_ledger_collect(call->target->ledger, ex);
    sidl_library_leave();
}

/* Waits for the reply, with the lock. The response keeps the call, and so its connection: the counts that
 * came in the reply are good only while that is open. */
static sidl_rmi_Response respond(struct call *call, sidl_BaseInterface *ex)
{
    if (!call_wait(call, ex) || !call_check(call, ex))
        return NULL;
    sidl_internal_native_Response response = sidl_internal_native_Response__create(ex);
    if (!response)
        return NULL;
    call->users++;
    sidl_internal_native_Response__set_data(response, (void *)call);
    sidl_decoder_aim((sidl_io_Deserializer)response, call->intake.payload.data,
                     call->outcome == CALL_RETURNED ? call->intake.payload.size : 0, SIDL_DIALECT_NATIVE);
    return (sidl_rmi_Response)response;
}

void impl_sidl_internal_native_Response__dtor(sidl_internal_native_Response self, sidl_BaseInterface *ex)
{
    release(sidl_internal_native_Response__get_data(self), ex);
}

sidl_BaseException impl_sidl_internal_native_Response_getExceptionThrown(sidl_internal_native_Response self,
                                                                         sidl_BaseInterface *ex)
{
    *ex = NULL;
    const struct call *call = (void *)sidl_internal_native_Response__get_data(self);
    if (call->outcome != CALL_THROWN)
        return NULL;
    return (sidl_BaseException)sidl_exception_decode(call->intake.payload.data, call->intake.payload.size);
}

static struct call *call_of_ticket(sidl_internal_native_Ticket self, sidl_BaseInterface *ex)
{
    *ex = NULL;
    return (void *)sidl_internal_native_Ticket__get_data(self);
}

void impl_sidl_internal_native_Ticket__dtor(sidl_internal_native_Ticket self, sidl_BaseInterface *ex)
{
    struct call *call = call_of_ticket(self, ex);
    if (!call)
        return;
    sidl_loop_lock();
    sidl_errand_drop(&call->errand);
    call_release(call);
    sidl_loop_unlock();
}

void impl_sidl_internal_native_Ticket_block(sidl_internal_native_Ticket self, sidl_BaseInterface *ex)
{
    struct call *call = call_of_ticket(self, ex);
    enter(ex);
    call_wait(call, ex);
    leave(call, ex);
}

sidl_bool impl_sidl_internal_native_Ticket_test(sidl_internal_native_Ticket self, sidl_BaseInterface *ex)
{
    sidl_loop_lock();
    const bool ready = call_test(call_of_ticket(self, ex));
    sidl_loop_unlock();
    return ready;
}

sidl_rmi_TicketBook
impl_sidl_internal_native_Ticket_createEmptyTicketBook(SIDL_UNUSED sidl_internal_native_Ticket self,
                                                       sidl_BaseInterface *ex)
{
    *ex = NULL;
    return sidl_ticket_book_create(ex);
}

sidl_rmi_Response impl_sidl_internal_native_Ticket_getResponse(sidl_internal_native_Ticket self,
                                                               sidl_BaseInterface *ex)
{
    struct call *call = call_of_ticket(self, ex);
    enter(ex);
    sidl_errand_hear(&call->errand);
    sidl_rmi_Response response = respond(call, ex);
    leave(call, ex);
    return response;
}

sidl_rmi_Invocation call_invocation_create(struct call_target *target, enum call_kind kind,
                                           const char *method, sidl_BaseInterface *ex)
{
    sidl_internal_native_Invocation invocation = sidl_internal_native_Invocation__create(ex);
    struct call *call = invocation ? call_create(target, kind, method) : NULL;
    if (!call) {
        sidl_raise_memory(ex, "a call");
        sidl_release(invocation);
        return NULL;
    }
    sidl_internal_native_Invocation__set_data(invocation, (void *)call);
    sidl_encoder_aim((sidl_io_Serializer)invocation, &call->request, SIDL_DIALECT_NATIVE);
    return (sidl_rmi_Invocation)invocation;
}

static struct call *call_of_invocation(sidl_internal_native_Invocation self)
{
    return (void *)sidl_internal_native_Invocation__get_data(self);
}

/* NULL after an exception. Needs the lock. */
static struct call *invoke(sidl_internal_native_Invocation self, enum call_kind kind, sidl_BaseInterface *ex)
{
    struct call *call = call_of_invocation(self);
    if (call->state != CALL_UNSENT) {
        sidl_raise(ex, "sidl.PreViolation", "%s.%s: an Invocation can be invoked only once.",
                   call->target->ledger->type, call->method);
        return NULL;
    }
    call->state = CALL_LOST; /* unless it is sent */
    if (kind == CALL_REQUEST)
        return call_start(call, ex) ? call : NULL;
    call->kind = kind;
    if (!call_start(call, ex))
        return NULL;
    if (call->state == CALL_SENT)
        call->held = sidl_invocation_take_held((sidl_rmi_Invocation)self);
    return call;
}

void impl_sidl_internal_native_Invocation__dtor(sidl_internal_native_Invocation self, sidl_BaseInterface *ex)
{
    release(call_of_invocation(self), ex);
}

sidl_rmi_Response impl_sidl_internal_native_Invocation_invokeMethod(sidl_internal_native_Invocation self,
                                                                    sidl_BaseInterface *ex)
{
    enter(ex);
    struct call *call = invoke(self, CALL_REQUEST, ex);
    sidl_rmi_Response response = call ? respond(call, ex) : NULL;
    leave(call_of_invocation(self), ex);
    return response;
}

sidl_rmi_Ticket impl_sidl_internal_native_Invocation_invokeNonblocking(sidl_internal_native_Invocation self,
                                                                       sidl_BaseInterface *ex)
{
    sidl_internal_native_Ticket ticket = sidl_internal_native_Ticket__create(ex);
    if (!ticket)
        return NULL;
    enter(ex);
    struct call *call = invoke(self, CALL_NONBLOCKING, ex);
    if (call)
        call->users++;
    leave(call_of_invocation(self), ex);
    sidl_internal_native_Ticket__set_data(ticket, (void *)call);
    if (call)
        return (sidl_rmi_Ticket)ticket;
    sidl_release(ticket);
    return NULL;
}

void impl_sidl_internal_native_Invocation_invokeOneWay(sidl_internal_native_Invocation self,
                                                       sidl_BaseInterface *ex)
{
    enter(ex);
    invoke(self, CALL_ONEWAY, ex);
    leave(call_of_invocation(self), ex);
}

char *impl_sidl_internal_native_Invocation_getTargetURL(sidl_internal_native_Invocation self,
                                                        sidl_BaseInterface *ex)
{
    return call_copy_text(call_of_invocation(self)->target->ledger->url, ex);
}

char *impl_sidl_internal_native_Invocation_getMethodName(sidl_internal_native_Invocation self,
                                                         sidl_BaseInterface *ex)
{
    return call_copy_text(call_of_invocation(self)->method, ex);
}
