/* How a Fortran variable holds a SIDL value, and the statements that move the value to and from a call. */
#ifndef SIDL_COMPILER_EMIT_FORTRAN_VARIABLES_H
#define SIDL_COMPILER_EMIT_FORTRAN_VARIABLES_H

#include "sidl/compiler/emit/fortran/names.h"

enum holding {
    HOLD_VALUE,       /* a scalar, an `in` string, or an rarray that lies in its struct */
    HOLD_EXTENT,      /* an optional int */
    HOLD_STRING,      /* of deferred length */
    HOLD_STRUCT,      /* or a sidl_array_t */
    HOLD_ANY,         /* an array<> as a caller's plain array, of any rank */
    HOLD_SHAPE,       /* an array of assumed shape */
    HOLD_ALLOCATABLE, /* an array */
    HOLD_POINTER      /* to the elements of C's array */
};

struct variable {
    const struct param *param;
    size_t index; /* among the parameters or fields, from 1 */
    enum holding holding;
    const char *name;
    const char *lower;      /* the variable with its lower bounds, or NULL */
    enum sidl_kind element; /* for HOLD_ANY */
};

/* Whether the type has a rank of its own, as an array<> has not. */
bool is_shaped(const struct type *type);
/* Whether the elements of an array are alike in C and in every Fortran. */
bool has_plain_elements(const struct type *type);
/* For a variable that owns its value: a result, a field, or a skeleton's copy. */
enum holding owning(const struct type *type);

/* "real(c_double)". With `is_polymorphic`, a single handle is any that can stand for the type. An array is
 * never polymorphic: see sidl_views.f90. */
const char *element_type(struct fortran *fortran, struct variable variable, bool is_polymorphic);
/* "(:, :)", or nothing for a scalar. */
const char *deferred_shape(struct fortran *fortran, const struct type *type);
/* `attributes` is empty, or begins with a comma. */
void declare_variable(struct fortran *fortran, struct variable variable, const char *attributes,
                      bool is_polymorphic);
/* What a scalar of the type starts as; NULL if it has a default or is allocatable. */
const char *zero_of(const struct type *type);

/* Whether put_getting uses the variable bounds_. */
bool needs_bounds(struct variable variable);
/* With `may_be_set`, the call may hold an array that an unallocated one must replace. */
void put_putting(struct fortran *fortran, struct variable variable, bool may_be_set);
/* With `may_be_set`, the variable may be allocated. */
void put_getting(struct fortran *fortran, struct variable variable, bool may_be_set);
/* "sidl_view(u, u_lower)" */
const char *view_of(struct fortran *fortran, struct variable variable);

#endif
