/* The reply that a client reads, and the ticket that stands for it until it comes. */
#include <stdlib.h>

#include "protocols/simple/client.h"
#include "protocols/simple/frame.h"
#include "sidl/runtime/object/text.h"
#include "sidl/runtime/object/waiting.h"
#include "sidl/runtime/rmi/tickets.h"
#include "sidl_dynamic.h"
#include "sidl_internal_simple_Response_Impl.h"
#include "sidl_internal_simple_Ticket_Impl.h"

struct sidl_internal_simple_Response__data {
    struct sidl_buffer frame;
    char *id;
    sidl_BaseException thrown;
};

struct sidl_internal_simple_Ticket__data {
    struct sidlx_exchange exchange;
    bool ready, is_heard;
    sidl_rmi_Response response;
    sidl_BaseInterface failure; /* why there is no response */
};

void impl_sidl_internal_simple_Response__ctor(sidl_internal_simple_Response self, sidl_BaseInterface *ex)
{
    sidl_internal_simple_Response__set_data(
        self, sidl_allocate(sizeof(struct sidl_internal_simple_Response__data), "a reply", ex));
}

void impl_sidl_internal_simple_Response__dtor(sidl_internal_simple_Response self, sidl_BaseInterface *ex)
{
    *ex = NULL;
    struct sidl_internal_simple_Response__data *data = sidl_internal_simple_Response__get_data(self);
    sidl_buffer_free(&data->frame);
    sidl_release(data->thrown);
    free(data->id);
    free(data);
}

sidl_BaseException impl_sidl_internal_simple_Response_getExceptionThrown(sidl_internal_simple_Response self,
                                                                         sidl_BaseInterface *ex)
{
    *ex = NULL;
    return sidl_retain(sidl_internal_simple_Response__get_data(self)->thrown);
}

const char *sidlx_response_id(sidl_rmi_Response response)
{
    return sidl_internal_simple_Response__get_data((sidl_internal_simple_Response)response)->id;
}

/* NULL if the method returned. */
static sidl_BaseException read_exception(sidl_io_Deserializer from, const char *peer, sidl_BaseInterface *ex)
{
    sidl_bool threw = FALSE;
    sidl_io_Deserializer_unpackBool(from, "_threw", &threw, ex);
    if (*ex || !threw)
        return NULL;
    sidl_io_Serializable object = NULL;
    sidl_io_Deserializer_unpackSerializable(from, "_ex", &object, ex);
    sidl_BaseException thrown = *ex ? NULL : sidl_BaseException__cast(object, ex);
    sidl_release(object);
    if (!thrown)
        sidl_raise(ex, SIDLX_UNRECOVERABLE, "%s threw something that is no exception", peer);
    return thrown;
}

sidl_rmi_Response sidlx_response_create(struct sidlx_exchange *exchange, sidl_BaseInterface *ex)
{
    sidl_internal_simple_Response self = sidl_internal_simple_Response__create(ex);
    if (!self)
        return NULL;
    struct sidl_internal_simple_Response__data *data = sidl_internal_simple_Response__get_data(self);
    data->frame = exchange->frame;
    exchange->frame = (struct sidl_buffer){0};

    const struct sidlx_target *target = &exchange->target;
    struct sidl_reader *reader = sidlx_frame_open(&data->frame, (sidl_io_Deserializer)self);
    char *method;
    if (!sidlx_header_get(reader, "RESP", &data->id, &method))
        sidl_raise(ex, SIDLX_UNRECOVERABLE, "%s answered %s with something that is no Simple Protocol reply",
                   target->url, exchange->method);
    else if (strcmp(method, exchange->method) != 0 || (*target->id && strcmp(data->id, target->id) != 0))
        sidl_raise(ex, SIDLX_UNRECOVERABLE, "%s answered %s with a reply for '%.64s' of the object '%.64s'",
                   target->url, exchange->method, method, data->id);
    else
        data->thrown = read_exception((sidl_io_Deserializer)self, target->url, ex);
    free(method);
    if (!*ex)
        return (sidl_rmi_Response)self;
    sidl_release(self);
    return NULL;
}

void impl_sidl_internal_simple_Ticket__ctor(sidl_internal_simple_Ticket self, sidl_BaseInterface *ex)
{
    struct sidl_internal_simple_Ticket__data *data = sidl_allocate(sizeof *data, "a ticket", ex);
    if (data)
        data->exchange.connection = sidlx_connection_of(-1, "a ticket of no call");
    sidl_internal_simple_Ticket__set_data(self, data);
}

sidl_rmi_Ticket sidlx_ticket_create(struct sidlx_exchange *exchange, sidl_BaseInterface *ex)
{
    sidl_internal_simple_Ticket self = sidl_internal_simple_Ticket__create(ex);
    if (self) {
        sidl_internal_simple_Ticket__get_data(self)->exchange = *exchange;
        *exchange = (struct sidlx_exchange){.connection.descriptor = -1};
    }
    return (sidl_rmi_Ticket)self;
}

/* A call that failed is ready too: getResponse then raises the failure. */
static struct sidl_internal_simple_Ticket__data *advance(sidl_internal_simple_Ticket self, bool wait,
                                                         sidl_BaseInterface *ex)
{
    *ex = NULL;
    struct sidl_internal_simple_Ticket__data *data = sidl_internal_simple_Ticket__get_data(self);
    if (data->ready || !sidl_may_wait(ex))
        return data;
    struct sidlx_exchange *exchange = &data->exchange;
    sidlx_connection_heed_interrupts(&exchange->connection);
    data->ready = sidlx_exchange_read(exchange, wait, &data->failure) || data->failure;
    if (exchange->connection.is_interrupted) {
        sidlx_exchange_raised(exchange, &data->failure);
        data->is_heard = true;
        *ex = sidl_retain(data->failure);
    }
    return data;
}

static void make_response(struct sidl_internal_simple_Ticket__data *data)
{
    if (!data->response && !data->failure)
        data->response = sidlx_response_create(&data->exchange, &data->failure);
}

/* For a ticket that goes before it has given its outcome. */
static void report(sidl_internal_simple_Ticket self, sidl_BaseInterface *ex)
{
    struct sidl_internal_simple_Ticket__data *data = advance(self, false, ex);
    if (!data->ready) {
        sidlx_exchange_abandon(&data->exchange);
        return;
    }
    make_response(data);
    sidl_BaseException thrown =
        data->response ? sidl_rmi_Response_getExceptionThrown(data->response, ex) : NULL;
    sidlx_exchange_report(&data->exchange, thrown ? (sidl_BaseInterface)thrown : data->failure);
    sidl_release(thrown);
}

void impl_sidl_internal_simple_Ticket__dtor(sidl_internal_simple_Ticket self, sidl_BaseInterface *ex)
{
    *ex = NULL;
    struct sidl_internal_simple_Ticket__data *data = sidl_internal_simple_Ticket__get_data(self);
    if (data->exchange.number > 0 && !data->is_heard)
        report(self, ex);
    sidlx_exchange_free(&data->exchange);
    sidl_release(data->response);
    sidl_release(data->failure);
    free(data);
}

void impl_sidl_internal_simple_Ticket_block(sidl_internal_simple_Ticket self, sidl_BaseInterface *ex)
{
    advance(self, true, ex);
}

sidl_bool impl_sidl_internal_simple_Ticket_test(sidl_internal_simple_Ticket self, sidl_BaseInterface *ex)
{
    return advance(self, false, ex)->ready;
}

sidl_rmi_Response impl_sidl_internal_simple_Ticket_getResponse(sidl_internal_simple_Ticket self,
                                                               sidl_BaseInterface *ex)
{
    struct sidl_internal_simple_Ticket__data *data = advance(self, true, ex);
    if (*ex)
        return NULL;
    make_response(data);
    data->is_heard = true;
    *ex = sidl_retain(data->failure);
    if (*ex)
        sidlx_exchange_raised(&data->exchange, ex);
    return sidl_retain(data->response);
}

sidl_rmi_TicketBook
impl_sidl_internal_simple_Ticket_createEmptyTicketBook(SIDL_UNUSED sidl_internal_simple_Ticket self,
                                                       sidl_BaseInterface *ex)
{
    *ex = NULL;
    return sidl_ticket_book_create(ex);
}
