/* Carries parcels by ordinary calls. All of it runs the protocol's code, and so must not have the loop's
 * lock. */
#ifndef SIDL_RUNTIME_ADAPTER_REQUESTER_H
#define SIDL_RUNTIME_ADAPTER_REQUESTER_H

#include "sidl/runtime/adapter/stream.h"
#include "sidl_rmi_InstanceHandle.h"

/* A courier belongs to one thread at a time, since a protocol's handle need not be thread-safe. */
struct sidl_courier {
    sidl_rmi_InstanceHandle handle;
    /* After a failure: */
    enum sidl_loss loss;
    char why[400];
};

/* The answer to a parcel. The caller releases `parcel`, into which `bytes` points. */
struct sidl_answer {
    struct sidl_char__array *parcel;
    struct sidl_parcel_head head;
    struct sidl_reader bytes;
};

/* False if the handle class's ProtocolTraits deny threads or asynchronous calls. */
bool sidl_protocol_allows_threads(const char *class_name);

/* These three are false after a failure. */
bool sidl_courier_connect(struct sidl_courier *courier, const char *url);
/* Opens the channel, and gives its token. `*url` may be replaced by the one to call from now on, which the
 * courier then has. */
bool sidl_courier_greet(struct sidl_courier *courier, char **url, enum sidl_service service, bool threaded,
                        uint64_t *token);
/* Takes the parcel, which is NULL if memory ran out. */
bool sidl_courier_carry(struct sidl_courier *courier, struct sidl_char__array *parcel,
                        struct sidl_answer *answer);

void sidl_courier_dismiss(struct sidl_courier *courier);

#endif
