/* Releasing an object from code that holds the loop's lock, and so may run no destructor. */
#ifndef PRMI_TARGET_RELEASE_H
#define PRMI_TARGET_RELEASE_H

/* Releases a reference, leaving any destructors to the executor. Ignores NULL. Needs the lock. */
void prmi_release_later(void *object);

#endif
