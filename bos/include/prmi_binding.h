/* Calls whose results go into the caller's own memory, for bindings to other languages.
 *
 * These are sidl_invoke, sidl_send and sidl_receive (sidl_dynamic.h) for any object, local or remote, with
 * two additions:
 *
 *   - `places` says where results are to end up. It is NULL, or has an entry for each parameter and the
 * result.
 *   - *ex may hold an exception on entry, which says why this rank has no sound arguments. The method then
 * does not run, and the other ranks of a collective call get that exception as this one does, and do not wait
 *     in vain. `args` is not read.
 *
 * After an exception the result and the out values are zero. */
#ifndef included_prmi_binding_h
#define included_prmi_binding_h

#include "sidl_dynamic.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* The memory of an out or inout array, or of an array result. Parallel arrays arrive there directly; others
 * are copied. After the call the argument is a reference to `array`. Elements that take no part stay as they
 * are. The call raises if the lengths do not match; a NULL result matches an empty array. */
struct prmi_place {
    struct sidl__array *array; /* borrowed, of any strides; NULL leaves the argument to the library */
    /* For an out array or result that has no part: the bounds of `array` are the global indices that this
     * rank wants, of a result that may have more. */
    bool has_indices;
};

/* `object` is NULL for a static method, which needs a descriptor from stubs. */
void prmi_invoke(void *object, const struct sidl_method *method, void *const args[],
                 const struct prmi_place places[], sidl_BaseInterface *ex);

/* Keeps no pointer into `args`. The parallel results wait in the library until prmi_receive says where they
 * go. */
struct sidl_rmi_Ticket__object *prmi_send(void *object, const struct sidl_method *method, void *const args[],
                                          sidl_BaseInterface *ex);
/* Takes a ticket of prmi_send or sidl_send, which stays the caller's. An exception on entry is raised on this
 * rank alone, and leaves the ticket as it is. */
void prmi_receive(void *object, const struct sidl_method *method, struct sidl_rmi_Ticket__object *ticket,
                  void *const args[], const struct prmi_place places[], sidl_BaseInterface *ex);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
