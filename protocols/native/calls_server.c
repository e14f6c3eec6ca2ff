/* Keeps the clients of ordinary calls, and releases what they leave behind. */
#include "protocols/native/calls_server.h"

#include <stdlib.h>
#include <utlist.h>

#include "protocols/native/calls.h"
#include "sidl/runtime/io/loop.h"
#include "sidl/runtime/object/object.h"
#include "sidl/runtime/object/orphans.h"

static void release_on_users_thread(SIDL_UNUSED struct sidl_task *task)
{
    call_release_due();
}

static struct {
    struct call_client *clients, *gone;
    struct sidl_task release;
} server = {.release.run = release_on_users_thread};

void call_release_due(void)
{
    while (server.gone) {
        struct call_client *client = server.gone;
        DL_DELETE(server.gone, client);
        sidl_loop_unlock();
        sidl_holder_close(client->holder);
        free(client);
        sidl_loop_lock();
    }
    sidl_orphans_destroy();
}

static void retire_if_done(struct call_client *client)
{
    if (client->channel || client->requests > 0)
        return;
    DL_APPEND(server.gone, client);
    sidl_task_defer_to_caller(&server.release);
}

void call_client_answered(struct call_client *client, size_t bytes)
{
    client->requests--;
    client->bytes -= bytes;
    retire_if_done(client);
}

/* The requests that arrived whole still run. */
static void drop_client(struct call_client *client, bool linger)
{
    sidl_channel_close(client->channel, linger);
    client->channel = NULL;
    DL_DELETE(server.clients, client);
    retire_if_done(client);
}

static struct sidl_sink *take_message(void *context, const void *header, size_t header_size, size_t body_size)
{
    struct call_head head;
    if (call_head_read(&head, header, header_size, body_size) && head.kind <= CALL_CREATE)
        return call_request_take(context, &head, header, body_size);
    drop_client(context, true);
    return NULL;
}

static void lose_client(void *context, SIDL_UNUSED enum sidl_loss loss, SIDL_UNUSED const char *why)
{
    call_requests_answer_held(context);
    drop_client(context, false);
}

static bool accept_client(struct sidl_channel *channel)
{
    static const struct sidl_channel_handler handler = {take_message, lose_client};
    struct call_client *client = calloc(1, sizeof *client);
    if (client)
        client->holder = sidl_holder_create();
    if (!client || !client->holder) {
        free(client);
        return false;
    }
    client->channel = channel;
    channel->handler = &handler;
    channel->context = client;
    DL_APPEND(server.clients, client);
    return true;
}

void native_calls_start(void)
{
    sidl_loop_lock();
    sidl_channel_serve(SIDL_SERVICE_CALLS, accept_client);
    sidl_loop_unlock();
}

void call_clients_close(void)
{
    while (server.clients) {
        call_requests_answer_held(server.clients);
        drop_client(server.clients, true);
    }
    call_release_due();
    call_requests_finish();
}
