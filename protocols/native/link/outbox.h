/* What waits to leave on a link, read as one stream of frames. Sizes are whole units.
 *
 * Messages leave in the order in which they came, except around a bulky one: one with a body or a long
 * header. That goes to the back after each slice, and the later messages of its sequence join the queue only
 * when it has left. A sequence is one channel, or all of the link's channels that keep their order. */
#ifndef PROTOCOLS_NATIVE_LINK_OUTBOX_H
#define PROTOCOLS_NATIVE_LINK_OUTBOX_H

#include "protocols/native/link/frame.h"

#include <stdalign.h>

struct link_channel;

struct sequence {
    bool is_held; /* by a bulky message in the queue */
    struct outgoing *behind;
};

/* A message, or a frame of another kind with its text as the header. The sender sets the first group. */
struct outgoing {
    enum frame_kind kind;         /* of its next frame */
    uint64_t value;               /* of a message only while it is steered */
    struct link_channel *channel; /* or NULL; the outbox is one of its users meanwhile */
    const unsigned char *header;  /* its bytes from `header_from` on */
    size_t header_size;
    struct sidl_source *body;

    size_t header_from;
    size_t size, sent; /* of the content */
    bool is_lent;      /* it and its header are the sender's */
    bool is_bulky, is_behind;
    bool is_steered; /* the carrier has chosen its next frame */
    struct sequence *sequence;
    struct outgoing *prev, *next;         /* in the queue, or behind */
    struct outgoing *prev_own, *next_own; /* of its channel */
    alignas(SIDL_CHUNK_UNIT) unsigned char copy[];
};

/* A channel's part of the outbox. All zeros is empty. */
struct outbox_share {
    struct outgoing *messages;
    struct sequence sequence;
    size_t bytes;      /* of its messages, that are left */
    size_t held;       /* memory for their copies */
    uint64_t position; /* of the stream, when its last message had left */
    bool lingers;
};

struct outbox {
    struct outgoing *waiting;
    size_t frame_left;         /* of the content of a frame that the first message has begun */
    size_t bytes;              /* about how many are left in the stream */
    uint64_t position;         /* how many have left */
    size_t slice_bytes;        /* the one member that does not start as zero */
    size_t direct_bytes;       /* the smallest body that the carrier copies directly; 0 for none */
    struct sequence ordered;   /* of the channels that keep their order */
    struct outgoing *finished; /* their sources have yet to be told */
    size_t lingering;          /* channels that were closed with linger, and still have messages here */
    uint64_t lingered;         /* the position by which the messages of the other such channels had left */
};

/* Appends a message without copying it. */
void outbox_lend(struct outbox *outbox, struct outgoing *message);
/* The memory that outbox_keep would take; 0 if the message has left. */
size_t outbox_cost(const struct outgoing *message);
/* Replaces the lent message by a copy of what is left of it. False if memory ran out: the message must then
 * be cancelled or dropped. While it is lent, its source is the sender's to tell. */
bool outbox_keep(struct outbox *outbox, struct outgoing *message);
/* Counts what the channel has sent among what lingers. */
void outbox_linger(struct outbox *outbox, struct link_channel *channel);
/* Takes out all that the channel has queued but its FRAME_CLOSE. False if memory ran out, which leaves the
 * stream useless. */
bool outbox_cancel(struct outbox *outbox, struct link_channel *channel);
/* Takes out everything. The stream is useless afterwards. */
void outbox_drop(struct outbox *outbox);
/* Appends all of an outbox from which nothing has left yet. Its messages' channels change links with them. */
void outbox_merge(struct outbox *outbox, struct outbox *from);
/* Calls `done` for the sources of the messages that have left or were taken out. That may use the link. */
void outbox_report(struct outbox *outbox);

/* For carriers. */

/* If the stream stands within a long header, or a long body that is not rare, how much of that is left in
 * this frame; else 0. */
size_t outbox_stretch(const struct outbox *outbox, size_t *whole_size);
/* Writes the next bytes, and gives their number. It stops where a stretch begins, and at a junction. */
size_t outbox_fill(struct outbox *outbox, unsigned char *to, size_t capacity);
/* How many bytes of the present stretch, from `ahead` bytes on, lie in a row at *at. */
size_t outbox_peek(const struct outbox *outbox, size_t ahead, const void **at);
/* Passes over bytes that were peeked at. */
void outbox_skip(struct outbox *outbox, size_t size);
/* Counts a message that has gone past the outbox, for a carrier that says what is staged or unsafe. */
void outbox_note_bypass(struct outbox *outbox, struct link_channel *channel, size_t size);

/* A junction is before each frame of a body that may be copied directly. This gives that body, and the offset
 * that the stream has reached in it; or NULL. The stream goes on once the carrier has done one of the next
 * two. */
struct sidl_source *outbox_junction(const struct outbox *outbox, size_t *offset);
/* Chooses the next frame: a FRAME_OFFER or FRAME_PASS with that value, or a FRAME_SLICE of that size. */
void outbox_steer(struct outbox *outbox, enum frame_kind kind, uint64_t value);
/* Gives the next message its turn. False if there is no other. */
bool outbox_give_way(struct outbox *outbox);

#endif
