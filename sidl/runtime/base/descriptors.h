/* The process's limit on file descriptors. */
#ifndef SIDL_RUNTIME_BASE_DESCRIPTORS_H
#define SIDL_RUNTIME_BASE_DESCRIPTORS_H

#include "sidl/runtime/base/shared.h"

#include <stdbool.h>
#include <stddef.h>

/* Raises the soft limit, as far as the hard one allows, if it is all but reached. Call it before opening a
 * connection: what that needs next, and the program's own files, then find room too. Needs no lock. */
SIDL_SHARED void sidl_keep_descriptors_free(void);
/* From now on it keeps so many more free, for a library that opens them unasked. False if the hard limit has
 * no room for them. */
SIDL_SHARED bool sidl_reserve_descriptors(size_t count);

#endif
