/* The ticket of a nonblocking call. */
#include "prmi/proxy/proxy.h"

#include "prmi/cohort/mpi/world.h"
#include "prmi/cohort/trace.h"
#include "prmi/proxy/keyed.h"
#include "sidl/runtime/object/orphans.h"
#include "sidl/runtime/object/raise.h"
#include "sidl/runtime/object/text.h"
#include "sidl/runtime/object/waiting.h"
#include "sidl/runtime/rmi/tickets.h"
#include "sidl_internal_collective_Ticket_Impl.h"

struct sidl_internal_collective_Ticket__data {
    struct prmi_proxy *proxy; /* a user of it, once the call is sent */
    struct prmi_call call;
    struct sidl_buffer reply;
    bool is_received, is_written_off;
    double began;
    sidl_rmi_Response response;
    struct sidl_internal_collective_Ticket__data *prev, *next;
};
typedef struct sidl_internal_collective_Ticket__data ticket_data;

/* Those that are sent. The loop's lock guards the list. */
static ticket_data *tickets;

static bool brings_objects(const ticket_data *data)
{
    return data->call.entry->traits.returns_references;
}

/* Its results have been taken, or never will be. Needs the lock. */
static void stop_owing(const ticket_data *data)
{
    if (brings_objects(data))
        prmi_caller_stop_owing(&data->proxy->caller);
}

static void write_off(ticket_data *data)
{
    if (data->is_received || data->is_written_off || !prmi_proxy_is_own(data->proxy))
        return;
    data->is_written_off = true;
    stop_owing(data);
    prmi_call_abandon(&data->call);
    if (data->proxy->caller.is_closed)
        sidl_failures_bequeath(&data->proxy->caller.failures);
}

void prmi_tickets_write_off(void)
{
    for (ticket_data *data = tickets; data; data = data->next)
        write_off(data);
}

static ticket_data *data_of(sidl_internal_collective_Ticket self, sidl_BaseInterface *ex)
{
    *ex = NULL;
    return sidl_internal_collective_Ticket__get_data(self);
}

void impl_sidl_internal_collective_Ticket__ctor(sidl_internal_collective_Ticket self, sidl_BaseInterface *ex)
{
    sidl_internal_collective_Ticket__set_data(self, sidl_allocate(sizeof(ticket_data), "a ticket", ex));
}

void impl_sidl_internal_collective_Ticket__dtor(sidl_internal_collective_Ticket self, sidl_BaseInterface *ex)
{
    ticket_data *data = data_of(self, ex);
    sidl_release(data->response);
    if (data->proxy) {
        sidl_loop_lock();
        write_off(data);
        DL_DELETE(tickets, data);
        prmi_call_end(&data->call);
        if (data->call.lane->until_quiet.debts || data->proxy->caller.is_closing)
            prmi_caller_tidy_soon(&data->proxy->caller);
        sidl_channel_settle();
        prmi_proxy_release(data->proxy);
        sidl_loop_unlock();
    }
    sidl_buffer_free(&data->reply);
    free(data);
}

void *prmi_ticket_send(struct prmi_proxy *proxy, const struct sidl_method *method, void *const args[],
                       sidl_BaseInterface failure, sidl_BaseInterface *ex)
{
    sidl_internal_collective_Ticket ticket = sidl_internal_collective_Ticket__create(ex);
    struct prmi_scratch *scratch = ticket ? prmi_scratch_take(ex) : NULL;
    if (scratch) {
        ticket_data *data = data_of(ticket, ex);
        data->call = (struct prmi_call){.mode = PRMI_NONBLOCKING, .reply = &data->reply, .failure = failure};
        data->began = prmi_tracing ? sidl_now() : 0;
        if (prmi_proxy_start(proxy, &data->call, method, args, scratch, ex)) {
            sidl_loop_lock();
            data->proxy = proxy;
            data->proxy->users++;
            data->proxy->caller.owed_objects += brings_objects(data);
            DL_APPEND(tickets, data);
            sidl_loop_unlock();
        }
    }
    prmi_scratch_give(scratch);
    if (!*ex)
        return ticket;
    sidl_release(ticket);
    return NULL;
}

static bool is_over(void *context)
{
    return prmi_call_is_over(((const struct prmi_awaited *)context)->call);
}

static struct prmi_awaited awaited_of(const ticket_data *data)
{
    return (struct prmi_awaited){is_over, data->call.lane, &data->call,
                                 .method = data->call.entry->method->name};
}

/* False if the wait has broken the proxy. */
static bool await(const ticket_data *data)
{
    struct prmi_awaited awaited = awaited_of(data);
    sidl_library_enter();
    sidl_loop_lock();
    const bool is_done = prmi_proxy_await(data->proxy, &awaited);
    sidl_orphans_destroy();
    sidl_loop_unlock();
    sidl_library_leave();
    return is_done;
}

void impl_sidl_internal_collective_Ticket_block(sidl_internal_collective_Ticket self, sidl_BaseInterface *ex)
{
    const ticket_data *data = data_of(self, ex);
    if (prmi_world_check_transport(ex) && !await(data))
        prmi_proxy_raise_loss(data->proxy, data->call.entry->method->name, ex);
}

sidl_bool impl_sidl_internal_collective_Ticket_test(sidl_internal_collective_Ticket self,
                                                    sidl_BaseInterface *ex)
{
    const ticket_data *data = data_of(self, ex);
    struct prmi_awaited awaited = awaited_of(data);
    if (!sidl_may_wait(ex))
        return FALSE;
    sidl_loop_lock();
    const bool is_ready = prmi_proxy_test(data->proxy, &awaited);
    sidl_loop_unlock();
    return is_ready;
}

static void receive(sidl_internal_collective_Ticket self, void *const args[], const struct prmi_place *places,
                    sidl_BaseInterface *ex)
{
    ticket_data *data = data_of(self, ex);
    const struct sidl_method *method = data->call.entry->method;
    if (data->is_received) {
        sidl_raise(ex, PRMI_USAGE_EXCEPTION, "%s.%s: this ticket's results have been taken already.",
                   data->proxy->caller.name, method->name);
        return;
    }
    if (!prmi_world_check_transport(ex))
        return;
    await(data);
    struct prmi_scratch *scratch = prmi_scratch_take(ex);
    if (!scratch)
        return;
    data->is_received = true;
    data->call.places = places;
    prmi_proxy_conclude(data->proxy, &data->call, args, scratch, ex);
    prmi_scratch_give(scratch);
    sidl_buffer_free(&data->reply);
    if (brings_objects(data) && !data->is_written_off) {
        sidl_loop_lock();
        stop_owing(data);
        sidl_loop_unlock();
    }
    if (prmi_tracing)
        prmi_proxy_trace(data->proxy, &data->call, method, data->began);
}

bool prmi_is_ticket(const void *object)
{
    return sidl_object_type(object) == &sidl_internal_collective_Ticket__type;
}

void prmi_ticket_receive(void *ticket, const struct sidl_method *method, void *const args[],
                         const struct prmi_place *places, sidl_BaseInterface *ex)
{
    const ticket_data *data = prmi_is_ticket(ticket) ? data_of(ticket, ex) : NULL;
    const struct sidl_method *sent = data ? data->call.entry->method : NULL;
    if (sent && (sent == method || strcmp(sent->signature, method->signature) == 0))
        receive(ticket, args, places, ex);
    else
        sidl_raise(ex, PRMI_USAGE_EXCEPTION, "%s_recv was given the ticket of another call.", method->name);
}

sidl_rmi_Response impl_sidl_internal_collective_Ticket_getResponse(sidl_internal_collective_Ticket self,
                                                                   sidl_BaseInterface *ex)
{
    ticket_data *data = data_of(self, ex);
    if (!data->response && sidl_may_wait(ex)) {
        struct prmi_keyed *values = sidl_attached(self, &prmi_keyed_key);
        values = values ? prmi_keyed_retain(values) : prmi_keyed_create(data->call.entry->method, NULL, ex);
        if (values)
            receive(self, values->frame.args, NULL, &values->thrown);
        data->response = values ? prmi_response_create(values, ex) : NULL;
    }
    return sidl_retain(data->response);
}

sidl_rmi_TicketBook
impl_sidl_internal_collective_Ticket_createEmptyTicketBook(SIDL_UNUSED sidl_internal_collective_Ticket self,
                                                           sidl_BaseInterface *ex)
{
    return sidl_ticket_book_create(ex);
}
