/* Votes on a tree: every rank casts some bytes, and all learn what all have cast, or a summary of it.
 *
 * Each vote has an id, so any number can be under way, cast from any threads in any order. They use no MPI,
 * and never wait. A rank sends one summary up and passes one down. All of it needs the loop's lock. */
#ifndef PRMI_TREE_VOTE_H
#define PRMI_TREE_VOTE_H

#include "prmi/cohort/cohort.h"
#include "prmi/tree/tree.h"

/* The same on all ranks, and different from that of any other open vote. The tree only compares it. */
struct prmi_vote_id {
    unsigned char subject[PRMI_UUID_SIZE];
    uint64_t number;
    uint32_t round;
    uint16_t part, topic;
};

static inline struct prmi_vote_id prmi_vote_id_of(unsigned topic, const unsigned char subject[],
                                                  uint16_t part, uint64_t number)
{
    struct prmi_vote_id id = {.number = number, .part = part, .topic = (uint16_t)topic};
    memcpy(id.subject, subject, sizeof id.subject);
    return id;
}

/* Where one rank learns the result of a vote. All zeros but for `decided`, which may be NULL, is an unused
 * one. */
struct prmi_ballot {
    void (*decided)(struct prmi_ballot *ballot); /* may run within prmi_vote_cast */
    struct prmi_vote *vote;                      /* while it is undecided */
    bool is_void;                                /* the tree has broken, or memory ran out */
    struct sidl_buffer result;
};

/* Every rank casts once in a vote, and all by the same one of these three. `ballot` is NULL if this rank need
 * not know the result. */

/* The result has, for each rank that cast any bytes, in rank order: u32 the rank, a block. So it grows with
 * the cohort unless most ranks cast nothing. */
void prmi_vote_cast(struct prmi_tree *tree, const struct prmi_vote_id *id, struct sidl_reader bytes,
                    struct prmi_ballot *ballot);
/* The result has only the first of those. */
void prmi_vote_cast_lowest(struct prmi_tree *tree, const struct prmi_vote_id *id, struct sidl_reader bytes,
                           struct prmi_ballot *ballot);
/* The result is what `merge` makes of all ranks' summaries, in rank order. Empty ones are left out. */
void prmi_vote_cast_summary(struct prmi_tree *tree, const struct prmi_vote_id *id, struct sidl_reader summary,
                            prmi_merge *merge, struct prmi_ballot *ballot);
/* Makes the ballot unused again. What it has cast still counts. */
void prmi_ballot_clear(struct prmi_ballot *ballot);

static inline bool prmi_ballot_is_decided(void *ballot)
{
    return !((const struct prmi_ballot *)ballot)->vote;
}

/* For the tree: a PRMI_TREE_VOTE from a child; one from the parent; and its break. */
void prmi_vote_take_share(struct prmi_tree *tree, int32_t child, struct sidl_reader record);
void prmi_vote_take_result(struct prmi_tree *tree, struct sidl_reader record);
void prmi_votes_void(struct prmi_tree *tree);

#endif
