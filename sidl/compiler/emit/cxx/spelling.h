/* How SIDL's types and methods are written in C++, and what all generated C++ files have. */
#ifndef SIDL_COMPILER_EMIT_CXX_SPELLING_H
#define SIDL_COMPILER_EMIT_CXX_SPELLING_H

#include "sidl/compiler/emit/c/spelling.h"

/* A symbol's files. */
enum cxx_role { CXX_IMPL_HEADER, CXX_IMPL_SOURCE, CXX_TYPE_HEADER, CXX_SKELETON, CXX_HEADER };
extern const struct file_kind cxx_files[]; /* by role */

/* The first lines of a file: what it holds, and that it is generated. A header also opens its guard. */
void cxx_begin_file(struct writer *writer, enum cxx_role role, const char *contents);
/* Closes a header's guard, and writes the file. */
void cxx_end_file(struct writer *writer, enum cxx_role role);
void cxx_put_include(struct writer *writer, const struct symbol *symbol, enum cxx_role role);
/* Those of the symbol's package. */
void cxx_open_namespace(struct writer *writer);
void cxx_close_namespace(struct writer *writer);

/* The type of a result or a field. */
const char *cxx_value_type(struct writer *writer, const struct type *type);

/* A caller can pass more kinds of array than a method is given. */
enum side { SIDE_CALLER, SIDE_CALLEE };

const char *cxx_passed_type(struct writer *writer, const struct type *type, enum sidl_mode mode,
                            enum side side);
/* The parameters of a function of that form, with their types; and their names alone. */
string_list cxx_parameters(struct writer *writer, const struct method *method, enum form form,
                           enum side side);
string_list cxx_arguments(struct writer *writer, const struct method *method, enum form form);
/* The method's descriptor, as an lvalue. */
const char *cxx_descriptor(struct writer *writer, const struct method *method);
/* The statement of a function that calls the method on `self`, a pointer. `more` follows the arguments. */
void cxx_put_call(struct writer *writer, const struct method *method, const char *self, const char *more);

/* put_method_doc, inside a class. */
void cxx_put_member_doc(struct writer *writer, const struct method *method);

#endif
