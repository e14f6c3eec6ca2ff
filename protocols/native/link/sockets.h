/* What the native protocol asks of its sockets. All are non-blocking and closed on exec. */
#ifndef PROTOCOLS_NATIVE_LINK_SOCKETS_H
#define PROTOCOLS_NATIVE_LINK_SOCKETS_H

#include "sidl/runtime/io/loop.h"

#include <sys/socket.h>
#include <sys/types.h>
#include <sys/un.h>

int socket_new(int family);
/* Stops the watch, closes its descriptor unless that is -1, and sets it to -1. */
void socket_close(struct sidl_watch *watch);

/* The abstract address at which the process that has a TCP port takes peers of its own host. */
socklen_t socket_local_address(unsigned port, struct sockaddr_un *address);
/* The process id at the other end of a local socket; -1 if that process is another user's. */
pid_t socket_own_peer(int socket);

/* Sends a short message whole, and with it `descriptor` unless that is -1. */
bool socket_send(int socket, const void *bytes, size_t size, int descriptor);
/* As recv. A descriptor that comes along replaces *descriptor; if the process has no room for it, that is the
 * error EMFILE. */
ssize_t socket_receive(int socket, void *to, size_t size, int *descriptor);
/* Whether the other end has closed it, even if not all that it sent has been read. */
bool socket_is_hung_up(int socket);
/* True for the errors that mean "not now". */
bool socket_must_wait(int error);

/* Readies a connection for messages. `may_vanish` says that it leads to another host. */
void socket_tune(int socket, bool may_vanish);
/* How long until that host should be looked at again; 0 if it has vanished. */
double socket_patience_left(int socket);
/* Before closing it. The kernel would otherwise go on sending to a vanished host for weeks. */
void socket_leave_to_kernel(int socket);

#endif
