/* A small cache of large blocks, emptied by a timer. */
#include "sidl/runtime/io/blocks.h"

#include "sidl/runtime/io/loop.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

enum { SMALLEST_KEPT = 32 << 10, MOST_BYTES_KEPT = 256 << 20, MOST_BLOCKS_KEPT = 16 };

static const double KEEP_SECONDS = 1;

static void expire(struct sidl_timer *timer);

static struct {
    struct kept {
        void *block;
        size_t size;
    } kept[MOST_BLOCKS_KEPT]; /* the warmest last */
    size_t count, bytes;
    struct sidl_timer expiry;
} cache = {.expiry.fire = expire};

void blocks_free(void)
{
    while (cache.count > 0)
        free(cache.kept[--cache.count].block);
    cache.bytes = 0;
    sidl_timer_stop(&cache.expiry);
}

static void expire(struct sidl_timer *timer)
{
    (void)timer;
    blocks_free();
}

void *block_take(size_t size)
{
    for (size_t i = size < SMALLEST_KEPT ? 0 : cache.count; i-- > 0;) {
        const struct kept kept = cache.kept[i];
        if (kept.size >= size && kept.size / 4 <= size) {
            memmove(&cache.kept[i], &cache.kept[i + 1], (--cache.count - i) * sizeof kept);
            cache.bytes -= kept.size;
            return kept.block;
        }
    }
    return malloc(size);
}

void block_give(void *block)
{
    const size_t size = malloc_usable_size(block);
    if (size < SMALLEST_KEPT || cache.count == MOST_BLOCKS_KEPT || size > MOST_BYTES_KEPT - cache.bytes) {
        free(block);
        return;
    }
    cache.kept[cache.count++] = (struct kept){block, size};
    cache.bytes += size;
    if (!cache.expiry.started)
        sidl_timer_start(&cache.expiry, KEEP_SECONDS);
}
