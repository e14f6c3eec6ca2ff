/* The six reductions, on numbers and on a method's reduced results. */
#ifndef PRMI_REDUCTION_H
#define PRMI_REDUCTION_H

#include "sidl/runtime/buffer.h"
#include "sidl_BaseInterface.h"
#include "sidl_descriptor.h"

/* Values in a row, and their derivatives or NULL. */
struct prmi_numbers {
    void *values, *tangents;
};

/* Combines `from` into `into`, element by element; false if the kind has no such operation. Integers wrap,
 * and their `and` and `or` are bitwise. A NaN wins a min or max, and a tie keeps `into` with its derivative.
 */
bool prmi_reduce_numbers(enum sidl_reduce op, enum sidl_kind kind, struct prmi_numbers into,
                         struct prmi_numbers from, size_t count);

/* Writes one rank's reduced results, in a form that can be merged without the descriptor. */
void prmi_reductions_put(const struct sidl_method *method, void *const args[], struct sidl_buffer *to,
                         sidl_BaseInterface *ex);
/* Combines those of higher ranks into `into`. A NULL array takes no part; differing lengths are a fault. */
void prmi_reductions_merge(struct sidl_buffer *into, const struct sidl_buffer *from, int32_t from_rank,
                           struct sidl_buffer *faults);
/* Stores the combined results in the caller's argument vector. */
void prmi_reductions_get(const struct sidl_method *method, void *const args[], struct sidl_reader from,
                         sidl_BaseInterface *ex);

#endif
