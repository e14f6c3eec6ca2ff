/* What the giver and the taker of a direct copy do alike. All of it needs the loop's lock. */
#ifndef PROTOCOLS_NATIVE_DIRECT_PARTY_H
#define PROTOCOLS_NATIVE_DIRECT_PARTY_H

#include "protocols/native/direct/neighbour.h"
#include "sidl/runtime/io/block.h"

/* One end of the present offer in one direction. */
struct party {
    struct sidl_lease lease;
    struct neighbour *neighbour;
    enum role role;
    struct sidl_direct *direct; /* NULL between offers */
    uint16_t serial;
    size_t size, chunk_bytes;
    enum reach reach;
    bool uses_kernel;

    bool is_untouched; /* some of it is, as a block may be */
    bool is_mappable;  /* most of it lies in shared blocks */
    size_t block_count;
    struct sidl_block *blocks[SIDL_MOST_REGIONS]; /* that the peer may map, or could if they were shared */
    bool is_peer_shareable; /* most of the peer's end may be mapped, now or in a later call */
};

/* Puts the party's outline on its page, if it has one. False if the page has no memory. */
bool party_show(struct party *party);
/* Reads the peer's page, and finds the party's reach. A taker learns the size of the chunks. */
void party_meet(struct party *party, bool allows_kernel);
/* Says that a peer could use its blocks if they were shared. */
void party_wish(const struct party *party);
/* False if not all of it was copied. The party may have lost its reach then. */
bool party_copy(struct party *party, size_t chunk);
void party_leave(struct party *party);

static inline struct board *party_board(const struct party *party)
{
    return party->neighbour->boards[party->role];
}

static inline size_t party_offset(const struct party *party, size_t chunk)
{
    return chunk * party->chunk_bytes < party->size ? chunk * party->chunk_bytes : party->size;
}

#endif
