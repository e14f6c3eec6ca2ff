/* The generated C++ files. Each function works on the writer's symbol. */
#ifndef SIDL_COMPILER_EMIT_CXX_FILES_H
#define SIDL_COMPILER_EMIT_CXX_FILES_H

#include "sidl/compiler/emit/cxx/members.h"
#include "sidl/compiler/emit/cxx/spelling.h"

/* header.c: X_IOR.hxx and X.hxx. */
void cxx_emit_headers(struct writer *writer, struct members *members);

/* One function of an X_impl: a method, or one of its hooks. */
struct piece {
    const struct method *method;
    const char *hook; /* "", "_pre" or "_post" */
    enum form form;
};
typedef LIST_OF(struct piece) piece_list;

/* impl.c: X_Impl.hxx and X_Impl.cxx. */
void cxx_emit_impl(struct writer *writer);
/* The functions of the class's X_impl, and the methods whose parent's versions it can call. */
piece_list cxx_pieces(struct writer *writer);
method_list cxx_overriding(struct writer *writer);

/* skeleton.c: X_Skeleton.cxx, and the C in X_Skel.c that leads there. */
void cxx_emit_skeleton(struct writer *writer);
void cxx_put_bridge(struct writer *writer);

#endif
