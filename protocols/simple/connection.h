/* One TCP connection. Nothing here raises SIGPIPE or is disturbed by a signal. Functions that take `ex` need
 * it to be NULL. */
#ifndef PROTOCOLS_SIMPLE_CONNECTION_H
#define PROTOCOLS_SIMPLE_CONNECTION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "sidl_BaseInterface.h"

#define SIDLX_UNRECOVERABLE "sidlx.rmi.UnrecoverableException"

struct sidlx_connection {
    int descriptor;
    const char *peer; /* for notes; borrowed */
    double patience;  /* the seconds that one wait may take */
    int stop;         /* -1, or a descriptor that cuts the patience short once it is readable */
    bool probing;     /* TCP's keep-alive is on */
    bool timed_out;   /* the patience ran out */
    bool ended;       /* the peer has closed its side */
    /* A client's waits end at an interrupt that has come since `mark`; a server's go on. */
    bool heeds_interrupts, is_interrupted;
    unsigned mark;
};

/* A connection that waits for as long as the peer's host answers. */
struct sidlx_connection sidlx_connection_of(int descriptor, const char *peer);
/* Has interrupts of this thread's library call end the connection's waits, unless the thread is the library's
 * own.
 */
void sidlx_connection_heed_interrupts(struct sidlx_connection *connection);
/* Sets the descriptor, which does not block. Tries again as sidlx.rmi.Settings says. */
bool sidlx_connection_connect(struct sidlx_connection *connection, uint32_t address, uint16_t port,
                              sidl_BaseInterface *ex);
/* Does nothing if it is closed already. */
void sidlx_connection_close(struct sidlx_connection *connection);

bool sidlx_connection_write(struct sidlx_connection *connection, const void *bytes, size_t size,
                            sidl_BaseInterface *ex);
/* Reads up to `size` bytes, which must not be 0. Gives 0 at the end, after an exception and, without `wait`,
 * if there are none yet. */
size_t sidlx_connection_read(struct sidlx_connection *connection, void *bytes, size_t size, bool wait,
                             sidl_BaseInterface *ex);

/* Waits for poll's `events` on a descriptor, which may be -1 for a plain sleep. False once the time is up. */
bool sidlx_wait_for(int descriptor, short events, double seconds);

/* Raises the class of sidlx.rmi that stands for an errno: "cannot ACTION OBJECT: reason". */
void sidlx_raise_system(sidl_BaseInterface *ex, int error, const char *action, const char *object);

#endif
