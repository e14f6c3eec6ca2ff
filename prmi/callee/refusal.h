/* Calls that do not run. One *fails* on a rank that cannot run it; rank 0 then *refuses* it for all. */
#ifndef PRMI_CALLEE_REFUSAL_H
#define PRMI_CALLEE_REFUSAL_H

#include "prmi/callee/state.h"

/* Tells rank 0 that this rank cannot run the call. The first frees the faults. */
void prmi_pending_fail(struct prmi_pending *call, struct sidl_buffer *faults);
void prmi_pending_fail_with(struct prmi_pending *call, enum prmi_fault_kind kind, const char *text);
/* On rank 0, for that word: refuses the call now, or when it is judged. */
void prmi_take_failure(struct prmi_pending *call, struct sidl_reader faults);
/* Answers the call without running it. On rank 0, tells the others too. */
void prmi_pending_refuse(struct prmi_pending *call, struct sidl_reader faults);

#endif
