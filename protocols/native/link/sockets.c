/* Socket options, passed descriptors, and how a vanished host is told from a stopped process. */
#include "protocols/native/link/sockets.h"

#include "sidl/runtime/base/descriptors.h"
#include "sidl/runtime/base/settings.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Linux 6.15 and later have it; earlier ones refuse it. */
#ifndef TCP_RTO_MAX_MS
#define TCP_RTO_MAX_MS 44
#endif

enum { LONGEST_RTO_SECONDS = 120 };

union one_descriptor {
    struct cmsghdr header;
    char room[CMSG_SPACE(sizeof(int))];
};

int socket_new(int family)
{
    sidl_keep_descriptors_free();
    return socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

void socket_close(struct sidl_watch *watch)
{
    sidl_watch_stop(watch);
    if (watch->descriptor >= 0)
        close(watch->descriptor);
    watch->descriptor = -1;
}

socklen_t socket_local_address(unsigned port, struct sockaddr_un *address)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    const int length = snprintf(address->sun_path + 1, sizeof address->sun_path - 1, "prmi:%u", port);
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length);
}

pid_t socket_own_peer(int socket)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid() ? peer.pid
                                                                                                   : -1;
}

bool socket_send(int socket, const void *bytes, size_t size, int descriptor)
{
    struct iovec run = {(void *)bytes, size};
    struct msghdr message = {.msg_iov = &run, .msg_iovlen = 1};
    union one_descriptor control = {.room = {0}};
    if (descriptor >= 0) {
        message.msg_control = &control;
        message.msg_controllen = sizeof control;
        control.header.cmsg_len = CMSG_LEN(sizeof descriptor);
        control.header.cmsg_level = SOL_SOCKET;
        control.header.cmsg_type = SCM_RIGHTS;
        memcpy(CMSG_DATA(&control.header), &descriptor, sizeof descriptor);
    }
    return sendmsg(socket, &message, MSG_NOSIGNAL) == (ssize_t)size;
}

ssize_t socket_receive(int socket, void *to, size_t size, int *descriptor)
{
    struct iovec run = {to, size};
    union one_descriptor control;
    /* CMSG_SPACE's padding would let a second descriptor in. */
    struct msghdr message = {
        .msg_iov = &run, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = CMSG_LEN(sizeof(int))};
    const ssize_t received = recvmsg(socket, &message, MSG_CMSG_CLOEXEC);
    if (received < 0)
        return received;
    const struct cmsghdr *header = CMSG_FIRSTHDR(&message);
    if (header && header->cmsg_level == SOL_SOCKET && header->cmsg_type == SCM_RIGHTS &&
        header->cmsg_len == CMSG_LEN(sizeof(int))) {
        if (*descriptor >= 0)
            close(*descriptor);
        memcpy(descriptor, CMSG_DATA(header), sizeof(int));
    } else if (message.msg_flags & MSG_CTRUNC) {
        errno = EMFILE;
        return -1;
    }
    return received;
}

bool socket_is_hung_up(int socket)
{
    return poll(&(struct pollfd){.fd = socket, .events = POLLRDHUP}, 1, 0) > 0;
}

bool socket_must_wait(int error)
{
    return error == EAGAIN || error == EINTR;
}

static void set_option(int socket, int level, int name, int value)
{
    setsockopt(socket, level, name, &value, sizeof value);
}

/* The peer's kernel answers probes, so a stopped process passes. A short TCP_USER_TIMEOUT would not do: it
 * also ends a connection whose peer only keeps its window shut. The longest one keeps the kernel from giving
 * up first, after tcp_retries2 tries, and leaves the verdict to socket_patience_left. */
void socket_tune(int socket, bool may_vanish)
{
    /* A local socket refuses this, and has no need of it. */
    set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1);
    if (!may_vanish)
        return;
    const int seconds = (int)ceil(sidl_settings()->vanish_seconds);
    const int interval = seconds >= 12 ? seconds / 6 : 1;
    const int probes = (seconds - 1) / interval < 4 ? (seconds - 1) / interval : 4;
    set_option(socket, IPPROTO_TCP, TCP_USER_TIMEOUT, INT_MAX);
    set_option(socket, SOL_SOCKET, SO_KEEPALIVE, 1);
    set_option(socket, IPPROTO_TCP, TCP_KEEPIDLE, seconds - probes * interval);
    set_option(socket, IPPROTO_TCP, TCP_KEEPINTVL, interval);
    if (interval < LONGEST_RTO_SECONDS)
        set_option(socket, IPPROTO_TCP, TCP_RTO_MAX_MS, 1000 * interval);
}

/* Silence alone proves nothing, as the probes of a shut window grow rare; one probe may be on its way at any
 * time. */
double socket_patience_left(int socket)
{
    const double patience = sidl_settings()->vanish_seconds;
    struct tcp_info info;
    socklen_t size = sizeof info;
    if (getsockopt(socket, IPPROTO_TCP, TCP_INFO, &info, &size) != 0)
        return patience;
    const double silence = 1e-3 * fmin(info.tcpi_last_ack_recv, info.tcpi_last_data_recv);
    if (silence < patience)
        return fmax(patience - silence, 1e-2);
    return info.tcpi_retransmits > 1 || info.tcpi_probes > 1 ? 0 : patience / 8;
}

void socket_leave_to_kernel(int socket)
{
    set_option(socket, IPPROTO_TCP, TCP_USER_TIMEOUT, 0);
}
