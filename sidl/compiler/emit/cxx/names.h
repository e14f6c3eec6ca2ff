/* SIDL's names in C++. One that C++ cannot take gets an underscore after it. */
#ifndef SIDL_COMPILER_EMIT_CXX_NAMES_H
#define SIDL_COMPILER_EMIT_CXX_NAMES_H

#include "sidl/compiler/emit/output.h"

/* Of a parameter, field or enumerator. */
const char *cxx_name(struct arena *arena, const char *name);
/* Of a member function of that class or interface. */
const char *cxx_member_name(struct arena *arena, const struct symbol *type, const char *name);

/* Of a type or package: "Mesh", and "geo::Mesh". */
const char *cxx_short_name(struct arena *arena, const struct symbol *symbol);
const char *cxx_full_name(struct arena *arena, const struct symbol *symbol);

/* The member of X_impl for a method; `hook` is "", "_pre" or "_post". */
const char *cxx_impl_name(struct arena *arena, const struct method *method, const char *hook);

/* Reports the names of a symbol that cannot be had even so. */
void cxx_check_names(struct output *output, const struct symbol *symbol);

#endif
