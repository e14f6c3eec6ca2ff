/* Where a call that has run on this rank comes back to the state machines. */
#ifndef PRMI_CALLEE_DISPATCH_FINISH_H
#define PRMI_CALLEE_DISPATCH_FINISH_H

#include "prmi/callee/state.h"

/* The call's `result`, `values`, `views` and `arrays` are filled in. `shapes` are those of its parallel
 * results, or NULL. The call may be gone afterwards. */
void prmi_pending_finish(struct prmi_pending *call, const struct sidl_buffer *shapes);

#endif
