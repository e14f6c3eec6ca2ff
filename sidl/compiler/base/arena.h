/* The compiler's memory: one arena for a run, with growing lists and hash tables that live in it.
 * Nothing here fails: when memory runs out, out_of_memory ends the work. */
#ifndef SIDL_COMPILER_BASE_ARENA_H
#define SIDL_COMPILER_BASE_ARENA_H

#include <stdbool.h>
#include <stddef.h>

/* Starts zeroed. */
struct arena {
    struct arena_block *blocks;
    char *next;
    size_t left;
};

/* All of these give memory that lasts until arena_free. arena_alloc zeroes it. */
void *arena_alloc(struct arena *arena, size_t size) __attribute__((returns_nonnull));
char *arena_copy(struct arena *arena, const char *text, size_t length) __attribute__((returns_nonnull));
char *arena_format(struct arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3), returns_nonnull));
void arena_free(struct arena *arena);

/* Ends the thread's try_with_memory. Outside of one, it says so and exits. */
_Noreturn void out_of_memory(void);

/* Runs `work(context)`; false if memory ran out in it. What it then had outside of arenas is lost. */
bool try_with_memory(void (*work)(void *context), void *context);

/* A list of pointers to `type`. Starts zeroed. */
#define LIST_OF(type)                                                                                        \
    struct {                                                                                                 \
        type **items;                                                                                        \
        size_t count;                                                                                        \
    }

#define LIST_ADD(arena, list, item)                                                                          \
    do {                                                                                                     \
        (list).items = (__typeof__((list).items))list_make_room(arena, (void *)(list).items, (list).count);  \
        (list).items[(list).count++] = (item);                                                               \
    } while (0)

typedef LIST_OF(const char) string_list;

/* Declares `item` and runs the next statement for each member of the list. `break` and `continue` work. */
#define FOR_EACH(item, list)                                                                                 \
    for (__typeof__(**(list).items) *item = NULL, **item##_at = (list).items;                                \
         (list).count && item##_at != (list).items + (list).count && (item = *item##_at, true); item##_at++)

void *list_make_room(struct arena *arena, void *items, size_t count) __attribute__((returns_nonnull));

/* Maps names to pointers. Starts zeroed. Keys are not copied. */
struct table {
    struct table_entry *entries;
    bool ignores_case; /* set before the first table_add */
};

void *table_find(const struct table *table, const char *key);

/* Adds the key and returns NULL, or leaves the table alone and returns the value that the key has. */
void *table_add(struct arena *arena, struct table *table, const char *key, const void *value);

#endif
