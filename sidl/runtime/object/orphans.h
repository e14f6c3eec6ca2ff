/* Orphans: objects whose last reference has ended where no user code may run. A user's thread destroys them,
 * in its next wait at the latest. All here needs the loop's lock. */
#ifndef SIDL_RUNTIME_OBJECT_ORPHANS_H
#define SIDL_RUNTIME_OBJECT_ORPHANS_H

#include "sidl/runtime/base/buffer.h"
#include "sidl/runtime/base/shared.h"

/* Releases a reference, which may be NULL. If it is the last, the object becomes an orphan. */
SIDL_SHARED void sidl_release_later(void *object);
/* The same for a buffer of references, which it frees. */
SIDL_SHARED void sidl_release_all_later(struct sidl_buffer *objects);

/* Destroys the orphans now. For a user's thread; it gives up the lock meanwhile. */
SIDL_SHARED void sidl_orphans_destroy(void);

#endif
