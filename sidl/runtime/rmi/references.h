/* References as URLs, for ordinary calls. */
#ifndef SIDL_RUNTIME_RMI_REFERENCES_H
#define SIDL_RUNTIME_RMI_REFERENCES_H

#include "sidl/runtime/base/shared.h"
#include "sidl/runtime/marshal/marshal.h"
#include "sidl/runtime/rmi/instances.h"
#include "sidl_io_Serializable.h"

/* The other side of a call. */
struct sidl_peer {
    struct sidl_offers
        *offers; /* to a client that is being answered; with NULL, the counts given are loose */
    bool is_native;
    bool outlives_call; /* the call is oneway or nonblocking, so its caller may let go of the arguments */
    /* This thread runs the peer's call, whose outcome is held back while it has debts. References then come
     * and go with no wait for their owners. */
    bool is_caller;
    /* If set, and the call outlives its caller's wait: gets a reference to each argument, which the caller
     * keeps until the outcome. Otherwise an object is pinned until somebody next connects to it. */
    struct sidl_buffer *held;
    const void *replier; /* as in struct sidl_arrival */
};

/* `peer` must outlast the rules. */
SIDL_SHARED struct sidl_rules sidl_ordinary_rules(struct sidl_peer *peer);

/* As X__connect, for an `in` argument of a call that this thread runs as `is_caller` says. */
SIDL_SHARED void *sidl_import_argument(const struct sidl_type *type, const char *url, sidl_BaseInterface *ex);
/* As X__connect, but one rank of a parallel object is itself and no stand-in: for a reference that all ranks
 * get. */
SIDL_SHARED void *sidl_connect_as_cohort(const struct sidl_type *type, const char *url,
                                         sidl_BaseInterface *ex);

SIDL_SHARED bool sidl_url_is_native(const char *url);
/* The URL of an object id on the registered server or, if there is none or `native` is set, on the native
 * one. */
SIDL_SHARED char *sidl_url_of_id(const char *id, bool native, sidl_BaseInterface *ex);
/* The id in a URL of this process as a new string, else NULL. */
SIDL_SHARED char *sidl_id_in_url(const char *url, sidl_BaseInterface *ex);
/* A local copy of the serializable object at the URL. */
sidl_io_Serializable sidl_copy_from_url(const char *url, sidl_BaseInterface *ex);

#endif
