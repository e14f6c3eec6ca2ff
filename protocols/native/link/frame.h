/* How messages lie in a link's stream of bytes: a frame, the header padded to whole units, then the body. */
#ifndef PROTOCOLS_NATIVE_LINK_FRAME_H
#define PROTOCOLS_NATIVE_LINK_FRAME_H

#include "sidl/runtime/io/channel.h"

struct frame {
    uint64_t header_size, body_size;
};
_Static_assert(sizeof(struct frame) == SIDL_CHUNK_UNIT, "a frame is one unit");

/* A body size that no message has: the header is the text of why the sender ends the link. */
enum { FRAME_REFUSAL = 1, LONGEST_REFUSAL = 512 };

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

#endif
