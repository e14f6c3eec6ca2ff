/* Both ends of a connection that carries nothing. */
#include "tools/run/rank/lifeline.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

int lifeline_offer(void)
{
    int listener = socket(AF_INET6, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (listener >= 0)
        setsockopt(listener, IPPROTO_IPV6, IPV6_V6ONLY, &(int){0}, sizeof(int));
    else
        listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    /* Both families have their port in the same place. */
    struct sockaddr_in6 address = {0};
    socklen_t size = sizeof address;
    if (listen(listener, SOMAXCONN) != 0 || getsockname(listener, (struct sockaddr *)&address, &size) != 0)
        return 0;
    return ntohs(address.sin6_port);
}

int lifeline_take(struct lifeline *line)
{
    const struct addrinfo wanted = {.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    struct addrinfo *address;
    line->socket = -1;
    if (!line->host || !line->port || getaddrinfo(line->host, line->port, &wanted, &address) != 0)
        return EINVAL;
    const int end = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    setsockopt(end, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){.tv_sec = 1}, sizeof(struct timeval));
    fcntl(end, F_SETOWN, getpid());
    fcntl(end, F_SETFL, O_ASYNC);
    const int error = connect(end, address->ai_addr, address->ai_addrlen) == 0 ? 0 : errno;
    freeaddrinfo(address);
    if (error)
        close(end);
    else
        line->socket = end;
    return error;
}

bool lifeline_is_cut(struct lifeline *line)
{
    if (poll(&(struct pollfd){line->socket, POLLIN, 0}, 1, 0) <= 0)
        return false;
    close(line->socket);
    return lifeline_take(line) == ECONNREFUSED;
}
