/* Waits for the code below libprmi, which work whether or not that is loaded. */
#ifndef SIDL_RUNTIME_OBJECT_WAITING_H
#define SIDL_RUNTIME_OBJECT_WAITING_H

#include "sidl/runtime/base/shared.h"
#include "sidl/runtime/object/upcalls.h"

/* The upcall `wait`; without libprmi there are no callbacks to run. Both need the loop's lock. */
bool sidl_wait_for(const struct sidl_wait *wait);
/* The same for a short wait that is on no proxy, and prints no stall line. */
SIDL_SHARED bool sidl_wait_quietly(bool (*done)(void *context), void *context, double seconds);

/* For a thread of the library's own that makes ordinary calls: an interrupt is not meant for its waits. */
void sidl_thread_ignore_interrupts(void);
SIDL_SHARED bool sidl_thread_heeds_interrupts(void);

/* Raises if this thread is in its check, and so in the middle of another wait. Keeps a pending exception, and
 * needs no lock. */
SIDL_SHARED bool sidl_may_wait(sidl_BaseInterface *ex);

#endif
