/* The back end for C. */
#ifndef SIDL_COMPILER_EMIT_C_EMIT_H
#define SIDL_COMPILER_EMIT_C_EMIT_H

#include "sidl/compiler/emit/output.h"

/* Stubs and, for ACTION_SERVER, skeletons and Impl files; then the makefiles. */
void emit_c(struct output *output);

struct writer;
/* The C that another language's binding rests on: stubs and, for ACTION_SERVER, skeletons, but no Impl files
 * and no makefiles. A class's X_Skel.c declares the impl_ functions and defines X__super_m for each method
 * that it overrides. The binding defines the impl_ functions: in `put_bridge`, which adds to that file, or
 * elsewhere if that is NULL. */
void emit_c_below(struct output *output, void (*put_bridge)(struct writer *writer));

#endif
