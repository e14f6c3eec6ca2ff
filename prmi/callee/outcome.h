/* Outcome: results go up the tree and down again, and each rank answers its callers. */
#ifndef PRMI_CALLEE_OUTCOME_H
#define PRMI_CALLEE_OUTCOME_H

#include "prmi/callee/state.h"

/* For a call that the whole subtree has run: merges its results, and sends them up or, on rank 0, concludes
 * it. */
void prmi_pending_gather(struct prmi_pending *call);
/* The same at once, for a call that has just run on a callee of one rank. False, with nothing done, unless it
 * is its lane's oldest and its values are its whole outcome. */
bool prmi_pending_conclude_alone(struct prmi_pending *call);
/* For PRMI_UP_RESULT and PRMI_DOWN_OUTCOME. */
void prmi_take_result(struct prmi_lane *lane, int32_t child, uint64_t sequence, bool is_reshaped,
                      struct sidl_reader record);
void prmi_take_outcome(struct prmi_lane *lane, uint64_t sequence, unsigned flags, struct sidl_reader outcome);
/* The calls before `sequence` have had their outcomes. */
void prmi_lane_settle(struct prmi_lane *lane, uint64_t sequence);
/* Lets threads that hold results go on without the outcomes of the lane's calls, while that one waits for its
 * caller; and serve loops end, unless it `keeps_loops`. */
void prmi_take_excuse(struct prmi_lane *lane, uint64_t sequence, bool keeps_loops);

#endif
