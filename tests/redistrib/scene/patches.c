/* Cuts some dimensions into patches, deals them to ranks, and says a rank's share by boxes or by cells. */
#include <stdlib.h>

#include "tests/redistrib/scene/drawing.h"
#include "tests/support/require.h"

/* By the numbers of the indices in use. */
struct patch {
    struct redist_extent along[SCENE_DIMS];
};

struct cutting {
    struct drawing *drawing;
    struct redist_dims cut; /* in the other dimensions all patches agree */
    bool is_spoilt, grows;
    struct patch *own;
    size_t count, capacity;
};

static struct redist_error error;

/* As by a halo, which a sparse dimension has no indices for. */
static void grow(const struct cutting *cutting, struct patch *patch)
{
    for (int32_t dim = cutting->cut.first; dim < cutting->cut.end; dim++) {
        const struct scale *scale = &cutting->drawing->side->scales[dim];
        struct redist_extent *extent = &patch->along[dim];
        if (scale_is_sparse(scale))
            continue;
        const int64_t end = redist_min(extent->first + extent->count + 1, scale->count);
        extent->first = redist_max(extent->first - 1, 0);
        extent->count = end - extent->first;
    }
}

static void deal(struct cutting *cutting, struct patch patch)
{
    struct drawing *drawing = cutting->drawing;
    const bool is_odd = cutting->is_spoilt && random_one_in(&drawing->shared, 6);
    if (random_between(&drawing->shared, 0, drawing->across - 1) != drawing->coordinate)
        return;
    if (is_odd && drawing->scene->is_stated && !cutting->grows)
        return;
    if (is_odd || has_repeats(drawing))
        grow(cutting, &patch);
    REQUIRE(redist_reserve(&cutting->own, &cutting->capacity, cutting->count + 1, sizeof patch));
    cutting->own[cutting->count++] = patch;
}

/* Into about that many, and wherever a run of indices ends. */
static void cut(struct cutting *cutting, struct patch patch, int64_t pieces)
{
    struct random *shared = &cutting->drawing->shared;
    int32_t along = -1;
    int64_t length = 0;
    for (int32_t dim = cutting->cut.first; dim < cutting->cut.end && !length; dim++) {
        const struct scale *scale = &cutting->drawing->side->scales[dim];
        const int64_t runs = (patch.along[dim].count + patch.along[dim].first % scale->run - 1) / scale->run;
        along = dim;
        length = scale_is_sparse(scale) && runs > 0 ? (runs + 1) / 2 * scale->run : 0;
    }
    if (!length && pieces > 1 && along >= 0) {
        along = (int32_t)random_between(shared, cutting->cut.first, cutting->cut.end - 1);
        length = patch.along[along].count > 1 ? random_between(shared, 1, patch.along[along].count - 1) : 0;
    }
    if (!length) {
        deal(cutting, patch);
        return;
    }
    struct patch rest = patch;
    patch.along[along].count = length;
    rest.along[along].first += length;
    rest.along[along].count -= length;
    cut(cutting, patch, pieces / 2);
    cut(cutting, rest, pieces - pieces / 2);
}

/* One behind another in one dimension, and perhaps with padding. */
static void place(struct cutting *cutting)
{
    const struct drawing *drawing = cutting->drawing;
    const struct redist_dims dims = drawing->dims;
    int64_t *lengths = drawing->holder->shape.length;
    const int64_t padding = random_between(drawing->own, 0, 1);
    const int64_t stacked = redist_has_dims(cutting->cut)
                                ? random_between(drawing->own, cutting->cut.first, cutting->cut.end - 1)
                                : -1;
    random_shuffle(drawing->own, cutting->own, cutting->count, sizeof *cutting->own);
    for (struct patch *patch = cutting->own; patch && patch < cutting->own + cutting->count; patch++) {
        for (int32_t dim = dims.first; dim < dims.end; dim++) {
            struct redist_extent *extent = &patch->along[dim];
            extent->position =
                (dim == stacked ? lengths[dim] : 0) +
                (redist_among(cutting->cut, dim) ? random_between(drawing->own, 0, padding) : padding);
            lengths[dim] = redist_max(lengths[dim], extent->position + extent->count);
        }
    }
    for (int32_t dim = dims.first; dim < dims.end && drawing->side->has_arrays; dim++)
        lengths[dim] += random_between(drawing->own, 0, padding);
}

static void paint(const struct drawing *drawing, const struct patch *patch, struct element elements[])
{
    const struct redist_dims dims = drawing->dims;
    const int64_t mirrored =
        drawing->manner == BY_CELLS ? random_between(drawing->own, 0, 2 * SCENE_DIMS) : -1;
    int64_t counts[SCENE_DIMS];
    for (int32_t dim = dims.first; dim < dims.end; dim++)
        counts[dim] = patch->along[dim].count;
    for (int64_t k = redist_volume(counts, dims); k-- > 0;) {
        int64_t address = 0, position = 0, stride = 1, rest = k;
        for (int32_t dim = dims.first; dim < dims.end; rest /= counts[dim++]) {
            const struct scale *scale = &drawing->side->scales[dim];
            const int64_t at = rest % counts[dim];
            address += scale->pitch * scale_offset(scale, patch->along[dim].first +
                                                              (dim == mirrored ? counts[dim] - 1 - at : at));
            position += stride * (patch->along[dim].position + at);
            stride *= drawing->holder->shape.length[dim];
        }
        elements[position].address = address;
    }
}

static void say_boxes(const struct cutting *cutting)
{
    const struct drawing *drawing = cutting->drawing;
    int64_t lower[SCENE_DIMS] = {0}, upper[SCENE_DIMS] = {-1}, at[SCENE_DIMS] = {0};
    if (drawing->is_first || random_one_in(drawing->own, 4))
        REQUIRE(redist_part_add_box(part_of(drawing->holder), drawing->dims.end, lower, upper, at, &error));
    for (size_t i = 0; i < cutting->count; i++) {
        for (int32_t dim = 0; dim < drawing->dims.end; dim++) {
            const struct scale *scale = &drawing->side->scales[dim];
            const struct redist_extent *extent = &cutting->own[i].along[dim];
            lower[dim] = scale->lower + scale_offset(scale, extent->first);
            upper[dim] = lower[dim] + extent->count - 1;
            at[dim] = extent->position;
        }
        REQUIRE(redist_part_add_box(part_of(drawing->holder), drawing->dims.end, lower, upper, at, &error));
    }
}

/* Some are shuffled, and some lose their shape. */
static void say_cells(const struct drawing *drawing, struct factor *factor)
{
    const struct redist_dims dims = drawing->dims;
    int64_t *lengths = drawing->holder->shape.length;
    int64_t *cells = malloc((factor->count + 1) * sizeof *cells);
    bool is_wide = random_one_in(drawing->own, 2);
    if (random_one_in(drawing->own, 3))
        random_shuffle(drawing->own, factor->each, factor->count >> random_below(drawing->own, 3),
                       sizeof *factor->each);
    const int64_t longest =
        random_one_in(drawing->own, 4) ? random_between(drawing->own, dims.first, dims.end - 1) : -1;
    for (int32_t dim = dims.first; dim < dims.end && longest >= 0; dim++)
        lengths[dim] = dim == longest ? (int64_t)factor->count : 1;
    for (size_t k = 0; k < factor->count; k++) {
        const int64_t address = factor->each[k].address;
        cells[k] = address < 0 ? -1 - (int64_t)k % 3 : address / drawing->side->scales[dims.first].pitch;
        is_wide |= cells[k] > INT32_MAX;
    }
    const struct redist_entries entries = entries_of(cells, is_wide ? 8 : 4, lengths, dims, drawing->own);
    REQUIRE(redist_part_set_cells(part_of(drawing->holder), dims.first, &entries, &error));
    free((void *)entries.first);
    free(cells);
}

struct factor draw_patches(struct drawing *drawing)
{
    const struct redist_dims dims = drawing->dims, weighted = drawing->scene->weighted;
    struct cutting cutting = {drawing, .cut = dims};
    struct patch whole;
    bool is_empty = false;
    if (drawing->role == REDIST_RECEIVER && redist_has_dims(weighted))
        cutting.cut = (struct redist_dims){(int32_t)redist_max(dims.first, weighted.first),
                                           (int32_t)redist_min(dims.end, weighted.end)};
    cutting.is_spoilt = random_one_in(&drawing->shared, drawing->role == REDIST_GIVER ? 4 : 2);
    cutting.grows = random_one_in(&drawing->shared, 2);
    for (int32_t dim = dims.first; dim < dims.end; dim++) {
        whole.along[dim] = (struct redist_extent){0, drawing->side->scales[dim].count, 0};
        is_empty |= whole.along[dim].count == 0;
    }
    if (!is_empty)
        cut(&cutting, whole,
            random_between(&drawing->shared, 1, random_one_in(&drawing->shared, 3) ? 60 : 8));
    place(&cutting);
    struct factor factor = {.count = (size_t)redist_volume(drawing->holder->shape.length, dims)};
    factor.each = malloc((factor.count + 1) * sizeof *factor.each);
    for (size_t k = 0; k < factor.count; k++)
        factor.each[k] = (struct element){.address = -1};
    for (size_t i = 0; i < cutting.count; i++)
        paint(drawing, &cutting.own[i], factor.each);
    if (drawing->manner == BY_BOXES)
        say_boxes(&cutting);
    else
        say_cells(drawing, &factor);
    free(cutting.own);
    return factor;
}
