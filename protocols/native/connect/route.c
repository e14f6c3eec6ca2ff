/* Connects to a server. Its addresses are tried in turn, each while the earlier ones are still under way. */
#include "protocols/native/connect/route.h"

#include "protocols/native/connect/handshake.h"
#include "protocols/native/connect/interfaces.h"
#include "protocols/native/link/sockets.h"

#include <errno.h>
#include <sys/epoll.h>
#include <unistd.h>

static const double HEAD_START_SECONDS = 0.1;
static const double QUEUED_HEAD_START_SECONDS = 5;
static const double BACKLOG_SECONDS = 0.01;

void route_set(struct route *route, const struct addresses *addresses, unsigned port)
{
    /* Many hosts have the same private address on some bridge, so one of ours among others means nothing. */
    for (size_t i = 0; i < addresses->count; i++)
        if (!address_is_local(&addresses->list[i]))
            addresses_add(&route->addresses, &addresses->list[i].any);
    route->on_this_host = route->addresses.count == 0;
    if (route->on_this_host)
        route->addresses = *addresses;
    route->port = port;
}

void route_stop(struct route *route)
{
    for (size_t i = 0; i < route->next_address; i++)
        socket_close(&route->attempts[i].watch);
    route->next_address = 0;
    route->open_attempts = 0;
    sidl_timer_stop(&route->pace);
}

bool route_is_connected(const struct route *route)
{
    for (size_t i = 0; i < route->next_address; i++)
        if (route->attempts[i].watch.descriptor >= 0 && route->attempts[i].is_connected)
            return true;
    return false;
}

/* A kernel whose queue overflows may forget a connection that this end takes for open. Only bytes, which are
 * sent again and again, remind it. */
static bool knock(int socket)
{
    return socket_send(socket, HANDSHAKE_MAGIC, MAGIC_BYTES, -1);
}

/* An answer from a host says more than the lack of a way to one of its other addresses. */
static void note_error(struct route *route, int error)
{
    if (route->error != ECONNREFUSED && route->error != ECONNRESET)
        route->error = error;
}

static void try_next(struct route *route);

static void end_attempt(struct attempt *attempt, int error)
{
    note_error(attempt->route, error == EPIPE ? ECONNRESET : error);
    socket_close(&attempt->watch);
    attempt->route->open_attempts--;
    try_next(attempt->route);
}

/* A server that is slow to greet is most likely crowded. Its other addresses are slower, and lead to the same
 * queue. */
static void note_connection(struct attempt *attempt)
{
    attempt->is_connected = true;
    if (knock(attempt->watch.descriptor) && sidl_watch_start(&attempt->watch, EPOLLIN))
        sidl_timer_start(&attempt->route->pace, QUEUED_HEAD_START_SECONDS);
    else
        end_attempt(attempt, errno);
}

static void answer_attempt(struct sidl_watch *watch, uint32_t events)
{
    (void)events;
    struct attempt *attempt = SIDL_OWNER_OF(watch, struct attempt, watch);
    struct route *route = attempt->route;
    const int socket = watch->descriptor;
    if (!attempt->is_connected) {
        note_connection(attempt);
        return;
    }
    char first;
    const ssize_t size = recv(socket, &first, 1, MSG_PEEK);
    if (size > 0) {
        sidl_watch_stop(watch);
        watch->descriptor = -1;
        route_stop(route);
        route->found(route, socket, false);
    } else if (size == 0 || !socket_must_wait(errno)) {
        end_attempt(attempt, size == 0 ? ECONNRESET : errno);
    }
}

/* TCP lets a socket that is given the port of a dead server connect to itself. */
static bool meets_itself(int socket, const union address *target)
{
    union address own = {0};
    socklen_t size = sizeof own;
    return getsockname(socket, &own.any, &size) == 0 && address_equal(&own, target) &&
           address_port(&own) == address_port(target);
}

/* Gives 0 or an error. */
static int start_attempt(struct route *route, struct attempt *attempt, union address target)
{
    address_set_port(&target, route->port);
    const int socket = socket_new(target.any.sa_family);
    *attempt = (struct attempt){.watch = {.ready = answer_attempt, .descriptor = socket}, .route = route};
    if (socket < 0 || (connect(socket, &target.any, address_size(&target)) != 0 && errno != EINPROGRESS))
        return errno;
    if (meets_itself(socket, &target))
        return ECONNREFUSED;
    return sidl_watch_start(&attempt->watch, EPOLLOUT) ? 0 : errno;
}

static void pace_on(struct sidl_timer *timer)
{
    try_next(SIDL_OWNER_OF(timer, struct route, pace));
}

static void try_next(struct route *route)
{
    while (route->next_address < route->addresses.count) {
        struct attempt *attempt = &route->attempts[route->next_address];
        const int error = start_attempt(route, attempt, route->addresses.list[route->next_address++]);
        if (!error) {
            route->open_attempts++;
            route->pace.fire = pace_on;
            sidl_timer_start(&route->pace, HEAD_START_SECONDS);
            return;
        }
        note_error(route, error);
        socket_close(&attempt->watch);
    }
    if (route->open_attempts == 0) {
        route_stop(route);
        route->failed(route, route->error);
    }
}

/* Gives 0 or an error. Memory is shared only with this user's own processes. */
static int try_local(struct route *route)
{
    struct sockaddr_un address;
    const socklen_t size = socket_local_address(route->port, &address);
    const int socket = socket_new(AF_UNIX);
    if (socket < 0)
        return errno;
    int error = connect(socket, (const struct sockaddr *)&address, size) == 0 ? 0 : errno;
    if (!error && socket_own_peer(socket) < 0)
        error = EACCES;
    if (error) {
        close(socket);
        return error;
    }
    /* If the server has hung up already, reading tells why. */
    knock(socket);
    route->found(route, socket, true);
    return 0;
}

static void seek_again(struct sidl_timer *timer)
{
    route_seek(SIDL_OWNER_OF(timer, struct route, pace));
}

void route_seek(struct route *route)
{
    const enum sidl_transport transport = route->transport;
    const int error = route->on_this_host && transport != SIDL_TRANSPORT_TCP ? try_local(route) : EACCES;
    if (error == EAGAIN) {
        route->pace.fire = seek_again;
        sidl_timer_start(&route->pace, BACKLOG_SECONDS);
    } else if (error && transport == SIDL_TRANSPORT_SHM) {
        route->failed(route, error == EACCES ? 0 : error);
    } else if (error) {
        route->error = 0;
        try_next(route);
    }
}
