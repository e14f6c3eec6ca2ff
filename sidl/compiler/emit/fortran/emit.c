/* Generates the Fortran binding. */
#include "sidl/compiler/emit/fortran/emit.h"

#include "sidl/compiler/emit/c/emit.h"

void emit_fortran(struct output *output)
{
    emit_c_below(output, NULL);
}
