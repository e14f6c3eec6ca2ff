/* Interrupts, and the library calls that they end. Nothing here needs the loop's lock. */
#ifndef SIDL_RUNTIME_IO_INTERRUPT_H
#define SIDL_RUNTIME_IO_INTERRUPT_H

#include <stdbool.h>

#include "sidl/runtime/base/shared.h"

#define SIDL_INTERRUPTED_EXCEPTION "sidl.prmi.InterruptedException"

/* Ends every wait of the library calls that are under way in this process. Safe in a signal handler. */
SIDL_SHARED void sidl_interrupt(void);

/* Bracket a library call that may wait. They nest, and the outermost pair counts. */
SIDL_SHARED void sidl_library_enter(void);
SIDL_SHARED void sidl_library_leave(void);
/* Whether this thread is in such a call, or in user code that one has called. */
SIDL_SHARED bool sidl_library_is_entered(void);

/* Stands for this thread's library call or, outside any, for the present moment. */
SIDL_SHARED unsigned sidl_interrupt_mark(void);
/* Whether an interrupt has come since then. Any thread may ask. */
SIDL_SHARED bool sidl_is_interrupted(unsigned mark);

/* Bracket user code within a library call, so that the calls which it makes begin anew. */
struct sidl_entry {
    unsigned depth, mark;
};
SIDL_SHARED struct sidl_entry sidl_library_suspend(void);
SIDL_SHARED void sidl_library_resume(struct sidl_entry entry);

#endif
