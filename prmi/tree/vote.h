/* Votes on a cohort's tree: every rank casts some bytes, and all learn what all have cast.
 *
 * A motion names each vote, so any number can be under way, cast from any threads in any order. They use no
 * MPI, never wait, and cost little where most ranks cast nothing. All of it needs the loop's lock. */
#ifndef PRMI_TREE_VOTE_H
#define PRMI_TREE_VOTE_H

#include "prmi/wire/messages.h"

struct prmi_order;

enum prmi_topic {
    /* A callee's, about one call */
    PRMI_ON_PIECES,    /* they have come by its new plan */
    PRMI_ON_EARLY_RUN, /* whether any rank has run it */
    PRMI_ON_ARGUMENTS,
    PRMI_ON_SUCCESS,
    PRMI_IN_METHOD,
    PRMI_IN_DESTRUCTOR,
    /* A caller's, about one proxy */
    PRMI_ON_CONNECTING,
    PRMI_ON_RESULTS,
    PRMI_ON_PARTS,
    PRMI_ON_LOSS,
    /* The cohort's */
    PRMI_ON_ENDING
};

struct prmi_motion {
    unsigned char uuid[PRMI_UUID_SIZE];
    uint64_t sequence;
    uint32_t index;
    uint16_t lane, topic;
};

/* One rank's interest in a vote. All zeros but for `decided`, which may be NULL, is an unused one. */
struct prmi_ballot {
    void (*decided)(struct prmi_ballot *ballot); /* may run within prmi_vote_cast */
    struct prmi_vote *vote;                      /* while it is undecided */
    bool is_void;                                /* a rank was lost, or memory ran out */
    struct sidl_buffer result; /* for each rank that cast any bytes, in rank order: u32 the rank, a block */
};

/* Every rank casts once for a motion. `ballot` is NULL if this one need not know the result. */
void prmi_vote_cast(struct prmi_order *order, const struct prmi_motion *motion, struct sidl_reader bytes,
                    struct prmi_ballot *ballot);
/* Makes the ballot unused again. What it has cast still counts. */
void prmi_ballot_clear(struct prmi_ballot *ballot);

static inline bool prmi_ballot_is_decided(void *ballot)
{
    return !((const struct prmi_ballot *)ballot)->vote;
}

static inline struct prmi_motion prmi_motion_of(enum prmi_topic topic, const unsigned char uuid[],
                                                uint8_t lane, uint64_t sequence)
{
    struct prmi_motion motion = {.sequence = sequence, .lane = lane, .topic = (uint16_t)topic};
    memcpy(motion.uuid, uuid, sizeof motion.uuid);
    return motion;
}

/* For the tree: a motion and what a child's subtree has cast; a motion and its result; the tree's end. */
void prmi_take_vote(struct prmi_order *order, int32_t child, struct sidl_reader record);
void prmi_take_verdict(struct prmi_order *order, struct sidl_reader record);
void prmi_votes_void(struct prmi_order *order);

#endif
