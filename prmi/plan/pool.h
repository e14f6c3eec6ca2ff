/* Memory for arrays and copies of pieces. Large blocks are kept for a while after use, because touching a
 * fresh mapping costs several times more than filling it. */
#ifndef PRMI_PLAN_POOL_H
#define PRMI_PLAN_POOL_H

#include <stddef.h>

/* Uninitialised memory, aligned to a cache line; NULL if there is none. Needs the loop's lock. */
void *prmi_pool_take(size_t size);
/* Ignores NULL. With or without the lock. */
void prmi_pool_give(void *memory);
/* Returns all idle blocks to the system. Needs the lock. */
void prmi_pool_empty(void);

#endif
