/* What sidlx.rmi.SimpleOrb needs of its parent, SimpleServer. */
#ifndef PROTOCOLS_SIMPLE_SERVER_H
#define PROTOCOLS_SIMPLE_SERVER_H

#include "protocols/simple/address.h"
#include "protocols/simple/pool.h"
#include "sidl_io_Serializable.h"
#include "sidlx_rmi_SimpleServer.h"

enum { SIDLX_KEPT_FAILURES = 256 };

/* Where a server listens. */
struct sidlx_place {
    int32_t port; /* -1 until one is bound */
    bool loopback;
    char name[SIDLX_HOST_SIZE];
};

struct sidlx_rmi_SimpleServer__data {
    struct sidlx_pool pool;
    bool takes_own_slots; /* else all of serviceRequest runs in a slot */

    pthread_mutex_t lock; /* guards what follows, and is taken before the pool's */
    struct sidlx_place place;
    int listener;                                     /* until the pool has it */
    sidl_BaseInterface failures[SIDLX_KEPT_FAILURES]; /* a ring of the latest */
    size_t failure_count;
};

struct sidlx_place sidlx_server_place(sidlx_rmi_SimpleServer server);
/* The latest errors that no caller could be told of, oldest first. */
struct sidl_io_Serializable__array *sidlx_server_failures(sidlx_rmi_SimpleServer server,
                                                          sidl_BaseInterface *ex);

#endif
