/* Which method with parallel arrays a thread is running. Skeletons say so, through sidl_glue.h. */
#ifndef SIDL_RUNTIME_OBJECT_ACTIVATION_H
#define SIDL_RUNTIME_OBJECT_ACTIVATION_H

#include "sidl/runtime/base/shared.h"
#include "sidl_glue.h"

/* This thread's innermost, or NULL. Methods without parallel arrays have none, so within one of those this is
 * the activation of a method further out. */
SIDL_SHARED struct sidl_activation *sidl_activation_current(void);

#endif
