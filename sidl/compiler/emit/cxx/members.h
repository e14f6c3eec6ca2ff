/* Which member functions a handle class declares.
 *
 * Each method has one of its long name. An overload has its short name too, unless C++ could confuse it with
 * another of that name. A class declares all functions of a name, or inherits them all. */
#ifndef SIDL_COMPILER_EMIT_CXX_MEMBERS_H
#define SIDL_COMPILER_EMIT_CXX_MEMBERS_H

#include "sidl/compiler/emit/c/spelling.h"

struct member {
    const char *name;
    const struct method *method;
    enum form form; /* FORM_CALL or FORM_SEND */
    bool is_short;  /* the name lacks the method's suffix */
};
typedef LIST_OF(struct member) member_list;

/* What is known of the types so far. It lives in the output's arena. */
struct members *members_create(struct output *output);

/* Those that the type must declare, with each method's together. */
member_list members_declared(struct members *members, const struct symbol *type);

#endif
