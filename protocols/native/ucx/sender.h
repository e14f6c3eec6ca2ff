/* Sends a link's outbox as packets. */
#ifndef PROTOCOLS_NATIVE_UCX_SENDER_H
#define PROTOCOLS_NATIVE_UCX_SENDER_H

#include "protocols/native/ucx/endpoint.h"
#include "sidl/runtime/io/direct.h"

/* Its owner sets the first group, and zeroes the rest. */
struct ucx_sender {
    struct ucx_endpoint *endpoint;
    struct sidl_lease lease; /* on the source of the run */
    size_t chunk_bytes;

    struct ucx_packet *kept[UCX_WINDOW_PACKETS]; /* by number */
    uint32_t first, next;                        /* the numbers of those */
    size_t kept_bytes;
    uint32_t asked;       /* `next`, when it last wanted a receipt */
    size_t unasked_bytes; /* since then */
    struct ucx_packet receipt;
    bool is_cut; /* the kept packets have yet to be sent on this connection */

    struct ucx_packet *run; /* the last packet, while the outbox still stands before its bytes */
    struct sidl_direct *source;
    bool owes_verdict, voids_run;
};

/* Sends what the window has room for, and a receipt if one is owed. Tells no source. */
void ucx_sender_flush(struct ucx_sender *sender);
/* Sends a short message without a body past the outbox, if nothing waits there. False if it has not. */
bool ucx_sender_send(struct ucx_sender *sender, struct link_channel *channel, const void *header,
                     size_t size);
/* As a carrier's. */
size_t ucx_sender_staged(const struct ucx_sender *sender);
size_t ucx_sender_unsafe(struct ucx_sender *sender);

/* Ends the lease, once the run is not busy. */
void ucx_sender_let_go(struct ucx_sender *sender);
/* For when the connection has ended, and UCX uses no packet any more. */
void ucx_sender_cut(struct ucx_sender *sender);
void ucx_sender_free(struct ucx_sender *sender);

#endif
