/* References as URLs, for ordinary calls. */
#ifndef SIDL_RUNTIME_REFERENCES_H
#define SIDL_RUNTIME_REFERENCES_H

#include "sidl/runtime/instances.h"
#include "sidl/runtime/marshal.h"
#include "sidl_io_Serializable.h"

/* The other side of a call. */
struct sidl_peer {
    struct sidl_holder *holder; /* of a client that is being answered, or NULL */
    bool is_native;
    bool outlives_call; /* the call is oneway or nonblocking, so its caller may let go of the arguments */
};

/* `peer` must outlast the rules. */
struct sidl_rules sidl_ordinary_rules(struct sidl_peer *peer);

bool sidl_url_is_native(const char *url);
/* The URL of an object id on the registered server or, if there is none or `native` is set, on the native
 * one. */
char *sidl_url_of_id(const char *id, bool native, sidl_BaseInterface *ex);
/* The id in a URL of this process as a new string, else NULL. */
char *sidl_id_in_url(const char *url, sidl_BaseInterface *ex);
/* A local copy of the serializable object at the URL. */
sidl_io_Serializable sidl_copy_from_url(const char *url, sidl_BaseInterface *ex);

#endif
