/* Memory for bytes on their way. Large blocks are kept for a moment, as a fresh mapping costs several copies.
 * Both functions need the loop's lock. */
#ifndef PROTOCOLS_NATIVE_LINK_BLOCKS_H
#define PROTOCOLS_NATIVE_LINK_BLOCKS_H

#include <stddef.h>

#pragma GCC visibility push(hidden)

/* As malloc; free() may take the place of block_give. */
void *block_take(size_t size);
void block_give(void *block);
/* Frees the blocks that are kept. */
void blocks_free(void);

#pragma GCC visibility pop

#endif
