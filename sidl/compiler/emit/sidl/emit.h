/* The back end for --text=sidl. */
#ifndef SIDL_COMPILER_EMIT_SIDL_EMIT_H
#define SIDL_COMPILER_EMIT_SIDL_EMIT_H

#include "sidl/compiler/emit/output.h"

/* A file for each outermost package, fit for a repository. */
void emit_sidl(struct output *output);

#endif
