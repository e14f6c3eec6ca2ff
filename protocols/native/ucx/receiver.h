/* Feeds a link's inbox from packets. */
#ifndef PROTOCOLS_NATIVE_UCX_RECEIVER_H
#define PROTOCOLS_NATIVE_UCX_RECEIVER_H

#include "protocols/native/ucx/endpoint.h"
#include "sidl/runtime/io/direct.h"

/* Its owner sets the first group, and zeroes the rest. */
struct ucx_receiver {
    struct ucx_endpoint *endpoint;
    struct sidl_lease lease; /* on the sink that a run goes straight into */

    struct ucx_packet *coming[UCX_WINDOW_PACKETS]; /* by number; UCX keeps no order among them */
    struct ucx_packet *run;                        /* that has arrived, and awaits its verdict */
    struct ucx_packet **placed;                    /* where that leased run is, among these */
    struct sidl_direct *sink;
    struct ucx_packet **offered; /* where a run is that has yet to be fetched */
    void *offer;                 /* UCX's description of it */
};

/* For UCX's callback, with its arguments and result. */
ucs_status_t ucx_receiver_hear(struct ucx_receiver *receiver, const struct ucx_label *label, void *data,
                               size_t size, bool is_offer);
/* Feeds the inbox with what has arrived in order. */
void ucx_receiver_deliver(struct ucx_receiver *receiver);
/* For when the inbox cannot be asked: fetches an offered run into memory of its own. */
void ucx_receiver_fetch_aside(struct ucx_receiver *receiver);

/* Ends the lease, once its run is not busy, and keeps a copy of what has come. */
void ucx_receiver_let_go(struct ucx_receiver *receiver);
/* These two end a connection: before UCX's worker may go, and once UCX uses no packet any more. */
void ucx_receiver_decline(struct ucx_receiver *receiver);
void ucx_receiver_cut(struct ucx_receiver *receiver);
void ucx_receiver_free(struct ucx_receiver *receiver);

#endif
