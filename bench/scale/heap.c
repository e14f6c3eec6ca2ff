/* Stands in front of glibc's allocator, and charges the running node with what it takes. */
#include <malloc.h>
#include <sys/param.h>

#include "bench/scale/network.h"

/* A sanitizer has an allocator of its own. */
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)

void *glibc_malloc(size_t size) __asm__("__libc_malloc");
void *glibc_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *glibc_realloc(void *memory, size_t size) __asm__("__libc_realloc");
void glibc_free(void *memory) __asm__("__libc_free");

static void *charge(void *memory, int64_t sign)
{
    if (network_running == NETWORK_NOBODY)
        return memory;
    struct node *node = &nodes[network_running];
    node->held += sign * (int64_t)malloc_usable_size(memory);
    node->most_held = MAX(node->most_held, node->held);
    return memory;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved */
void *malloc(size_t size)
{
    return charge(glibc_malloc(size), 1);
}

void *calloc(size_t count, size_t size)
{
    return charge(glibc_calloc(count, size), 1);
}

void *realloc(void *memory, size_t size)
{
    return charge(glibc_realloc(charge(memory, -1), size), 1);
}

void free(void *memory)
{
    glibc_free(charge(memory, -1));
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

#endif
