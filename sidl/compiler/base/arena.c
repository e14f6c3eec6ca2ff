/* The compiler's arena, lists and tables. */
#include "sidl/compiler/base/arena.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Tables live in the arena, and may ignore case. These name the parameters of the functions that use them. */
#define uthash_malloc(size) arena_alloc(arena, size)
#define uthash_free(pointer, size) ((void)0)
#define HASH_FUNCTION(key, length, hash) ((hash) = hash_name(key, length, table->ignores_case))
#define HASH_KEYCMP(a, b, length) (table->ignores_case ? strncasecmp(a, b, length) : memcmp(a, b, length))
#include <uthash.h>

enum { BLOCK_SIZE = 64 * 1024, ALIGNMENT = _Alignof(max_align_t), FIRST_CAPACITY = 2 };

struct arena_block {
    struct arena_block *next;
    max_align_t data[];
};

struct table_entry {
    const void *value;
    UT_hash_handle hh;
};

static _Thread_local jmp_buf *way_out;

bool try_with_memory(void (*work)(void *context), void *context)
{
    jmp_buf here;
    if (setjmp(here)) {
        way_out = NULL;
        return false;
    }
    way_out = &here;
    work(context);
    way_out = NULL;
    return true;
}

void out_of_memory(void)
{
    if (way_out)
        longjmp(*way_out, 1);
    fputs("sidlc: error: out of memory\n", stderr);
    exit(EXIT_FAILURE);
}

static char *add_block(struct arena *arena, size_t size)
{
    struct arena_block *block = calloc(1, sizeof *block + size);
    if (!block)
        out_of_memory();
    block->next = arena->blocks;
    arena->blocks = block;
    return (char *)block->data;
}

void *arena_alloc(struct arena *arena, size_t size)
{
    size = size ? (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT : ALIGNMENT;
    if (size > BLOCK_SIZE / 4)
        return add_block(arena, size);
    if (size > arena->left) {
        arena->next = add_block(arena, BLOCK_SIZE);
        arena->left = BLOCK_SIZE;
    }
    char *memory = arena->next;
    arena->next += size;
    arena->left -= size;
    return memory;
}

char *arena_copy(struct arena *arena, const char *text, size_t length)
{
    char *copy = arena_alloc(arena, length + 1);
    if (length)
        memcpy(copy, text, length);
    return copy;
}

char *arena_format(struct arena *arena, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        out_of_memory();
    char *copy = arena_copy(arena, text, (size_t)length);
    free(text);
    return copy;
}

void arena_free(struct arena *arena)
{
    while (arena->blocks) {
        struct arena_block *block = arena->blocks;
        arena->blocks = block->next;
        free(block);
    }
    *arena = (struct arena){0};
}

/* A list's capacity is not stored: it is its count, rounded up to a power of two. */
void *list_make_room(struct arena *arena, void *items, size_t count)
{
    if (count == 0)
        return arena_alloc(arena, FIRST_CAPACITY * sizeof(void *));
    if (count < FIRST_CAPACITY || (count & (count - 1)) != 0)
        return items;
    return memcpy(arena_alloc(arena, 2 * count * sizeof(void *)), items, count * sizeof(void *));
}

/* FNV-1a, with the high bits folded into the low ones that choose a bucket. */
static unsigned hash_name(const char *name, size_t length, bool ignores_case)
{
    unsigned case_bit = ignores_case ? 'a' - 'A' : 0;
    unsigned hash = 2166136261U;
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ ((unsigned char)name[i] | case_bit)) * 16777619U;
    return hash ^ (hash >> 15);
}

void *table_find(const struct table *table, const char *key)
{
    struct table_entry *entry;
    size_t length = strlen(key);
    HASH_FIND(hh, table->entries, key, length, entry);
    return entry ? (void *)entry->value : NULL;
}

void *table_add(struct arena *arena, struct table *table, const char *key, const void *value)
{
    void *present = table_find(table, key);
    if (present)
        return present;
    struct table_entry *entry = arena_alloc(arena, sizeof *entry);
    size_t length = strlen(key);
    entry->value = value;
    HASH_ADD_KEYPTR(hh, table->entries, key, length, entry);
    return NULL;
}
