/* The C half of the Fortran binding. Generated skeletons use prmi_fortran_run, and the modules all else.
 *
 * Fortran describes each variable by a view, and these functions move its value to or from an argument
 * vector. No compiler's array descriptor is involved, so one libprmi serves all Fortran compilers.
 *
 * `index` counts the method's parameters and then its result from 1; between prmi_fortran_enter and _leave it
 * counts a struct's fields. The first failure stays in the call, and is reported at its end. */
#ifndef included_prmi_fortran_h
#define included_prmi_fortran_h

#include "sidl_dynamic.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* A Fortran scalar or array. */
struct prmi_fortran_view {
    char *first;
    int64_t size;  /* of an element, in bytes */
    int64_t truth; /* the bits of .true. */
    int32_t kind;  /* enum sidl_kind */
    int32_t dimen;
    int32_t lower_count; /* how many lower bounds were given; -1 for none, and then they are 1 */
    int64_t lower[SIDL_MAX_ARRAY_DIMENSION], length[SIDL_MAX_ARRAY_DIMENSION];
    int64_t step[SIDL_MAX_ARRAY_DIMENSION]; /* in bytes */
};

/* What Fortran must allocate for a value. A NULL array or string is an empty one. */
struct prmi_fortran_bounds {
    int32_t kind, dimen; /* of the elements; both are 0 for a NULL array<> */
    int32_t lower[SIDL_MAX_ARRAY_DIMENSION], upper[SIDL_MAX_ARRAY_DIMENSION],
        length[SIDL_MAX_ARRAY_DIMENSION];
    int64_t width; /* of the longest string */
};

struct prmi_fortran_call;

/* Running a method. `body` takes the arguments, runs the user's code and gives the results. `method` is NULL
 * for a constructor and the like. */
void prmi_fortran_run(void (*body)(struct prmi_fortran_call *call), void *data, const struct sidl_type *type,
                      const struct sidl_method *method, void *const args[], sidl_BaseInterface *ex);
void *prmi_fortran_data(const struct prmi_fortran_call *call);
/* The elements of an array or rarray, dense and column-major. Changes to an inout one reach the caller. */
void *prmi_fortran_elements(struct prmi_fortran_call *call, int32_t index);
/* As prmi_fortran_put, for an array that `owner` keeps until `release` is called, be it at once. */
void prmi_fortran_hand_over(struct prmi_fortran_call *call, int32_t index,
                            const struct prmi_fortran_view *view, void *owner, void (*release)(void *owner));
/* Whether this method may use the module's exception variable. prmi_fortran_return gives that back, and takes
 * what the method has thrown, or NULL. */
bool prmi_fortran_take_exception(void);
void prmi_fortran_return(struct prmi_fortran_call *call, sidl_BaseInterface thrown, bool was_taken);

/* Making a call, of method `position` in the type's descriptor. The functions below take a NULL call, which
 * says that memory ran out. */
struct prmi_fortran_call *prmi_fortran_begin(void *object, const struct sidl_type *type, int32_t position);
/* As prmi_fortran_put, but the array that comes back is to end up in the same memory. */
void prmi_fortran_aim(struct prmi_fortran_call *call, int32_t index, const struct prmi_fortran_view *view);
void prmi_fortran_invoke(struct prmi_fortran_call *call);
/* The same for the version of the method that a class overrides. */
void prmi_fortran_invoke_parent(struct prmi_fortran_call *call, sidl_thunk *thunk);
void *prmi_fortran_send(struct prmi_fortran_call *call);
/* Releases the ticket and leaves NULL, unless the arguments were unsound. */
void prmi_fortran_receive(struct prmi_fortran_call *call, void **ticket);
/* Frees the call, and gives its exception or NULL. */
sidl_BaseInterface prmi_fortran_end(struct prmi_fortran_call *call);

/* Values, on either side. A caller's array is borrowed where its elements are as C has them. An object that
 * Fortran gets is its own to release, unless it is a method's in argument. One that it gives as a result or
 * an inout argument is handed over. */
bool prmi_fortran_is_sound(const struct prmi_fortran_call *call);
/* A NULL view is an array that is not allocated. */
void prmi_fortran_put(struct prmi_fortran_call *call, int32_t index, const struct prmi_fortran_view *view);
/* For an array that may be deallocated before the call ends. */
void prmi_fortran_put_copy(struct prmi_fortran_call *call, int32_t index,
                           const struct prmi_fortran_view *view);
struct prmi_fortran_bounds prmi_fortran_bounds_of(struct prmi_fortran_call *call, int32_t index);
void prmi_fortran_get(struct prmi_fortran_call *call, int32_t index, const struct prmi_fortran_view *view);
/* False after a failure; then prmi_fortran_leave must not follow. `type` is the struct that Fortran has. */
bool prmi_fortran_enter(struct prmi_fortran_call *call, int32_t index, const char *type);
void prmi_fortran_leave(struct prmi_fortran_call *call);

/* A group call is a list of calls whose arguments are put and got as any other's. */
struct prmi_fortran_group;
struct prmi_fortran_marker {
    int32_t role, operation; /* as in prmi_group.h */
    int64_t count;
};
/* NULL after an exception. */
struct prmi_fortran_group *prmi_fortran_group_begin(void *group, const char *method, int32_t count,
                                                    const struct prmi_fortran_marker markers[],
                                                    sidl_BaseInterface *ex);
/* Call number `number`, from 1, if that argument is to be put there, or else got from it; otherwise NULL. */
struct prmi_fortran_call *prmi_fortran_group_select(struct prmi_fortran_group *group, int64_t number,
                                                    int32_t index, bool is_put);
int64_t prmi_fortran_group_size(const struct prmi_fortran_group *group);
void prmi_fortran_group_invoke(struct prmi_fortran_group *group);
sidl_BaseInterface prmi_fortran_group_end(struct prmi_fortran_group *group);

/* What Fortran cannot reach by itself. */
sidl_BaseInterface prmi_fortran_exception(const char *class_name, const char *note);
/* Copies the elements, as they are, to a dense array, and makes the view one of that. */
void prmi_fortran_pack(struct prmi_fortran_view *view, void *copy);
const char *prmi_fortran_class_name(const void *object);
/* The bounds of prmi_new_array's array, which must have `dimen` dimensions. */
struct prmi_fortran_bounds prmi_fortran_share(const char *arg, int32_t dimen,
                                              const struct prmi_fortran_view *lower,
                                              const struct prmi_fortran_view *upper, sidl_BaseInterface *ex);
/* Lists of URLs, which are strings, and of parts, which are objects. */
struct sidl__array *prmi_fortran_list(const struct prmi_fortran_view *view, int32_t kind,
                                      sidl_BaseInterface *ex);
struct prmi_fortran_bounds prmi_fortran_list_bounds(const struct sidl__array *list);
void prmi_fortran_read_list(struct sidl__array *list, const struct prmi_fortran_view *view);

/* What a class's skeleton has beside its methods. Its data in an object is Fortran's `self`. */
/* clang-format off */
#define PRMI_FORTRAN_LIFE_CYCLE(X) \
    void X##__run__load(struct prmi_fortran_call *call); \
    void X##__run__ctor(struct prmi_fortran_call *call); \
    void X##__run__dtor(struct prmi_fortran_call *call); \
    struct X##__data *X##__allocate(X self); \
    void X##__deallocate(struct X##__data *data); \
    void impl_##X##__load(sidl_BaseInterface *ex) \
        { prmi_fortran_run(X##__run__load, NULL, &X##__type, NULL, NULL, ex); } \
    void impl_##X##__ctor(X self, sidl_BaseInterface *ex) \
    { \
        X##__set_data(self, X##__allocate(self)); \
        prmi_fortran_run(X##__run__ctor, X##__get_data(self), &X##__type, NULL, NULL, ex); \
        if (*ex) \
            X##__deallocate(X##__get_data(self)); \
    } \
    void impl_##X##__ctor2(SIDL_UNUSED X self, SIDL_UNUSED void *data, sidl_BaseInterface *ex) \
    { \
        *ex = NULL; \
        sidl_raise(ex, "sidl.NotImplementedException", \
                   "%s is written in Fortran, and cannot wrap C's data. Use __create.", X##__type.name); \
    } \
    void impl_##X##__dtor(X self, sidl_BaseInterface *ex) \
    { \
        prmi_fortran_run(X##__run__dtor, X##__get_data(self), &X##__type, NULL, NULL, ex); \
        X##__deallocate(X##__get_data(self)); \
        X##__set_data(self, NULL); \
    }
/* clang-format on */

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
