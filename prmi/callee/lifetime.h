/* How long sessions, their lanes and their calls last. Whoever holds a session across a call that may end it
 * adds one to its `references`. */
#ifndef PRMI_CALLEE_LIFETIME_H
#define PRMI_CALLEE_LIFETIME_H

#include "prmi/callee/state.h"

/* The last reference frees the session with all that it has. */
void prmi_session_release(struct prmi_session *session);
/* For a call that has left its lane's ring. It becomes a spare, with the memory of its values. */
void prmi_pending_free(struct prmi_pending *call);
/* Releases the objects that were kept for a reply; for all with `lane` NULL. */
void prmi_session_unpin(struct prmi_session *session, const struct prmi_lane *lane, uint64_t sequence);
/* Ends this rank's part in the lane's planning, if there is one. Gives its schedule, if that is complete. */
struct prmi_schedule *prmi_lane_end_planning(struct prmi_lane *lane);

#endif
