/* The cache of large blocks. It never holds much more than the most that was in use at once. */
#include "sidl/runtime/io/blocks.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <utlist.h>

#include "sidl/runtime/io/block.h"
#include "sidl/runtime/io/loop.h"

enum {
    PAGE = 4096,
    HUGE_PAGE = 2 << 20,
    SMALLEST_KEPT = 32 << 10,
    FIRST_WISHES = 2,
    MOST_WISHES = 32,      /* about as many uses as it takes to repay the sharing */
    SPARE_BYTES = 64 << 20 /* so that blocks of different sizes, used in turn, do not evict each other */
};

static const double IDLE_SECONDS = 5;

static void sweep(struct sidl_timer *timer);

static struct {
    /* Blocks come back by this stack, which needs no lock that a fork could leave taken. */
    struct sidl_block *_Atomic returned;
    struct sidl_block *idle; /* the most recently used first */
    size_t idle_bytes, used_bytes, most_used_bytes;
    /* What a block needs to be shared. It doubles with each that is, so a program whose blocks are
     * short-lived soon stops paying for that. */
    unsigned wishes;
    struct sidl_timer timer;
} cache = {.wishes = FIRST_WISHES, .timer.fire = sweep};

static void collect_returned(void)
{
    struct sidl_block *latest_first = NULL;
    for (struct sidl_block *block = atomic_exchange(&cache.returned, NULL), *next; block; block = next) {
        next = block->next;
        cache.used_bytes -= block->size;
        if (block->is_spent) {
            sidl_block_destroy(block);
            continue;
        }
        block->is_idle = true;
        block->is_aged = block->is_untouched = false;
        DL_APPEND(latest_first, block);
        cache.idle_bytes += block->size;
    }
    DL_CONCAT(latest_first, cache.idle);
    cache.idle = latest_first;
}

static void take_out(struct sidl_block *block)
{
    DL_DELETE(cache.idle, block);
    cache.idle_bytes -= block->size;
    block->is_idle = false;
}

static void evict(struct sidl_block *block)
{
    take_out(block);
    sidl_block_destroy(block);
}

static void sweep(struct sidl_timer *timer)
{
    collect_returned();
    struct sidl_block *block;
    struct sidl_block *next;
    DL_FOREACH_SAFE (cache.idle, block, next) {
        if (block->is_aged)
            evict(block);
        else
            block->is_aged = true;
    }
    cache.most_used_bytes = cache.used_bytes;
    if (cache.idle || cache.used_bytes > 0)
        sidl_timer_start(timer, IDLE_SECONDS);
}

/* The last one used that fits; or rather a shared one, which is quicker to fill. */
static struct sidl_block *find_idle(size_t size)
{
    struct sidl_block *found = NULL;
    struct sidl_block *block;
    DL_FOREACH (cache.idle, block) {
        if (block->size < size || block->size / 2 > size || block->is_spent)
            continue;
        if (block->file >= 0)
            return block;
        found = found ? found : block;
    }
    return found;
}

static struct sidl_block *reuse(size_t size)
{
    struct sidl_block *block = find_idle(size);
    if (!block)
        return NULL;
    take_out(block);
    block->wishes += block->is_wished;
    block->is_wished = false;
    if (block->file >= 0 || block->wishes < cache.wishes || !sidl_block_may_share()) {
        sidl_block_note_taken(block);
        return block;
    }
    const size_t own_size = block->size;
    sidl_block_destroy(block);
    cache.wishes *= cache.wishes < MOST_WISHES ? 2 : 1;
    return sidl_block_create_shared(own_size);
}

static struct sidl_block *allocate_large(size_t size)
{
    /* The kernel aligns a mapping for huge pages if its size is a multiple of one. */
    const size_t unit = size >= 4 * (size_t)HUGE_PAGE ? HUGE_PAGE : PAGE;
    size = (size + unit - 1) / unit * unit;
    while (cache.idle && cache.used_bytes + size + cache.idle_bytes > cache.most_used_bytes + SPARE_BYTES)
        evict(cache.idle->prev);
    struct sidl_block *block = sidl_block_create(size);
    if (block)
        return block;
    sidl_blocks_free();
    return sidl_block_create(size);
}

static struct sidl_block *take_large(size_t size)
{
    collect_returned();
    struct sidl_block *block = reuse(size);
    if (!block)
        block = allocate_large(size);
    cache.used_bytes += block ? block->size : 0;
    if (cache.used_bytes > cache.most_used_bytes)
        cache.most_used_bytes = cache.used_bytes;
    if (!cache.timer.started)
        sidl_timer_start(&cache.timer, IDLE_SECONDS);
    return block;
}

void *sidl_block_take(size_t size)
{
    if (size > SIZE_MAX / 2)
        return NULL;
    size += SIDL_BLOCK_OVERHEAD;
    struct sidl_block *block = size < SMALLEST_KEPT ? sidl_block_create(size) : take_large(size);
    return block ? block + 1 : NULL;
}

void sidl_block_give(void *memory)
{
    if (!memory)
        return;
    struct sidl_block *block = (struct sidl_block *)memory - 1;
    if (block->size < SMALLEST_KEPT) {
        free(block->start);
        return;
    }
    block->next = cache.returned;
    while (!atomic_compare_exchange_weak(&cache.returned, &block->next, block))
        continue;
}

void sidl_blocks_before_fork(void)
{
    collect_returned();
    sidl_blocks_unshare(false);
}

void sidl_blocks_free(void)
{
    collect_returned();
    while (cache.idle)
        evict(cache.idle);
    sidl_timer_stop(&cache.timer);
}
