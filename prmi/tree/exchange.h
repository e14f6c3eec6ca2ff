/* Votes on the cohort's tree that a user's thread waits for, without the loop's lock. Unlike exchanges on the
 * communicator, those of different threads need no order. */
#ifndef PRMI_TREE_EXCHANGE_H
#define PRMI_TREE_EXCHANGE_H

#include "prmi/cohort/cohort.h"
#include "prmi/tree/vote.h"

/* A scope for prmi_cohort_enter, in which each of the cohort's exchanges is the next round of a vote. */
struct prmi_exchanges {
    struct prmi_scope scope;
    struct prmi_vote_id id;
    const bool *is_moot; /* once that is true, they raise rather than wait; or NULL */
};

void prmi_exchanges_start(struct prmi_exchanges *exchanges, struct prmi_vote_id id);

/* One vote among ranks that are sure to come, which no interrupt ends. True if all are in favour. */
bool prmi_vote_is_unanimous(const struct prmi_vote_id *id, bool is_in_favour);

#endif
