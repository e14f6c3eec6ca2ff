/* One call that Fortran makes or runs, and the values in it. */
#ifndef BINDINGS_FORTRAN_C_CALL_H
#define BINDINGS_FORTRAN_C_CALL_H

#include <prmi_binding.h>
#include <prmi_fortran.h>

#define USAGE_EXCEPTION "sidl.PreViolation"

/* What is left to do when the call ends. */
struct duty {
    enum {
        DUTY_DROP,      /* a reference to the array */
        DUTY_COPY_BACK, /* the same, once it has been copied to `original` */
        DUTY_REPLACE    /* release the object, if another has taken its place in Fortran */
    } kind;
    void *pointer;
    struct sidl__array *original;
    struct duty *next;
};

/* A struct whose fields are being put or got. */
struct level {
    const struct sidl_param *param;
    char *value;
    bool is_put;
    struct level *outer;
    struct rarray_field {
        struct sidl__array *given; /* a copy, which waits for the fields that are its extents */
        int64_t room;              /* the elements that a method's caller has memory for */
    } fields[];
};

struct prmi_fortran_call {
    const struct sidl_type *type;
    const struct sidl_method *method;
    void *object; /* in a method, its data */
    void *const *args;
    struct sidl_frame *frame;  /* NULL in a method */
    struct prmi_place *places; /* or NULL; each holds a reference */
    int64_t *widths;           /* beside the places: the length of their strings */
    struct level *level;       /* the innermost, or NULL */
    enum sidl_mode mode;       /* of the argument that is being put or got */
    bool has_results;          /* Fortran's inout values have been replaced */
    bool keeps_objects;        /* those that are put now stay Fortran's, whatever the mode */
    struct duty *duties;
    sidl_BaseInterface thrown;
};

/* A parameter or field, and where its value is. */
struct slot {
    struct prmi_fortran_call *call;
    const struct sidl_param *param;
    void *value;
    size_t index; /* from 0 */
};

/* call.c */

struct prmi_fortran_call *fortran_call_create(void *object, const struct sidl_type *type,
                                              const struct sidl_method *method);
struct slot fortran_slot(struct prmi_fortran_call *call, int32_t index);
/* Raises, unless the call has failed already, and names the method and the argument. Gives false. */
bool fortran_complain(struct slot slot, const char *class_name, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Takes the exception, which may be NULL. */
void fortran_fail(struct prmi_fortran_call *call, sidl_BaseInterface thrown);
/* False, and the call has failed, if memory ran out. */
bool fortran_add_duty(struct prmi_fortran_call *call, struct duty duty);
/* Raises unless the rarrays that were put have the lengths that their extents say. */
void fortran_check_rarrays(struct prmi_fortran_call *call);

/* elements.c */

/* Whether the view's elements can stand for those of that kind. */
bool fortran_kind_fits(const struct prmi_fortran_view *view, enum sidl_kind kind);
/* Raises if a string of that length does not fit. */
void fortran_check_width(struct slot slot, int64_t length, int64_t room);
/* These move one element. In C an enum has `enum_size` bytes. The first replaces what C had. */
void fortran_element_put(struct slot slot, const struct prmi_fortran_view *view, const char *from,
                         enum sidl_kind kind, size_t enum_size, void *to);
void fortran_element_get(struct slot slot, const struct prmi_fortran_view *view, char *to,
                         enum sidl_kind kind, size_t enum_size, const void *from);

/* arrays.c */

bool fortran_view_is_empty(const struct prmi_fortran_view *view);
bool fortran_array_is_empty(const struct sidl__array *array); /* NULL is */
/* An array with the view's values. With `borrows` it is on the same memory, if it can be. NULL after a
 * failure. */
struct sidl__array *fortran_array_of(struct slot slot, const struct prmi_fortran_view *view, bool borrows);
/* The same for an out array, whose values matter only where no result arrives. */
struct sidl__array *fortran_place_of(struct slot slot, const struct prmi_fortran_view *view);
/* One on the view's memory that `owner` keeps; NULL, and no failure, if there can be none. */
struct sidl__array *fortran_array_wrap(struct slot slot, const struct prmi_fortran_view *view, void *owner,
                                       void (*release)(void *owner));
/* Copies by position; the lengths must match. NULL leaves the view as it is. */
void fortran_array_get(struct slot slot, const struct prmi_fortran_view *view, struct sidl__array *array);
struct prmi_fortran_bounds fortran_bounds(const struct sidl__array *array);

/* rarrays.c */

/* An array on the elements of the slot's rarray; NULL after a failure. */
struct sidl__array *fortran_rarray_borrow(struct slot slot);
/* Takes the array. */
void fortran_rarray_put(struct slot slot, struct sidl__array *array);

#endif
