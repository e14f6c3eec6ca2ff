/* The opener's side of the handshake. */
#ifndef PROTOCOLS_NATIVE_CONNECT_DIAL_H
#define PROTOCOLS_NATIVE_CONNECT_DIAL_H

#include "protocols/native/link/link.h"

/* A new link to the process that serves `url`, which takes channels at once. A failure comes as their loss;
 * NULL only if memory ran out. For `is_aside`, see link_new_aside. Needs the loop's lock. */
struct link *dial_start(const char *url, bool is_aside);

#endif
