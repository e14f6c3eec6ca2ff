/* The pool of large blocks. It never holds much more than the most that was in use at once. */
#include "prmi/plan/pool.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <utlist.h>

#include "sidl/runtime/io/loop.h"

enum { LINE = 64, PAGE = 4096, LARGE = 128 * 1024, HUGE_PAGE = 2 * 1024 * 1024 };
static const double IDLE_SECONDS = 5;

/* Lies in the cache line before the user's memory. */
struct block {
    size_t mapped; /* 0 for a small block, from the heap */
    bool aged;     /* idle since before the last sweep */
    struct block *prev, *next;
};

static void sweep(struct sidl_timer *timer);

static struct {
    pthread_mutex_t mutex;
    struct block *idle; /* the most recently used first */
    size_t in_use;
    struct sidl_timer timer;
} pool = {.mutex = PTHREAD_MUTEX_INITIALIZER, .timer = {.fire = sweep}};

static void unmap(struct block *block)
{
    DL_DELETE(pool.idle, block);
    munmap(block, block->mapped);
}

static void sweep(struct sidl_timer *timer)
{
    pthread_mutex_lock(&pool.mutex);
    struct block *block = NULL;
    struct block *next = NULL;
    DL_FOREACH_SAFE (pool.idle, block, next) {
        if (block->aged)
            unmap(block);
        else
            block->aged = true;
    }
    if (pool.idle || pool.in_use)
        sidl_timer_start(timer, IDLE_SECONDS);
    pthread_mutex_unlock(&pool.mutex);
}

static struct block *reuse(size_t size)
{
    struct block *block = NULL;
    DL_FOREACH (pool.idle, block) {
        if (block->mapped >= size && block->mapped - size <= size / 2) {
            DL_DELETE(pool.idle, block);
            return block;
        }
    }
    return NULL;
}

static struct block *map(size_t size)
{
    for (size_t freed = 0; pool.idle && freed < size;) {
        freed += pool.idle->prev->mapped;
        unmap(pool.idle->prev);
    }
    /* The kernel aligns a mapping for huge pages if its size is a multiple of one. */
    const size_t unit = size >= 4 * (size_t)HUGE_PAGE ? HUGE_PAGE : PAGE;
    const size_t mapped = (size + unit - 1) / unit * unit;
    struct block *block = mmap(NULL, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED)
        return NULL;
    madvise(block, mapped, MADV_HUGEPAGE);
    block->mapped = mapped;
    return block;
}

void *prmi_pool_take(size_t size)
{
    if (size > SIZE_MAX / 2)
        return NULL;
    size = (size + 2 * (size_t)LINE - 1) / LINE * LINE;
    struct block *block = NULL;
    if (size < LARGE) {
        block = aligned_alloc(LINE, size);
        if (block)
            block->mapped = 0;
        return block ? (char *)block + LINE : NULL;
    }
    pthread_mutex_lock(&pool.mutex);
    block = reuse(size);
    if (!block)
        block = map(size);
    pool.in_use += block != NULL;
    pthread_mutex_unlock(&pool.mutex);
    if (!pool.timer.started)
        sidl_timer_start(&pool.timer, IDLE_SECONDS);
    return block ? (char *)block + LINE : NULL;
}

void prmi_pool_give(void *memory)
{
    if (!memory)
        return;
    struct block *block = (void *)((char *)memory - LINE);
    if (!block->mapped) {
        free(block);
        return;
    }
    pthread_mutex_lock(&pool.mutex);
    block->aged = false;
    DL_PREPEND(pool.idle, block);
    pool.in_use--;
    pthread_mutex_unlock(&pool.mutex);
}

void prmi_pool_empty(void)
{
    pthread_mutex_lock(&pool.mutex);
    while (pool.idle)
        unmap(pool.idle);
    pthread_mutex_unlock(&pool.mutex);
    sidl_timer_stop(&pool.timer);
}
