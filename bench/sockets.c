/* Connecting a bare socket, and moving a long message through it. */
#include "bench/sockets.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

int socket_connect_sides(const struct world *world)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    struct sockaddr *generic = (struct sockaddr *)&address;
    socklen_t size = sizeof address;
    int link = socket(AF_INET, SOCK_STREAM, 0);
    if (!world->is_caller)
        require(!bind(link, generic, size) && !listen(link, 1) && !getsockname(link, generic, &size),
                "cannot listen");
    MPI_Bcast(&address, sizeof address, MPI_BYTE, 1, MPI_COMM_WORLD);
    if (world->is_caller) {
        require(!connect(link, generic, size), "cannot connect");
    } else {
        const int listener = link;
        link = accept(listener, NULL, NULL);
        close(listener);
    }
    require(!setsockopt(link, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)), "cannot set TCP_NODELAY");
    return link;
}

void socket_move(const struct world *world, int link, struct socket_manner manner, void *bytes, size_t size)
{
    const int flags = manner.spinning ? MSG_DONTWAIT : 0;
    for (size_t done = 0; done < size;) {
        char *next = (char *)bytes + done;
        const size_t step = MIN(manner.step, size - done);
        const ssize_t moved =
            world->is_caller ? send(link, next, step, flags) : recv(link, next, step, flags);
        require(moved > 0 || (moved < 0 && (errno == EAGAIN || errno == EINTR)), "the socket has failed");
        done += (size_t)MAX(moved, 0);
    }
}
