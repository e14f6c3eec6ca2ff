/* The name of this host, by which processes tell whether they share one. */
#ifndef PROTOCOLS_NATIVE_CARRIER_HOST_H
#define PROTOCOLS_NATIVE_CARRIER_HOST_H

/* 32 hexadecimal digits and a terminator, equal for processes of one host and network namespace. With or
 * without the lock. */
enum { NATIVE_HOST_SIZE = 33 };
const char *native_host(void);

#endif
