/* The server's side of an ordinary call, for any protocol. */
#ifndef SIDL_RUNTIME_RMI_EXEC_H
#define SIDL_RUNTIME_RMI_EXEC_H

#include "sidl/runtime/rmi/instances.h"
#include "sidl_descriptor.h"
#include "sidl_rmi_Call.h"
#include "sidl_rmi_Return.h"

#define SIDL_UNCHECKED_MARK '?'
#define SIDL_EXPECTED_KEY "_expected"

/* An object's _exec on behalf of a peer, who can release only counts that were lent. `holder` may be NULL,
 * and the caller holds a reference throughout. What the method or its marshalling throws goes to
 * `reply`'s throwException, perhaps after some values; *ex is left for an unknown method and for a reply
 * that takes no exception. Beside its own methods every object answers:
 *
 *   _cast(string) -> opaque     not 0 if it has that type, and the peer then owns a new count
 *   _adopt(string) -> bool      whether it has that type; the peer now owns a count that came with the URL
 *   addRef, deleteRef           add a loose count; give up a count
 *   _pin()                      keep it until the next _cast
 *   _describe() -> array<char>  its class, as description.h writes it
 *   _serialize()                itself, as by packSerializable
 *   _set_hooks, _set_contracts, _dump_stats, and the adapter's _channel
 *
 * A caller that has not seen the class's description puts SIDL_UNCHECKED_MARK before the method's name, and
 * before the values an array<char>: the description of a type that has its own idea of the method alone. */
void sidl_exec_for(struct sidl_holder *holder, void *object, const char *method, sidl_rmi_Call call,
                   sidl_rmi_Return reply, sidl_BaseInterface *ex);

/* True for _cast, _adopt, addRef, deleteRef, _pin and _describe: for these sidl_exec_for runs no user code
 * and never waits, so they can be answered in a process that does not serve. */
bool sidl_exec_is_quiet(const char *method);
/* True for _cast, _adopt and addRef: somebody must keep the object until these are answered. */
bool sidl_exec_adds_count(const char *method);

/* The descriptors of those methods, and of isType. */
enum sidl_common {
    SIDL_CAST,
    SIDL_ADOPT,
    SIDL_ADD_REF,
    SIDL_DELETE_REF,
    SIDL_PIN,
    SIDL_DESCRIBE,
    SIDL_SERIALIZE,
    SIDL_IS_TYPE,
    SIDL_COMMON_COUNT
};
extern const struct sidl_method sidl_common_methods[SIDL_COMMON_COUNT];

#endif
