/* The native protocol: channels over shared memory, TCP, MPI or UCX, between processes that hold one key. All
 * the channels between two processes share one link. This header and those that it includes are all that the
 * layers above need. */
#ifndef PROTOCOLS_NATIVE_NATIVE_H
#define PROTOCOLS_NATIVE_NATIVE_H

#include "protocols/native/carrier/host.h"
#include "protocols/native/carrier/mpi_world.h"
#include "protocols/native/connect/listen.h"
#include "protocols/native/connect/scheme.h"
#include "sidl/runtime/base/shared.h"

/* sidl_channel_open for prmi://host:port, with or without /id. Needs the loop's lock. */
struct sidl_channel *native_open(const char *url, enum sidl_service service,
                                 const struct sidl_channel_handler *handler, void *context);

/* Sets what is called, on any thread, whenever a link is made in either direction. Needs the lock, as does
 * the call. */
void native_on_link(void (*note)(void));

/* Stops listening, stops the mpi transport, and ends every link at once; sidl_channel_drain comes first for
 * what should still arrive. Channels that are still open get their notice of loss, and their owners still
 * close them. The protocol may be used again afterwards. Called without the lock, from a user's thread. */
SIDL_SHARED void native_shutdown(void);

#endif
