/* Generates the C++ binding. */
#include "sidl/compiler/emit/cxx/emit.h"

#include "sidl/compiler/emit/c/emit.h"

void emit_cxx(struct output *output)
{
    emit_c_below(output, NULL);
}
