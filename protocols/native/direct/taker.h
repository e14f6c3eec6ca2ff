/* The taker's side of direct copies on one link. All of it needs the loop's lock. */
#ifndef PROTOCOLS_NATIVE_DIRECT_TAKER_H
#define PROTOCOLS_NATIVE_DIRECT_TAKER_H

#include "protocols/native/direct/party.h"

struct taker {
    bool reads;      /* it may have a chunk to read */
    bool volunteers; /* the giver could do it all, so it helps only while nobody else wants its core */
    struct party party;
};

void taker_start(struct taker *taker, struct neighbour *neighbour);
/* As a carrier's hear_offer. */
void taker_hear_offer(struct taker *taker, struct sidl_sink *sink, size_t body_size, uint64_t value);
/* Reads one chunk, or finds that it reads no more. A giver that waits must be woken then. */
void taker_read(struct taker *taker);

#endif
