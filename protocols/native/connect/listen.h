/* The sockets at which this process listens. */
#ifndef PROTOCOLS_NATIVE_CONNECT_LISTEN_H
#define PROTOCOLS_NATIVE_CONNECT_LISTEN_H

#include "protocols/native/link/failure.h"
#include "sidl/runtime/base/shared.h"

/* Starts to listen, unless this process does already, and gives its "prmi://host:port", which lasts until
 * native_shutdown; NULL on failure. Channels that peers open go to sidl_channel_serve's takers. A process
 * that listened on loopback alone gets a second address once `spans_hosts` is true; the first stays good. The
 * host may be several addresses joined by '+'. Called without the loop's lock. */
SIDL_SHARED const char *native_listen(bool spans_hosts, struct native_failure *failure);
/* Has the first native_listen take this port, in place of any free one. */
SIDL_SHARED void native_choose_port(unsigned port);

/* If `url` names this very process, its id (a pointer into `url`; "" if it has none), else NULL. With or
 * without the lock. */
const char *native_own_id(const char *url);

/* Closes them, and the connections that are not yet links. Needs the loop's lock. */
void listeners_close(void);

#endif
