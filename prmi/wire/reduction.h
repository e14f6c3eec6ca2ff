/* A method's reduced results, on their way from the callee's ranks to the callers. */
#ifndef PRMI_WIRE_REDUCTION_H
#define PRMI_WIRE_REDUCTION_H

#include "sidl/runtime/base/buffer.h"
#include "sidl_BaseInterface.h"
#include "sidl_descriptor.h"

/* Writes one rank's reduced results, in a form that can be folded without the descriptor. */
void prmi_reductions_put(const struct sidl_method *method, void *const args[], struct sidl_buffer *to,
                         sidl_BaseInterface *ex);
/* `shares` has, for ascending ranks, a u32 rank and a block that prmi_reductions_put or this function wrote.
 * Appends ((r0 op r1) op r2)... to `to`, which must not hold the shares; or nothing, if there is or was a
 * fault. A NULL array takes no part. Differing lengths, and integers that do not fit, are faults. */
void prmi_reductions_fold(struct sidl_reader shares, struct sidl_buffer *to, struct sidl_buffer *faults);
/* Folding a range of ranks early changes neither the results nor whether that fails. */
bool prmi_reductions_can_group(const struct sidl_method *method);
/* Stores the combined results in the caller's argument vector. */
void prmi_reductions_get(const struct sidl_method *method, void *const args[], struct sidl_reader from,
                         sidl_BaseInterface *ex);

#endif
