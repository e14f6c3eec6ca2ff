/* Listens on a TCP port, and on the local socket of the same number for peers of this host. */
#include "protocols/native/connect/listen.h"

#include "protocols/native/carrier/mpi_world.h"
#include "protocols/native/connect/handshake_server.h"
#include "protocols/native/connect/key.h"
#include "protocols/native/connect/place.h"
#include "protocols/native/link/directory.h"
#include "protocols/native/link/sockets.h"
#include "sidl/runtime/base/descriptors.h"
#include "sidl/runtime/base/settings.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum { ACCEPTS_PER_TURN = 16, PORTS_TO_TRY = 64, LONGEST_BACKLOG = 65535 };

static const double PAUSE_SECONDS = 0.05;
static const double CROWDED_PAUSE_SECONDS = 1e-3;

struct listening_socket {
    struct sidl_watch watch;
    struct sidl_timer pause;
    bool local;
};

struct listener {
    struct listening_socket tcp, local;
    bool may_widen; /* as for a place */
    struct url url;
    char text[sizeof NATIVE_SCHEME + HOST_SIZE + sizeof ":65535"];
};

static struct {
    struct listener listeners[MOST_OWN_NAMES];
    atomic_size_t count; /* those counted do not change */
    int spare;           /* a descriptor to give up, so that a client can be told of their lack */
    unsigned port;       /* for the first listener, or 0 */
} server = {.spare = -1};

static int accept_one(const struct listening_socket *listening)
{
    sidl_keep_descriptors_free();
    return accept4(listening->watch.descriptor, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
}

static void keep_spare(void)
{
    if (server.spare < 0)
        server.spare = eventfd(0, EFD_CLOEXEC);
}

static bool turn_away(const struct listening_socket *listening)
{
    if (server.spare < 0)
        return false;
    close(server.spare);
    server.spare = -1;
    const int socket = accept_one(listening);
    if (socket >= 0)
        handshakes_refuse_busy(socket);
    keep_spare();
    return socket >= 0;
}

static void resume(struct sidl_timer *timer)
{
    keep_spare();
    if (!sidl_watch_start(&SIDL_OWNER_OF(timer, struct listening_socket, pause)->watch, EPOLLIN))
        sidl_timer_start(timer, PAUSE_SECONDS);
}

static void pause_for(struct listening_socket *listening, double seconds)
{
    sidl_watch_stop(&listening->watch);
    sidl_timer_start(&listening->pause, seconds);
}

static void accept_some(struct sidl_watch *watch, uint32_t events)
{
    (void)events;
    struct listening_socket *listening = SIDL_OWNER_OF(watch, struct listening_socket, watch);
    if (!handshakes_have_room()) {
        pause_for(listening, CROWDED_PAUSE_SECONDS);
        return;
    }
    int socket = -1;
    int count = 0;
    while ((socket = accept_one(listening)) >= 0) {
        handshakes_accept(socket, listening->local);
        if (++count == ACCEPTS_PER_TURN || !handshakes_have_room())
            return;
    }
    /* A lack of descriptors is reported even if nobody is there, so only the first try counts. */
    if (count > 0 || socket_must_wait(errno) || errno == ECONNABORTED)
        return;
    if ((errno != EMFILE && errno != ENFILE) || !(handshakes_make_room() || turn_away(listening)))
        pause_for(listening, PAUSE_SECONDS);
}

static bool open_socket(struct listening_socket *listening, const struct sockaddr *address, socklen_t size)
{
    const int socket = socket_new(address->sa_family);
    listening->watch.descriptor = socket;
    listening->local = address->sa_family == AF_UNIX;
    if (socket >= 0 && address->sa_family == AF_INET6)
        setsockopt(socket, IPPROTO_IPV6, IPV6_V6ONLY, &(int){0}, sizeof(int));
    /* The connections of the port's last server may linger. */
    if (socket >= 0 && server.port)
        setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    return socket >= 0 && bind(socket, address, size) == 0 && listen(socket, LONGEST_BACKLOG) == 0 &&
           sidl_watch_start(&listening->watch, EPOLLIN);
}

static void close_sockets(struct listener *listener)
{
    socket_close(&listener->tcp.watch);
    socket_close(&listener->local.watch);
    sidl_timer_stop(&listener->tcp.pause);
    sidl_timer_stop(&listener->local.pause);
}

/* Gives 0 or an error. */
static int open_sockets(struct listener *listener, union address address)
{
    const struct listening_socket closed = {.watch = {.ready = accept_some, .descriptor = -1},
                                            .pause.fire = resume};
    listener->tcp = closed;
    listener->local = closed;
    socklen_t size = address_size(&address);
    if (open_socket(&listener->tcp, &address.any, size) &&
        getsockname(listener->tcp.watch.descriptor, &address.any, &size) == 0) {
        struct sockaddr_un local;
        listener->url.port = address_port(&address);
        size = socket_local_address(listener->url.port, &local);
        if (sidl_settings()->transport == SIDL_TRANSPORT_TCP ||
            open_socket(&listener->local, (const struct sockaddr *)&local, size))
            return 0;
    }
    const int error = errno;
    close_sockets(listener);
    return error;
}

static void name_listener(struct listener *listener, const struct addresses *told)
{
    char *host = listener->url.host;
    char text[ADDRESS_TEXT_SIZE];
    for (size_t i = 0, length = 0; i < told->count; i++)
        length += (size_t)snprintf(host + length, HOST_SIZE - length, "%s%s", i ? "+" : "",
                                   address_text(&told->list[i], text));
    snprintf(listener->text, sizeof listener->text, NATIVE_SCHEME "%s:%hu", host,
             (unsigned short)listener->url.port);
}

static bool start_listener(struct listener *listener, bool spans_hosts, struct native_failure *failure)
{
    struct place place;
    if (sidl_settings()->error)
        return failure_set(failure, SIDL_LOSS_UNREACHABLE, "%s", sidl_settings()->error);
    if (!place_choose(spans_hosts, &place, failure) || !key_get(failure))
        return false;
    address_set_port(&place.bound, server.count ? 0 : server.port);
    int error = EADDRINUSE;
    for (int tries = 0; tries < PORTS_TO_TRY && error == EADDRINUSE; tries++)
        error = open_sockets(listener, place.bound);
    char text[ADDRESS_TEXT_SIZE];
    if (error)
        return failure_from_system(failure, SIDL_LOSS_UNBOUND, error, "cannot listen on %s:%u",
                                   address_text(&place.bound, text), address_port(&place.bound));
    name_listener(listener, &place.told);
    listener->may_widen = place.may_widen;
    directory_advertise(listener->text, address_is_loopback(&place.told.list[0]));
    keep_spare();
    return true;
}

void native_choose_port(unsigned port)
{
    sidl_loop_lock();
    server.port = port;
    sidl_loop_unlock();
}

const char *native_listen(bool spans_hosts, struct native_failure *failure)
{
    sidl_loop_lock();
    spans_hosts = spans_hosts || mpi_world_spans_hosts();
    size_t count = server.count;
    if (count == 0 || (spans_hosts && server.listeners[count - 1].may_widen))
        count = start_listener(&server.listeners[count], spans_hosts, failure) ? ++server.count : 0;
    sidl_loop_unlock();
    return count ? server.listeners[count - 1].text : NULL;
}

const char *native_own_id(const char *url)
{
    struct url parts;
    const size_t count = server.count;
    if (count == 0 || !url_parse(url, &parts))
        return NULL;
    const char *host = strcmp(parts.host, "localhost") == 0 ? "127.0.0.1" : parts.host;
    for (size_t i = 0; i < count; i++)
        if (server.listeners[i].url.port == parts.port && strcmp(server.listeners[i].url.host, host) == 0)
            return parts.id;
    return NULL;
}

void listeners_close(void)
{
    while (server.count > 0)
        close_sockets(&server.listeners[--server.count]);
    if (server.spare >= 0)
        close(server.spare);
    server.spare = -1;
    handshakes_end();
    directory_withdraw();
}
