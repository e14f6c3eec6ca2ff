/* One block of blocks.h, and the memory behind it. A large one is private at first. If peers on this host
 * could have used it time and again, it is made anew in a memory file, which they map. That is slower to
 * touch for the first time, and has no huge pages, so a block that is used only a few times stays as it is.
 * Needs the loop's lock. */
#ifndef SIDL_RUNTIME_IO_BLOCK_H
#define SIDL_RUNTIME_IO_BLOCK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "sidl/runtime/base/shared.h"

/* Lies right before the user's memory, and is never shared. */
struct sidl_block {
    void *start; /* of the allocation */
    size_t size; /* with SIDL_BLOCK_OVERHEAD; also that of its file */
    int file; /* or -1. It begins with the user's memory, and its last 8 bytes are the number, or 0 once peers
                 may unmap it. */
    uint64_t number; /* of its file, from 1 */
    bool has_been_shared;
    /* It is shared, and in its first use. Only its own process should touch it then, so that the pages are
     * near that one's core, and count against its limits. */
    bool is_untouched;
    bool is_idle, is_aged; /* the latter since before the last sweep */
    unsigned wishes;       /* in how many of its uses there was one */

    /* For a carrier to change, while the block is in use: */
    bool is_wished;   /* a peer could use it if it were shared */
    bool is_spent;    /* it must not be used again, as when a peer may still write it */
    unsigned writers; /* peers that are filling it */

    struct sidl_block *prev, *next;               /* in the cache */
    struct sidl_block *prev_mapped, *next_mapped; /* among all that are mappings, the last one taken first */
};

enum { SIDL_BLOCK_LINE = 64, SIDL_BLOCK_OVERHEAD = sizeof(struct sidl_block) + SIDL_BLOCK_LINE };

static inline char *sidl_block_memory(struct sidl_block *block)
{
    return (char *)(block + 1);
}

/* The block that has these bytes, if it is large enough to be shared, and among those last taken. Else NULL.
 */
SIDL_SHARED struct sidl_block *sidl_block_find(const void *start, size_t size);

/* For the cache. */
bool sidl_block_may_share(void);
/* These two are NULL if the system refuses. */
struct sidl_block *sidl_block_create(size_t size);
struct sidl_block *sidl_block_create_shared(size_t size);
void sidl_block_destroy(struct sidl_block *block);
void sidl_block_note_taken(struct sidl_block *block);

/* For a fork: before it, and then in the child. Each process keeps what the blocks in use hold, as its own.
 */
void sidl_blocks_unshare(bool is_child);

#endif
