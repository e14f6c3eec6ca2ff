/* sidlx.rmi.SimpleServer: a port, and the life of the pool that serves it. */
#include "protocols/simple/server.h"

#include <errno.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "protocols/simple/connection.h"
#include "sidl/runtime/base/settings.h"
#include "sidl/runtime/object/text.h"
#include "sidl_String.h"
#include "sidl_dynamic.h"
#include "sidlx_rmi_IPv4Socket.h"
#include "sidlx_rmi_SimpleServer_Impl.h"

static const char BIND_EXCEPTION[] = "sidl.rmi.BindException";

static struct sidlx_rmi_SimpleServer__data *data_of(sidlx_rmi_SimpleServer self, sidl_BaseInterface *ex)
{
    *ex = NULL;
    return sidlx_rmi_SimpleServer__get_data(self);
}

static void keep_failure(void *self, sidl_BaseInterface failure)
{
    struct sidlx_rmi_SimpleServer__data *data = sidlx_rmi_SimpleServer__get_data(self);
    pthread_mutex_lock(&data->lock);
    sidl_BaseInterface *place = &data->failures[data->failure_count++ % SIDLX_KEPT_FAILURES];
    sidl_BaseInterface oldest = *place;
    *place = failure;
    pthread_mutex_unlock(&data->lock);
    sidl_release(oldest);
}

struct sidl_io_Serializable__array *sidlx_server_failures(sidlx_rmi_SimpleServer server,
                                                          sidl_BaseInterface *ex)
{
    struct sidlx_rmi_SimpleServer__data *data = data_of(server, ex);
    pthread_mutex_lock(&data->lock);
    const size_t count = MIN(data->failure_count, (size_t)SIDLX_KEPT_FAILURES);
    struct sidl_io_Serializable__array *failures = sidl_io_Serializable__array_create1d((int32_t)count);
    for (size_t i = 0; i < count; i++) {
        sidl_BaseInterface failure = data->failures[(data->failure_count - count + i) % SIDLX_KEPT_FAILURES];
        sidl_io_Serializable__array_set1(failures, (int32_t)i, (sidl_io_Serializable)failure);
    }
    pthread_mutex_unlock(&data->lock);
    if (!failures)
        sidl_raise_memory(ex, "the list of a server's errors");
    return failures;
}

static void serve(void *self, int descriptor)
{
    sidl_BaseInterface failure;
    struct sidlx_rmi_SimpleServer__data *data = data_of(self, &failure);
    sidlx_rmi_IPv4Socket socket = sidlx_rmi_IPv4Socket__create(&failure);
    if (socket)
        sidlx_rmi_IPv4Socket_setFileDescriptor(socket, descriptor, &failure);
    else
        close(descriptor);
    if (socket && (data->takes_own_slots || sidlx_pool_take_slot(&data->pool))) {
        sidlx_rmi_SimpleServer_serviceRequest(self, (sidlx_rmi_Socket)socket, &failure);
        if (!data->takes_own_slots)
            sidlx_pool_return_slot(&data->pool);
    }
    if (failure)
        keep_failure(self, failure);
    sidl_release(socket);
}

void impl_sidlx_rmi_SimpleServer__ctor(sidlx_rmi_SimpleServer self, sidl_BaseInterface *ex)
{
    struct sidlx_rmi_SimpleServer__data *data = sidl_allocate(sizeof *data, "a server", ex);
    if (!data)
        return;
    data->pool = (struct sidlx_pool){.owner = self, .serve = serve, .report = keep_failure};
    sidlx_pool_init(&data->pool);
    pthread_mutex_init(&data->lock, NULL);
    data->place.port = data->listener = -1;
    sidlx_rmi_SimpleServer__set_data(self, data);
}

void impl_sidlx_rmi_SimpleServer__dtor(sidlx_rmi_SimpleServer self, sidl_BaseInterface *ex)
{
    struct sidlx_rmi_SimpleServer__data *data = data_of(self, ex);
    if (data->listener >= 0)
        close(data->listener);
    for (size_t i = 0; i < SIDLX_KEPT_FAILURES; i++)
        sidl_release(data->failures[i]);
    pthread_mutex_destroy(&data->lock);
    sidlx_pool_destroy(&data->pool);
    free(data);
}

/* A listening socket, whose port goes to `place`; -1, with no exception, if the port is not to be had. It
 * listens at once, because two sockets may be bound to one port until one of them does. */
static int listen_at(struct sidlx_place *place, sidl_BaseInterface *ex)
{
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)place->port),
                                  .sin_addr = {htonl(place->loopback ? INADDR_LOOPBACK : INADDR_ANY)}};
    const int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (listener >= 0 && setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(listener, (struct sockaddr *)&address, sizeof address) == 0 &&
        listen(listener, SOMAXCONN) == 0 &&
        getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address}) == 0) {
        place->port = ntohs(address.sin_port);
        return listener;
    }
    if (errno != EADDRINUSE && errno != EACCES)
        sidlx_raise_system(ex, errno, "listen on", "a port");
    if (listener >= 0)
        close(listener);
    return -1;
}

/* Needs the lock. */
static bool can_listen(struct sidlx_rmi_SimpleServer__data *data, sidl_BaseInterface *ex)
{
    if (sidl_settings()->error)
        sidl_raise(ex, BIND_EXCEPTION, "%s", sidl_settings()->error);
    else if (sidlx_pool_phase(&data->pool) != SIDLX_POOL_IDLE)
        sidl_raise(ex, BIND_EXCEPTION, "the server is running on port %d already; call shutdown first",
                   data->place.port);
    return !*ex;
}

static bool request_port(sidlx_rmi_SimpleServer self, int32_t lowest, int32_t highest, bool loopback,
                         sidl_BaseInterface *ex)
{
    struct sidlx_rmi_SimpleServer__data *data = data_of(self, ex);
    struct sidlx_place place = {.loopback = loopback, .name = "localhost"};
    if (!loopback)
        sidlx_own_name(place.name);
    pthread_mutex_lock(&data->lock);
    if (can_listen(data, ex)) {
        if (data->listener >= 0)
            close(data->listener);
        data->listener = data->place.port = -1;
    }
    for (int32_t port = MAX(lowest, 0); port <= MIN(highest, UINT16_MAX) && data->listener < 0 && !*ex;
         port++) {
        place.port = port;
        data->listener = listen_at(&place, ex);
    }
    const bool bound = !*ex && data->listener >= 0;
    if (bound)
        data->place = place;
    pthread_mutex_unlock(&data->lock);
    return bound;
}

sidl_bool impl_sidlx_rmi_SimpleServer_requestPort(sidlx_rmi_SimpleServer self, int32_t port,
                                                  sidl_BaseInterface *ex)
{
    return request_port(self, port, port, false, ex);
}

sidl_bool impl_sidlx_rmi_SimpleServer_requestPortInRange(sidlx_rmi_SimpleServer self, int32_t lowest,
                                                         int32_t highest, sidl_BaseInterface *ex)
{
    return request_port(self, lowest, highest, false, ex);
}

sidl_bool impl_sidlx_rmi_SimpleServer_requestLocalPort(sidlx_rmi_SimpleServer self, int32_t port,
                                                       sidl_BaseInterface *ex)
{
    return request_port(self, port, port, true, ex);
}

sidl_bool impl_sidlx_rmi_SimpleServer_requestLocalPortInRange(sidlx_rmi_SimpleServer self, int32_t lowest,
                                                              int32_t highest, sidl_BaseInterface *ex)
{
    return request_port(self, lowest, highest, true, ex);
}

struct sidlx_place sidlx_server_place(sidlx_rmi_SimpleServer server)
{
    struct sidlx_rmi_SimpleServer__data *data = sidlx_rmi_SimpleServer__get_data(server);
    pthread_mutex_lock(&data->lock);
    const struct sidlx_place place = data->place;
    pthread_mutex_unlock(&data->lock);
    return place;
}

int32_t impl_sidlx_rmi_SimpleServer_getPort(sidlx_rmi_SimpleServer self, sidl_BaseInterface *ex)
{
    *ex = NULL;
    return sidlx_server_place(self).port;
}

char *impl_sidlx_rmi_SimpleServer_getServerName(sidlx_rmi_SimpleServer self, sidl_BaseInterface *ex)
{
    const struct sidlx_place place = sidlx_server_place(self);
    return sidl_String_strdup_ex(place.port < 0 ? NULL : place.name, ex);
}

void impl_sidlx_rmi_SimpleServer_setMaxThreadPool(sidlx_rmi_SimpleServer self, int32_t most,
                                                  sidl_BaseInterface *ex)
{
    sidlx_pool_set_slots(&data_of(self, ex)->pool, most > 1 ? (size_t)most : 1);
}

int64_t impl_sidlx_rmi_SimpleServer_run(sidlx_rmi_SimpleServer self, sidl_BaseInterface *ex)
{
    struct sidlx_rmi_SimpleServer__data *data = data_of(self, ex);
    pthread_t thread = 0;
    pthread_mutex_lock(&data->lock);
    /* After a shutdown the server takes its old port again. */
    if (can_listen(data, ex) && data->listener < 0 && data->place.port >= 0)
        data->listener = listen_at(&data->place, ex);
    if (data->listener < 0)
        sidl_raise(ex, BIND_EXCEPTION, "the server has no port: call requestPort until it returns true");
    if (!*ex) {
        sidlx_pool_start(&data->pool, data->listener, &thread, ex);
        data->listener = -1;
    }
    pthread_mutex_unlock(&data->lock);
    return (int64_t)thread;
}

void impl_sidlx_rmi_SimpleServer_shutdown(sidlx_rmi_SimpleServer self, sidl_BaseInterface *ex)
{
    sidlx_pool_stop(&data_of(self, ex)->pool, true);
}

void impl_sidlx_rmi_SimpleServer_shutdownNoWait(sidlx_rmi_SimpleServer self, sidl_BaseInterface *ex)
{
    sidlx_pool_stop(&data_of(self, ex)->pool, false);
}

sidl_bool impl_sidlx_rmi_SimpleServer_isRunning(sidlx_rmi_SimpleServer self, sidl_BaseInterface *ex)
{
    return sidlx_pool_phase(&data_of(self, ex)->pool) == SIDLX_POOL_RUNNING;
}
