/* The back end for Fortran. */
#ifndef SIDL_COMPILER_EMIT_FORTRAN_EMIT_H
#define SIDL_COMPILER_EMIT_FORTRAN_EMIT_H

#include "sidl/compiler/emit/output.h"

/* The C below it, the stubs and, for ACTION_SERVER, skeletons and Impl files; then the makefiles. */
void emit_fortran(struct output *output);

#endif
