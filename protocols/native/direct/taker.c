/* Answers an offer, reads chunks from the back, and keeps a late giver out of memory that is given up. */
#include "protocols/native/direct/taker.h"

#include "protocols/native/link/sockets.h"

#include <sched.h>

static const double CROWDED_YIELD_SECONDS = 200e-6; /* another thread had work meanwhile */

static void refuse(struct sidl_lease *lease)
{
    struct taker *taker = SIDL_OWNER_OF(lease, struct taker, party.lease);
    struct party *party = &taker->party;
    const struct link *link = party->neighbour->mappings.link;
    bool is_written = false;
    if (!link->is_inherited) {
        const struct claims claims = board_change(party_board(party), party->serial, CLAIM_REFUSED, 0);
        const bool is_open = claims.serial == party->serial && !(claims.flags & CLAIM_RECALLED);
        is_written = is_open && (claims.flags & CLAIM_WRITING);
        /* The giver may be asleep, and counting on this end to read the rest. */
        if (is_open && taker->reads)
            socket_send(link->socket.descriptor, "", 1, -1);
    }
    if (is_written)
        neighbour_stop_writer(party->neighbour);
    for (size_t i = 0; i < party->block_count; i++) {
        party->blocks[i]->is_spent |= is_written && party->blocks[i]->file >= 0;
        party->blocks[i]->writers--;
    }
    taker->reads = false;
    party_leave(party);
}

void taker_start(struct taker *taker, struct neighbour *neighbour)
{
    *taker = (struct taker){.party = {{.end = refuse}, neighbour, .role = ROLE_TAKER}};
}

static void tire(struct taker *taker)
{
    taker->reads = false;
    board_change(party_board(&taker->party), taker->party.serial, CLAIM_TIRED, 0);
}

static bool is_core_wanted(void)
{
    const double start = sidl_now();
    sched_yield();
    return sidl_now() - start > CROWDED_YIELD_SECONDS;
}

void taker_hear_offer(struct taker *taker, struct sidl_sink *sink, size_t body_size, uint64_t value)
{
    struct party *party = &taker->party;
    sidl_direct_recall(party->direct);
    party->serial = (uint16_t)value;
    if (!sink || !sink->direct || sink->direct->is_declined) {
        board_change(party_board(party), party->serial, CLAIM_REFUSED, 0);
        return;
    }
    party->direct = sink->direct;
    party->direct->lease = &party->lease;
    party->direct->was_leased = true;
    party->size = body_size;
    party_meet(party, true);
    if (!party_show(party)) {
        refuse(&party->lease);
        return;
    }
    party_wish(party);
    for (size_t i = 0; i < party->block_count; i++)
        party->blocks[i]->writers++;
    taker->reads = party->reach != REACH_NONE;
    /* Through the kernel it copies more slowly than the giver does through a mapping. */
    taker->volunteers = party->reach == REACH_BY_KERNEL && party->is_mappable;
    const struct answer answer = {party->serial, (uint8_t)party->reach,
                                  party->neighbour->watched && !party->is_untouched};
    atomic_store(&party_board(party)->answer, answer);
    if (!taker->reads)
        tire(taker);
}

/* A chunk that it fails to read stays claimed, so the giver sends that through the ring. */
void taker_read(struct taker *taker)
{
    struct party *party = &taker->party;
    struct board *board = party_board(party);
    const bool stands_back = taker->volunteers && is_core_wanted();
    struct claims claims = atomic_load(&board->claims);
    struct claims after;
    do {
        if (stands_back || claims.serial != party->serial || (claims.flags & CLAIM_RECALLED) ||
            claims.back <= claims.front) {
            tire(taker);
            return;
        }
        after = claims;
        after.back--;
        after.flags |= CLAIM_READING;
    } while (!atomic_compare_exchange_weak(&board->claims, &claims, after));
    if (party_copy(party, after.back))
        board_change(board, party->serial, 0, CLAIM_READING);
    else
        tire(taker);
}
