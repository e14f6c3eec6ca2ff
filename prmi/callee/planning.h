/* Gives each call its plan on the callee.
 *
 * Rank 0 has a plan made for a call whose ranks have none, or do not all have the same, or whose object has
 * other parts by the time that it is to run. Pieces that were sent by an earlier plan then go back to their
 * callers, who may no longer have them, and come again by the new one. The call is held until a vote says
 * that they have. The way back is planned once the method has run, if its results have new bounds. */
#ifndef PRMI_CALLEE_PLANNING_H
#define PRMI_CALLEE_PLANNING_H

#include "prmi/callee/state.h"

/* Creates the call's arrays as soon as its plan is known, so that pieces go straight into them. */
void prmi_pending_bind(struct prmi_pending *call);
/* On rank 0, when the call is judged: has it want a plan, unless all callers have used one that is still
 * kept. */
void prmi_pending_plan(struct prmi_pending *call);
/* On rank 0, when it is next to run and the object has other parts than its plan. */
void prmi_pending_replan(struct prmi_pending *call);
/* For a call whose `epoch` is not 0, when pieces have come. */
void prmi_pending_follow_plan(struct prmi_pending *call);
/* On rank 0, when it has run everywhere: whether its outcome must wait for a new way back. */
bool prmi_pending_awaits_way_back(struct prmi_pending *call);

/* On rank 0: starts the planning that is wanted first, if any; and goes on with one that is under way. */
void prmi_lane_start_planning(struct prmi_lane *lane);
void prmi_lane_follow_planning(struct prmi_lane *lane);

/* False if the object's parts have changed since the call's plan was made. */
static inline bool prmi_pending_has_current_plan(const struct prmi_pending *call)
{
    return !call->plan || call->keeps_plan ||
           call->plan->layout->parts ==
               prmi_parts_hash(&call->lane->session->target->parts, call->entry->method);
}

/* For PRMI_DOWN_PLAN and PRMI_DOWN_INQUIRY. */
void prmi_take_plan_record(struct prmi_lane *lane, uint64_t sequence, struct sidl_reader record);
void prmi_take_inquiry(struct prmi_lane *lane, uint64_t sequence);

#endif
