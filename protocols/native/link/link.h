/* A link is one channel of the native protocol. A carrier moves its bytes: shared memory, TCP or MPI, or the
 * dial that comes before them. Everything here needs the loop's lock.
 *
 * A link is freed, and its carrier released, only from a task, so both outlast any callback. */
#ifndef PROTOCOLS_NATIVE_LINK_LINK_H
#define PROTOCOLS_NATIVE_LINK_LINK_H

#include "protocols/native/link/failure.h"
#include "protocols/native/link/inbox.h"
#include "protocols/native/link/outbox.h"
#include "sidl/runtime/io/loop.h"

#pragma GCC visibility push(hidden)

struct carrier {
    struct sidl_channel_ops ops;
    /* Moves bytes out of the outbox, and sees to it that the rest will follow. Tells no source. */
    void (*flush)(struct link *link);
    /* Optional, for a closing link with an empty outbox: how many bytes an end now could still lose. The
     * carrier calls link_moved when that may have become none. */
    size_t (*unsafe)(struct link *link);
    /* Frees the carriage. The socket is still open. */
    void (*release)(struct link *link);
};

enum { LINK_PEER_SIZE = 160 };

struct link {
    struct sidl_channel channel;
    void *carriage; /* the carrier's state */
    bool owned;     /* its owner has not closed it */
    bool mute;      /* takes no more messages to send, and ends once the last has left */
    bool deaf;      /* drops what arrives */
    bool ended;     /* moves no more bytes */
    bool inherited; /* this is a forked child, which must leave the peer alone */
    bool accepted, refusing, told;
    size_t max_header_bytes;
    struct outbox outbox;
    struct inbox inbox;

    const struct carrier *carrier;
    struct sidl_watch socket;
    struct sidl_timer vigil;
    struct sidl_task tidy;
    struct sidl_lingerer lingerer;
    struct link *prev, *next;
    char peer[LINK_PEER_SIZE];
    struct native_failure failure; /* its text is empty until there is one */
};

/* A link that only queues, so far. `peer` names the other side in messages. NULL if memory ran out. */
struct link *link_new(const char *peer, bool accepted);
void link_set_carrier(struct link *link, const struct carrier *carrier, void *carriage);
/* Gives the link its socket, once the handshake is over, and starts to send. The carrier has set the watch's
 * callback. */
void link_start(struct link *link, int socket);

/* The channel's operations. */
void link_send(struct sidl_channel *channel, const void *header, size_t size, struct sidl_source *body);
size_t link_queued(const struct sidl_channel *channel);
void link_close(struct sidl_channel *channel, bool linger);

/* For a carrier, after it flushed of its own accord: tells the sources, and ends a link that waited for that.
 */
void link_moved(struct link *link);
/* Ends the link. The owner gets the first failure as its notice of loss. */
void link_fail(struct link *link, const struct native_failure *failure);
/* The same for a peer that has gone; `error` is the system's word for it, or 0. */
void link_lose_peer(struct link *link, int error);
/* The same for something that the peer sent, and the peer is told why. */
void link_refuse(struct link *link, enum sidl_loss loss, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* How many links that peers opened are there. */
size_t links_accepted(void);
/* Ends every link as native_shutdown says. */
void links_end(double patience);
/* For a forked child: lets go of all that the parent's links hold. */
void links_disown(void);

#pragma GCC visibility pop

#endif
