/* Sessions of TLS 1.3, as OpenSSL makes them from a secret that both ends hold. Needs the loop's lock. */
#ifndef PROTOCOLS_NATIVE_CARRIER_TLS_SESSION_H
#define PROTOCOLS_NATIVE_CARRIER_TLS_SESSION_H

#include "protocols/native/carrier/carriers.h"
#include "sidl/runtime/base/buffer.h"

#include <openssl/types.h>

/* OpenSSL never sees the socket: it takes records from `input`, and appends its own to `output`. */
struct tls_session {
    SSL *ssl;
    struct sidl_reader input;
    struct sidl_buffer output;
    bool is_starved; /* set when OpenSSL has asked for more input than there was */
    unsigned char secret[CARRIER_SECRET_BYTES];
};

/* The session must be all zeros, and stay where it is. After a failure it needs no end. */
bool tls_session_start(struct tls_session *session, const struct carrier_setup *setup,
                       struct native_failure *failure);
/* Sends nothing. `is_inherited` says that this is a forked child, and the session its parent's. */
void tls_session_end(struct tls_session *session, bool is_inherited);

/* True once the program has cleaned OpenSSL up, after which no `ssl` may be touched. */
bool tls_library_has_ended(void);
/* Why OpenSSL has just failed. Empties this thread's queue of errors, which the program may use too. */
const char *tls_take_reason(void);

#endif
