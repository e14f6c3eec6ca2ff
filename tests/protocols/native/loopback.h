/* A listening socket for the tests' own peers. */
#ifndef TESTS_PROTOCOLS_NATIVE_LOOPBACK_H
#define TESTS_PROTOCOLS_NATIVE_LOOPBACK_H

#include <netinet/in.h>

#include "tests/support/require.h"

/* Takes any free port, and tells its address. */
static inline int listen_on_loopback(struct sockaddr_in *address)
{
    *address = (struct sockaddr_in){AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    struct sockaddr *any = (struct sockaddr *)address;
    socklen_t size = sizeof *address;
    const int listener = socket(AF_INET, SOCK_STREAM, 0);
    REQUIRE(bind(listener, any, size) == 0 && listen(listener, 1) == 0 &&
            getsockname(listener, any, &size) == 0);
    return listener;
}

#endif
