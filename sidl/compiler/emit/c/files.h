/* The generated files, and the parts of them that have a source file of their own. Each function works on the
 * writer's symbol. */
#ifndef SIDL_COMPILER_EMIT_C_FILES_H
#define SIDL_COMPILER_EMIT_C_FILES_H

#include "sidl/compiler/emit/c/spelling.h"

/* header.c: X_IOR.h and X.h. */
void emit_headers(struct writer *writer);

/* The groups of built-in functions that a type has. */
struct builtins {
    bool create, wrap, contracts, statics, parallel;
};
struct builtins builtins_of(const struct symbol *type);

/* stub.c: X_Stub.c. */
void emit_stub(struct writer *writer);
/* Whether the method has m_send and m_recv, and those two. */
bool has_send(const struct method *method);
struct function send_function(struct writer *writer, const struct method *method);
struct function receive_function(struct writer *writer, const struct method *method);

/* The body of a function of FORM_CALL, up to where it has its argument vector _args; and from the call on. */
void begin_vector_body(struct writer *writer, const struct method *method, enum form form);
void end_vector_body(struct writer *writer, const struct method *method);
/* A sidl_thunk called `head`, which begins with its result type, that calls the function `callee`. */
void put_thunk(struct writer *writer, const struct method *method, const char *head, const char *callee);
/* The address of the method's descriptor. */
const char *descriptor_of(struct writer *writer, const struct method *method);

/* descriptor.c: the table of methods, which needs their thunks before it; and X__type. */
void put_method_descriptors(struct writer *writer);
void put_type_descriptor(struct writer *writer);

/* skeleton.c: X_Skel.c and X_IOR.c. */
void emit_skeleton(struct writer *writer);

/* impl.c: X_Impl.h and X_Impl.c. */
void emit_impl(struct writer *writer);
/* What X_Impl.h declares. */
void put_impl_prototypes(struct writer *writer);
bool has_hooks(const struct writer *writer);

/* super.c: how a class calls the methods that it overrides. */
void put_super_functions(struct writer *writer, const char *name_prefix);
/* Impl files that Babel wrote call them through a table. These put its type, and X__inherit, which fills it.
 */
bool has_parent_table(const struct symbol *type);
void put_parent_table_type(struct writer *writer);
void put_parent_table(struct writer *writer);

#endif
