/* The function that one thread calls now and then while it waits, as prmi_check_while_waiting has it. Nothing
 * here needs the loop's lock. */
#ifndef SIDL_RUNTIME_IO_CHECK_H
#define SIDL_RUNTIME_IO_CHECK_H

#include <stdbool.h>

#include "sidl/runtime/base/shared.h"

/* Gives this thread the function, and takes it from any other. */
SIDL_SHARED void sidl_check_set(void (*check)(void));
/* When this thread is to call it next, by sidl_now; INFINITY for never. */
SIDL_SHARED double sidl_check_due(void);
SIDL_SHARED bool sidl_check_is_due(void);
/* Calls it if it is due. Without the lock. */
SIDL_SHARED void sidl_check_run(void);
/* Whether this thread is in it. */
SIDL_SHARED bool sidl_check_is_running(void);

#endif
