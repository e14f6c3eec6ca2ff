/* The server's side of the handshake. Everything here needs the loop's lock. */
#ifndef PROTOCOLS_NATIVE_CONNECT_HANDSHAKE_SERVER_H
#define PROTOCOLS_NATIVE_CONNECT_HANDSHAKE_SERVER_H

#include <stdbool.h>

/* False while a new connection had better wait to be accepted. */
bool handshakes_have_room(void);
/* Takes a connection that was just accepted. `local` says that it came through the local socket. */
void handshakes_accept(int socket, bool local);
/* Tells a connection that this process is out of descriptors, and closes it. */
void handshakes_refuse_busy(int socket);
/* Ends the wait of the connection that has waited longest. False if none waits. */
bool handshakes_make_room(void);
void handshakes_end(void);

#endif
