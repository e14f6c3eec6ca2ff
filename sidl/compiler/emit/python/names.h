/* SIDL's names in Python. They begin with a letter, so none can hide a stub's own, which begin with an
 * underscore. */
#ifndef SIDL_COMPILER_EMIT_PYTHON_NAMES_H
#define SIDL_COMPILER_EMIT_PYTHON_NAMES_H

#include "sidl/compiler/base/diagnostics.h"

/* The name itself, with an underscore after a keyword. */
const char *python_name(struct arena *arena, const char *name);

/* The same for an enumerator, where Python's enums also keep `mro` for themselves. */
const char *python_enumerator(struct arena *arena, const char *name);

/* The names of a package and of those around it, with `separator` between them. */
const char *python_path(struct arena *arena, const struct symbol *package, const char *separator);

/* Reports the symbol's name if no module can have it, and the names within it that Python cannot tell apart.
 */
void check_python_names(struct diagnostics *diagnostics, const struct model *model,
                        const struct symbol *symbol);

#endif
