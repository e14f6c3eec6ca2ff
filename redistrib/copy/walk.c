/* Binds a block to its array, and finds its elements there. */
#include "redistrib/copy/walk.h"

#include <stdlib.h>

enum {
    /* The elements across a strip. Both ends must agree on it. It is no power of two, so that the rows of a
     * packed strip fall into different cache sets. */
    STRIP_WIDTH = 136,
    SHORT_ROW = 8,
    MOST_COLUMNS = 256,
    MOST_RUNS = 64
};

static void expand(const struct redist_walk *walk, const struct redist_level *level, int64_t from,
                   int64_t count, int64_t offsets[])
{
    const int64_t scale = level->is_folded ? 1 : level->stride;
    if (level->selection)
        redist_selection_expand(level->selection, from, count, scale, offsets);
    else
        for (int64_t k = 0; k < count; k++)
            offsets[k] = (level->first + from + k) * scale;
    for (int64_t k = 0; level->is_folded && k < count; k++)
        offsets[k] = redist_unfold(walk->lengths, walk->fold, walk->strides, offsets[k]) * walk->size;
}

/* Evenly spaced positions become an offset and a stride. */
static struct redist_level find_level(struct redist_walk *walk, const struct redist_track *track, int32_t dim)
{
    const struct redist_selection *selection = track->selection;
    const struct redist_run *run = selection ? selection->runs : NULL;
    struct redist_level level = {selection, track->count, walk->strides[dim], .first = track->position};
    if (dim == walk->fold.first && walk->fold.end > dim + 1)
        level.is_folded = !redist_is_flat(walk->lengths, walk->fold, walk->strides, &level.stride);
    level.stride *= walk->size;
    const bool is_even =
        !selection || (selection->run_count == 1 && run->count == level.count && redist_run_is_even(run));
    if (level.count > 1 && (level.is_folded || !is_even))
        return level;
    int64_t offset;
    expand(walk, &level, 0, 1, &offset);
    walk->array += offset;
    return (struct redist_level){NULL, level.count, .stride = (run ? run->step : 1) * level.stride};
}

static bool continues(const struct redist_level *inner, const struct redist_level *outer)
{
    return !inner->selection && !outer->selection && !inner->is_folded && !outer->is_folded &&
           inner->count * inner->stride == outer->stride;
}

static void arrange(struct redist_walk *walk, int32_t depth, int64_t elements, bool strips)
{
    strips &= depth > 1;
    for (walk->depth = depth; walk->depth < 2; walk->depth++)
        walk->levels[walk->depth] = (struct redist_level){NULL, 1, .stride = walk->size};
    /* A strip's rows follow the dimension that is fastest at the receiver. */
    if (strips) {
        const struct redist_level slowest = walk->levels[depth - 1];
        walk->levels[depth - 1] = walk->levels[1];
        walk->levels[1] = slowest;
    }
    walk->width = strips ? STRIP_WIDTH : walk->levels[0].count;
    walk->rows = elements / walk->levels[0].count;
}

void redist_walks_bind(struct redist_walk walks[], const struct redist_end ends[], size_t count, size_t block,
                       enum redist_order order)
{
    const int32_t dims = ends->piece->plan->dims;
    const bool strips = order == REDIST_FIRST_IN_STRIPS || order == REDIST_LAST_IN_STRIPS;
    const bool reversed = order == REDIST_LAST_FASTEST || order == REDIST_LAST_IN_STRIPS;
    for (size_t end = 0; end < count; end++) {
        const struct redist_view *view = ends[end].view;
        walks[end].array = view->first;
        walks[end].size = (int64_t)view->element_size;
        walks[end].streaming = view->streaming;
        walks[end].lengths = ends[end].piece->lengths;
        walks[end].strides = view->stride;
        walks[end].fold = redist_piece_block(ends[end].piece, block)->fold;
    }
    int32_t depth = 0;
    for (int32_t i = 0; i < dims; i++) {
        const int32_t dim = reversed ? dims - 1 - i : i;
        bool merges = !strips && depth > 0;
        for (size_t end = 0; end < count; end++) {
            struct redist_level *level = &walks[end].levels[depth];
            *level = find_level(&walks[end], &redist_piece_tracks(ends[end].piece, block)[dim], dim);
            merges = merges && continues(level - 1, level);
        }
        for (size_t end = 0; merges && end < count; end++)
            walks[end].levels[depth - 1].count *= walks[end].levels[depth].count;
        depth += !merges && walks->levels[depth].count > 1;
    }
    for (size_t end = 0; end < count; end++)
        arrange(&walks[end], depth, redist_piece_block(ends->piece, block)->elements, strips);
}

size_t redist_find_block(const struct redist_piece *piece, int64_t element)
{
    const struct redist_block *first = redist_piece_block(piece, 0);
    return redist_last_not_after(&first->before, sizeof *first, piece->block_count, element);
}

/* Where an element of the block is. */
struct place {
    char *array;           /* with the offsets of the levels above 1 */
    int64_t column, row;   /* in levels 0 and 1 */
    int64_t width, across; /* of its strip, and its own column in that */
};

static struct place locate(const struct redist_walk *walk, int64_t element)
{
    int64_t strip_column = element / (walk->width * walk->rows) * walk->width;
    int64_t within = element - strip_column * walk->rows;
    struct place place = {.array = walk->array,
                          .width = redist_min(walk->width, walk->levels[0].count - strip_column)};
    place.across = within % place.width;
    place.column = strip_column + place.across;
    within /= place.width;
    place.row = within % walk->levels[1].count;
    for (int32_t i = 2; i < walk->depth; i++) {
        int64_t offset;
        within /= walk->levels[i - 1].count;
        expand(walk, &walk->levels[i], within % walk->levels[i].count, 1, &offset);
        place.array += offset;
    }
    return place;
}

int64_t redist_walk_cut(const struct redist_walk *walk, int64_t start, int64_t count,
                        struct redist_patch *patch)
{
    const struct place place = locate(walk, start);
    patch->array = place.array;
    patch->column = place.column;
    patch->columns = redist_min(count, place.width - place.across);
    patch->row_count = 1;
    if (patch->columns == place.width)
        patch->row_count =
            redist_min(redist_min(count / place.width, REDIST_MOST_ROWS), walk->levels[1].count - place.row);
    expand(walk, &walk->levels[1], place.row, patch->row_count, patch->rows);
    return patch->row_count * patch->columns;
}

static void copy_by_runs(const struct redist_walk *walk, const struct redist_kernels *kernels,
                         struct redist_panel panel, int64_t column, int64_t count)
{
    const struct redist_level *level = &walk->levels[0];
    struct redist_run runs[MOST_RUNS];
    if (!level->selection) {
        runs[0] = redist_even_run(column, count, 1);
        kernels->runs(&panel, runs, 1, level->stride);
        return;
    }
    struct redist_reader reader;
    redist_reader_start(&reader, level->selection, column);
    while (count > 0) {
        size_t used = 0;
        int64_t taken = 0;
        for (; used < MOST_RUNS && taken < count; taken += runs[used++].count)
            runs[used] = redist_reader_next(&reader, count - taken);
        kernels->runs(&panel, runs, used, level->stride);
        panel.packed += taken * walk->size;
        count -= taken;
    }
}

void redist_walk_copy(const struct redist_walk *walk, const struct redist_patch *patch,
                      const struct redist_kernels *kernels, char *packed, bool streaming)
{
    const struct redist_level *levels = walk->levels;
    struct redist_panel panel = {
        patch->array, patch->rows, patch->row_count, packed, patch->columns * walk->size, streaming};
    const bool transposing = panel.row_count > 1 && llabs(levels[1].stride) < llabs(levels[0].stride);
    if (!transposing && patch->columns > SHORT_ROW && !levels[0].is_folded) {
        copy_by_runs(walk, kernels, panel, patch->column, patch->columns);
        return;
    }
    int64_t columns[MOST_COLUMNS];
    for (int64_t done = 0; done < patch->columns; done += MOST_COLUMNS) {
        const int64_t some = redist_min(MOST_COLUMNS, patch->columns - done);
        expand(walk, &levels[0], patch->column + done, some, columns);
        (transposing ? kernels->columns : kernels->rows)(&panel, columns, some);
        panel.packed += some * walk->size;
    }
}

int64_t redist_run(const struct redist_piece *piece, const struct redist_view *view, enum redist_order order,
                   int64_t start, void **at)
{
    struct redist_walk walk;
    const size_t number = redist_find_block(piece, start);
    redist_walks_bind(&walk, &(struct redist_end){piece, view}, 1, number, order);
    start -= redist_piece_block(piece, number)->before;
    const struct redist_level *level = &walk.levels[0];
    if (level->is_folded)
        return 0;
    struct place place = locate(&walk, start);
    struct redist_run run = redist_even_run(place.column, place.width - place.across, 1);
    if (level->selection) {
        struct redist_reader reader;
        redist_reader_start(&reader, level->selection, place.column);
        run = redist_reader_next(&reader, run.count);
    }
    int64_t row;
    expand(&walk, &walk.levels[1], place.row, 1, &row);
    *at = place.array + row + (run.position + (run.list ? run.list[0] : 0)) * level->stride;
    return !run.list && run.step * level->stride == walk.size ? redist_min(run.count, run.block) : 1;
}
