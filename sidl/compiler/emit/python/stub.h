/* One .pyi file that is being written. */
#ifndef SIDL_COMPILER_EMIT_PYTHON_STUB_H
#define SIDL_COMPILER_EMIT_PYTHON_STUB_H

#include "sidl/compiler/base/model.h"
#include "sidl/compiler/base/text.h"

struct stub {
    struct arena *arena;
    const struct model *model;
    bool *imports; /* by the symbols' indices: the packages that it has mentioned */
    struct text text;
};

/* stub.c */
/* The private name under which a stub imports a package. */
const char *package_alias(struct stub *stub, const struct symbol *package);
/* A type's name behind that, where no member of a class can hide it. Notes the import. */
const char *type_reference(struct stub *stub, const struct symbol *type);
/* A line, or nothing for NULL. The text stays as it is, whatever it holds. */
void put_docstring(struct stub *stub, const char *indent, const char *doc);
/* `head`, the items and `tail`, on one line if they fit and else with a line for each item. */
void put_items(struct stub *stub, const char *indent, const char *head, string_list items, const char *tail);

/* classes.c: what stands for a type. */
void put_python_class(struct stub *stub, const struct symbol *type);

#endif
