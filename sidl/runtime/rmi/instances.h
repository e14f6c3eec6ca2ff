/* The ids of this process's objects, and the counts that peers own on them. All is thread-safe, and unless
 * it says otherwise a function here runs no user code and never waits, so the loop's lock may be held. */
#ifndef SIDL_RUNTIME_RMI_INSTANCES_H
#define SIDL_RUNTIME_RMI_INSTANCES_H

#include <stdbool.h>
#include <stdint.h>

#include "sidl/runtime/base/shared.h"

/* The object's id as a new string, registering it if need be; NULL if memory ran out. An id holds no count,
 * and is forgotten with its object. */
SIDL_SHARED char *sidl_instance_id(void *object);
/* A new reference to the object of that id, or NULL. */
SIDL_SHARED void *sidl_instance_find(const char *id);
/* Peers of the native protocol reach only the ids that have been exposed. */
SIDL_SHARED void sidl_instance_expose(const char *id);
SIDL_SHARED void *sidl_instance_find_exposed(const char *id);

/* A count is a reference that this process keeps for a peer. One that no peer is known to own is loose. These
 * give false if memory ran out. */

/* Adds a loose count, registering the object if need be. */
SIDL_SHARED bool sidl_lend(void *object);
/* Adds a count that keeps the object until a peer next connects to it. */
bool sidl_pin(void *object);

/* The counts that have left in replies to one process, which has yet to take them. */
struct sidl_offers {
    uint64_t process;
    struct sidl_offer *list;
};
bool sidl_offer(struct sidl_offers *offers, void *object);
/* Leaves those that were never taken to sidl_release_later. Needs the loop's lock. */
SIDL_SHARED void sidl_offers_withdraw(struct sidl_offers *offers);

/* For a peer that connects, and then holds the object by a reference of its own. If a count `was_given` with
 * the URL, this ends one that was offered to `process`, or else a loose one; otherwise it ends a pin. False
 * if there is none. The caller has a reference, so no destructor runs. */
SIDL_SHARED bool sidl_end_count(void *object, bool was_given, uint64_t process);

#endif
