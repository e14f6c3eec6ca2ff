/* The sockets at which this process listens. */
#ifndef PROTOCOLS_NATIVE_CONNECT_LISTEN_H
#define PROTOCOLS_NATIVE_CONNECT_LISTEN_H

#pragma GCC visibility push(hidden)

/* Closes them, and the connections that are not yet links. Needs the loop's lock. */
void listeners_close(void);

#pragma GCC visibility pop

#endif
