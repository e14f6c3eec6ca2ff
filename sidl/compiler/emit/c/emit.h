/* What the driver calls once the model is checked. */
#ifndef SIDL_COMPILER_EMIT_C_EMIT_H
#define SIDL_COMPILER_EMIT_C_EMIT_H

#include "sidl/compiler/emit/output.h"

/* Generates every symbol of output->model that is_selected, packages included, for output->target: its action
 * is ACTION_CLIENT or ACTION_SERVER. With --builtin the action is ACTION_SERVER and all symbols are selected.
 */
void emit_c(struct output *output);

/* The same symbols as SIDL, for --text=sidl. */
void emit_sidl(struct output *output);

#endif
