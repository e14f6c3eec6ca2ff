/* What the two ends of a link over UCX tell each other on its socket: where each is, and how far it has got.
 */
#ifndef PROTOCOLS_NATIVE_UCX_NOTICES_H
#define PROTOCOLS_NATIVE_UCX_NOTICES_H

#include "protocols/native/ucx/endpoint.h"
#include "sidl/runtime/base/buffer.h"

enum ucx_notice_kind {
    UCX_ANSWER,   /* to one of the next two; each end's first notice answers the handshake */
    UCX_QUESTION, /* the sender has ended the connection, and wants another */
    UCX_COMPLAINT /* the same, after an error */
};

/* The address of its sender's worker follows it. */
struct ucx_notice {
    uint32_t kind, token, arrived;
    uint32_t worker; /* its number */
    uint32_t address_size;
};

/* All zeros is empty. */
struct ucx_notices {
    struct sidl_buffer out, in;
};

void ucx_notices_queue(struct ucx_notices *notices, const struct ucx_endpoint *endpoint,
                       enum ucx_notice_kind kind);
/* Sends what the socket takes, and has it watched for the rest. */
void ucx_notices_flush(struct ucx_notices *notices, struct link *link);
/* The next notice, which lasts until the next call. Else NULL, and *error is the socket's: EAGAIN for not
 * yet, and 0 for its end. */
const struct ucx_notice *ucx_notices_read(struct ucx_notices *notices, const struct link *link, int *error);
/* Whether the socket already shows that the notice's worker has gone. Its address may name descriptors in
 * /proc, which then stand for other files. */
bool ucx_notice_is_stale(const struct ucx_notice *notice, const struct link *link);
void ucx_notices_free(struct ucx_notices *notices);

#endif
