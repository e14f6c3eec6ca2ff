/* Calls whose results go into the caller's own memory, for bindings to other languages.
 *
 * These are sidl_invoke, sidl_send and sidl_receive (sidl_dynamic.h) for any object, local or remote, with
 * two additions:
 *
 *   - `places` says where results are to end up. It is NULL, or has an entry for each parameter and one for
 *     the result.
 *   - *ex is NULL on entry, or an exception that says why this rank has no sound arguments. The method then
 *     does not run. A collective call on a proxy takes the exception and raises it on all ranks, where it
 *     raises any failure: in prmi_invoke, in prmi_receive or, if it is oneway, in prmi_flush. Any other call
 *     leaves it in *ex. No value is read then, and `args` or any of its entries may be NULL.
 *
 * After an exception the result and the out values are zero. */
#ifndef included_prmi_binding_h
#define included_prmi_binding_h

#include "prmi_group.h"
#include "sidl_dynamic.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* The memory of an out or inout array, or of an array result. Parallel arrays arrive there directly; others
 * are copied. After the call the argument is a new reference to `array`, in place of any that it was.
 * Elements that take no part stay as they are. Strings and objects among the elements are released as they
 * are replaced. The call raises if the lengths do not match; a NULL result matches an empty array. */
struct prmi_place {
    struct sidl__array *array; /* borrowed, of any strides; NULL leaves the argument to the library */
    /* For an out array or result that has no part: the bounds of `array` are the global indices that this
     * rank wants, of a result that may have more. A dimension that is `like` another array's goes by that
     * array, and a tangent by its value if both have indices. */
    bool has_indices;
};

/* `object` is NULL for a static method, which needs a descriptor from stubs. */
void prmi_invoke(void *object, const struct sidl_method *method, void *const args[],
                 const struct prmi_place places[], sidl_BaseInterface *ex);

/* Keeps no pointer into `args`. The parallel results wait in the library until prmi_receive says where they
 * go. */
struct sidl_rmi_Ticket__object *prmi_send(void *object, const struct sidl_method *method, void *const args[],
                                          sidl_BaseInterface *ex);
/* Takes a ticket of prmi_send or sidl_send, which stays the caller's. A place that does not fit is raised on
 * this rank alone. So is an exception on entry, which leaves the ticket as it is. */
void prmi_receive(void *object, const struct sidl_method *method, struct sidl_rmi_Ticket__object *ticket,
                  void *const args[], const struct prmi_place places[], sidl_BaseInterface *ex);

/* The class or interface whose method of that name a group call's values are to be converted for: that of the
 * first member that can be asked. NULL after an exception. */
const struct sidl_type *prmi_group_class(sidl_prmi_Group group, const char *method, sidl_BaseInterface *ex);
/* A marker of prmi_group_invoke that has the parameter's own type, and no values yet. */
struct prmi_marker prmi_marker_for(const struct sidl_param *param, int role, int operation, int64_t count);
/* Copies the bytes of one call's values from its argument vector into the markers' lists, or back. */
void prmi_markers_exchange(const struct prmi_marker markers[], int64_t call, void *const args[],
                           bool is_back);

/* This process's place in its cohort. It starts the library if need be, and is local after that. */
void prmi_rank_and_size(int *rank, int *size, sidl_BaseInterface *ex);

/* Whether other ranks take part in this call, and so must hear of arguments that have failed. It never starts
 * the library. */
bool prmi_is_joint_call(void *object, const struct sidl_method *method);

/* For an interpreter, whose signal handlers run only when it is asked. From now on, while this thread waits
 * in the library, it calls `check` every 0.1 s, as it would a callback: with no lock held. `check` may call
 * prmi_interrupt or prmi_stop, call local objects and release anything. What would call another process,
 * serve or wait raises sidl.PreViolation there. One thread of a process can have this; NULL ends it. A forked
 * child has it if that thread has forked. */
void prmi_check_while_waiting(void (*check)(void));

/* For an interpreter that ends before its process: waits for the calls of all this rank's proxies, released
 * ones too, so that their callbacks have run. It needs no other rank to call it. What has failed is left for
 * prmi_finalize or the exit status. */
void prmi_settle(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
