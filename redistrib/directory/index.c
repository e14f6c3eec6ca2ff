/* Halves the boxes again and again, along the dimension in which they lie furthest apart for their size. */
#include "redistrib/directory/index.h"

#include <stdlib.h>
#include <string.h>

enum { LEAF = 4 };

static const struct redist_bounds *box_at(const struct redist_index *index, size_t place)
{
    return &index->boxes[index->order[place] * (size_t)index->dims];
}

bool redist_index_add(struct redist_index *index, const struct redist_bounds box[])
{
    const size_t dims = (size_t)index->dims;
    if (index->count == UINT32_MAX ||
        !redist_reserve(&index->boxes, &index->capacity, (index->count + 1) * dims, sizeof *box))
        return false;
    memcpy(&index->boxes[index->count++ * dims], box, dims * sizeof *box);
    return true;
}

struct sorting {
    const struct redist_index *index;
    int32_t dim;
};

static int compare_boxes(const void *left, const void *right, void *context)
{
    const struct sorting *sorting = context;
    const struct redist_bounds *along = sorting->index->boxes + sorting->dim;
    const int64_t a = along[*(const uint32_t *)left * (size_t)sorting->index->dims].lower;
    const int64_t b = along[*(const uint32_t *)right * (size_t)sorting->index->dims].lower;
    return (a > b) - (a < b);
}

static void build(struct redist_index *index, size_t node, size_t from, size_t end)
{
    struct sorting sorting = {index, 0};
    double widest = 0;
    for (int32_t dim = 0; dim < index->dims; dim++) {
        struct redist_bounds *hull = &index->hulls[node * (size_t)index->dims + (size_t)dim];
        double lengths = 0;
        *hull = REDIST_NO_BOUNDS;
        for (size_t place = from; place < end; place++) {
            const struct redist_bounds bounds = box_at(index, place)[dim];
            redist_widen(hull, bounds);
            lengths += (double)bounds.upper - (double)bounds.lower + 1;
        }
        const double width = ((double)hull->upper - (double)hull->lower + 1) / lengths;
        sorting.dim = width > widest ? dim : sorting.dim;
        widest = width > widest ? width : widest;
    }
    if (end - from <= LEAF)
        return;
    qsort_r(index->order + from, end - from, sizeof *index->order, compare_boxes, &sorting);
    build(index, 2 * node, from, from + (end - from) / 2);
    build(index, 2 * node + 1, from + (end - from) / 2, end);
}

bool redist_index_build(struct redist_index *index)
{
    if (index->count == 0)
        return true;
    const size_t nodes = (size_t)2 << redist_bits((index->count - 1) / LEAF);
    index->order = malloc(index->count * sizeof *index->order);
    index->hulls = malloc(nodes * (size_t)index->dims * sizeof *index->hulls);
    if (!index->order || !index->hulls)
        return false;
    for (size_t i = 0; i < index->count; i++)
        index->order[i] = (uint32_t)i;
    build(index, 1, 0, index->count);
    return true;
}

struct search {
    const struct redist_index *index;
    const struct redist_bounds *box;
    struct redist_dims dims;
    struct redist_found *found;
};

static inline bool meets(const struct search *search, const struct redist_bounds other[])
{
    for (int32_t dim = search->dims.first; dim < search->dims.end; dim++)
        if (other[dim].upper < search->box[dim].lower || other[dim].lower > search->box[dim].upper)
            return false;
    return true;
}

static bool find_below(const struct search *search, size_t node, size_t from, size_t end)
{
    const struct redist_index *index = search->index;
    struct redist_found *found = search->found;
    if (end - from > LEAF)
        return !meets(search, &index->hulls[node * (size_t)index->dims]) ||
               (find_below(search, 2 * node, from, from + (end - from) / 2) &&
                find_below(search, 2 * node + 1, from + (end - from) / 2, end));
    if (found->count + LEAF > found->capacity &&
        !redist_reserve(&found->numbers, &found->capacity, found->count + LEAF, sizeof *found->numbers))
        return false;
    for (size_t place = from; place < end; place++)
        if (meets(search, box_at(index, place)))
            found->numbers[found->count++] = index->order[place];
    return true;
}

bool redist_index_find(const struct redist_index *index, const struct redist_bounds box[],
                       struct redist_dims dims, struct redist_found *found)
{
    found->count = 0;
    return find_below(&(struct search){index, box, dims, found}, 1, 0, index->count);
}

void redist_index_clear(struct redist_index *index)
{
    free(index->boxes);
    free(index->order);
    free(index->hulls);
    *index = (struct redist_index){0};
}
