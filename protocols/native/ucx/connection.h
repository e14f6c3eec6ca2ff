/* The connections of links over UCX. Everything here needs the loop's lock.
 *
 * A link may outlast several connections. Ending one is the only way to stop a transfer that UCX has begun,
 * and ending all is the only way to replace the worker. So an error of UCX's is no loss: the link's socket
 * alone tells that the peer has gone. */
#ifndef PROTOCOLS_NATIVE_UCX_CONNECTION_H
#define PROTOCOLS_NATIVE_UCX_CONNECTION_H

#include "protocols/native/ucx/notices.h"
#include "protocols/native/ucx/receiver.h"
#include "protocols/native/ucx/sender.h"

enum { UCX_HASH_BYTES = 16 };

struct ucx_connection {
    struct ucx_endpoint endpoint;
    struct ucx_sender sender;
    struct ucx_receiver receiver;
    struct ucx_notices notices;
    unsigned char peers_hash[UCX_HASH_BYTES]; /* of the address in its first notice */
    bool has_heard;                           /* that notice */
    unsigned unanswered;                      /* its questions; it connects once there are none */
    bool has_packet; /* one has come on this connection, perhaps before this end has made its own */
    bool must_renew; /* once it is no longer young */

    /* Connections in a row that UCX has failed, with no packet across. */
    unsigned failures;
    ucs_status_t last_error;
    uint32_t packets_at_failure;
    struct ucx_connection *prev, *next;
};

/* Starts UCX if need be, and gives a hash of the address that the peer will be told. NULL after a failure. */
struct ucx_connection *ucx_connection_new(unsigned char hash[UCX_HASH_BYTES], struct native_failure *failure);
/* The link is about to start. Fails if the worker has gone meanwhile, and cannot be had again. */
bool ucx_connection_start(struct ucx_connection *connection, struct link *link,
                          const unsigned char peers_hash[UCX_HASH_BYTES], struct native_failure *failure);
/* For the link's socket. */
void ucx_connection_answer(struct ucx_connection *connection);
/* Afterwards UCX touches nothing of the link's. */
void ucx_connection_free(struct ucx_connection *connection);

/* Frees the worker and its context, unless a link still has a connection. */
void ucx_connections_end(void);

#endif
