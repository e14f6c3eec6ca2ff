/* The generated Fortran files. Each function leaves its file's text in the writer. */
#ifndef SIDL_COMPILER_EMIT_FORTRAN_FILES_H
#define SIDL_COMPILER_EMIT_FORTRAN_FILES_H

#include "sidl/compiler/emit/fortran/packages.h"
#include "sidl/compiler/emit/fortran/stub.h"
#include "sidl/compiler/splice/splicer.h"

/* module.c: P.f90, a package's types and stubs. */
void put_module(struct fortran *fortran, const struct module *module);

/* impl.c: X_Impl.f90 for the writer's class, which users fill in. With no splicer, it only checks the names.
 */
void put_impl(struct fortran *fortran, struct splicer *splicer);

/* A procedure of that file: a method's, or that of _load, _ctor or _dtor, which look like methods. */
struct body {
    const struct method *method;
    const char *name;
    struct locals locals;
    LIST_OF(struct variable) variables; /* its dummies, without self and the exception */
};
typedef LIST_OF(struct body) body_list;
body_list bodies_of(struct fortran *fortran);
const char *arguments_of(struct fortran *fortran, const struct body *body);
/* The modules of the packages that the class mentions. */
void put_uses(struct fortran *fortran);
/* Whether the class's method replaces one that can be called as its parent's version. */
bool overrides_parent(const struct symbol *type, const struct method *method);

/* skeleton.c: X_fSkel.f90, which runs the bodies, and the end of X_Skel.c, which leads there. */
void put_skeleton(struct fortran *fortran);
void put_bridge(struct writer *writer);

#endif
