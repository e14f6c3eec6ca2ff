/* How SIDL's types, parameters and methods are written in C. */
#ifndef SIDL_COMPILER_EMIT_C_SPELLING_H
#define SIDL_COMPILER_EMIT_C_SPELLING_H

#include "sidl/compiler/emit/c/writer.h"

/* The functions that a method gives rise to differ in which parameters they take, and how. */
enum form {
    FORM_CALL,    /* m: all, as declared */
    FORM_SEND,    /* m_send, and the hook m_pre: in and inout, passed as in */
    FORM_RECEIVE, /* m_recv: a ticket, out and inout, and the extents of inout rarrays */
    FORM_POST     /* the hook m_post: all and the result, passed as in */
};

bool is_static(const struct method *method);
bool has_result(const struct method *method);
/* addRef and deleteRef, which the handles of C++ and Fortran have from their runtimes. */
bool counts_references(const char *name);
bool form_takes(enum form form, const struct method *method, const struct param *param);
enum sidl_mode form_mode(enum form form, const struct param *param);

/* The name of a parameter in glue: its own, with an underscore after it if C++ or a common macro claims it.
 */
const char *glue_name(struct writer *writer, const char *name);

/* The type of a result. Of an rarray: the pointer to its first element. */
const char *value_type(struct writer *writer, const struct type *type);
const char *basic_type(enum sidl_kind kind);
const char *ordering_constant(enum ordering ordering);
/* The type of a parameter. */
const char *passed_type(struct writer *writer, const struct type *type, enum sidl_mode mode);
const char *pointer_to(struct writer *writer, const char *c_type);
/* Joins a type and a name: "char *" and "text" give "char *text". */
const char *declare(struct writer *writer, const char *c_type, const char *name);
/* An expression for the zero of a result's type. */
const char *zero_value(struct writer *writer, const struct type *type);

/* A function that is made of a method. */
struct function {
    const char *prefix; /* such as "static "; or NULL */
    const char *name;
    const struct method *method;
    enum form form;
    const char *result;   /* in place of the method's result type; or NULL */
    bool has_users_names; /* its body is the user's, so parameters keep their names where C allows it */
};

/* The name that a parameter has in the function. */
const char *parameter_name(struct writer *writer, const struct function *function, const struct param *param);
/* The function's head, and then `tail`. Its `self` has the writer's type. */
void put_function(struct writer *writer, const struct function *function, const char *tail);
/* What a function of FORM_CALL, which keeps its result in _retval, passes to a function of `form`. */
string_list forwarded_arguments(struct writer *writer, const struct method *method, enum form form);
/* The body of a function of FORM_CALL that passes everything to `callee`. */
void put_forwarding_body(struct writer *writer, const struct method *method, const char *callee);
/* The body of the writer's stub for the method. */
void put_stub_body(struct writer *writer, const struct method *method);

/* The method's doc comment, its declaration in SIDL, and the comments on its parameters. */
const char *method_comment(struct writer *writer, const struct method *method);
void put_method_doc(struct writer *writer, const struct method *method);

#endif
