/* The six reductions, on rows of numbers. */
#ifndef PRMI_WIRE_OPERATORS_H
#define PRMI_WIRE_OPERATORS_H

#include "redistrib/copy/numbers.h"
#include "sidl/runtime/base/buffer.h"
#include "sidl_descriptor.h"

/* Values in a row, and their derivatives or NULL; at any alignment. */
struct prmi_numbers {
    void *values, *tangents;
};

bool prmi_can_reduce(enum sidl_reduce op, enum sidl_kind kind);
/* Combines `from` into `into`, element by element. There are excess->count of them, and `excess` follows the
 * integer sums and products that overflow. The `and` and `or` of integers are bitwise. A NaN wins a min or
 * max, and a tie keeps `into` with its derivative. */
void prmi_reduce_numbers(enum sidl_reduce op, enum sidl_kind kind, struct prmi_numbers into,
                         struct prmi_numbers from, struct redist_excess *excess);
/* After the last operand: adds a fault, and is false, if a total does not fit. Frees the excess. */
bool prmi_reduce_end(enum sidl_reduce op, enum sidl_kind kind, const char *argument,
                     struct redist_excess *excess, struct sidl_buffer *faults);

#endif
