/* Where this process listens. Nothing here needs the loop's lock. */
#ifndef PROTOCOLS_NATIVE_CONNECT_PLACE_H
#define PROTOCOLS_NATIVE_CONNECT_PLACE_H

#include "protocols/native/connect/address.h"
#include "protocols/native/link/failure.h"

struct place {
    union address bound;
    struct addresses told; /* to peers */
    bool may_widen;        /* it is loopback only because no peer was known to be elsewhere */
};

/* By PRMI_LISTEN, or else by whether peers may be on other hosts. */
bool place_choose(bool spans_hosts, struct place *place, struct native_failure *failure);

#endif
