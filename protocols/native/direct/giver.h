/* The giver's side of direct copies on one link. All of it needs the loop's lock. */
#ifndef PROTOCOLS_NATIVE_DIRECT_GIVER_H
#define PROTOCOLS_NATIVE_DIRECT_GIVER_H

#include "protocols/native/direct/party.h"

struct giver {
    struct party party;
    bool is_answered;
    enum reach takers_reach;
};

void giver_start(struct giver *giver, struct neighbour *neighbour);

enum giver_turn {
    GIVER_STEERED, /* the outbox has its next frame */
    GIVER_WROTE,   /* a chunk, straight into the taker's memory */
    GIVER_WAITS    /* for the taker, which reads the rest and then wakes it */
};

/* Takes one step at a junction of the link's outbox. */
enum giver_turn giver_take_turn(struct giver *giver, struct sidl_source *body, size_t offset);
/* Whether its next turn would wait. */
bool giver_waits(const struct giver *giver);

#endif
