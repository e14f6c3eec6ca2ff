/* Adds to a part what spans several dimensions: boxes, cells and a mask. */
#include <stdlib.h>
#include <string.h>

#include "redistrib/part/rule.h"

bool redist_boxes_add(struct redist_boxes *boxes, const struct redist_extent extents[], size_t count)
{
    const size_t dims = (size_t)boxes->dims;
    if (!redist_reserve(&boxes->extents, &boxes->capacity, (boxes->count + count) * dims, sizeof *extents))
        return false;
    if (count * dims > 0)
        memcpy(boxes->extents + boxes->count * dims, extents, count * dims * sizeof *extents);
    boxes->count += count;
    return true;
}

bool redist_part_add_box(struct redist_part *part, int32_t dims, const int64_t lower[], const int64_t upper[],
                         const int64_t at[], struct redist_error *error)
{
    if (part->cells)
        return redist_refuse(error, "a part has boxes or cells, not both.");
    if (part->boxes.dims && dims != part->boxes.dims)
        return redist_refuse(error, "this box has %d dimensions, and the earlier ones have %d.", dims,
                             part->boxes.dims);
    struct redist_extent box[REDIST_MAX_DIMS];
    bool is_empty = false;
    for (int32_t dim = 0; dim < dims; dim++) {
        if (!redist_are_bounds(lower[dim], upper[dim]))
            return redist_refuse(
                error, "the box's bounds %" PRId64 "..%" PRId64 " in dimension %d are reversed, or overflow.",
                lower[dim], upper[dim], dim);
        box[dim] = (struct redist_extent){lower[dim], upper[dim] - lower[dim] + 1, at[dim]};
        if (at[dim] < 0 || box[dim].count > REDIST_MAX_LENGTH - at[dim])
            return redist_refuse(error,
                                 "a box of length %" PRId64 " cannot lie at position %" PRId64
                                 " of dimension %d. Positions count from 0, and an array has at most %" PRId64
                                 ".",
                                 box[dim].count, at[dim], dim, REDIST_MAX_LENGTH);
        is_empty |= box[dim].count == 0;
    }
    part->boxes.dims = dims;
    return is_empty || redist_boxes_add(&part->boxes, box, 1) || redist_no_memory(error);
}

struct redist_table *redist_table_retain(struct redist_table *table)
{
    if (table)
        table->references++;
    return table;
}

void redist_table_release(struct redist_table *table)
{
    if (!table || --table->references > 0)
        return;
    free(table->cells);
    free(table->mask);
    free(table);
}

static void copy_row(struct redist_table *table, const struct redist_entries *entries, int64_t offset,
                     int64_t to)
{
    int64_t highest = table->highest;
    for (int64_t k = 0; k < table->length[0]; k++, offset += entries->stride[0]) {
        const int64_t entry = entries->size == sizeof(int32_t) ? ((const int32_t *)entries->first)[offset]
                                                               : ((const int64_t *)entries->first)[offset];
        highest = redist_max(highest, entry);
        if (table->cells)
            table->cells[to + k] = redist_max(entry, -1);
        else
            table->mask[to + k] = entry != 0;
    }
    table->highest = highest;
}

static void copy_entries(struct redist_table *table, const struct redist_entries *entries)
{
    for (int64_t to = 0; to < table->count; to += table->length[0]) {
        int64_t offset = 0;
        int64_t rest = to / table->length[0];
        for (int32_t dim = 1; dim < table->dims; rest /= table->length[dim++])
            offset += rest % table->length[dim] * entries->stride[dim];
        copy_row(table, entries, offset, to);
    }
}

static struct redist_table *make_table(int32_t dim, const struct redist_entries *entries, bool is_mask,
                                       struct redist_error *error)
{
    const char *name = is_mask ? "the mask" : "the array of cells";
    if (!redist_check_dimension(dim, error))
        return NULL;
    const int64_t count = redist_volume(entries->length, (struct redist_dims){0, entries->dims});
    if (entries->dims > REDIST_MAX_DIMS - dim || count > REDIST_MAX_LENGTH) {
        redist_say(error, "%s, of %s from dimension %d, fits no local array.", name,
                   redist_join(entries->length, entries->dims, " x ").text, dim);
        return NULL;
    }
    struct redist_table *table = malloc(sizeof *table);
    void *memory = redist_allocate((size_t)count, is_mask ? sizeof *table->mask : sizeof *table->cells);
    if (!table || !memory) {
        free(table);
        free(memory);
        redist_no_memory(error);
        return NULL;
    }
    *table = (struct redist_table){1,
                                   entries->dims,
                                   .count = count,
                                   .cells = is_mask ? NULL : memory,
                                   .mask = is_mask ? memory : NULL,
                                   .highest = -1};
    for (int32_t each = 0; each < entries->dims; each++) {
        table->length[each] = entries->length[each];
        if (table->length[each] > 1 &&
            (table->length[table->fastest] <= 1 ||
             llabs(entries->stride[each]) < llabs(entries->stride[table->fastest])))
            table->fastest = each;
    }
    copy_entries(table, entries);
    return table;
}

bool redist_part_set_cells(struct redist_part *part, int32_t dim, const struct redist_entries *cells,
                           struct redist_error *error)
{
    if (part->boxes.dims)
        return redist_refuse(error, "a part has boxes or cells, not both.");
    struct redist_table *table = make_table(dim, cells, false, error);
    if (!table)
        return false;
    for (int32_t each = dim; each < dim + table->dims; each++)
        redist_part_set(part, each, REDIST_UNSET, 0, error);
    redist_table_release(part->cells);
    part->cells = table;
    part->cells_from = dim;
    return true;
}

bool redist_part_set_mask(struct redist_part *part, int32_t dim, const struct redist_entries *mask,
                          struct redist_error *error)
{
    struct redist_table *table = make_table(dim, mask, true, error);
    if (!table)
        return false;
    redist_table_release(part->mask);
    part->mask = table;
    part->mask_from = dim;
    return true;
}
