/* The back end for C++. */
#ifndef SIDL_COMPILER_EMIT_CXX_EMIT_H
#define SIDL_COMPILER_EMIT_CXX_EMIT_H

#include "sidl/compiler/emit/output.h"

/* The C below it, the stubs and, for ACTION_SERVER, skeletons and Impl files; then the makefiles. */
void emit_cxx(struct output *output);

#endif
