/* Claims: what keeps the id that a call has given to an object which it passes. Ranks give ids without
 * conferring, so an id is known to be the same on all of them only once the callee has said so of a call that
 * bears it. Until then each such call has a claim on it, and the id goes with the last claim.
 *
 * A refusal reaches the ranks at different moments. So that the next call does not depend on that, it ends a
 * claim only where the program learns of it, or where the same lane passes the object again.
 *
 * A call is named by the stem of its ids, and `objects` holds those that it passes. All need the loop's lock.
 */
#ifndef PRMI_TARGET_CLAIM_H
#define PRMI_TARGET_CLAIM_H

#include "prmi/target/target.h"
#include "sidl/runtime/base/buffer.h"

/* False if memory ran out. */
bool prmi_claim_add(struct prmi_target *target, const char *stem);
/* The call is on its way, and nobody waits for it. */
void prmi_claims_send(const struct sidl_buffer *objects, const char *stem,
                      const struct prmi_caller_lane *lane);
/* The first verdict counts. */
void prmi_claims_judge(const struct sidl_buffer *objects, const char *stem, bool is_accepted);
/* The program knows that the call is over. Unless it was refused, its ids hold. */
void prmi_claims_end(const struct sidl_buffer *objects, const char *stem);

/* Whether a call that was sent on the lane has a claim, and no verdict yet. */
bool prmi_claim_is_open(const struct prmi_target *target, const struct prmi_caller_lane *lane);
/* Ends the claim of a call that was sent on the lane, if it was refused. */
void prmi_claim_withdraw(struct prmi_target *target, const struct prmi_caller_lane *lane);

#endif
