/* What the two ends of a shared-memory link tell each other about direct copies.
 *
 * Each direction has one offer at a time. Its body is cut into chunks. The giver claims them from the front,
 * and either writes each into the taker's memory or sends it through the ring. The taker claims them from the
 * back, and reads them. The body has arrived when the giver's frames have accounted for all of it.
 *
 * A chunk that is in doubt goes through the ring, which the taker reads only after its own copying. So either
 * may stop anywhere, and what it does when it wakes does no harm. */
#ifndef PROTOCOLS_NATIVE_DIRECT_BOARD_H
#define PROTOCOLS_NATIVE_DIRECT_BOARD_H

#include "sidl/runtime/io/direct.h"

#include <stdalign.h>
#include <stdatomic.h>

enum { BOARD_APART = 128, BOARD_MAPPINGS = 2 * SIDL_MOST_REGIONS, BOARD_PAGE_BYTES = 256 << 10 };

enum claim_flag {
    CLAIM_WRITING = 1,  /* the giver is writing the chunk before `front` */
    CLAIM_RECALLED = 2, /* it has ended the offer */
    CLAIM_READING = 4,  /* the taker has not yet read the chunk at `back` */
    CLAIM_TIRED = 8,    /* it reads no more */
    CLAIM_REFUSED = 16  /* it has ended the offer, and a chunk that was being written does not count */
};

struct claims {
    alignas(8) uint16_t serial; /* of the offer; a ring has too few records for a taker to lag a whole lap */
    uint16_t front, back;
    uint16_t flags;
};

/* How an end reaches the other's memory. */
enum reach { REACH_NONE, REACH_BY_KERNEL, REACH_BY_MAPPING };

struct answer {
    alignas(4) uint16_t serial;
    uint8_t reach; /* the taker's */
    uint8_t allows_kernel;
};

struct board {
    alignas(BOARD_APART) _Atomic struct claims claims;
    alignas(BOARD_APART) _Atomic struct answer answer;
    /* The giver's thread, from just before process_vm_writev, and the call's targets, which the taker may
     * empty. The last target is `writer` itself, so that the kernel clears it. */
    alignas(BOARD_APART) atomic_int writer;
    struct iovec targets[SIDL_MOST_RUNS + 1];
    /* The numbers of the blocks that the giver's process has mapped, for either direction. */
    _Atomic uint64_t mapped[BOARD_MAPPINGS];
};

/* Where each end puts its outline. They have memory only as far as they have been used. */
struct board_pages {
    alignas(4096) unsigned char givers[BOARD_PAGE_BYTES];
    unsigned char takers[BOARD_PAGE_BYTES];
};

/* Sets and clears flags, unless that offer is past. Gives the claims as they were. */
static inline struct claims board_change(struct board *board, uint16_t serial, unsigned set, unsigned cleared)
{
    struct claims claims = atomic_load(&board->claims);
    struct claims after;
    do {
        after = claims;
        after.flags = (uint16_t)((claims.flags | set) & ~cleared);
    } while (claims.serial == serial && !atomic_compare_exchange_weak(&board->claims, &claims, after));
    return claims;
}

#endif
