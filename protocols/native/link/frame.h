/* How the messages of many channels lie in a link's stream of bytes: as frames, each one unit that says what
 * it is and whose, and then its content.
 *
 * A message's content is its header, padded to whole units, and then its body. A long one is cut into slices,
 * between which other channels' frames may come. */
#ifndef PROTOCOLS_NATIVE_LINK_FRAME_H
#define PROTOCOLS_NATIVE_LINK_FRAME_H

#include "sidl/runtime/io/channel.h"

enum frame_kind {
    /* Of a message. */
    FRAME_BODY,    /* the channel's next message has a body of `value` bytes */
    FRAME_MESSAGE, /* the first slice, of a message with a header of `value` bytes */
    FRAME_SLICE,   /* the next slice */
    FRAME_OFFER,   /* the rest of the body may be copied directly; only the carrier reads `value` */
    FRAME_PASS,    /* the next `value` bytes of the body have been copied so */

    /* Of a channel. The content of these and the rest is a text, or empty. */
    FRAME_OPEN,  /* for the service `value` */
    FRAME_CLOSE, /* `value` is an enum closing; it cuts short a message that is under way */

    /* Of the link. */
    FRAME_NAME, /* the sender listens at this URL; `value` is 1 if that holds only on its own host */
    FRAME_IDLE, /* the sender opens no more channels here, unless the answer is a STAY */
    FRAME_STAY, /* the sender still uses the link; the other answer to an IDLE is to end it */
    FRAME_END   /* why the sender ends the link */
};

enum closing {
    CLOSING_BY_OWNER,
    CLOSING_UNSERVED, /* nobody takes channels for that service */
    CLOSING_REFUSED   /* the text says what was wrong with a message */
};

struct frame {
    /* The number under which the receiver knows the channel. A channel's number is even at the end that
     * opened it, and one more at the other. A frame for an unknown one is dropped: its receiver has closed
     * it. */
    uint32_t channel;
    uint32_t length_and_kind; /* their sum; the content's length is whole units */
    uint64_t value;
};
_Static_assert(sizeof(struct frame) == SIDL_CHUNK_UNIT, "a frame begins with one unit");

enum { LONGEST_FRAME_TEXT = 512, CHUNKS_PER_SLICE = 4 };

static inline size_t whole_units(size_t size)
{
    return size & ~(size_t)(SIDL_CHUNK_UNIT - 1);
}

static inline size_t padded(size_t size)
{
    return whole_units(size + SIDL_CHUNK_UNIT - 1);
}

static inline size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* The most of a header, and of a body, that a sender puts in one frame. */
static inline size_t frame_slice_bytes(size_t chunk_bytes)
{
    return CHUNKS_PER_SLICE * chunk_bytes;
}

static inline bool frame_is_of_message(enum frame_kind kind)
{
    return kind <= FRAME_PASS;
}

static inline enum frame_kind frame_kind(const struct frame *frame)
{
    return (enum frame_kind)(frame->length_and_kind % SIDL_CHUNK_UNIT);
}

#endif
