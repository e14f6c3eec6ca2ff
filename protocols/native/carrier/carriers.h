/* The carriers of an open link, from which the handshake picks one. A new carrier is a file that defines a
 * struct carrier, and a line in carriers.c. Everything here needs the loop's lock. */
#ifndef PROTOCOLS_NATIVE_CARRIER_CARRIERS_H
#define PROTOCOLS_NATIVE_CARRIER_CARRIERS_H

#include "protocols/native/link/link.h"
#include "sidl/runtime/base/settings.h"

/* What one end tells the other in the handshake. Only the carrier reads it. */
struct carrier_address {
    unsigned char bytes[16];
};

enum { CARRIER_SECRET_BYTES = 32 };

/* What a carrier holds while the handshake runs. */
struct carrier_setup {
    bool is_server;
    struct carrier_address own, peer;
    int descriptor; /* that the server passes to the opener, or -1; the handshake closes it */
    bool is_encrypted;
    unsigned char secret[CARRIER_SECRET_BYTES]; /* then its key, which no other link has */
    void *state;
};

struct carrier {
    uint32_t number;               /* in the handshake */
    enum sidl_transport transport; /* the value of PRMI_TRANSPORT that demands it */
    bool by_local_socket, by_tcp;  /* over which sockets its handshake may run */
    bool needs_caller;             /* as for a channel */
    bool can_encrypt;
    /* Optional: sets up this end, and fills in what the peer must be told. After a failure errno is EMFILE if
     * a free descriptor would help. */
    bool (*prepare)(struct carrier_setup *setup, struct native_failure *failure);
    /* Optional: undoes that, if no link comes of it. */
    void (*abandon)(struct carrier_setup *setup);
    /* Readies the link for link_start, once the peer has had its say. */
    bool (*carry)(struct link *link, struct carrier_setup *setup, struct native_failure *failure);
};

/* The one that PRMI_TRANSPORT demands, or NULL. */
const struct carrier *carrier_demanded(void);
/* For an opener without one: the best for its socket. */
const struct carrier *carrier_best(bool is_local);
/* For a server: the one with that number, or NULL if there is none for the socket. */
const struct carrier *carrier_find(uint32_t number, bool is_local);

#endif
