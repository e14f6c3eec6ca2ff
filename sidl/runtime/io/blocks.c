/* The cache of large blocks. It never holds much more than the most that was in use at once. */
#include "sidl/runtime/io/blocks.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <utlist.h>

#include "sidl/runtime/io/loop.h"

enum {
    LINE = 64,
    PAGE = 4096,
    HUGE_PAGE = 2 << 20,
    SMALLEST_KEPT = 32 << 10,
    SMALLEST_MAPPED = 128 << 10,
    SPARE_BYTES = 64 << 20 /* so that blocks of different sizes, used in turn, do not evict each other */
};

static const double IDLE_SECONDS = 5;

/* Lies right before the user's memory. */
struct block {
    void *start; /* of the allocation */
    size_t size; /* likewise */
    bool aged;   /* idle since before the last sweep */
    struct block *prev, *next;
};

enum { OVERHEAD = sizeof(struct block) + LINE };

static void sweep(struct sidl_timer *timer);

static struct {
    /* Blocks come back by this stack, which needs no lock that a fork could leave taken. */
    struct block *_Atomic returned;
    struct block *idle; /* the most recently used first */
    size_t idle_bytes, used_bytes, most_used_bytes;
    struct sidl_timer timer;
} cache = {.timer.fire = sweep};

static void collect_returned(void)
{
    struct block *latest_first = NULL;
    for (struct block *block = atomic_exchange(&cache.returned, NULL), *next; block; block = next) {
        next = block->next;
        DL_APPEND(latest_first, block);
        cache.used_bytes -= block->size;
        cache.idle_bytes += block->size;
    }
    DL_CONCAT(latest_first, cache.idle);
    cache.idle = latest_first;
}

static void evict(struct block *block)
{
    DL_DELETE(cache.idle, block);
    cache.idle_bytes -= block->size;
    if (block->size < SMALLEST_MAPPED)
        free(block->start); /* NOLINT(clang-analyzer-unix.Malloc): an evicted block has left the list */
    else
        munmap(block->start, block->size);
}

static void sweep(struct sidl_timer *timer)
{
    collect_returned();
    struct block *block;
    struct block *next;
    DL_FOREACH_SAFE (cache.idle, block, next) {
        if (block->aged)
            evict(block);
        else
            block->aged = true;
    }
    cache.most_used_bytes = cache.used_bytes;
    if (cache.idle || cache.used_bytes > 0)
        sidl_timer_start(timer, IDLE_SECONDS);
}

static void *map(size_t size)
{
    void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return NULL;
    madvise(start, size, MADV_HUGEPAGE);
    return start;
}

static struct block *allocate(size_t size)
{
    char *start = size < SMALLEST_MAPPED ? malloc(size) : map(size);
    if (!start)
        return NULL;
    struct block *block = (void *)(start + LINE - ((uintptr_t)start + sizeof *block) % LINE);
    block->start = start;
    block->size = size;
    return block;
}

static struct block *reuse(size_t size)
{
    struct block *block;
    DL_FOREACH (cache.idle, block) {
        if (block->size >= size && block->size / 2 <= size) {
            DL_DELETE(cache.idle, block);
            cache.idle_bytes -= block->size;
            return block;
        }
    }
    return NULL;
}

static struct block *allocate_large(size_t size)
{
    /* The kernel aligns a mapping for huge pages if its size is a multiple of one. */
    const size_t unit = size >= 4 * (size_t)HUGE_PAGE ? HUGE_PAGE : PAGE;
    size = (size + unit - 1) / unit * unit;
    while (cache.idle && cache.used_bytes + size + cache.idle_bytes > cache.most_used_bytes + SPARE_BYTES)
        evict(cache.idle->prev);
    struct block *block = allocate(size);
    if (block)
        return block;
    sidl_blocks_free();
    return allocate(size);
}

static struct block *take_large(size_t size)
{
    collect_returned();
    struct block *block = reuse(size);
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
    size += OVERHEAD;
    struct block *block = size < SMALLEST_KEPT ? allocate(size) : take_large(size);
    return block ? block + 1 : NULL;
}

void sidl_block_give(void *memory)
{
    if (!memory)
        return;
    struct block *block = (struct block *)memory - 1;
    if (block->size < SMALLEST_KEPT) {
        free(block->start);
        return;
    }
    block->aged = false;
    block->next = cache.returned;
    while (!atomic_compare_exchange_weak(&cache.returned, &block->next, block))
        continue;
}

void sidl_blocks_free(void)
{
    collect_returned();
    while (cache.idle)
        evict(cache.idle);
    sidl_timer_stop(&cache.timer);
}
