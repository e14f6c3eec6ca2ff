/* sidlx.rmi.SimpleOrb: reads one request from each connection, and writes its reply. */
#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "protocols/simple/frame.h"
#include "protocols/simple/request.h"
#include "protocols/simple/server.h"
#include "sidl/runtime/adapter/adapter.h"
#include "sidl/runtime/base/settings.h"
#include "sidl/runtime/object/text.h"
#include "sidl_String.h"
#include "sidl_dynamic.h"
#include "sidlx_rmi_SimpleOrb_Impl.h"
#include "sidlx_rmi_SimpleServer_Impl.h"
#include "sidlx_rmi_Socket.h"

/* How much of a request, beyond its cookie, is read before it is judged. */
enum { HEAD_BYTES = 4096 };

struct sidlx_rmi_SimpleOrb__data {
    struct sidl_buffer cookie;
    int32_t tolerated_cookies; /* negative for any number */
    _Atomic int64_t wrong_cookies;
    _Atomic size_t held_bytes; /* of the requests that are being served */
};

/* One connection, and the request that it carries. */
struct client {
    struct sidlx_rmi_SimpleOrb__data *orb;
    struct sidlx_pool *pool;
    struct sidlx_connection connection;
    struct sidlx_request request;
    size_t held_bytes;
};

static struct sidlx_rmi_SimpleServer__data *server_of(sidlx_rmi_SimpleOrb self)
{
    return sidlx_rmi_SimpleServer__get_data((sidlx_rmi_SimpleServer)self);
}

void impl_sidlx_rmi_SimpleOrb__ctor(sidlx_rmi_SimpleOrb self, sidl_BaseInterface *ex)
{
    struct sidlx_rmi_SimpleOrb__data *data = sidl_allocate(sizeof *data, "a server", ex);
    if (data)
        data->tolerated_cookies = -1;
    sidlx_rmi_SimpleOrb__set_data(self, data);
    server_of(self)->takes_own_slots = true;
}

void impl_sidlx_rmi_SimpleOrb__dtor(sidlx_rmi_SimpleOrb self, sidl_BaseInterface *ex)
{
    *ex = NULL;
    struct sidlx_rmi_SimpleOrb__data *data = sidlx_rmi_SimpleOrb__get_data(self);
    sidl_buffer_free(&data->cookie);
    free(data);
}

static bool read_head(struct client *client, sidl_BaseInterface *ex)
{
    struct sidlx_rmi_SimpleOrb__data *orb = client->orb;
    const size_t size = SIDLX_LENGTH_SIZE + orb->cookie.size + HEAD_BYTES;
    if (!sidlx_frame_read(&client->connection, &client->request.frame, size, true, ex))
        return false;
    if (sidlx_request_open(&client->request, &orb->cookie, ex))
        return true;
    if (sidl_type_is(sidl_object_type(*ex), "sidlx.rmi.UnauthorizedCallException") &&
        orb->tolerated_cookies >= 0 && ++orb->wrong_cookies > orb->tolerated_cookies)
        sidlx_pool_stop(client->pool, false);
    return false;
}

/* A request that is alone is admitted whatever the others may hold. */
static bool admit(struct client *client, sidl_BaseInterface *ex)
{
    const size_t size = sidlx_frame_size(client->request.frame.data);
    if (!sidlx_frame_is_allowed(size, ex))
        return false;
    const size_t limit = sidl_settings()->max_queued_bytes;
    client->held_bytes = size > HEAD_BYTES ? size : 0;
    const size_t others = atomic_fetch_add(&client->orb->held_bytes, client->held_bytes);
    if (client->held_bytes > 0 && others > 0 && others + size > limit)
        sidl_raise(ex, "sidlx.rmi.RetryException",
                   "the server holds %zu bytes of other requests, and %zu more would pass its limit of %zu "
                   "(PRMI_MAX_QUEUED_BYTES)",
                   others, size, limit);
    return !*ex;
}

/* The reply, or NULL if there is none to send. */
static const struct sidl_buffer *answer(struct client *client, sidl_BaseInterface *ex)
{
    struct sidlx_request *request = &client->request;
    if (!admit(client, ex))
        return sidlx_request_refuse(request, ex);
    if (!sidlx_frame_read(&client->connection, &request->frame, SIZE_MAX, true, ex))
        return NULL;
    /* A channel's calls run no user code, and wait for as long as it has nothing to say. */
    if (strcmp(request->method, SIDL_ADAPTER_METHOD) == 0)
        return sidlx_request_answer(request, ex);
    if (!sidlx_pool_take_slot(client->pool)) {
        sidl_raise(ex, SIDLX_UNRECOVERABLE, "the server shut down before it could run %.64s",
                   request->method);
        return sidlx_request_refuse(request, ex);
    }
    const struct sidl_buffer *reply = sidlx_request_answer(request, ex);
    sidlx_pool_return_slot(client->pool);
    return reply;
}

/* Passes over the rest of a request that was refused. To close now would kill a Babel client, and could
 * keep the reply from any other. */
static void skip_rest(struct client *client)
{
    const struct sidl_buffer *frame = &client->request.frame;
    const size_t size = frame->size >= SIDLX_LENGTH_SIZE ? sidlx_frame_size(frame->data) : 0;
    sidl_BaseInterface failure = NULL;
    for (size_t done = frame->size, count = 1; done < size && count > 0; done += count) {
        char bytes[16384];
        count = sidlx_connection_read(&client->connection, bytes, sizeof bytes, true, &failure);
    }
    sidl_release(failure);
}

void impl_sidlx_rmi_SimpleOrb_serviceRequest(sidlx_rmi_SimpleOrb self, sidlx_rmi_Socket socket,
                                             sidl_BaseInterface *ex)
{
    struct client client = {
        .orb = sidlx_rmi_SimpleOrb__get_data(self),
        .pool = &server_of(self)->pool,
        .connection = sidlx_connection_of(sidlx_rmi_Socket_getFileDescriptor(socket, ex), "a client")};
    if (*ex)
        return;
    client.connection.stop = client.pool->stop;
    client.connection.patience = sidl_settings()->connect_seconds;
    const struct sidl_buffer *reply = read_head(&client, ex) ? answer(&client, ex) : NULL;
    if (!client.connection.timed_out)
        skip_rest(&client);

    /* The holder of a ticket reads when it likes. */
    if (client.connection.stop >= 0)
        client.connection.patience = INFINITY;
    const bool delivered = reply && sidlx_connection_write(&client.connection, reply->data, reply->size, ex);
    /* The child of a fork may hold the descriptor too, so closing alone would not end the stream. */
    if (delivered)
        shutdown(client.connection.descriptor, SHUT_WR);
    /* Babel connects before it packs the arguments, and may then send nothing. */
    if (client.request.frame.size == 0) {
        sidl_release(*ex);
        *ex = NULL;
    }
    atomic_fetch_sub(&client.orb->held_bytes, client.held_bytes);
    sidlx_request_close(&client.request, delivered);
}

char *impl_sidlx_rmi_SimpleOrb_getProtocol(SIDL_UNUSED sidlx_rmi_SimpleOrb self, sidl_BaseInterface *ex)
{
    return sidl_String_strdup_ex("simhandle", ex);
}

char *impl_sidlx_rmi_SimpleOrb_getServerURL(sidlx_rmi_SimpleOrb self, const char *id, sidl_BaseInterface *ex)
{
    *ex = NULL;
    const struct sidlx_place place = sidlx_server_place((sidlx_rmi_SimpleServer)self);
    id = id ? id : "";
    if (place.port < 0)
        sidl_raise(ex, "sidl.rmi.NoServerException",
                   "the server has no URL before requestPort gives it a port");
    else if (strpbrk(id, ":/"))
        sidl_raise(ex, "sidl.rmi.MalformedURLException",
                   "the object id '%s' cannot be part of a URL: register it without ':' and '/'", id);
    return *ex ? NULL : sidl_format(ex, "simhandle://%s:%d%s%s", place.name, place.port, *id ? "/" : "", id);
}

static bool is_host_of(const struct sidlx_place *place, const char *host)
{
    if (strcmp(host, place->name) == 0)
        return true;
    uint32_t address;
    sidl_BaseInterface failure = NULL;
    const bool known = sidlx_resolve(host, &address, NULL, &failure);
    sidl_release(failure);
    return known && (place->loopback ? sidlx_is_loopback(address) : sidlx_is_own_address(address));
}

char *impl_sidlx_rmi_SimpleOrb_isLocalObject(sidlx_rmi_SimpleOrb self, const char *text,
                                             sidl_BaseInterface *ex)
{
    *ex = NULL;
    const struct sidlx_place place = sidlx_server_place((sidlx_rmi_SimpleServer)self);
    struct sidlx_url url;
    if (sidlx_url_parse(text, &url) || url.port != place.port || !is_host_of(&place, url.host))
        return NULL;
    return sidl_String_strndup_ex(url.id, (size_t)url.id_length, ex);
}

struct sidl_io_Serializable__array *impl_sidlx_rmi_SimpleOrb_getExceptions(sidlx_rmi_SimpleOrb self,
                                                                           sidl_BaseInterface *ex)
{
    return sidlx_server_failures((sidlx_rmi_SimpleServer)self, ex);
}

/* The data, if no thread can be reading it. */
static struct sidlx_rmi_SimpleOrb__data *before_run(sidlx_rmi_SimpleOrb self, const char *method,
                                                    sidl_BaseInterface *ex)
{
    *ex = NULL;
    if (sidlx_pool_phase(&server_of(self)->pool) == SIDLX_POOL_IDLE)
        return sidlx_rmi_SimpleOrb__get_data(self);
    sidl_raise(ex, "sidlx.rmi.UnauthorizedCallException", "SimpleOrb.%s must be called before run", method);
    return NULL;
}

void impl_sidlx_rmi_SimpleOrb_setCookie(sidlx_rmi_SimpleOrb self, char *bytes, int32_t length,
                                        sidl_BaseInterface *ex)
{
    struct sidlx_rmi_SimpleOrb__data *data = before_run(self, "setCookie", ex);
    if (data)
        sidlx_cookie_set(&data->cookie, bytes, length, ex);
}

void impl_sidlx_rmi_SimpleOrb_setNumSecurityRetries(sidlx_rmi_SimpleOrb self, int32_t count,
                                                    sidl_BaseInterface *ex)
{
    struct sidlx_rmi_SimpleOrb__data *data = before_run(self, "setNumSecurityRetries", ex);
    if (data) {
        data->tolerated_cookies = count;
        data->wrong_cookies = 0;
    }
}
