/* Where the channels of caller ranks enter the callee. */
#ifndef PRMI_CALLEE_DISPATCH_FROM_CALLERS_H
#define PRMI_CALLEE_DISPATCH_FROM_CALLERS_H

#include "prmi/callee/state.h"

/* Takes the channel into its proxy's session, which keeps a reference to the target's object. False after a
 * fault. */
bool prmi_session_open(struct prmi_order *order, struct prmi_target *target, struct sidl_channel *channel,
                       const struct prmi_opening *opening, struct sidl_buffer *faults);

#endif
