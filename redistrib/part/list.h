/* A list of global indices, in the order of a local array, kept as a few spans where it is regular. */
#ifndef REDISTRIB_PART_LIST_H
#define REDISTRIB_PART_LIST_H

#include "redistrib/part/support.h"

enum redist_use {
    REDIST_OWNED,
    REDIST_GHOST,
    REDIST_HALO,
    REDIST_HOLE /* a halo outside the bounds */
};

/* `count` indices from `first`, in blocks of consecutive ones that begin `period` apart. A plain range is one
 * block. Only blocks of one index may descend. With `block` 0, they stand in the list's `indices`, from
 * number `first`. */
struct redist_span {
    int64_t first, count, block, period;
    int64_t position; /* of the first in the list */
    enum redist_use use;
};

struct redist_list {
    struct redist_span *spans;
    int64_t *indices;
    size_t span_count, span_capacity, index_count, index_capacity;
    int64_t length;
    bool borrows; /* its indices are another list's */
};

static inline struct redist_span redist_range(int64_t first, int64_t count, enum redist_use use)
{
    return (struct redist_span){.first = first, .count = count, .block = count, .period = count, .use = use};
}

static inline bool redist_is_range(const struct redist_span *span)
{
    return span->block == span->count;
}

static inline int64_t redist_span_index(const struct redist_list *list, const struct redist_span *span,
                                        int64_t k)
{
    if (!span->block)
        return list->indices[span->first + k];
    return span->first + k / span->block * span->period + k % span->block;
}

/* Widens the bounds to take in the span's indices. */
void redist_span_widen(const struct redist_list *list, const struct redist_span *span,
                       struct redist_bounds *bounds);

/* These append, and are false if memory ran out. The caller keeps the length from overflowing. */
bool redist_list_add(struct redist_list *list, struct redist_span span);
bool redist_list_add_indices(struct redist_list *list, const struct redist_indices *indices);
/* Appends a span of another list. */
bool redist_list_add_from(struct redist_list *list, const struct redist_list *other,
                          const struct redist_span *span);
/* The same without copying indices. All that the list has must be of one other, which outlasts it. */
bool redist_list_borrow(struct redist_list *list, const struct redist_list *other,
                        const struct redist_span *span);
bool redist_list_add_all(struct redist_list *list, const struct redist_list *other);

const struct redist_span *redist_list_span(const struct redist_list *list, int64_t position);
int64_t redist_list_index(const struct redist_list *list, int64_t position);
void redist_list_clear(struct redist_list *list);

#endif
