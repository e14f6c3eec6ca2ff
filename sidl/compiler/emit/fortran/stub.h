/* The procedures through which Fortran calls a method. */
#ifndef SIDL_COMPILER_EMIT_FORTRAN_STUB_H
#define SIDL_COMPILER_EMIT_FORTRAN_STUB_H

#include "sidl/compiler/emit/fortran/variables.h"

/* Where the arrays go that come back. */
enum memory {
    MEMORY_GIVEN,     /* m: into the caller's; an array result is a function's */
    MEMORY_ALLOCATED, /* m_alloc: into allocatables; an array result is the last argument */
    MEMORY_INTO       /* m_into: as m, but an array result is the last argument */
};

struct stub {
    const struct method *method;
    enum form form; /* call, send or receive */
    enum memory memory;
    /* Where the method takes an `in array<>`, its name is generic: this stub is for plain arrays of
     * `element`, or if that is void for sidl_array_t. */
    bool is_generic;
    enum sidl_kind element;
    const char *name;      /* what a handle calls it: "step_recv" */
    const char *procedure; /* for the caller to choose */
    const char *thunk;     /* the C thunk of the parent's version, if the stub calls that; else NULL */
};
typedef LIST_OF(struct stub) stub_list;

/* Adds the method's stubs to the list. */
void list_stubs(struct fortran *fortran, const struct method *method, stub_list *stubs);
/* `self` has the writer's type. */
void put_stub(struct fortran *fortran, const struct stub *stub);

#endif
