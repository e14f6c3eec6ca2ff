/* The back end for Python, which reads SIDL as it runs. So this writes only what type checkers need. */
#ifndef SIDL_COMPILER_EMIT_PYTHON_EMIT_H
#define SIDL_COMPILER_EMIT_PYTHON_EMIT_H

#include "sidl/compiler/emit/output.h"

/* A .pyi file for each package, the same for clients and servers. */
void emit_python(struct output *output);

#endif
