/* What the libraries may do with any object or proxy, beyond sidl_dynamic.h. Every handle of one object is
 * the same address. */
#ifndef SIDL_RUNTIME_OBJECT_OBJECT_H
#define SIDL_RUNTIME_OBJECT_OBJECT_H

#include "sidl/runtime/base/buffer.h"
#include "sidl/runtime/base/shared.h"
#include "sidl_BaseInterface.h"
#include "sidl_dynamic.h"

/* Type number `index` of a type and its ancestors, nearest first; NULL after the last. */
static inline const struct sidl_type *sidl_type_lineage(const struct sidl_type *type, size_t index)
{
    if (index > type->ancestor_count)
        return NULL;
    return index ? type->ancestors[index - 1] : type;
}

/* Releases each reference in a buffer of them, and frees the buffer. */
SIDL_SHARED void sidl_release_all(struct sidl_buffer *objects);
/* For a table that holds no reference: NULL if the object's last release has begun. */
void *sidl_try_retain(void *object);
/* Releases a reference and runs no user code; false, and nothing changes, if it is the last. */
SIDL_SHARED bool sidl_release_unless_last(void *object);

/* sidl_invoke, without its checks and its clearing. */
SIDL_SHARED void sidl_call_any(void *object, const struct sidl_method *method, void *const args[],
                               sidl_BaseInterface *ex);
/* The thunk of a method that was defined at run time, which only sidl_call_any can call. It raises. */
SIDL_SHARED sidl_thunk sidl_no_thunk;

/* False for a method that a peer has described, or that was defined at run time. */
static inline bool sidl_has_thunk(const struct sidl_method *method)
{
    return method->thunk && method->thunk != sidl_no_thunk;
}

/* The implementation of the class of that name, whichever copy of its stubs it came with; NULL if none is in
 * memory. It loads nothing. */
struct sidl_class *sidl_class_by_name(const char *name);
/* Gives the name of each class that has one. */
SIDL_SHARED void sidl_classes_visit(void (*visit)(const char *name));
/* Looks for a class that is not in memory, and has it register itself. Gives what went wrong, or "". The
 * loader, whose own parts are objects, sets it as libsidl loads. */
typedef const char *sidl_class_seeker(const char *name, sidl_BaseInterface *ex);
void sidl_set_class_seeker(sidl_class_seeker *seeker);

/* A local exception that stands in for a class with no implementation here. `names` are that class and then
 * its ancestors; they are copied. sidl_object_type, isType, casts and getClassInfo answer by them. Its other
 * methods are those of the nearest built-in exception class among them, or else of sidl.SIDLException. */
SIDL_SHARED void *sidl_stand_in_create(const char *const names[], size_t count, sidl_BaseInterface *ex);

/* Marks a local object as one of the several ranks of a parallel object. False if memory ran out. */
SIDL_SHARED bool sidl_mark_as_rank(void *object);
bool sidl_is_rank(const void *object);
/* Takes a reference that has reached this rank alone, and gives it back unless it is to such a rank. Then it
 * gives a local stand-in, which is that object in all but its address. Its collective methods raise, unless
 * this thread runs a call of the whole cohort. */
void *sidl_guard_rank(void *object, sidl_BaseInterface *ex);
/* The local object behind such a stand-in, borrowed; anything else, NULL too, as it is. */
SIDL_SHARED void *sidl_local_behind(void *object);

/* Data that a library hangs on an object, under the address of a static `key`; `destroy` runs after the
 * object's destructors. Thread-safe; false if memory ran out. */
SIDL_SHARED bool sidl_attach(void *object, const void *key, void *data, void (*destroy)(void *data));
SIDL_SHARED void *sidl_attached(const void *object, const void *key);

/* What a proxy does for its stubs. `args` is an argument vector (sidl_descriptor.h), and *ex is NULL on
 * entry. addRef, deleteRef, isType and `local` methods never reach `call`; isSame and getClassInfo do. */
struct sidl_remote {
    /* A synchronous or oneway call. */
    void (*call)(void *state, const struct sidl_method *method, void *const args[], sidl_BaseInterface *ex);
    /* Starts any method, nonblocking or not, reading only its in and inout values; gives a sidl.rmi.Ticket.
     */
    void *(*send)(void *state, const struct sidl_method *method, void *const args[], sidl_BaseInterface *ex);
    /* Waits for the ticket. Touches only results, out and inout values, and the extents of inout rarrays. */
    void (*receive)(void *state, const struct sidl_method *method, void *ticket, void *const args[],
                    sidl_BaseInterface *ex);
    bool (*is_type)(void *state, const char *name, sidl_BaseInterface *ex);
    char *(*url)(void *state, sidl_BaseInterface *ex);
    /* The real object's class, as its own process describes it. */
    const struct sidl_type *(*describe)(void *state, sidl_BaseInterface *ex);
    /* The last release: frees the state. Unless it `is_heard`, as the program's own deleteRef is, what it
     * raises is dropped. */
    void (*close)(void *state, bool is_heard, sidl_BaseInterface *ex);
    /* Whether the object is one that a client of this process has passed. NULL says no. */
    bool (*is_clients)(const void *state);
};

/* A proxy with one reference. NULL if memory ran out, and then `state` is still the caller's. */
SIDL_SHARED void *sidl_proxy_create(const struct sidl_type *type, const struct sidl_remote *remote,
                                    void *state);
/* NULL for a local object. */
SIDL_SHARED const struct sidl_remote *sidl_proxy_remote(const void *object);
SIDL_SHARED void *sidl_proxy_state(const void *object);
/* The method that a proxy asks its server for: another if a from clause has renamed it. */
SIDL_SHARED const struct sidl_method *sidl_proxy_method(const void *proxy, const struct sidl_method *method);

/* sidl_send and sidl_receive for a proxy. */
void *sidl_proxy_send(void *proxy, const struct sidl_method *method, void *const args[],
                      sidl_BaseInterface *ex);
void sidl_proxy_receive(void *proxy, const struct sidl_method *method, void *ticket, void *const args[],
                        sidl_BaseInterface *ex);

#endif
