/* The messages that wait to leave on a link, read as one stream of bytes. Sizes are whole units. */
#ifndef PROTOCOLS_NATIVE_LINK_OUTBOX_H
#define PROTOCOLS_NATIVE_LINK_OUTBOX_H

#include "protocols/native/link/frame.h"

#pragma GCC visibility push(hidden)

struct outgoing {
    struct frame frame;
    const unsigned char *header; /* its bytes from `header_from` on */
    size_t header_from;
    struct sidl_source *body;
    size_t sent;
    bool lent; /* it and its header are the sender's */
    struct outgoing *prev, *next;
};

/* All zeros is empty. */
struct outbox {
    struct outgoing *waiting;
    struct outgoing *finished; /* their sources have yet to be told */
    size_t bytes;              /* left in the stream */
    size_t held;               /* memory for copies */
};

/* Appends a message of which the caller has set the frame, the header and the body, without copying it. */
void outbox_lend(struct outbox *outbox, struct outgoing *message);
/* The memory that outbox_keep would take; 0 if the message has left, and its source is the caller's to tell.
 */
size_t outbox_cost(const struct outgoing *message);
/* Replaces the lent message by a copy of what is left of it. If memory ran out it only forgets the message.
 */
bool outbox_keep(struct outbox *outbox, struct outgoing *message);
/* Takes the lent message out unsent. The stream is useless afterwards. */
void outbox_forget(struct outbox *outbox, struct outgoing *message);

/* If the stream stands within a long header or body, how much of that is left; else 0. */
size_t outbox_stretch(const struct outbox *outbox, size_t *whole_size);
/* Writes the next bytes, and gives their number. It stops where a stretch begins. */
size_t outbox_fill(struct outbox *outbox, unsigned char *to, size_t capacity);
/* How many bytes of the present stretch, from `ahead` bytes on, lie in a row at *at. */
size_t outbox_peek(const struct outbox *outbox, size_t ahead, const void **at);
/* Passes over bytes that were peeked at. */
void outbox_skip(struct outbox *outbox, size_t size);

/* These two call the sources' `done`, which may use the link. */
void outbox_report(struct outbox *outbox);
void outbox_drop(struct outbox *outbox);

bool outbox_has_sources(const struct outbox *outbox);

#pragma GCC visibility pop

#endif
