/* A growing ring of equal entries, found by the sequence numbers from `head` up to `tail`. */
#ifndef PRMI_WIRE_RING_H
#define PRMI_WIRE_RING_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct prmi_ring {
    uint64_t head, tail;
    unsigned char *entries;
    size_t capacity; /* a power of two, or 0 */
};

static inline void *prmi_ring_at(const struct prmi_ring *ring, uint64_t sequence, size_t entry_size)
{
    return ring->entries + (sequence & (ring->capacity - 1)) * entry_size;
}

static inline bool prmi_ring_has(const struct prmi_ring *ring, uint64_t sequence)
{
    return sequence >= ring->head && sequence < ring->tail;
}

/* False if memory ran out. */
__attribute__((cold)) static inline bool prmi_ring_grow(struct prmi_ring *ring, size_t entry_size)
{
    struct prmi_ring larger = *ring;
    larger.capacity = ring->capacity ? 2 * ring->capacity : 8;
    larger.entries = malloc(larger.capacity * entry_size);
    if (!larger.entries)
        return false;
    for (uint64_t at = ring->head; at < ring->tail; at++)
        memcpy(prmi_ring_at(&larger, at, entry_size), prmi_ring_at(ring, at, entry_size), entry_size);
    free(ring->entries);
    *ring = larger;
    return true;
}

/* Adds an entry at the tail, for the caller to fill; NULL if memory ran out. */
static inline void *prmi_ring_extend(struct prmi_ring *ring, size_t entry_size)
{
    if (ring->tail - ring->head == ring->capacity && !prmi_ring_grow(ring, entry_size))
        return NULL;
    return prmi_ring_at(ring, ring->tail++, entry_size);
}

#endif
