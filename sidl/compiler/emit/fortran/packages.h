/* Which types each module has, and the order of the modules.
 *
 * Modules cannot use each other in a circle, as packages can. So the first package of such a circle has the
 * types of all, and the others' modules only use it. */
#ifndef SIDL_COMPILER_EMIT_FORTRAN_PACKAGES_H
#define SIDL_COMPILER_EMIT_FORTRAN_PACKAGES_H

#include "sidl/compiler/emit/fortran/lines.h"

struct module {
    const struct symbol *package;
    const struct symbol *host; /* the package whose module has its types */
    symbol_list types;         /* of all its guests too, each after those that its definition needs */
    symbol_list uses;          /* packages */
};
typedef LIST_OF(struct module) module_list;

/* Whether a module has the type: sidlc has read and checked it, be it selected or not. */
bool is_in_module(const struct symbol *type);
/* Those to generate, each after those that it uses. */
module_list modules_of(struct fortran *fortran);

#endif
