/* Exchanges among a cohort's ranks that are named, and go over its tree. Unlike those on the communicator,
 * those of different threads need no order. For users' threads, without the loop's lock. */
#ifndef PRMI_TREE_EXCHANGE_H
#define PRMI_TREE_EXCHANGE_H

#include "prmi/cohort/cohort.h"
#include "prmi/tree/vote.h"

/* A row of exchanges, which the motion's index counts. */
struct prmi_meeting {
    struct prmi_scope scope;
    struct prmi_motion motion;
};

/* Its scope is for prmi_cohort_enter. */
void prmi_meeting_start(struct prmi_meeting *meeting, struct prmi_motion motion);

/* One vote among ranks that are sure to come, which no interrupt ends. True if all are in favour. */
bool prmi_meet_in_favour(const struct prmi_motion *motion, bool is_in_favour);

#endif
