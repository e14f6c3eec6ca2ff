/* The reductions of reduce/, under SIDL's names and with a call's faults. */
#ifndef PRMI_WIRE_OPERATORS_H
#define PRMI_WIRE_OPERATORS_H

#include "reduce/kernels.h"
#include "sidl/runtime/base/buffer.h"
#include "sidl_descriptor.h"

bool prmi_can_reduce(enum sidl_reduce op, enum sidl_kind kind);
/* Combines overflow->count elements of `from` into those of `into`, as reduce/kernels.h says. */
void prmi_reduce_numbers(enum sidl_reduce op, enum sidl_kind kind, struct reduce_row into,
                         struct reduce_row from, struct reduce_overflow *overflow);
/* After the last operand: adds a fault, and is false, if a total does not fit. Frees `overflow`. */
bool prmi_reduce_end(enum sidl_reduce op, enum sidl_kind kind, const char *argument,
                     struct reduce_overflow *overflow, struct sidl_buffer *faults);

#endif
