/* A server's side of one exchange, from the bytes of the request to those of the reply. It does no I/O. */
#ifndef PROTOCOLS_SIMPLE_REQUEST_H
#define PROTOCOLS_SIMPLE_REQUEST_H

#include "sidl/runtime/base/buffer.h"
#include "sidl_rmi_Call.h"
#include "sidl_rmi_Return.h"

/* It starts as all zeros, and the server reads into `frame`. */
struct sidlx_request {
    struct sidl_buffer frame;
    sidl_rmi_Call call;
    sidl_rmi_Return reply;
    char *id, *method; /* NULL until they are known */
    size_t header_size;
    bool has_lent; /* the reply to a CREATE or SERIAL gives a count on that object */
};

/* Checks the cookie, and reads the header of an EXEC. The frame may lack all that follows the header. Raises
 * UnauthorizedCallException for a wrong cookie. */
bool sidlx_request_open(struct sidlx_request *request, const struct sidl_buffer *cookie,
                        sidl_BaseInterface *ex);
/* Carries out an open request whose frame is whole. Gives the frame of the reply, which the request owns, or
 * NULL and an exception if the protocol has no way to report it. */
const struct sidl_buffer *sidlx_request_answer(struct sidlx_request *request, sidl_BaseInterface *ex);
/* The same in place of carrying it out. It takes the exception that *ex holds, unless it gives NULL. */
const struct sidl_buffer *sidlx_request_refuse(struct sidlx_request *request, sidl_BaseInterface *ex);
/* Frees it. `delivered` says whether the peer was sent the reply. */
void sidlx_request_close(struct sidlx_request *request, bool delivered);

#endif
