/* A request that a client writes and sends, and the cookie that begins it. */
#include <pthread.h>
#include <stdlib.h>

#include "protocols/simple/client.h"
#include "protocols/simple/frame.h"
#include "sidl/runtime/object/text.h"
#include "sidl/runtime/rmi/exec.h"
#include "sidl_String.h"
#include "sidl_dynamic.h"
#include "sidl_internal_simple_Invocation_Impl.h"
#include "sidlx_rmi_SimHandle_Impl.h"

struct sidl_internal_simple_Invocation__data {
    struct sidl_buffer frame;
    struct sidlx_target target;
    char *method;
    bool sent;
};

static struct {
    pthread_mutex_t lock;
    struct sidl_buffer bytes;
} cookie = {.lock = PTHREAD_MUTEX_INITIALIZER};

void impl_sidlx_rmi_SimHandle_setCookie(char *bytes, int32_t length, sidl_BaseInterface *ex)
{
    *ex = NULL;
    pthread_mutex_lock(&cookie.lock);
    sidlx_cookie_set(&cookie.bytes, bytes, length, ex);
    pthread_mutex_unlock(&cookie.lock);
}

/* The copy's `url` is NULL if memory ran out. */
static struct sidlx_target copy_target(const struct sidlx_target *target)
{
    struct sidlx_target copy = *target;
    copy.url = strdup(target->url);
    copy.id = copy.url ? copy.url + (target->id - target->url) : "";
    if (copy.call_log)
        copy.call_log->users++;
    return copy;
}

void impl_sidl_internal_simple_Invocation__ctor(sidl_internal_simple_Invocation self, sidl_BaseInterface *ex)
{
    sidl_internal_simple_Invocation__set_data(
        self, sidl_allocate(sizeof(struct sidl_internal_simple_Invocation__data), "a request", ex));
}

void impl_sidl_internal_simple_Invocation__dtor(sidl_internal_simple_Invocation self, sidl_BaseInterface *ex)
{
    *ex = NULL;
    struct sidl_internal_simple_Invocation__data *data = sidl_internal_simple_Invocation__get_data(self);
    sidl_buffer_free(&data->frame);
    sidlx_target_free(&data->target);
    free(data->method);
    free(data);
}

sidl_rmi_Invocation sidlx_invocation_create(const struct sidlx_target *target, enum sidlx_verb verb,
                                            const char *method, sidl_BaseInterface *ex)
{
    sidl_internal_simple_Invocation self = sidl_internal_simple_Invocation__create(ex);
    if (!self)
        return NULL;
    if (verb != SIDLX_EXEC)
        method = verb == SIDLX_CREATE ? "CREATE" : "SERIAL";
    struct sidl_internal_simple_Invocation__data *data = sidl_internal_simple_Invocation__get_data(self);
    data->target = copy_target(target);
    data->method = strdup(method);

    sidlx_frame_begin(&data->frame, (sidl_io_Serializer)self);
    pthread_mutex_lock(&cookie.lock);
    sidl_put(&data->frame, cookie.bytes.data, cookie.bytes.size);
    pthread_mutex_unlock(&cookie.lock);
    if (verb == SIDLX_EXEC)
        sidlx_header_put(&data->frame, "EXEC", target->id, method);
    else
        sidl_buffer_printf(&data->frame, "%s:", method);
    if (data->target.url && data->method && !data->frame.failed)
        return (sidl_rmi_Invocation)self;
    sidl_release(self);
    sidl_raise_memory(ex, "a request");
    return NULL;
}

char *impl_sidl_internal_simple_Invocation_getTargetURL(sidl_internal_simple_Invocation self,
                                                        sidl_BaseInterface *ex)
{
    return sidl_String_strdup_ex(sidl_internal_simple_Invocation__get_data(self)->target.url, ex);
}

char *impl_sidl_internal_simple_Invocation_getMethodName(sidl_internal_simple_Invocation self,
                                                         sidl_BaseInterface *ex)
{
    return sidl_String_strdup_ex(sidl_internal_simple_Invocation__get_data(self)->method, ex);
}

/* Connects and writes. The exchange must be freed whatever happens. */
static bool send_request(sidl_internal_simple_Invocation self, struct sidlx_exchange *exchange,
                         sidl_BaseInterface *ex)
{
    *ex = NULL;
    struct sidl_internal_simple_Invocation__data *data = sidl_internal_simple_Invocation__get_data(self);
    *exchange = (struct sidlx_exchange){.connection.descriptor = -1};
    if (data->sent || !data->method) {
        sidl_raise(ex, "sidl.rmi.ProtocolException",
                   "an Invocation is sent once; ask its handle for another");
        return false;
    }
    exchange->target = copy_target(&data->target);
    exchange->method = strdup(data->method);
    exchange->connection = sidlx_connection_of(-1, exchange->target.url);
    if (!exchange->target.url || !exchange->method)
        sidl_raise_memory(ex, "a request");
    sidlx_connection_heed_interrupts(&exchange->connection);
    struct sidl_call_log *call_log = data->target.call_log;
    if (call_log && !sidl_method_is_upkeep(sidl_common_method(data->method))) {
        exchange->number = ++call_log->calls;
        sidl_call_log_check(call_log, data->method, ex);
    }
    if (*ex || !sidlx_frame_end(&data->frame, ex) ||
        !sidlx_connection_connect(&exchange->connection, data->target.address, data->target.port, ex))
        return false;
    data->sent = true;
    if (!sidlx_connection_write(&exchange->connection, data->frame.data, data->frame.size, ex)) {
        sidlx_connection_close(&exchange->connection);
        return false;
    }
    /* A reply is often as large as its request, and fresh pages cost more than the copy into them. */
    exchange->frame = (struct sidl_buffer){.data = data->frame.data, .capacity = data->frame.capacity};
    data->frame = (struct sidl_buffer){0};
    return true;
}

static void conclude(struct sidlx_exchange *exchange, sidl_BaseInterface *ex)
{
    if (*ex)
        sidlx_exchange_raised(exchange, ex);
    sidlx_exchange_free(exchange);
}

sidl_rmi_Response impl_sidl_internal_simple_Invocation_invokeMethod(sidl_internal_simple_Invocation self,
                                                                    sidl_BaseInterface *ex)
{
    struct sidlx_exchange exchange;
    sidl_rmi_Response response = NULL;
    if (send_request(self, &exchange, ex) && sidlx_exchange_read(&exchange, true, ex))
        response = sidlx_response_create(&exchange, ex);
    conclude(&exchange, ex);
    return response;
}

sidl_rmi_Ticket impl_sidl_internal_simple_Invocation_invokeNonblocking(sidl_internal_simple_Invocation self,
                                                                       sidl_BaseInterface *ex)
{
    struct sidlx_exchange exchange;
    sidl_rmi_Ticket ticket = NULL;
    if (send_request(self, &exchange, ex)) {
        /* Many tickets may be open, so none keeps the request's memory. */
        sidl_buffer_free(&exchange.frame);
        ticket = sidlx_ticket_create(&exchange, ex);
    }
    conclude(&exchange, ex);
    return ticket;
}

/* Only waiting for the reply keeps this call ahead of the next, which has a connection of its own. */
void impl_sidl_internal_simple_Invocation_invokeOneWay(sidl_internal_simple_Invocation self,
                                                       sidl_BaseInterface *ex)
{
    struct sidlx_exchange exchange;
    sidl_rmi_Response response = send_request(self, &exchange, ex) && sidlx_exchange_read(&exchange, true, ex)
                                     ? sidlx_response_create(&exchange, ex)
                                     : NULL;
    sidl_BaseException thrown = response ? sidl_rmi_Response_getExceptionThrown(response, ex) : NULL;
    sidlx_exchange_report(&exchange, (sidl_BaseInterface)thrown);
    sidl_release(thrown);
    sidl_release(response);
    conclude(&exchange, ex);
}
