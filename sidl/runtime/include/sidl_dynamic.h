/* Calls methods and implements classes by their descriptors, with no generated code. It needs C11.
 *
 * sidl_glue.h has the functions that stubs use too: those that create, connect, cast, send and receive.
 * A function with `ex` sets *ex to NULL or to an exception that the caller owns, unless it is said to keep a
 * pending one. */
#ifndef included_sidl_dynamic_h
#define included_sidl_dynamic_h

#include <stdbool.h>

#include "sidlArray.h"
#include "sidl_glue.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Types and methods */

/* A class or interface whose stubs are in memory or that has been defined, by its dotted name; or NULL. */
const struct sidl_type *sidl_type_by_name(const char *name);
/* A local object's class, or the type that a proxy was made as. */
const struct sidl_type *sidl_object_type(const void *object);
/* The real class. That of a proxy is as its server describes it: it lasts as long as the process, and is for
 * calls on that server's objects alone. */
const struct sidl_type *sidl_object_class(void *object, sidl_BaseInterface *ex);
/* Whether the type has that name, or has an ancestor of that name. */
bool sidl_type_is(const struct sidl_type *type, const char *name);
/* The method of that long name in the type or its ancestors, or NULL. Every type also answers
 * "_set_hooks", whose one parameter is `in bool enable`. */
const struct sidl_method *sidl_type_method(const struct sidl_type *type, const char *name);

/* Makes a class or interface that was built at run time as good as one with stubs. Its ancestors must have
 * stubs or be defined already. This sets `link`, and replaces `methods` by a copy. The type and all that it
 * points to must then stay in memory unchanged. Structs and enums need no such step. */
void sidl_define_type(struct sidl_type *type, sidl_BaseInterface *ex);
/* A name finds the latest of its types. This makes an earlier one the latest again. */
void sidl_prefer_type(const struct sidl_type *type);

/* Objects and exceptions */

/* Creates a class by its dotted name, from the program's own classes or through the loader. Gives NULL
 * with no exception if there is no implementation. */
void *sidl_create_by_name(const char *name, sidl_BaseInterface *ex);
/* Whether sidl_create would find an implementation of the class, in the program or through the loader. */
bool sidl_is_implemented(const struct sidl_type *type);
/* Both ignore NULL. The last release runs destructors, and drops what they throw. */
void *sidl_retain(void *object);
void sidl_release(void *object);

/* For a language whose own object is to live as long as anything uses the SIDL one, and the other way round.
 * A local object that has an owner outlasts its references: each time that the last one goes, `unused(owner)`
 * runs, where the destructors would have. Set this before the object is shared, or in a constructor. */
void sidl_object_set_owner(void *object, void *owner, void (*unused)(void *owner));
/* NULL for a proxy, and for an object without one. */
void *sidl_object_owner(void *object);
/* sidl_retain for the owner. True if there was no reference, so that one more call of `unused` will follow.
 */
bool sidl_object_lend(void *object);
/* Ends the ownership of an object that has no references, and destroys it. */
void sidl_object_destroy(void *object);

/* Stores in *ex a new exception of the dotted class, with this note, but keeps a pending one. If memory
 * runs out it stores the MemAllocException singleton. Runs no user code for a built-in class, and leaves
 * errno alone. */
void sidl_raise(sidl_BaseInterface *ex, const char *class_name, const char *format, ...)
    __attribute__((__format__(__printf__, 3, 4)));
/* The same for sidl.MemAllocException: "out of memory for <what>". */
void sidl_raise_memory(sidl_BaseInterface *ex, const char *what);
/* Takes an exception of that method which nobody can catch, as in a destructor. It counts as the failure of a
 * call that nobody has waited for: prmi_finalize raises it, or else the program's exit status is 1. */
void sidl_keep_failure(const struct sidl_type *type, const char *method, sidl_BaseInterface thrown);
/* deleteRef for a destructor: the last release of a proxy flushes it, and what fails is kept so. */
void sidl_release_and_wait(void *object);

/* Calls */

/* Calls a method of an object or proxy. `args` is an argument vector (sidl_descriptor.h), whose values are
 * owned as in a call through a stub. After an exception the result and the out values are zero. */
void sidl_invoke(void *object, const struct sidl_method *method, void *const args[], sidl_BaseInterface *ex);
/* The same for a static method of a class. */
void sidl_invoke_static(const struct sidl_type *type, const struct sidl_method *method, void *const args[],
                        sidl_BaseInterface *ex);

/* The same for a local object, but runs the version that `parent`, one of its classes, has or inherits. */
void sidl_invoke_inherited(void *object, const struct sidl_type *parent, const struct sidl_method *method,
                           void *const args[], sidl_BaseInterface *ex);

/* Zeroed storage for one call's values. A frame owns what is in it, and must not move while it is open. A
 * small one allocates nothing. Its functions keep a pending exception. */
enum { SIDL_FRAME_INLINE = 12 };
struct sidl_frame {
    const struct sidl_method *method;
    void **args;                  /* the argument vector */
    struct sidl__array **rarrays; /* for each rarray parameter, the array that holds its elements */

    /* libsidl's own. */
    uint32_t kinds; /* a bit for each enum sidl_kind among its values */
    void *spill;
    struct sidl_block *blocks; /* the elements of structs' rarrays, in a request that was unpacked */
    void *inline_args[SIDL_FRAME_INLINE];
    struct sidl__array *inline_rarrays[SIDL_FRAME_INLINE];
    max_align_t inline_values[SIDL_FRAME_INLINE];
};

bool sidl_frame_open(struct sidl_frame *frame, const struct sidl_method *method, sidl_BaseInterface *ex);
/* Takes the array for an rarray parameter, or a dense column-major copy if need be, and sets its extents. */
void sidl_frame_set_rarray(struct sidl_frame *frame, size_t index, struct sidl__array *array,
                           sidl_BaseInterface *ex);
/* Raises unless the rarrays have the lengths that their extents say. */
void sidl_frame_check(const struct sidl_frame *frame, sidl_BaseInterface *ex);
/* Releases every value, as sidl_discard does. It is harmless after a failed open. */
void sidl_frame_close(struct sidl_frame *frame);

/* Values */

/* "double", "struct" and so on. */
const char *sidl_kind_word(enum sidl_kind kind);
/* The bytes of a value in an argument vector, or of a field in its struct. */
size_t sidl_value_size(const struct sidl_param *param, bool is_field);
/* What an extent comes to when its variable has that value, which is 0 for a constant. */
static inline int64_t sidl_extent_length(const struct sidl_extent *extent, int32_t variable)
{
    return ((int64_t)variable * extent->scale + extent->offset) / extent->divisor;
}
/* The length of an rarray parameter in one dimension, from the extents in `args`. */
int64_t sidl_rarray_length(const struct sidl_param *param, size_t dim, void *const args[]);
/* A borrowed array on the elements of an rarray; NULL after an exception. */
struct sidl__array *sidl_rarray_view(const struct sidl_param *param, void *elements, void *const args[],
                                     sidl_BaseInterface *ex);
/* An rarray whose extents are all constant lies inside its struct. */
static inline bool sidl_rarray_is_inline(const struct sidl_param *field)
{
    for (int dim = 0; dim < field->dimen; dim++)
        if (field->extents[dim].variable >= 0)
            return false;
    return true;
}
/* The addresses of a struct's fields, which serve as the argument vector of its extents. */
static inline void sidl_struct_fields(const struct sidl_type *type, const void *value, void *fields[])
{
    for (uint32_t i = 0; i < type->field_count; i++)
        fields[i] = (char *)value + type->fields[i].offset;
}
/* Moves a struct into an inout one, whose rarrays keep their memory, and zeroes `fresh`. Gives NULL; or the
 * rarray that has grown, and then nothing has changed. */
const struct sidl_param *sidl_struct_replace(const struct sidl_type *type, void *old, void *fresh);
/* Zeroes the result and the out values, and releases nothing. It passes over entries that are NULL. */
void sidl_clear_results(const struct sidl_method *method, void *const args[]);
/* Releases what the result and the out values hold. */
void sidl_discard_results(const struct sidl_method *method, void *const args[]);
/* The enum sidl_array_type of an array or rarray parameter. */
static inline int32_t sidl_param_array_type(const struct sidl_param *param)
{
    return param->element == SIDL_KIND_ENUM ? (int32_t)SIDL_KIND_LONG : (int32_t)param->element;
}

/* Arrays of any type. `type` is an enum sidl_array_type, and `ordering` an enum sidl_array_ordering, in which
 * general means column-major. */
size_t sidl_array_element_size(int32_t type);
void *sidl_array_first(const struct sidl__array *array);
/* A dense array. NULL if memory ran out, or if a bound or stride would not fit in 32 bits. */
struct sidl__array *sidl_array_create(int32_t type, int32_t dimen, const int32_t lower[],
                                      const int32_t upper[], int ordering);
/* The same for numbers, on memory that the array then owns: its last release calls `release(memory)`. */
struct sidl__array *sidl_array_adopt(int32_t type, int32_t dimen, const int32_t lower[],
                                     const int32_t upper[], int ordering, void *memory,
                                     void (*release)(void *memory));
/* The same with any strides, on elements that `owner` holds: the last release calls `release(owner)`, on any
 * thread. It is not called if this fails. A server sends such a result after its method has returned, with no
 * copy unless the array has other references; so nothing else may change the elements. */
struct sidl__array *sidl_array_wrap(int32_t type, void *first, int32_t dimen, const int32_t lower[],
                                    const int32_t upper[], const int32_t stride[], void *owner,
                                    void (*release)(void *owner));
/* A second array on the elements of `array`, which it holds, with other lower bounds unless those are NULL. A
 * server takes it for its method's own state, and so sends it before the next call runs. NULL if memory ran
 * out, or if a bound would not fit in 32 bits. */
struct sidl__array *sidl_array_alias(struct sidl__array *array, const int32_t lower[]);
/* As sidl_T__array_borrow. */
struct sidl__array *sidl_array_borrow(int32_t type, void *first, int32_t dimen, const int32_t lower[],
                                      const int32_t upper[], const int32_t stride[]);
/* A dense copy with the same bounds. Here general means column-major if the array is so, and else row-major.
 * NULL if memory ran out. */
struct sidl__array *sidl_array_clone(const struct sidl__array *array, int ordering);
/* As sidl_T__array_copy, for two arrays of one element type. False if memory for a string ran out. */
bool sidl_array_copy(const struct sidl__array *from, struct sidl__array *to);

/* Classes */

/* A class that one function implements. Any function may be NULL; *ex is NULL on entry. */
struct sidl_dynamic_class {
    const struct sidl_type *type;
    /* Runs the methods that `type` lists, and those of its interfaces that no parent class implements.
     * `method` is what sidl_type_method gives for `type`; `self` is NULL if it is static. The result and the
     * out values are zero on entry, and are released if it raises. Arrays have their declared order. */
    void (*dispatch)(void *self, const struct sidl_method *method, void *const args[],
                     sidl_BaseInterface *ex);
    /* Runs after the parents' constructors. `data` is the place of the object's data for this class, and
     * holds what sidl_create was given for it, or NULL. If it raises, `destruct` does not run. */
    void (*construct)(void *self, const struct sidl_type *type, void **data, sidl_BaseInterface *ex);
    void (*destruct)(void *self, void *data, sidl_BaseInterface *ex);
    bool is_abstract;
};

/* Gives a class its implementation, for good. The struct is copied. */
void sidl_implement(const struct sidl_dynamic_class *implementation, sidl_BaseInterface *ex);
/* An object's data for one of its classes. NULL for a proxy, and for an object of another class. */
void *sidl_object_data(void *object, const struct sidl_type *type);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
