/* The votes for which rank 0 holds a call back while it gets a new plan. */
#ifndef PRMI_CALLEE_PLAN_VOTE_H
#define PRMI_CALLEE_PLAN_VOTE_H

#include "prmi/callee/state.h"

/* On rank 0: holds the call that was next to run, and for a while lets no other run before it. */
void prmi_pending_hold_first(struct prmi_pending *call);
void prmi_pending_stop_holding(struct prmi_pending *call);
/* Casts in a vote on the call's present epoch. `decided` runs on rank 0 only, and may be NULL. */
void prmi_pending_vote(struct prmi_pending *call, enum prmi_topic topic, struct sidl_reader bytes,
                       void (*decided)(struct prmi_ballot *ballot));
/* Casts the vote that the call owes, if it now waits for no more pieces. The result ends the hold. */
void prmi_pending_vote_on_pieces(struct prmi_pending *call);
/* For a call that is being freed: casts what it still owes. */
void prmi_pending_end_planning(struct prmi_pending *call);

#endif
