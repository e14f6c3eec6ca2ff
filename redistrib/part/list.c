/* Builds lists of indices, finding the ranges in them. */
#include "redistrib/part/list.h"

#include <stdlib.h>

/* Ranges shorter than this on average are copied faster index by index. */
enum { WORTHWHILE_RANGE = 32 };

void redist_span_widen(const struct redist_list *list, const struct redist_span *span,
                       struct redist_bounds *bounds)
{
    struct redist_bounds wider = *bounds;
    for (int64_t k = span->first; !span->block && k < span->first + span->count; k++)
        redist_widen(&wider, (struct redist_bounds){list->indices[k], list->indices[k]});
    if (span->block && span->count > 0) {
        const int64_t last = redist_span_index(list, span, span->count - 1);
        redist_widen(&wider,
                     (struct redist_bounds){redist_min(span->first, last), redist_max(span->first, last)});
    }
    *bounds = wider;
}

static bool push(struct redist_list *list, struct redist_span span)
{
    if (!redist_reserve(&list->spans, &list->span_capacity, list->span_count + 1, sizeof span))
        return false;
    span.position = list->length;
    list->spans[list->span_count++] = span;
    list->length += span.count;
    return true;
}

bool redist_list_add(struct redist_list *list, struct redist_span span)
{
    if (span.count == 0)
        return true;
    if (span.count <= span.block || span.period == span.block)
        span = redist_range(span.first, span.count, span.use);
    struct redist_span *last = list->span_count ? &list->spans[list->span_count - 1] : NULL;
    if (!last || last->use != span.use || !redist_is_range(last) || !redist_is_range(&span) ||
        last->first + last->count != span.first)
        return push(list, span);
    last->count += span.count;
    last->block = last->count;
    last->period = last->count;
    list->length += span.count;
    return true;
}

static bool add_verbatim(struct redist_list *list, const struct redist_indices *indices, enum redist_use use)
{
    size_t count = (size_t)indices->count;
    struct redist_span span = {.first = (int64_t)list->index_count, .count = indices->count, .use = use};
    if (!redist_reserve(&list->indices, &list->index_capacity, list->index_count + count, sizeof(int64_t)) ||
        !push(list, span))
        return false;
    redist_prepare_pages(list->indices + span.first, count * sizeof(int64_t));
    for (int64_t k = 0; k < span.count; k++)
        list->indices[span.first + k] = indices->first[k * indices->stride];
    list->index_count += count;
    return true;
}

/* The longest span that begins at index number `from`: a range, or if `strided` any even progression. */
static struct redist_span span_at(const struct redist_indices *indices, int64_t from, bool strided)
{
    const int64_t *at = indices->first + from * indices->stride;
    int64_t left = indices->count - from;
    struct redist_span span = {.first = *at, .count = 1, .block = 1, .period = 1};
    if (strided && left > 1 &&
        (__builtin_sub_overflow(at[indices->stride], *at, &span.period) || span.period == 0))
        return redist_range(*at, 1, REDIST_OWNED);
    for (int64_t step; span.count < left; span.count++, at += indices->stride)
        if (__builtin_sub_overflow(at[indices->stride], *at, &step) || step != span.period ||
            !redist_are_bounds(redist_min(span.first, at[indices->stride]),
                               redist_max(span.first, at[indices->stride])))
            break;
    return span;
}

static bool has_few_spans(const struct redist_indices *indices, bool strided)
{
    int64_t spans = 0;
    for (int64_t k = 0; k < indices->count; k += span_at(indices, k, strided).count) {
        spans++;
        /* Progressions can interleave, and then each must be intersected with each. */
        if (spans * (strided ? spans : WORTHWHILE_RANGE) > indices->count)
            return false;
    }
    return true;
}

bool redist_list_add_indices(struct redist_list *list, const struct redist_indices *indices)
{
    enum redist_use use = indices->ghosts ? REDIST_GHOST : REDIST_OWNED;
    bool strided = !has_few_spans(indices, false);
    if (strided && !has_few_spans(indices, true))
        return add_verbatim(list, indices, use);
    for (int64_t k = 0; k < indices->count;) {
        struct redist_span span = span_at(indices, k, strided);
        span.use = use;
        if (!redist_list_add(list, span))
            return false;
        k += span.count;
    }
    return true;
}

bool redist_list_add_from(struct redist_list *list, const struct redist_list *other,
                          const struct redist_span *span)
{
    if (span->block)
        return redist_list_add(list, *span);
    struct redist_indices indices = {
        .first = other->indices + span->first, .count = span->count, .stride = 1};
    return add_verbatim(list, &indices, span->use);
}

bool redist_list_borrow(struct redist_list *list, const struct redist_list *other,
                        const struct redist_span *span)
{
    if (span->block)
        return redist_list_add(list, *span);
    list->borrows = true;
    list->indices = other->indices;
    list->index_count = other->index_count;
    return push(list, *span);
}

bool redist_list_add_all(struct redist_list *list, const struct redist_list *other)
{
    for (size_t i = 0; i < other->span_count; i++)
        if (!redist_list_add_from(list, other, &other->spans[i]))
            return false;
    return true;
}

const struct redist_span *redist_list_span(const struct redist_list *list, int64_t position)
{
    const struct redist_span *spans = list->spans;
    return spans + redist_last_not_after(&spans->position, sizeof *spans, list->span_count, position);
}

int64_t redist_list_index(const struct redist_list *list, int64_t position)
{
    const struct redist_span *span = redist_list_span(list, position);
    return redist_span_index(list, span, position - span->position);
}

void redist_list_clear(struct redist_list *list)
{
    free(list->spans);
    if (!list->borrows)
        free(list->indices);
    *list = (struct redist_list){0};
}
