/* A client's connections: they send requests, and match the replies with their calls. */
#include <stdio.h>
#include <stdlib.h>
#include <utlist.h>

#include "protocols/native/calls_client.h"
#include "protocols/native/native.h"
#include "sidl/runtime/base/settings.h"
#include "sidl/runtime/io/callbacks.h"

/* A method that is given a reference connects and disconnects each time that it runs. */
static const double IDLE_SECONDS = 1;

static struct call_connection *connections;

static void end_call(struct call *call)
{
    struct call_target *target = call->target;
    DL_DELETE(target->connection->calls, call);
    if (call->window) {
        call->window->calls--;
        call->window->bytes -= call->charge;
    }
    if (call->kind == CALL_ONEWAY || call->kind == CALL_NONBLOCKING)
        call_conclude(call);
    call_release(call);
}

static void end_connection(struct call_connection *connection, bool linger, enum sidl_loss loss,
                           const char *why)
{
    connection->users++;
    connection->loss = loss;
    snprintf(connection->why, sizeof connection->why, "%s", why);
    sidl_channel_close(connection->channel, linger);
    connection->channel = NULL;
    sidl_timer_stop(&connection->idle);
    DL_DELETE(connections, connection);
    struct call *call;
    struct call *next;
    DL_FOREACH_SAFE (connection->calls, call, next) {
        call->state = CALL_LOST;
        end_call(call);
    }
    call_disconnect(connection);
}

static void lose_connection(void *context, enum sidl_loss loss, const char *why)
{
    end_connection(context, false, loss, why);
}

static void close_idle(struct sidl_timer *timer)
{
    end_connection(SIDL_OWNER_OF(timer, struct call_connection, idle), true, SIDL_LOSS_CLOSED, "");
}

static void reply_arrived(struct call_intake *intake, bool whole)
{
    struct call *call = SIDL_OWNER_OF(intake, struct call, intake);
    if (!whole)
        return;
    call->state = CALL_ANSWERED;
    end_call(call);
}

static void drop_reply(struct call *call, const char *why)
{
    call->outcome = CALL_REFUSED;
    sidl_buffer_free(&call->intake.payload);
    sidl_put(&call->intake.payload, why, strlen(why));
    reply_arrived(&call->intake, true);
}

/* Replies come in the order of their calls, but for those to the innermost of nested calls. */
static struct call *find_call(const struct call_connection *connection, uint64_t number)
{
    struct call *call = connection->calls;
    if (call && call->prev->number == number)
        return call->prev;
    while (call && call->number != number)
        call = call->next;
    return call;
}

/* The calls that turn out to be no callbacks hold back no outcome. */
static void learn_process(struct call_connection *connection, uint64_t process)
{
    connection->process = process;
    struct call *call;
    DL_FOREACH (connection->calls, call)
        if (call->causes.count > 0 && !sidl_chain_has_process(&call->causes, process))
            sidl_debts_pay(&call->creditor);
}

static struct sidl_sink *take_reply(void *context, const void *header, size_t header_size, size_t body_size)
{
    struct call_connection *connection = context;
    struct call_head head;
    const bool readable = call_head_read(&head, header, header_size, body_size) && head.kind >= CALL_RETURNED;
    struct call *call = readable ? find_call(connection, head.number) : NULL;
    if (!call) {
        end_connection(connection, false, SIDL_LOSS_PROTOCOL, "it sent a message that answers no call");
        return NULL;
    }
    if (connection->process == 0)
        learn_process(connection, head.process);
    call->outcome = head.kind;
    call->intake.arrived = reply_arrived;
    if (head.size > sidl_settings()->max_header_bytes)
        drop_reply(call, "the reply is longer than PRMI_MAX_HEADER_BYTES");
    else if (!call_intake_reserve(&call->intake, &head))
        drop_reply(call, "this process has no memory for the reply");
    else
        return call_intake_start(&call->intake, header, body_size);
    return NULL;
}

static struct call_connection *open_connection(const char *url, size_t length)
{
    static const struct sidl_channel_handler handler = {take_reply, lose_connection};
    struct call_connection *connection = calloc(1, sizeof *connection + length + 1);
    if (!connection)
        return NULL;
    memcpy(connection->url, url, length);
    connection->opener = sidl_process_id();
    connection->idle.fire = close_idle;
    connection->channel = native_open(connection->url, SIDL_SERVICE_CALLS, &handler, connection);
    if (!connection->channel) {
        free(connection);
        return NULL;
    }
    DL_PREPEND(connections, connection);
    return connection;
}

struct call_connection *call_connect(const char *url, size_t length)
{
    struct call_connection *connection;
    DL_FOREACH (connections, connection)
        if (strncmp(connection->url, url, length) == 0 && !connection->url[length] &&
            connection->opener == sidl_process_id())
            break;
    if (!connection)
        connection = open_connection(url, length);
    if (connection) {
        sidl_timer_stop(&connection->idle);
        connection->users++;
    }
    return connection;
}

void call_disconnect(struct call_connection *connection)
{
    if (--connection->users > 0)
        return;
    if (connection->channel)
        sidl_timer_start(&connection->idle, IDLE_SECONDS);
    else
        free(connection);
}

bool call_transmit(struct call *call, uint32_t chain_size)
{
    struct call_connection *connection = call->target->connection;
    const struct call_head head = {.number = call->number, .kind = call->kind, .chain_size = chain_size};
    if (!call_message_send(connection->channel, head, &call->request))
        return false;
    /* The reply can use the request's memory. */
    call->intake.payload = call->request;
    call->request = (struct sidl_buffer){0};
    call->state = CALL_SENT;
    call->users++;
    if (call->window) {
        call->window->calls++;
        call->window->bytes += call->charge;
    }
    DL_APPEND(connection->calls, call);
    return true;
}

void call_connections_close(void)
{
    while (connections)
        end_connection(connections, true, SIDL_LOSS_CLOSED, "prmi_finalize has closed the connection");
    sidl_loop_notify();
}
