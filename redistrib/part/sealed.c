/* Hashes a part, and outlines its indices. */
#include "redistrib/part/sealed.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum { SAMPLES = 33, ENTRIES_FOR_A_BOX = 16 };

void redist_mix(uint64_t *hash, const void *bytes, size_t size)
{
    *hash = XXH3_64bits_withSeed(bytes, size, *hash);
}

static void mix_rule(uint64_t *hash, const struct redist_rule *rule)
{
    const int64_t fields[] = {rule->kind,  rule->flaw,  rule->size, rule->lower,    rule->upper,
                              rule->below, rule->above, rule->grid, rule->periodic, rule->has_bounds};
    redist_mix(hash, fields, sizeof fields);
    for (size_t i = 0; i < rule->added.span_count; i++) {
        const struct redist_span *span = &rule->added.spans[i];
        const int64_t numbers[] = {span->first, span->count, span->block, span->period, span->use};
        redist_mix(hash, numbers, sizeof numbers);
    }
    redist_mix(hash, rule->added.indices, rule->added.index_count * sizeof *rule->added.indices);
}

static void mix_table(uint64_t *hash, const struct redist_table *table, int32_t from)
{
    const int64_t place[] = {table ? from : -1, table ? table->fastest : 0};
    redist_mix(hash, place, sizeof place);
    if (!table)
        return;
    redist_mix(hash, table->length, (size_t)table->dims * sizeof *table->length);
    if (table->cells)
        redist_mix(hash, table->cells, (size_t)table->count * sizeof *table->cells);
    else
        redist_mix(hash, table->mask, (size_t)table->count);
}

static uint64_t hash_of(const struct redist_part *part)
{
    const struct redist_weights *weights = &part->weights;
    const int64_t fields[] = {part->combination,    part->gaps,         part->boxes.dims,
                              part->weighted.first, part->weighted.end, weights->renormalizes};
    uint64_t hash = weights->links ? weights->links->hash : 0;
    redist_mix(&hash, fields, sizeof fields);
    redist_mix(&hash, &part->fill, sizeof part->fill);
    redist_mix(&hash, &weights->source, sizeof weights->source);
    redist_mix(&hash, &weights->target, sizeof weights->target);
    for (int32_t dim = 0; dim < REDIST_MAX_DIMS; dim++)
        mix_rule(&hash, &part->rules[dim]);
    redist_mix(&hash, part->boxes.extents,
               part->boxes.count * (size_t)part->boxes.dims * sizeof *part->boxes.extents);
    mix_table(&hash, part->cells, part->cells_from);
    mix_table(&hash, part->mask, part->mask_from);
    return hash;
}

static int compare_numbers(const void *left, const void *right)
{
    const int64_t a = *(const int64_t *)left;
    const int64_t b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

/* The median distance between samples, times their number. It is at least `length`. */
static int64_t spread_of(int64_t samples[], size_t count, int64_t length)
{
    if (count < 2)
        return length;
    qsort(samples, count, sizeof *samples, compare_numbers);
    for (size_t i = 0; i + 1 < count; i++)
        if (__builtin_sub_overflow(samples[i + 1], samples[i], &samples[i]))
            samples[i] = INT64_MAX;
    qsort(samples, count - 1, sizeof *samples, compare_numbers);
    return redist_max(redist_min(samples[(count - 2) / 2], REDIST_MAX_INDEX / SAMPLES) * (int64_t)count,
                      length);
}

static void outline_list(struct redist_outline *outline, const struct redist_list *list)
{
    int64_t samples[SAMPLES];
    const int64_t count = redist_min(list->length, SAMPLES);
    for (size_t i = 0; i < list->span_count; i++)
        if (list->spans[i].use == REDIST_OWNED)
            redist_span_widen(list, &list->spans[i], &outline->hull);
    for (int64_t i = 0; i < count; i++)
        samples[i] = redist_list_index(list, list->length / count * i);
    outline->spread = spread_of(samples, (size_t)count, list->length);
    outline->entries = (int64_t)(list->span_count + list->index_count);
}

static void outline_boxes(struct redist_outline *outline, const struct redist_boxes *boxes, int32_t dim)
{
    int64_t total = 0;
    for (size_t i = 0; i < boxes->count; i++) {
        const struct redist_extent *extent = &boxes->extents[i * (size_t)boxes->dims + (size_t)dim];
        redist_widen(&outline->hull,
                     (struct redist_bounds){extent->first, extent->first + extent->count - 1});
        outline->reach = redist_max(outline->reach, extent->position + extent->count);
        total += extent->count;
    }
    outline->spread = boxes->count ? total / (int64_t)boxes->count : 0;
}

/* Where cells of several dimensions lie depends on bounds that may not be known yet. */
static void outline_cells(struct redist_outline *outline, const struct redist_table *cells, int32_t dim)
{
    int64_t samples[SAMPLES];
    size_t count = 0;
    const int64_t tries = cells->dims == 1 ? redist_min(cells->count, SAMPLES) : 0;
    for (int64_t i = 0; i < tries; i++)
        if (cells->cells[cells->count / tries * i] >= 0)
            samples[count++] = cells->cells[cells->count / tries * i];
    outline->spread = spread_of(samples, count, cells->length[dim]);
}

static bool adds_to_layout(const struct redist_part *part)
{
    return part->mask || part->gaps || part->weights.links;
}

bool redist_part_has_indices(const struct redist_part *part)
{
    for (const struct redist_rule *rule = part->rules; rule < part->rules + REDIST_MAX_DIMS; rule++)
        if (rule->kind != REDIST_UNSET || rule->below || rule->above)
            return true;
    return part->boxes.dims || part->cells;
}

bool redist_part_is_blank(const struct redist_part *part)
{
    for (const struct redist_rule *rule = part->rules; rule < part->rules + REDIST_MAX_DIMS; rule++)
        if (rule->has_bounds || rule->grid)
            return false;
    return !redist_part_has_indices(part) && !adds_to_layout(part) && part->combination == REDIST_REFUSE;
}

/* Beside ranks that have indices, one without any holds nothing, whatever else it must say. But nobody who
 * states bounds means that no rank is to get anything. */
bool redist_callee_has_rules(bool any_has_indices, bool all_are_blank)
{
    return any_has_indices || all_are_blank;
}

struct redist_sealed redist_seal(struct redist_part *part)
{
    struct redist_sealed sealed = {.part = part, .hash = hash_of(part)};
    sealed.has_rules = redist_part_has_indices(part) || !adds_to_layout(part);
    for (int32_t dim = 0; dim < REDIST_MAX_DIMS; dim++) {
        struct redist_outline *outline = &sealed.outlines[dim];
        outline->hull = REDIST_NO_BOUNDS;
        if (dim < part->boxes.dims)
            outline_boxes(outline, &part->boxes, dim);
        else if (redist_among(redist_table_dims(part->cells, part->cells_from), dim))
            outline_cells(outline, part->cells, dim - part->cells_from);
        else
            outline_list(outline, &part->rules[dim].added);
    }
    return sealed;
}

int64_t redist_part_bulk(const struct redist_part *part)
{
    int64_t bulk = (int64_t)part->boxes.count * ENTRIES_FOR_A_BOX + (part->cells ? part->cells->count : 0) +
                   (part->mask ? part->mask->count : 0) +
                   (part->weights.links ? (int64_t)part->weights.links->count : 0);
    for (int32_t dim = 0; dim < REDIST_MAX_DIMS; dim++)
        bulk += (int64_t)(part->rules[dim].added.span_count + part->rules[dim].added.index_count);
    return bulk;
}
