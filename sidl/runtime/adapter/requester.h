/* Sends packets as the requests of ordinary calls. All of it runs the protocol's code, and so must not have
 * the loop's lock. */
#ifndef SIDL_RUNTIME_ADAPTER_REQUESTER_H
#define SIDL_RUNTIME_ADAPTER_REQUESTER_H

#include "sidl/runtime/adapter/stream.h"
#include "sidl_rmi_InstanceHandle.h"

/* A requester belongs to one thread at a time, since a protocol's handle need not be thread-safe. */
struct sidl_requester {
    sidl_rmi_InstanceHandle handle;
    /* After a failure: */
    enum sidl_loss loss;
    char why[400];
};

/* The answer to a packet. The caller releases `packet`, into which `bytes` points. */
struct sidl_answer {
    struct sidl_char__array *packet;
    struct sidl_packet_head head;
    struct sidl_reader bytes;
};

/* False if the handle class's ProtocolTraits deny threads or asynchronous calls. */
bool sidl_protocol_allows_threads(const char *class_name);

/* These three are false after a failure. */
bool sidl_requester_connect(struct sidl_requester *requester, const char *url);
/* Opens the channel, and gives its token. `*url` may be replaced by the one to call from now on, which the
 * requester then has. */
bool sidl_requester_greet(struct sidl_requester *requester, char **url, enum sidl_service service,
                          bool threaded, uint64_t *token);
/* Takes the packet, which is NULL if memory ran out. */
bool sidl_requester_exchange(struct sidl_requester *requester, struct sidl_char__array *packet,
                             struct sidl_answer *answer);

void sidl_requester_close(struct sidl_requester *requester);

#endif
