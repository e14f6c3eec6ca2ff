/* Finds the kernel for a SIDL reduction, and words the fault of a total that does not fit. */
#include "prmi/wire/operators.h"

#include <stdio.h>

#include "prmi/cohort/fault.h"

#define SAME(a, b) ((int)(a) == (int)(b))
_Static_assert(SAME(REDUCE_BOOL, SIDL_KIND_BOOL) && SAME(REDUCE_LONG, SIDL_KIND_LONG), "a kind is a type");
_Static_assert(SAME(REDUCE_SUM, SIDL_REDUCE_SUM) && SAME(REDUCE_OR, SIDL_REDUCE_OR), "the operations agree");

bool prmi_can_reduce(enum sidl_reduce op, enum sidl_kind kind)
{
    return kind != SIDL_KIND_CHAR && reduce_kernel_for((enum reduce_op)op, (enum reduce_type)kind);
}

void prmi_reduce_numbers(enum sidl_reduce op, enum sidl_kind kind, struct reduce_row into,
                         struct reduce_row from, struct reduce_overflow *overflow)
{
    reduce_kernel_for((enum reduce_op)op, (enum reduce_type)kind)(into, from, overflow->count, overflow, 0);
}

bool prmi_reduce_end(enum sidl_reduce op, enum sidl_kind kind, const char *argument,
                     struct reduce_overflow *overflow, struct sidl_buffer *faults)
{
    size_t element;
    if (!reduce_overflow_find(overflow, &element)) {
        reduce_overflow_free(overflow);
        return true;
    }
    char where[80] = "";
    if (overflow->count > 1)
        snprintf(where, sizeof where, " of element %zu (from 0, in column order)", element);
    if (overflow->failed)
        prmi_fault_say(faults, PRMI_FAULT_MEMORY, "argument '%s': out of memory for its reduction.",
                       argument);
    else
        prmi_fault_say(faults, PRMI_FAULT_MISMATCH,
                       "argument '%s': the method ran, but the %s%s overflows %s. Use %s in its place.",
                       argument, op == SIDL_REDUCE_SUM ? "sum" : "product", where,
                       reduce_type_phrase((enum reduce_type)kind),
                       reduce_wider_types((enum reduce_type)kind));
    reduce_overflow_free(overflow);
    return false;
}
