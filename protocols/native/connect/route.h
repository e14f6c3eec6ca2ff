/* Finds a way to a server: its local socket, or the first of its addresses that answers. Everything here
 * needs the loop's lock. */
#ifndef PROTOCOLS_NATIVE_CONNECT_ROUTE_H
#define PROTOCOLS_NATIVE_CONNECT_ROUTE_H

#include "protocols/native/connect/address.h"
#include "sidl/runtime/base/settings.h"
#include "sidl/runtime/io/loop.h"

struct route {
    /* One of these follows each route_seek, maybe within it. The socket is the callee's, and a request's
     * magic has been sent on it. */
    void (*found)(struct route *route, int socket, bool local);
    /* `error` is the system's word for it, ECONNRESET if the server hung up, or 0 if no shared memory leads
     * there though that was demanded. */
    void (*failed)(struct route *route, int error);
    enum sidl_transport transport;

    struct addresses addresses;
    unsigned port;
    bool on_this_host;
    size_t next_address, open_attempts;
    int error;
    struct attempt {
        struct sidl_watch watch;
        struct route *route;
        bool is_connected;
    } attempts[MOST_ADDRESSES];
    struct sidl_timer pace;
};

/* The caller sets the two callbacks and the transport, and the rest to zeros. */
void route_set(struct route *route, const struct addresses *addresses, unsigned port);
void route_seek(struct route *route);
/* True if some server has taken the connection, though it has said nothing. */
bool route_is_connected(const struct route *route);
void route_stop(struct route *route);

#endif
