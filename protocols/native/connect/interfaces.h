/* This host's addresses. Nothing here needs the loop's lock. */
#ifndef PROTOCOLS_NATIVE_CONNECT_INTERFACES_H
#define PROTOCOLS_NATIVE_CONNECT_INTERFACES_H

#include "protocols/native/connect/address.h"

#include <ifaddrs.h>

/* False for an entry that is down, or has no address that a URL can hold. */
bool interface_address(const struct ifaddrs *entry, union address *address);
/* Both are true for every loopback address. The second asks the kernel. */
bool interfaces_have(const struct ifaddrs *entries, const union address *address);
bool address_is_local(const union address *address);

/* The addresses by which other hosts may reach this one, the most promising first. `family` may be
 * AF_UNSPEC. False if memory ran out. */
bool interfaces_rank(const struct ifaddrs *entries, int family, struct addresses *best);

#endif
