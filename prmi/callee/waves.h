/* Waves: a callee rank's part in a planning, beside its planner's. It passes each wave on to its children and
 * to the callers whose home it is, and merges their reports. Rank 0 judges those, and starts the next.
 *
 * A lane has one planning at a time. */
#ifndef PRMI_CALLEE_WAVES_H
#define PRMI_CALLEE_WAVES_H

#include "prmi/callee/state.h"

/* On rank 0: starts a planning for the call, with enum prmi_planning_flag. */
void prmi_waves_start(const struct prmi_pending *call, unsigned flags);
/* On rank 0: starts the next wave if this one is over. True once the planning is: it has then made a schedule
 * on all ranks, unless there are faults. */
bool prmi_waves_go_on(struct prmi_waves *waves, struct sidl_buffer *faults);
/* On rank 0: ends it on all ranks. */
void prmi_waves_give_up(struct prmi_waves *waves);

/* While the lane is planning: appends, each as u32, this rank's callers that have not reported on the present
 * wave. True if this rank has not, either. */
bool prmi_waves_list_missing(const struct prmi_waves *waves, struct sidl_buffer *callers);

/* For a PRMI_PLANNING from that rank. */
struct sidl_sink *prmi_take_planning(struct prmi_lane *lane, bool from_callee, int32_t rank,
                                     struct sidl_reader message, size_t body_size);

#endif
