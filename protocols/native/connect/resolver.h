/* Looks host names up on a thread, as the loop must not block. Both functions need the loop's lock. */
#ifndef PROTOCOLS_NATIVE_CONNECT_RESOLVER_H
#define PROTOCOLS_NATIVE_CONNECT_RESOLVER_H

#include "protocols/native/connect/address.h"

struct lookup;

/* Runs once, with the lock, and ends the lookup. `error` is NULL if there are addresses. */
typedef void lookup_answer(void *context, const struct addresses *addresses, const char *error);

/* NULL, with errno, on failure. */
struct lookup *lookup_start(const char *host, lookup_answer *answer, void *context);
void lookup_cancel(struct lookup *lookup);

#endif
