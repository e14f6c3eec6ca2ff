/* The Fortran names of SIDL's. They have at most 63 characters, and case does not tell them apart. */
#ifndef SIDL_COMPILER_EMIT_FORTRAN_NAMES_H
#define SIDL_COMPILER_EMIT_FORTRAN_NAMES_H

#include "sidl/compiler/emit/fortran/lines.h"

enum { LONGEST_FORTRAN_NAME = 63 };

/* "heat_Solver_t", and the function that gives the descriptor. */
const char *type_name(struct fortran *fortran, const struct symbol *type);
const char *descriptor_name(struct fortran *fortran, const struct symbol *type);

/* The type that a handle's extends; NULL for sidl.BaseInterface. */
const struct symbol *base_of(const struct symbol *type);

/* Refuses a name that is too long. */
void check_length(struct fortran *fortran, const char *name, struct place place);
/* Also refuses one that the scope has already. The place must last; its source is NULL for a name of prmi's
 * own. */
void claim(struct fortran *fortran, struct table *scope, const char *name, const struct place *place);
/* Claims the names that the symbol's modules make public. */
void claim_globals(struct fortran *fortran, const struct symbol *symbol);
/* A name for a private procedure: the one wanted, if it can be had. */
const char *private_name(struct fortran *fortran, const char *wanted);

/* The names in one procedure. Where one is taken, underscores are added; the SIDL's own are served first. */
struct locals {
    const char **names, **lowers; /* for each parameter, and then the result */
    const char *exception, *ticket;
};
struct locals locals_of(struct fortran *fortran, const struct method *method, const char *procedure);

#endif
