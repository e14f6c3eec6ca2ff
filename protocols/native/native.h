/* The native protocol's links: channels over shared memory, TCP or MPI, between processes that hold one key.
 *
 * Unless it says otherwise, a function here is called without the loop's lock, from a user's thread. */
#ifndef PROTOCOLS_NATIVE_NATIVE_H
#define PROTOCOLS_NATIVE_NATIVE_H

#include "sidl/runtime/io/channel.h"

#define NATIVE_SCHEME "prmi://"

/* Why something failed. sidl_loss_class(loss) is the exception to raise. */
struct native_failure {
    enum sidl_loss loss;
    char text[512];
};

/* sidl_channel_open for prmi://host:port, with or without /id. Needs the lock. */
struct sidl_channel *native_open(const char *url, enum sidl_service service,
                                 const struct sidl_channel_handler *handler, void *context);

/* Sets what is called, on any thread, whenever a link is made in either direction. Both need the lock. */
void native_on_link(void (*note)(void));
void native_note_link(void);

/* Starts to listen, unless this process does already, and gives its "prmi://host:port", which lasts until
 * native_shutdown; NULL on failure. Channels that peers open go to sidl_channel_serve's takers. A process
 * that listened on loopback alone gets a second address once `spans_hosts` is true; the first stays good. The
 * host may be several addresses joined by '+'. */
const char *native_listen(bool spans_hosts, struct native_failure *failure);

/* If `url` names this very process, its id (a pointer into `url`; "" if it has none), else NULL. With or
 * without the lock. */
const char *native_own_id(const char *url);

/* 32 hexadecimal digits and a terminator, equal for processes of one host and network namespace. With or
 * without the lock. */
enum { NATIVE_HOST_SIZE = 33 };
const char *native_host(void);

/* Starts the mpi transport on a duplicate of MPI_COMM_WORLD, before the first channel or native_listen. MPI
 * is running; the first call in a process is collective over the world. Unless MPI is thread-safe, only the
 * calling thread moves the transport's channels. Soon after an interrupt it fails with SIDL_LOSS_TIMEOUT,
 * and so does any later call. */
bool native_mpi_start(struct native_failure *failure);
/* Makes the calling thread, which may call MPI, the one that moves them. */
void native_mpi_adopt(void);
/* Posts what is queued and ends the transport's channels, waiting for no peer. MPI_Finalize does this too,
 * and then completes what was posted. Harmless if the transport is not running. */
void native_mpi_stop(void);

/* Stops listening, stops the mpi transport, and ends every link once its queue has left, or nothing has moved
 * for `patience` seconds. Channels that are still open get their notice of loss, and their owners still close
 * them. The protocol may be used again afterwards. */
void native_shutdown(double patience);

#endif
