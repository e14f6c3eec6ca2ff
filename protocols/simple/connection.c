/* Connects, reads and writes, with deadlines, and turns errno into exceptions. */
#include "protocols/simple/connection.h"

#include <errno.h>
#include <math.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "protocols/simple/retries.h"
#include "sidl/runtime/base/descriptors.h"
#include "sidl/runtime/base/settings.h"
#include "sidl/runtime/io/check.h"
#include "sidl/runtime/io/interrupt.h"
#include "sidl/runtime/io/loop.h"
#include "sidl/runtime/object/raise.h"
#include "sidl/runtime/object/waiting.h"

/* Most waits are shorter than this, and so save the system calls that switch keep-alive on. */
static const double SECONDS_BEFORE_PROBING = 0.5;
/* What is left of a connection's patience once its server stops. */
static const double SECONDS_OF_GRACE = 0.5;
static const double LONGEST_POLL_SECONDS = 3600;
/* An interrupt may come from another thread, and then does not end a poll. */
static const double SECONDS_BETWEEN_LOOKS = 0.02;

static const char *class_of_error(int error)
{
    switch (error) {
    case ENOMEM:
    case ENOBUFS:
        return "sidlx.rmi.NotEnoughMemoryException";
    case EMFILE:
    case ENFILE:
        return "sidlx.rmi.TooManyOpenFilesException";
    case EAGAIN:
        return "sidlx.rmi.RetryException";
    case ETIMEDOUT:
        return "sidlx.rmi.TimeoutException";
    case EADDRNOTAVAIL:
    case EADDRINUSE:
        return "sidlx.rmi.OutOfAddressesException";
    case EBADF:
    case ENOTSOCK:
        return "sidlx.rmi.BadFileDescriptorException";
    case ECONNREFUSED:
        return "sidlx.rmi.ConnectionRefusedException";
    case ENETDOWN:
    case ENETUNREACH:
    case EHOSTUNREACH:
        return "sidlx.rmi.NetworkUnreachableException";
    case ECONNRESET:
        return "sidlx.rmi.ConnectionResetException";
    case EPIPE:
    case ECONNABORTED:
        return "sidlx.rmi.UnexpectedCloseException";
    default:
        return "sidlx.rmi.UnrecognizedNetworkException";
    }
}

void sidlx_raise_system(sidl_BaseInterface *ex, int error, const char *action, const char *object)
{
    sidl_raise_errno(ex, class_of_error(error), error, "cannot %s %s%s", action, object,
                     error == EMFILE ? " (raise the limit of 'ulimit -n')" : "");
}

/* False once the time is up. A failure of poll itself counts as ready: the caller's next try tells more. */
static bool poll_for(struct pollfd watched[], nfds_t count, double seconds)
{
    const double start = sidl_now();
    const double deadline = start + seconds;
    for (;;) {
        sidl_check_run();
        seconds = fmin(seconds, sidl_check_due() - sidl_now());
        /* The library's own threads stay out of MPI, which may end at any moment. */
        if (sidl_library_is_entered() && sidl_thread_heeds_interrupts())
            seconds = fmin(seconds, sidl_loop_idle(sidl_now() - start));
        const int ready =
            poll(watched, count, (int)ceil(1000 * fmin(fmax(seconds, 0), LONGEST_POLL_SECONDS)));
        if (ready > 0 || (ready < 0 && errno != EINTR))
            return true;
        seconds = deadline - sidl_now();
        if (seconds <= 0)
            return false;
    }
}

bool sidlx_wait_for(int descriptor, short events, double seconds)
{
    return poll_for(&(struct pollfd){.fd = descriptor, .events = events}, 1, seconds);
}

struct sidlx_connection sidlx_connection_of(int descriptor, const char *peer)
{
    return (struct sidlx_connection){
        .descriptor = descriptor, .peer = peer, .patience = INFINITY, .stop = -1};
}

void sidlx_connection_heed_interrupts(struct sidlx_connection *connection)
{
    connection->heeds_interrupts = sidl_thread_heeds_interrupts();
    connection->mark = sidl_interrupt_mark();
}

/* As poll_for, and false too once the connection is interrupted. */
static bool poll_connection(struct sidlx_connection *connection, struct pollfd watched[], nfds_t count,
                            double seconds)
{
    if (!connection->heeds_interrupts)
        return poll_for(watched, count, seconds);
    const double deadline = sidl_now() + seconds;
    while (!poll_for(watched, count, fmin(seconds, SECONDS_BETWEEN_LOOKS))) {
        connection->is_interrupted = sidl_is_interrupted(connection->mark);
        seconds = deadline - sidl_now();
        if (connection->is_interrupted || seconds <= 0)
            return false;
    }
    return true;
}

static void raise_interrupt(const struct sidlx_connection *connection, sidl_BaseInterface *ex)
{
    sidl_raise(ex, SIDL_INTERRUPTED_EXCEPTION,
               "prmi_interrupt has ended the wait for %s. A call that was sent may still run. The proxy is "
               "broken: release it and connect again.",
               connection->peer);
}

/* Has the kernel end the connection if the peer's host is silent for PRMI_VANISH_SECONDS. */
static void start_probing(struct sidlx_connection *connection)
{
    const int seconds = (int)sidl_settings()->vanish_seconds;
    const int interval = seconds < 8 ? 1 : seconds / 4;
    const int probes = seconds / interval - 1;
    setsockopt(connection->descriptor, IPPROTO_TCP, TCP_KEEPIDLE, &interval, sizeof interval);
    setsockopt(connection->descriptor, IPPROTO_TCP, TCP_KEEPINTVL, &interval, sizeof interval);
    setsockopt(connection->descriptor, IPPROTO_TCP, TCP_KEEPCNT, &probes, sizeof probes);
    setsockopt(connection->descriptor, SOL_SOCKET, SO_KEEPALIVE, &(int){1}, sizeof(int));
    connection->probing = true;
}

static bool await(struct sidlx_connection *connection, short events, sidl_BaseInterface *ex)
{
    for (double left = connection->patience; left > 0;) {
        struct pollfd watched[] = {{.fd = connection->descriptor, .events = events},
                                   {.fd = connection->stop, .events = POLLIN}};
        const double seconds = connection->probing ? left : fmin(left, SECONDS_BEFORE_PROBING);
        const bool is_ready = poll_connection(connection, watched, 2, seconds);
        if (connection->is_interrupted) {
            raise_interrupt(connection, ex);
            return false;
        }
        if (!is_ready) {
            left -= seconds;
            start_probing(connection);
        } else if (watched[1].revents) {
            connection->stop = -1;
            connection->patience = left = fmin(left, SECONDS_OF_GRACE);
        } else {
            return true;
        }
    }
    connection->timed_out = true;
    sidl_raise(ex, "sidlx.rmi.TimeoutException", "%s has %s nothing for %g s", connection->peer,
               events == POLLIN ? "sent" : "read", connection->patience);
    return false;
}

bool sidlx_connection_write(struct sidlx_connection *connection, const void *bytes, size_t size,
                            sidl_BaseInterface *ex)
{
    for (size_t done = 0; done < size && !*ex;) {
        const ssize_t count = send(connection->descriptor, (const char *)bytes + done, size - done,
                                   MSG_DONTWAIT | MSG_NOSIGNAL);
        if (count >= 0)
            done += (size_t)count;
        else if (errno == EAGAIN)
            await(connection, POLLOUT, ex);
        else if (errno != EINTR)
            sidlx_raise_system(ex, errno, "write to", connection->peer);
    }
    return !*ex;
}

size_t sidlx_connection_read(struct sidlx_connection *connection, void *bytes, size_t size, bool wait,
                             sidl_BaseInterface *ex)
{
    while (!*ex) {
        const ssize_t count = recv(connection->descriptor, bytes, size, MSG_DONTWAIT);
        connection->ended = count == 0;
        if (count >= 0)
            return (size_t)count;
        if (errno == EAGAIN && !wait)
            break;
        if (errno == EAGAIN)
            await(connection, POLLIN, ex);
        else if (errno != EINTR)
            sidlx_raise_system(ex, errno, "read from", connection->peer);
    }
    return 0;
}

void sidlx_connection_close(struct sidlx_connection *connection)
{
    if (connection->descriptor >= 0)
        close(connection->descriptor);
    connection->descriptor = -1;
}

/* TCP joins a socket to itself if it happens to get the very port at which nobody listens. */
static bool is_joined_to_itself(int descriptor, const struct sockaddr_in *peer)
{
    struct sockaddr_in own = {0};
    return getsockname(descriptor, (struct sockaddr *)&own, &(socklen_t){sizeof own}) == 0 &&
           own.sin_port == peer->sin_port && own.sin_addr.s_addr == peer->sin_addr.s_addr;
}

/* 0, or an errno, which is EINPROGRESS if the deadline passed or an interrupt came. */
static int connect_once(struct sidlx_connection *connection, const struct sockaddr_in *peer, double deadline)
{
    sidl_keep_descriptors_free();
    connection->descriptor = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (connection->descriptor < 0)
        return errno;
    int error = connect(connection->descriptor, (const struct sockaddr *)peer, sizeof *peer) == 0 ? 0 : errno;
    if (error == EINPROGRESS &&
        poll_connection(connection, &(struct pollfd){.fd = connection->descriptor, .events = POLLOUT}, 1,
                        deadline - sidl_now()))
        getsockopt(connection->descriptor, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){sizeof error});
    if (!error && is_joined_to_itself(connection->descriptor, peer))
        error = ECONNREFUSED;
    if (error)
        sidlx_connection_close(connection);
    return error;
}

bool sidlx_connection_connect(struct sidlx_connection *connection, uint32_t address, uint16_t port,
                              sidl_BaseInterface *ex)
{
    const struct sidl_settings *settings = sidl_settings();
    if (settings->error) {
        sidl_raise(ex, "sidl.rmi.ConnectException", "%s", settings->error);
        return false;
    }
    const struct sockaddr_in peer = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(address)}};
    const double deadline = sidl_now() + settings->connect_seconds;
    int32_t retries = 0;
    int error;
    while ((error = connect_once(connection, &peer, deadline)) != 0 && error != EINPROGRESS) {
        const double delay = sidlx_retry_delay(SIDLX_CONNECT, retries);
        const double left = deadline - sidl_now();
        if (delay < 0 || left <= 0)
            break;
        poll_connection(connection, NULL, 0, fmin(delay, left));
        if (connection->is_interrupted)
            break;
        retries++;
    }
    sidlx_retry_count(SIDLX_CONNECT, retries, !error);
    if (connection->is_interrupted)
        raise_interrupt(connection, ex);
    else if (error == EINPROGRESS || (error && retries > 0 && sidl_now() >= deadline))
        sidl_raise_errno(ex, "sidl.rmi.TimeOutException", error == EINPROGRESS ? ETIMEDOUT : error,
                         "cannot connect to %s within %g s (PRMI_CONNECT_SECONDS)", connection->peer,
                         settings->connect_seconds);
    else if (error)
        sidlx_raise_system(ex, error, "connect to", connection->peer);
    return !error;
}
