/* One end of a link over UCX, and the packets that it exchanges. Everything here needs the loop's lock.
 *
 * Each direction of the link's stream is a series of numbered packets, and a sender keeps each until it hears
 * that it has arrived. That bounds what is on its way, and lets the stream go on over a new connection. UCX's
 * callbacks only take notes and wake the endpoint, so UCX may be moved from inside any handler.
 *
 * A packet is a copy of some of the stream, or a *run*: bytes that UCX moves from their owner's memory. The
 * owner may take that back while the receiver reads it, so a run counts only if the next packet says so. */
#ifndef PROTOCOLS_NATIVE_UCX_ENDPOINT_H
#define PROTOCOLS_NATIVE_UCX_ENDPOINT_H

#include "protocols/native/link/channels.h"
#include "protocols/native/ucx/worker.h"

enum { UCX_WINDOW_PACKETS = 32, UCX_LONGEST_PACKET = 8 << 20 };

enum ucx_flag {
    UCX_RECEIPT = 1,       /* it has no number and no bytes */
    UCX_WANTS_RECEIPT = 2, /* any packet will do */
    UCX_RUN = 4,
    UCX_VOIDS_RUN = 8 /* the run before it does not count, and its bytes will come again */
};

struct ucx_label {
    uint32_t token; /* the receiver's */
    uint32_t number;
    uint32_t arrived; /* how many packets of the other direction have */
    uint32_t flags;
};

struct ucx_packet {
    struct ucx_label label;
    struct ucx_endpoint *endpoint;
    unsigned char *bytes;
    size_t size;
    bool is_busy; /* UCX is using it */
    bool is_small;
    bool is_moved; /* UCX has sent or received all of it */
};

struct ucx_endpoint {
    struct link *link; /* NULL during the handshake */
    ucp_ep_h ep;       /* NULL between connections */
    uint32_t token;    /* names it in packets, for one connection */
    uint32_t peers_token;
    uint32_t arrived, peers_arrived; /* how many packets have, here and there */
    /* Nothing has come on this connection, so the peer's UCX may yet ask to connect. Were `ep` closed by
     * then, UCX would reply from another, and version 1.13 aborts the peer for that. So it carries only a
     * receipt, and ends only with the worker. */
    bool is_young;
    bool owes_receipt;
    ucs_status_t error; /* the first of this connection */
    unsigned busy_packets;
    bool is_awake;
    struct ucx_endpoint *prev, *next; /* among those that are awake */
    UT_hash_handle hh;
};

/* Packets' numbers wrap round. */
static inline bool ucx_is_before(uint32_t number, uint32_t other)
{
    return (int32_t)(number - other) < 0;
}

/* Gives it a new token, by which it is found from now on. False if memory ran out. */
bool ucx_endpoint_enlist(struct ucx_endpoint *endpoint);
void ucx_endpoint_delist(struct ucx_endpoint *endpoint);
struct ucx_endpoint *ucx_endpoint_find(uint32_t token);

/* Says that it has work, or an error. */
void ucx_endpoint_wake(struct ucx_endpoint *endpoint);
void ucx_endpoint_fail(struct ucx_endpoint *endpoint, ucs_status_t error);
/* The one that has been awake the longest, or NULL. */
struct ucx_endpoint *ucx_endpoint_first_awake(void);
void ucx_endpoint_lull(struct ucx_endpoint *endpoint);

/* A packet with room for so many bytes. Without memory it fails the link. */
struct ucx_packet *ucx_packet_new(struct ucx_endpoint *endpoint, size_t room);
/* Ignores NULL. A few small ones are kept for the next, until ucx_packets_free. */
void ucx_packet_free(struct ucx_packet *packet);
void ucx_packets_free(void);
/* Comes before a send or receive; then what UCX answers; and what its callback says, which may come first. */
void ucx_packet_lend(struct ucx_packet *packet);
void ucx_packet_begin(struct ucx_packet *packet, ucs_status_ptr_t request);
void ucx_packet_end(struct ucx_packet *packet, void *request, ucs_status_t status);

#endif
