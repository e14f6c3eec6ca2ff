/* Resolves a rule to an axis, and sorts the axis for intersecting. */
#include "redistrib/layout/axis.h"

#include <stdlib.h>

enum {
    MOST_WRAPS = 1 << 16,
    /* Among this many spans, those this short are cheaper as loose indices. */
    MANY_SPANS = 64,
    SHORT_SPAN = 8
};

static struct redist_span deal(struct redist_bounds bounds, int64_t block,
                               const struct redist_placement *placement)
{
    int64_t extent = bounds.upper - bounds.lower + 1;
    int64_t blocks = extent ? (extent - 1) / block + 1 : 0;
    const struct redist_place place = placement->place;
    if (place.coordinate >= blocks)
        return redist_range(0, 0, REDIST_OWNED);
    int64_t further = (blocks - 1 - place.coordinate) / place.across;
    int64_t last_start = (place.coordinate + further * place.across) * block;
    return (struct redist_span){.first = bounds.lower + place.coordinate * block,
                                .count = further * block + redist_min(block, extent - last_start),
                                .block = block,
                                .period = further ? block * place.across : block};
}

/* The indices that follow from the bounds, or from the rank's own array. */
static struct redist_span share_of(const struct redist_placement *placement, struct redist_bounds bounds)
{
    int64_t extent = bounds.upper - bounds.lower + 1;
    if (placement->source == REDIST_BY_ARRAY)
        return redist_range(placement->before, placement->rule.size, REDIST_OWNED);
    switch (placement->rule.kind) {
    case REDIST_LISTED:
        return redist_range(0, 0, REDIST_OWNED);
    case REDIST_BLOCKS:
    case REDIST_RAGGED:
        return deal(bounds, redist_max(extent - 1, 0) / placement->place.across + 1, placement);
    case REDIST_CYCLIC:
        return deal(bounds, placement->rule.size, placement);
    case REDIST_LENGTH:
        return redist_range(bounds.lower + redist_min(placement->before, extent), placement->rule.size,
                            REDIST_OWNED);
    default:
        return redist_range(bounds.lower, extent, REDIST_OWNED);
    }
}

static bool add_halo(struct redist_list *list, int64_t first, int64_t count, struct redist_bounds bounds,
                     bool periodic)
{
    int64_t extent = bounds.upper - bounds.lower + 1;
    while (count > 0) {
        int64_t offset = first - bounds.lower;
        struct redist_span span;
        if (periodic || (offset >= 0 && offset < extent)) {
            offset = offset % extent + (offset % extent < 0 ? extent : 0);
            span = redist_range(bounds.lower + offset, redist_min(count, extent - offset), REDIST_HALO);
        } else {
            span = redist_range(first, offset < 0 ? redist_min(count, -offset) : count, REDIST_HOLE);
        }
        if (!redist_list_add(list, span))
            return false;
        first += span.count;
        count -= span.count;
    }
    return true;
}

static bool surround(struct redist_axis *axis, int32_t dim, struct redist_bounds bounds,
                     struct redist_error *error)
{
    struct redist_list *inner = &axis->list;
    const struct redist_span *owned = NULL;
    for (size_t i = 0; i < inner->span_count; i++) {
        if (inner->spans[i].use != REDIST_OWNED)
            continue;
        if (owned || !redist_is_range(&inner->spans[i]))
            return redist_refuse(
                error,
                "has a halo in dimension %d, where its indices are not one ascending range. Name "
                "the neighbours with addGhosts.",
                dim);
        owned = &inner->spans[i];
    }
    if (!owned || !redist_axis_is_within(axis, bounds))
        return true;
    if (axis->periodic &&
        ((int64_t)axis->below + axis->above) / (bounds.upper - bounds.lower + 1) > MOST_WRAPS)
        return redist_refuse(error, "has a halo that wraps more than %d times around dimension %d.",
                             MOST_WRAPS, dim);
    struct redist_list outer = {0};
    bool done = true;
    for (const struct redist_span *span = inner->spans; done && span < inner->spans + inner->span_count;
         span++)
        done = (span != owned ||
                add_halo(&outer, span->first - axis->below, axis->below, bounds, axis->periodic)) &&
               redist_list_borrow(&outer, inner, span) &&
               (span != owned ||
                add_halo(&outer, span->first + span->count, axis->above, bounds, axis->periodic));
    redist_list_clear(inner);
    axis->list = outer;
    return done || redist_no_memory(error);
}

static bool fill(struct redist_axis *axis, const struct redist_rule *rule, struct redist_span share,
                 int32_t dim, struct redist_bounds bounds, struct redist_error *error)
{
    const int64_t added = rule->added.length;
    axis->below = rule->below;
    axis->above = rule->above;
    axis->periodic = rule->periodic;
    if (share.count > REDIST_MAX_LENGTH - added - axis->below - axis->above)
        return redist_refuse(
            error,
            "overflows in dimension %d: it has %" PRIu64 " indices, and a local array can have %" PRId64
            ". Spread the array over more ranks or dimensions.",
            dim, (uint64_t)share.count + (uint64_t)(added + axis->below + axis->above), REDIST_MAX_LENGTH);
    bool has_room = redist_list_add(&axis->list, share);
    for (size_t i = 0; has_room && i < rule->added.span_count; i++)
        has_room = redist_list_borrow(&axis->list, &rule->added, &rule->added.spans[i]);
    if (!has_room)
        return redist_no_memory(error);
    for (size_t i = 0; i < axis->list.span_count; i++)
        redist_span_widen(&axis->list, &axis->list.spans[i], &axis->hull);
    return (!axis->below && !axis->above) || surround(axis, dim, bounds, error);
}

static struct redist_axis *create_empty(void)
{
    struct redist_axis *axis = malloc(sizeof *axis);
    if (axis)
        *axis = (struct redist_axis){1, .hull = REDIST_NO_BOUNDS};
    return axis;
}

struct redist_axis *redist_axis_create(const struct redist_placement *placement, int32_t dim,
                                       struct redist_bounds bounds, struct redist_error *error)
{
    struct redist_axis *axis = create_empty();
    if (!axis)
        redist_no_memory(error);
    else if (fill(axis, &placement->rule, share_of(placement, bounds), dim, bounds, error))
        return axis;
    redist_axis_release(axis);
    return NULL;
}

struct redist_axis *redist_axis_of_extent(struct redist_extent extent, int64_t length)
{
    struct redist_axis *axis = create_empty();
    if (axis && redist_list_add(&axis->list, redist_range(0, extent.position, REDIST_HOLE)) &&
        redist_list_add(&axis->list, redist_range(extent.first, extent.count, REDIST_OWNED)) &&
        redist_list_add(&axis->list, redist_range(0, length - extent.position - extent.count, REDIST_HOLE))) {
        axis->hull = (struct redist_bounds){extent.first, extent.first + extent.count - 1};
        return axis;
    }
    redist_axis_release(axis);
    return NULL;
}

void redist_axis_release(struct redist_axis *axis)
{
    if (!axis || --axis->references > 0)
        return;
    redist_list_clear(&axis->list);
    free(axis->slices);
    free(axis->loose);
    free(axis->loose_positions);
    free(axis);
}

bool redist_axis_is_range(const struct redist_axis *axis, int64_t *first)
{
    bool found = false;
    for (size_t i = 0; i < axis->list.span_count; i++) {
        const struct redist_span *span = &axis->list.spans[i];
        /* A halo continues the range that it surrounds, also where it wraps. */
        if (span->use == REDIST_HALO || span->use == REDIST_HOLE)
            continue;
        if (!redist_is_range(span) || (found && span->first - span->position != *first))
            return false;
        *first = span->first - span->position;
        found = true;
    }
    return found;
}

int64_t redist_axis_count(const struct redist_axis *axis, enum redist_role role)
{
    int64_t count = 0;
    for (size_t i = 0; i < axis->list.span_count; i++)
        count += redist_takes_part(&axis->list.spans[i], role) ? axis->list.spans[i].count : 0;
    return count;
}

static bool is_loose(const struct redist_list *list, const struct redist_span *span)
{
    return !span->block || (list->span_count > MANY_SPANS && span->count < SHORT_SPAN);
}

static struct redist_slice slice_of(const struct redist_span *span)
{
    int64_t end = redist_span_index(NULL, span, span->count - 1);
    if (span->period > 0)
        return (struct redist_slice){span->first, end, span->count, span->block, span->period, span->position,
                                     1,           0};
    int64_t block = span->period == -1 ? span->count : 1;
    return (struct redist_slice){end,
                                 span->first,
                                 span->count,
                                 block,
                                 redist_max(block, -span->period),
                                 span->position + span->count - 1,
                                 -1,
                                 0};
}

static int compare_slices(const void *left, const void *right)
{
    const struct redist_slice *a = left;
    const struct redist_slice *b = right;
    if (a->first != b->first)
        return a->first < b->first ? -1 : 1;
    return (a->position > b->position) - (a->position < b->position);
}

/* Sorts words that have a position in their low half, and in their high half 32 bits of the index's distance
 * from `lowest`. Wider distances take a second round. */
static bool sort_loose(struct redist_axis *axis, uint64_t *words, int64_t lowest, int bits)
{
    size_t count = axis->loose_count;
    if (!redist_sort(words, count, 32, 32 + (int)redist_min(bits, 32)))
        return false;
    for (size_t i = 0; bits > 32 && i < count; i++) {
        uint32_t position = (uint32_t)words[i];
        words[i] = (uint64_t)(redist_list_index(&axis->list, position) - lowest) >> 32 << 32 | position;
    }
    if (bits > 32 && !redist_sort(words, count, 32, bits))
        return false;
    for (size_t i = 0; i < count; i++) {
        int32_t position = (int32_t)(uint32_t)words[i];
        axis->loose_positions[i] = position;
        axis->loose[i] =
            bits > 32 ? redist_list_index(&axis->list, position) : lowest + (int64_t)(words[i] >> 32);
        axis->repeats |= i > 0 && axis->loose[i] == axis->loose[i - 1];
    }
    return true;
}

static bool index_loose(struct redist_axis *axis, enum redist_role role)
{
    const struct redist_list *list = &axis->list;
    axis->loose = malloc(axis->loose_count * sizeof *axis->loose);
    axis->loose_positions = malloc(axis->loose_count * sizeof *axis->loose_positions);
    if (!axis->loose || !axis->loose_positions)
        return false;
    struct redist_bounds hull = axis->hull;
    for (size_t i = 0; i < list->span_count; i++)
        if (list->spans[i].use == REDIST_HALO)
            redist_span_widen(list, &list->spans[i], &hull);
    const int64_t lowest = hull.lower;
    uint64_t *words = (uint64_t *)axis->loose;
    uint64_t *word = words;
    for (const struct redist_span *span = list->spans; span && span < list->spans + list->span_count; span++)
        if (redist_takes_part(span, role) && is_loose(list, span))
            for (int64_t k = 0; k < span->count; k++)
                *word++ = (uint64_t)(redist_span_index(list, span, k) - lowest) << 32 |
                          (uint64_t)(span->position + k);
    return sort_loose(axis, words, lowest, redist_bits((uint64_t)(hull.upper - lowest)));
}

bool redist_axis_index(struct redist_axis *axis, enum redist_role role)
{
    const struct redist_list *list = &axis->list;
    size_t capacity = 0;
    if (axis->is_indexed)
        return true;
    axis->is_indexed = true;
    for (size_t i = 0; i < list->span_count; i++) {
        const struct redist_span *span = &list->spans[i];
        if (!redist_takes_part(span, role))
            continue;
        if (is_loose(list, span))
            axis->loose_count += (size_t)span->count;
        else if (redist_reserve(&axis->slices, &capacity, axis->slice_count + 1, sizeof *axis->slices))
            axis->slices[axis->slice_count++] = slice_of(span);
        else
            return false;
    }
    if (axis->slice_count > 1)
        qsort(axis->slices, axis->slice_count, sizeof *axis->slices, compare_slices);
    for (size_t i = 0; i < axis->slice_count; i++)
        axis->slices[i].reach = redist_max(axis->slices[i].last, i ? axis->slices[i - 1].reach : INT64_MIN);
    return axis->loose_count == 0 || index_loose(axis, role);
}
