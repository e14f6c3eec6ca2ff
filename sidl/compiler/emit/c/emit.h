/* The back end for C. */
#ifndef SIDL_COMPILER_EMIT_C_EMIT_H
#define SIDL_COMPILER_EMIT_C_EMIT_H

#include "sidl/compiler/emit/output.h"

/* Stubs and, for ACTION_SERVER, skeletons and Impl files; then the makefiles. */
void emit_c(struct output *output);

#endif
