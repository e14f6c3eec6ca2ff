/* How sessions end: by closing, by a loss, or with the whole order. Rank 0 *ends* one by naming the calls
 * that still run; every rank then *drops* it, and *retires* it after those calls, which releases its object.
 */
#ifndef PRMI_CALLEE_DEPARTURE_H
#define PRMI_CALLEE_DEPARTURE_H

#include "prmi/callee/state.h"

/* On rank 0: names the first call of each lane that will not run. Without faults, the proxy has closed;
 * `cause` is then why, if it did so in a callback, and else NULL. */
void prmi_session_end(struct prmi_session *session, struct sidl_reader faults,
                      const struct sidl_cause *cause);
/* On rank 0: the same for a proxy that has reached only other ranks. */
void prmi_order_drop_stranger(struct prmi_order *order, const unsigned char uuid[],
                              struct sidl_reader faults);
/* On every rank, for the PRMI_DOWN_DROP that those send. */
void prmi_session_drop(struct prmi_session *session, struct sidl_reader record, bool in_callback);
/* Keeps a channel that comes late from opening that proxy's session. */
void prmi_order_bury(struct prmi_order *order, const unsigned char uuid[]);
/* Cuts this rank's channels at once, with whatever is queued on them, and tells rank 0. */
void prmi_session_abort(struct prmi_session *session, const char *why);
/* On rank 0: has a dropped session retired once its last call has had its outcome. */
void prmi_session_check_due(struct prmi_session *session);
/* Takes the session out of its order, and gives the reference to its object, or NULL. */
void *prmi_session_retire(struct prmi_session *session);

/* Once the tree has broken: closes all callers' channels with its faults, and drops what has not run. */
void prmi_order_abandon(struct prmi_order *order);
/* Ends this rank's share of all sessions, as every rank does when it is finalized. Their objects are released
 * later. */
void prmi_order_dismiss(struct prmi_order *order);
/* The same, and ends the tree and frees all. */
void prmi_order_end(struct prmi_order *order);

#endif
