/* Allocation that throws, and clean-up at exit. */
#ifndef included_sidlOps_h
#define included_sidlOps_h

#include <stddef.h>

#include "sidlType.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef void (*sidl_atexit_func)(void *data);

/* Has `handler(data)` run when the program exits. The newest handler runs first. */
void sidl_atexit(sidl_atexit_func handler, void *data);
/* A handler for sidl_atexit: given the address of a handle, releases the object and nulls the handle. */
void sidl_deleteRef_atexit(void *handle_address);
/* malloc, or NULL and a sidl.MemAllocException with this note and trace line. */
void *sidl_malloc(size_t size, const char *note, const char *file, int line, const char *function,
                  struct sidl_BaseInterface__object **ex);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
