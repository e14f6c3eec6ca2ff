/* An encrypted stream on a link's socket, for tcp.c to use in place of send and recv. Nothing here waits, and
 * all of it needs the loop's lock. */
#ifndef PROTOCOLS_NATIVE_CARRIER_TLS_H
#define PROTOCOLS_NATIVE_CARRIER_TLS_H

#include "protocols/native/carrier/carriers.h"

#include <sys/socket.h>

/* How many bytes tls_close adds to the stream. */
enum { TLS_CLOSE_BYTES = 24 };

struct tls;

/* NULL on failure. TLS's own handshake runs within the first sends and receives. */
struct tls *tls_new(struct link *link, const struct carrier_setup *setup, struct native_failure *failure);
void tls_free(struct tls *tls);

/* As sendmsg, but the last of the bytes that it takes may stay here. The next call sends those first, also if
 * it has no runs. */
ssize_t tls_send(struct tls *tls, const struct msghdr *message, int flags);
/* Whether tls_send takes bytes yet. */
bool tls_is_open(const struct tls *tls);
/* Whether tls_send has something to send besides new bytes. */
bool tls_has_output(const struct tls *tls);
/* At most how many of the bytes that it took are still here. */
size_t tls_staged(const struct tls *tls);
/* Marks the stream's proper end, as output. Does so only once. */
void tls_close(struct tls *tls);

/* As recvmsg, with only bytes that have proved to be the peer's. */
ssize_t tls_receive(struct tls *tls, const struct msghdr *message);
/* Whether tls_receive has more to tell that the socket no longer shows. It must then be called again before
 * it is for any other link. */
bool tls_has_input(const struct tls *tls);
/* Once tls_receive has met an end or an error, which is `error`: fails the link, with the reason. */
void tls_lose_peer(const struct tls *tls, int error);

#endif
