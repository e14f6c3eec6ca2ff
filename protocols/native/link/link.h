/* A link is the native protocol's connection between two processes, on which both open channels. A carrier
 * moves its bytes. Everything here needs the loop's lock.
 *
 * A link is freed, and its carrier released, only from a task, so both outlast any callback. */
#ifndef PROTOCOLS_NATIVE_LINK_LINK_H
#define PROTOCOLS_NATIVE_LINK_LINK_H

#include "protocols/native/link/failure.h"
#include "protocols/native/link/inbox.h"
#include "protocols/native/link/outbox.h"
#include "sidl/runtime/io/loop.h"

/* What a link asks of its carrier: shared memory, TCP or MPI, or the dial that comes before them. The carrier
 * reads the link's outbox, and feeds its inbox. */
struct carrier_ops {
    /* Frees the carrier's state. The socket is still open. */
    void (*release)(struct link *link);
    /* All the rest are optional. */

    /* Moves bytes out of the outbox, and sees to it that the rest will follow. Tells no source. */
    void (*flush)(struct link *link);
    /* A quicker channel_send for some messages, which leaves the others to that. */
    void (*send)(struct sidl_channel *channel, const void *header, size_t size, struct sidl_source *body);
    /* How many bytes have left the outbox, but not the process. */
    size_t (*staged)(const struct link *link);
    /* How many of the last bytes that left the outbox an end now could still lose. On a mute link the carrier
     * calls link_moved when that may have become none. */
    size_t (*unsafe)(struct link *link);
    /* For a FRAME_OFFER. `sink` is NULL if the body is dropped. */
    void (*hear_offer)(struct link *link, struct sidl_sink *sink, size_t body_size, uint64_t value);
    bool flush_is_costly; /* a system call, which an opening or a closing is not worth */
};

enum { LINK_PEER_SIZE = 160 };

struct link {
    struct sidl_channel_ops ops; /* of its open channels */
    const struct carrier_ops *carrier;
    void *carrier_state;
    struct link_channel *channels; /* the open ones, by number */
    bool is_mute;                  /* takes no more frames to send, and ends once the last has left */
    bool is_deaf;                  /* drops what arrives */
    bool has_ended;                /* moves no more bytes */
    bool is_lost;                  /* its channels are to be told so */
    bool is_inherited;             /* this is a forked child, which must leave the peer alone */
    bool is_accepted;              /* the peer has dialled it */
    bool is_aside;                 /* as link_new_aside says */
    bool needs_caller;             /* as for a channel */
    size_t max_header_bytes;
    struct outbox outbox;
    struct inbox inbox;

    /* The peer, as the handshake has shown it. */
    uint64_t process; /* 0 until then */
    bool is_on_this_host;

    bool is_chosen;  /* this process opens its channels to the peer here */
    bool is_leaving; /* its FRAME_IDLE has had no answer yet */
    bool was_used;   /* since the idle timer last fired */
    struct directory_entry *names;

    size_t users;                /* its channels, open or not */
    struct link_channel *failed; /* those that are due a notice of their own */
    struct sidl_watch socket;
    struct sidl_timer silence, idle;
    struct sidl_task task; /* flushes, gives notices, and frees the link */
    struct sidl_backlog backlog;
    struct link *prev, *next;
    char peer[LINK_PEER_SIZE];
    struct native_failure failure; /* its text is empty until there is one */
};

/* A link that only queues, so far. `peer` names the other side in messages. NULL if memory ran out. */
struct link *link_new(const char *peer, bool is_accepted);
/* One to dial for questions about names, which go also where the carrier that PRMI_TRANSPORT demands does
 * not. It takes the best ordinary carrier, and neither end uses it for anything else. */
struct link *link_new_aside(const char *peer);
void link_set_carrier(struct link *link, const struct carrier_ops *carrier, void *state);
/* Gives the link its socket, once the handshake is over, and starts to send. The carrier has set the watch's
 * callback. `may_vanish` says that the socket leads to another host. */
void link_start(struct link *link, int socket, bool may_vanish);

/* For a carrier, after it flushed of its own accord: tells the sources, and ends a link that waited for that.
 */
void link_moved(struct link *link);
/* Ends the link. Each of its channels gets the first failure as its notice of loss. */
void link_fail(struct link *link, const struct native_failure *failure);
void link_fail_for_memory(struct link *link);
/* The same for a peer that has gone; `error` is the system's word for it, or 0. */
void link_lose_peer(struct link *link, int error);
/* The same for something that the peer sent, and the peer is told why. */
void link_refuse(struct link *link, enum sidl_loss loss, const char *why);

/* For the rest of this folder. */

/* Queues a frame that is no message's, without flushing. `channel` is NULL for one of the link's own. */
void link_queue_frame(struct link *link, struct link_channel *channel, enum frame_kind kind, uint64_t value,
                      const char *text);
/* Both tell sources. The second may leave the bytes for the next turn. */
void link_flush(struct link *link);
void link_flush_soon(struct link *link);
size_t link_staged(const struct link *link);
/* Says that its last open channel has gone; and that a channel has been freed. */
void link_note_vacant(struct link *link);
void link_release(struct link *link);
void link_hear_idle(struct link *link);
void link_hear_stay(struct link *link);

/* All links. */

struct link *links_first(void);
/* How many of them peers have dialled. */
size_t links_accepted(void);
/* Sets what is called whenever one is made. */
void links_on_new(void (*note)(void));
/* Ends them as native_shutdown says. */
void links_end(void);
/* For a forked child: lets go of all that the parent's links hold. */
void links_disown(void);

#endif
