/* A nonblocking call on a local object. It runs at once, on copies of its inout values, and its ticket keeps
 * the reply. The values take the marshaller's way, so they behave as a remote call's do; a reference travels
 * as a number. */
#include <stdlib.h>

#include "sidl/runtime/io/loop.h"
#include "sidl/runtime/marshal/codec.h"
#include "sidl/runtime/marshal/marshal.h"
#include "sidl/runtime/object/object.h"
#include "sidl/runtime/object/raise.h"
#include "sidl/runtime/object/text.h"
#include "sidl/runtime/rmi/call_log.h"
#include "sidl/runtime/rmi/tickets.h"
#include "sidl_internal_LocalResponse_Impl.h"
#include "sidl_internal_LocalTicket_Impl.h"

struct sidl_internal_LocalTicket__data {
    const struct sidl_method *method;
    struct sidl_buffer reply, objects;
    sidl_BaseInterface thrown;
    struct sidl_logged_call logged; /* begun only for a failure, so that it is not dropped with the ticket */
};
typedef struct sidl_internal_LocalTicket__data outcome;

static char *export_reference(void *context, void *object, SIDL_UNUSED enum sidl_count count,
                              sidl_BaseInterface *ex)
{
    struct sidl_buffer *objects = &((outcome *)context)->objects;
    sidl_put(objects, (void *)&object, sizeof object);
    if (objects->failed) {
        sidl_raise_memory(ex, "a reference");
        return NULL;
    }
    sidl_retain(object);
    return sidl_format(ex, "%zu", objects->size / sizeof object - 1);
}

static void *import_reference(void *context, const char *text, SIDL_UNUSED const struct sidl_type *type,
                              SIDL_UNUSED enum sidl_count count, SIDL_UNUSED sidl_BaseInterface *ex)
{
    return sidl_retain(((void **)(void *)((outcome *)context)->objects.data)[strtoul(text, NULL, 10)]);
}

void impl_sidl_internal_LocalTicket__ctor(sidl_internal_LocalTicket self, sidl_BaseInterface *ex)
{
    sidl_internal_LocalTicket__set_data(self, sidl_allocate(sizeof(outcome), "a ticket", ex));
}

void impl_sidl_internal_LocalTicket__dtor(sidl_internal_LocalTicket self, sidl_BaseInterface *ex)
{
    *ex = NULL;
    outcome *data = sidl_internal_LocalTicket__get_data(self);
    sidl_release_all(&data->objects);
    sidl_buffer_free(&data->reply);
    sidl_release(data->thrown);
    if (data->logged.call_log) {
        sidl_loop_lock();
        sidl_logged_call_drop(&data->logged);
        sidl_call_log_release(data->logged.call_log);
        sidl_loop_unlock();
    }
    free(data);
}

static void run(outcome *data, void *object, void *const args[], sidl_io_Serializer encoder,
                sidl_io_Deserializer decoder)
{
    const struct sidl_rules rules = {export_reference, import_reference, data, false};
    sidl_BaseInterface *ex = &data->thrown;
    struct sidl_frame frame;
    if (!sidl_frame_open(&frame, data->method, ex))
        return;
    sidl_encoder_aim(encoder, &data->reply, SIDL_DIALECT_NATIVE);
    sidl_pack_request(data->method, args, encoder, &rules, ex);
    sidl_decoder_aim(decoder, data->reply.data, data->reply.size, SIDL_DIALECT_NATIVE);
    sidl_unpack_request(&frame, decoder, &rules, ex);
    if (!*ex)
        sidl_frame_run(&frame, object, ex);
    data->reply.size = 0;
    sidl_pack_reply(&frame, encoder, &rules, ex);
    sidl_frame_close(&frame);
}

static void note_failure(outcome *data, void *object, sidl_BaseInterface *ex)
{
    struct sidl_buffer report = {0};
    sidl_exception_encode(data->thrown, &report);
    struct sidl_call_log *call_log = report.failed ? NULL : sidl_call_log_of(object);
    if (call_log)
        call_log->users++;
    else if (!report.failed)
        call_log = sidl_call_log_create(object, sidl_object_type(object)->name, "", ex);
    if (call_log) {
        data->logged = (struct sidl_logged_call){.method = data->method->name, .has_ticket = true};
        sidl_loop_lock();
        sidl_logged_call_begin(&data->logged, call_log);
        sidl_logged_call_end(&data->logged, sidl_reader_of(report.data, report.size), false);
        sidl_loop_unlock();
    } else {
        sidl_raise_memory(ex, "a ticket");
    }
    sidl_buffer_free(&report);
}

static void *send_locally(void *object, const struct sidl_method *method, void *const args[],
                          sidl_BaseInterface *ex)
{
    sidl_io_Serializer encoder = sidl_encoder_create(ex);
    sidl_io_Deserializer decoder = encoder ? sidl_decoder_create(ex) : NULL;
    sidl_internal_LocalTicket ticket = decoder ? sidl_internal_LocalTicket__create(ex) : NULL;
    if (ticket) {
        outcome *data = sidl_internal_LocalTicket__get_data(ticket);
        data->method = method;
        run(data, object, args, encoder, decoder);
        if (data->thrown)
            note_failure(data, object, ex);
    }
    sidl_release(encoder);
    sidl_release(decoder);
    if (!*ex)
        return ticket;
    sidl_release(ticket);
    return NULL;
}

void sidl_local_receive(const struct sidl_method *method, void *ticket, void *const args[],
                        sidl_BaseInterface *ex)
{
    outcome *data = sidl_object_type(ticket) == &sidl_internal_LocalTicket__type
                        ? sidl_internal_LocalTicket__get_data(ticket)
                        : NULL;
    if (!data || strcmp(data->method->signature, method->signature) != 0) {
        sidl_raise(ex, "sidl.PreViolation", "%s_recv was given the ticket of another call.", method->name);
        return;
    }
    sidl_rmi_Response response = impl_sidl_internal_LocalTicket_getResponse(ticket, ex);
    const struct sidl_rules rules = {export_reference, import_reference, data, false};
    if (response && data->thrown)
        *ex = sidl_retain(data->thrown);
    else if (response)
        sidl_unpack_reply(method, args, (sidl_io_Deserializer)response, &rules, ex);
    sidl_release(response);
}

struct sidl_rmi_Ticket__object *sidl_send(void *object, const struct sidl_method *method, void *const args[],
                                          sidl_BaseInterface *ex)
{
    *ex = NULL;
    return (sidl_proxy_remote(object) ? sidl_proxy_send : send_locally)(object, method, args, ex);
}

void sidl_receive(void *object, const struct sidl_method *method, struct sidl_rmi_Ticket__object *ticket,
                  void *const args[], sidl_BaseInterface *ex)
{
    *ex = NULL;
    if (!ticket)
        sidl_raise(ex, "sidl.PreViolation",
                   "%s.%s_recv was given a NULL ticket. Give it what %s_send returned.",
                   sidl_object_type(object)->name, method->name, method->name);
    else if (sidl_proxy_remote(object))
        sidl_proxy_receive(object, method, ticket, args, ex);
    else
        sidl_local_receive(method, ticket, args, ex);
}

void impl_sidl_internal_LocalTicket_block(SIDL_UNUSED sidl_internal_LocalTicket self, sidl_BaseInterface *ex)
{
    *ex = NULL;
}

sidl_bool impl_sidl_internal_LocalTicket_test(SIDL_UNUSED sidl_internal_LocalTicket self,
                                              sidl_BaseInterface *ex)
{
    *ex = NULL;
    return TRUE;
}

sidl_rmi_TicketBook
impl_sidl_internal_LocalTicket_createEmptyTicketBook(SIDL_UNUSED sidl_internal_LocalTicket self,
                                                     sidl_BaseInterface *ex)
{
    return sidl_ticket_book_create(ex);
}

/* A response's data is its ticket. */
sidl_rmi_Response impl_sidl_internal_LocalTicket_getResponse(sidl_internal_LocalTicket self,
                                                             sidl_BaseInterface *ex)
{
    outcome *data = sidl_internal_LocalTicket__get_data(self);
    if (data->logged.call_log) {
        sidl_loop_lock();
        sidl_logged_call_hear(&data->logged);
        sidl_loop_unlock();
    }
    sidl_internal_LocalResponse response = sidl_internal_LocalResponse__create(ex);
    if (response) {
        sidl_internal_LocalResponse__set_data(response, sidl_retain(self));
        sidl_decoder_aim((sidl_io_Deserializer)response, data->reply.data, data->reply.size,
                         SIDL_DIALECT_NATIVE);
    }
    return (sidl_rmi_Response)response;
}

void impl_sidl_internal_LocalResponse__dtor(sidl_internal_LocalResponse self, sidl_BaseInterface *ex)
{
    *ex = NULL;
    sidl_release(sidl_internal_LocalResponse__get_data(self));
}

sidl_BaseException impl_sidl_internal_LocalResponse_getExceptionThrown(sidl_internal_LocalResponse self,
                                                                       sidl_BaseInterface *ex)
{
    *ex = NULL;
    return sidl_retain(
        sidl_internal_LocalTicket__get_data((void *)sidl_internal_LocalResponse__get_data(self))->thrown);
}
