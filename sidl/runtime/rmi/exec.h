/* Runs calls that come by a method's name, and the methods that every object answers for its peers. */
#ifndef SIDL_RUNTIME_RMI_EXEC_H
#define SIDL_RUNTIME_RMI_EXEC_H

#include "sidl/runtime/base/shared.h"
#include "sidl/runtime/rmi/instances.h"
#include "sidl_descriptor.h"
#include "sidl_rmi_Call.h"
#include "sidl_rmi_Return.h"

/* An object's _exec on behalf of a peer, who can release only counts that were lent. The caller holds a
 * reference throughout. What the method or its marshalling throws goes to `reply`'s throwException, perhaps
 * after some values; *ex is left for an unknown method and for a reply that takes no exception. */
SIDL_SHARED void sidl_exec_for_peer(void *object, const char *method, sidl_rmi_Call call,
                                    sidl_rmi_Return reply, sidl_BaseInterface *ex);

/* What every object answers beside its own methods, _set_hooks, _set_contracts and _dump_stats. */
enum sidl_common {
    SIDL_CAST,         /* (string) -> opaque: not 0 if it has that type, and the peer then owns a new count */
    SIDL_ADOPT,        /* (string) -> bool: the same, but the peer takes the count that came with the URL */
    SIDL_ADD_REF,      /* adds a loose count */
    SIDL_ADD_REF_SOON, /* the same as a oneway call */
    SIDL_DELETE_REF,   /* gives up a count */
    SIDL_PIN,          /* keeps it until a peer next connects */
    SIDL_DESCRIBE,     /* -> array<char>: its class, as description.h writes it */
    SIDL_SERIALIZE,    /* -> itself, as by packSerializable */
    SIDL_IS_TYPE,
    SIDL_COMMON_COUNT
};
SIDL_SHARED extern const struct sidl_method sidl_common_methods[SIDL_COMMON_COUNT];

/* NULL for any other name. */
SIDL_SHARED const struct sidl_method *sidl_common_method(const char *name);

static inline bool sidl_method_is_common(const struct sidl_method *method)
{
    return (uintptr_t)method - (uintptr_t)sidl_common_methods < sizeof sidl_common_methods;
}

/* True for those up to _describe. They run no user code and never wait, so they can be answered in a process
 * that does not serve. */
static inline bool sidl_method_is_upkeep(const struct sidl_method *method)
{
    return sidl_method_is_common(method) && method <= &sidl_common_methods[SIDL_DESCRIBE];
}

#endif
