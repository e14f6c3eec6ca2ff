/* Memory for arrays and for bytes on their way. Large blocks are kept for a while after use, because touching
 * fresh pages costs several times more than filling them. */
#ifndef SIDL_RUNTIME_IO_BLOCKS_H
#define SIDL_RUNTIME_IO_BLOCKS_H

#include <stddef.h>

#include "sidl/runtime/base/shared.h"

/* Uninitialised memory, aligned to a cache line; NULL if there is none. Needs the loop's lock. */
SIDL_SHARED void *sidl_block_take(size_t size);
/* Ignores NULL. With or without the lock. */
SIDL_SHARED void sidl_block_give(void *memory);
/* Returns all idle blocks to the system. Needs the lock. */
SIDL_SHARED void sidl_blocks_free(void);
/* Sees to it that a child will share no block in use with this process. Needs the lock. */
void sidl_blocks_before_fork(void);

#endif
