/* Memory for bytes on their way. Large blocks are kept for a moment, as a fresh mapping costs several copies.
 * Both functions need the loop's lock. */
#ifndef SIDL_RUNTIME_IO_BLOCKS_H
#define SIDL_RUNTIME_IO_BLOCKS_H

#include <stddef.h>

/* As malloc; free() may take the place of block_give. */
void *block_take(size_t size);
void block_give(void *block);
/* Frees the blocks that are kept. */
void blocks_free(void);

#endif
