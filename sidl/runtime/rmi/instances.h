/* The ids of this process's objects, and the counts that peers own on them. All is thread-safe, and unless
 * it says otherwise a function here runs no user code and never waits, so the loop's lock may be held. */
#ifndef SIDL_RUNTIME_RMI_INSTANCES_H
#define SIDL_RUNTIME_RMI_INSTANCES_H

#include <stdbool.h>

/* The object's id as a new string, registering it if need be; NULL if memory ran out. An id holds no count,
 * and is forgotten with its object. */
char *sidl_instance_id(void *object);
/* A new reference to the object of that id, or NULL. */
void *sidl_instance_find(const char *id);

/* The counts that one peer owns. Where a holder is NULL, a count is loose: some peer owns it. */
struct sidl_holder;
/* NULL if memory ran out. */
struct sidl_holder *sidl_holder_create(void);
/* Releases all that the peer still owns, which may run destructors, and frees the holder. */
void sidl_holder_close(struct sidl_holder *holder);

/* Adds a count that the peer owns, registering the object if need be; false if memory ran out. */
bool sidl_lend(struct sidl_holder *holder, void *object);
/* The same for a count that travels in a reply to the holder, who is yet to adopt it. */
bool sidl_offer(struct sidl_holder *holder, void *object);
/* Gives the holder a count that was offered to it, else a loose one, else a new one. */
bool sidl_adopt(struct sidl_holder *holder, void *object);
/* Adds a count that keeps the object until a peer next acquires one, and is then that peer's. */
bool sidl_pin(void *object);
/* Gives the holder a pinned count, else a new one. */
bool sidl_acquire(struct sidl_holder *holder, void *object);
/* Makes one of the holder's counts, else a loose one, the caller's to release; false if there is none. */
bool sidl_reclaim(struct sidl_holder *holder, void *object);

#endif
