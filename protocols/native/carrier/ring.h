/* One direction of a shared-memory link: a ring of records that begin on cache lines, and a ring of bulk
 * bytes that records point into.
 *
 * A record's first word is its stamp, which holds its place in the ring's laps, its size and a message's
 * channel. The reader polls that word, so a short message moves one cache line and nothing else. */
#ifndef PROTOCOLS_NATIVE_CARRIER_RING_H
#define PROTOCOLS_NATIVE_CARRIER_RING_H

#include "protocols/native/direct/board.h"

#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    RING_LINE = 64,
    RING_LINES = 2048,
    RING_LONGEST_RECORD = 8192,
    RING_BULK_BYTES = 2 << 20,
    RING_APART = 128 /* processors fetch lines in pairs */
};

enum record_kind {
    RECORD_MESSAGE, /* a whole header without a body, right behind the stamp */
    RECORD_BYTES,   /* bytes of the stream, at `bytes` */
    RECORD_BULK,    /* bytes of the stream, in the bulk ring */
    RECORD_WRAP     /* the next record is at the ring's start */
};

struct record {
    _Atomic uint64_t
        stamp; /* from the top: the channel in 32 bits, the size in 14, the kind in 2, the place + 1 in 16 */
    uint32_t bulk_offset, bulk_size;
    unsigned char bytes[RING_LINE - 2 * sizeof(uint64_t)];
};

enum {
    RECORD_MESSAGE_AT = offsetof(struct record, bulk_offset),
    RECORD_BYTES_AT = offsetof(struct record, bytes)
};

/* What a sleeping side is to be woken for. */
enum { AWAITS_RECORDS = 1, AWAITS_ROOM = 2 };

/* Lines and bulk bytes are counted from the link's start. Only the reader writes the first two groups. */
struct ring {
    alignas(RING_APART) _Atomic uint64_t lines_read;
    _Atomic uint64_t bulk_read;
    alignas(RING_APART) atomic_uint awaited; /* the reader's; whoever wakes it clears it */
    atomic_uint links;                       /* how many links the reader had when this one opened */
    alignas(RING_APART) struct record records[RING_LINES];
};

/* A link's shared memory. The opener writes to the first of each pair. */
struct rings {
    struct ring rings[2];
    struct board boards[2];
    alignas(4096) unsigned char bulk[2][RING_BULK_BYTES];
    struct board_pages pages[2];
};

static inline size_t ring_lines_for(size_t bytes)
{
    return (bytes + RING_LINE - 1) / RING_LINE;
}

static inline struct record *ring_record(struct ring *ring, uint64_t place)
{
    return &ring->records[place % RING_LINES];
}

_Static_assert(RING_LONGEST_RECORD < 1 << 14 && 2 * RING_LINES <= 1 << 16,
               "a stamp tells sizes and laps apart");

/* All of a stamp but its place. */
static inline uint64_t stamp_of(enum record_kind kind, size_t size, uint32_t channel)
{
    return (uint64_t)channel << 32 | size << 18 | (uint64_t)kind << 16;
}

static inline uint64_t stamp_at(uint64_t stamp, uint64_t place)
{
    return stamp | (uint16_t)(place + 1);
}

static inline bool stamp_is_for(uint64_t stamp, uint64_t place)
{
    return (uint16_t)stamp == (uint16_t)(place + 1);
}

static inline enum record_kind stamp_kind(uint64_t stamp)
{
    return (enum record_kind)(stamp >> 16 & 3);
}

static inline size_t stamp_size(uint64_t stamp)
{
    return (uint32_t)stamp >> 18;
}

static inline uint32_t stamp_channel(uint64_t stamp)
{
    return (uint32_t)(stamp >> 32);
}

#endif
