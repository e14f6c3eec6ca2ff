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
    /* If set, this is a second function for the method, which takes a `const char *` for each `in string`
     * where that overload has a bool. C++ would give a literal to the bool. */
    const struct member *rival;
};
typedef LIST_OF(struct member) member_list;

/* Whether the member takes a `const char *` for its argument of that position. */
bool member_takes_literal(const struct member *member, size_t position);

/* What is known of the types so far. It lives in the output's arena. */
struct members *members_create(struct output *output);

/* Those that the type must declare, with each method's together. */
member_list members_declared(struct members *members, const struct symbol *type);

#endif
