/* What the native protocol's end asks of the UCX carrier, with or without UCX in the build. */
#ifndef PROTOCOLS_NATIVE_CARRIER_UCX_H
#define PROTOCOLS_NATIVE_CARRIER_UCX_H

enum { UCX_CARRIER_NUMBER = 4 };

/* Frees all that UCX holds, once the links have ended. Needs the loop's lock. */
void ucx_carrier_stop(void);
/* For a forked child, before it lets go of the links: it will leave UCX alone. */
void ucx_carrier_disown(void);

#endif
