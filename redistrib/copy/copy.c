/* Binds each block of a piece to an array in memory, and cuts any chunk of it into panels for the kernels. */
#include "redistrib/copy/kernels.h"
#include "redistrib/plan/piece.h"

#include <stdlib.h>

enum {
    /* The elements across a strip. Both ends must agree on it. It is no power of two, so that the rows of a
     * packed strip fall into different cache sets. */
    STRIP_WIDTH = 136,
    SHORT_ROW = 8,
    MOST_ROWS = 256,
    MOST_COLUMNS = 256,
    MOST_RUNS = 64
};

/* One of the nested loops over a block. */
struct level {
    const struct redist_selection *selection; /* NULL if the positions are 0, 1, 2, ... */
    int64_t count;
    int64_t stride; /* bytes */
    /* Its positions count through several dimensions, which no one stride spans. Without a selection they
     * begin at `first`. */
    bool is_folded;
    int64_t first;
};

/* Level 0 gives the columns of a panel, and level 1 its rows. */
struct walk {
    char *array;
    int64_t size;
    struct level levels[REDIST_MAX_DIMS];
    int32_t depth;
    int64_t width; /* of a strip */
    int64_t rows;  /* of all levels but 0 */
    const struct redist_kernels *kernels;
    bool streaming;
    const int64_t *lengths, *strides; /* these three for a level that is folded */
    struct redist_dims fold;
};

static void expand(const struct walk *walk, const struct level *level, int64_t from, int64_t count,
                   int64_t offsets[])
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

static void add_level(struct walk *walk, const struct redist_track *track, struct level level, bool may_merge)
{
    const struct redist_selection *selection = track->selection;
    const struct redist_run *run = selection ? selection->runs : NULL;
    if (level.count == 1 ||
        (!level.is_folded && (!selection || (selection->run_count == 1 && run->count == level.count &&
                                             redist_run_is_even(run))))) {
        int64_t offset;
        expand(walk, &level, 0, 1, &offset);
        walk->array += offset;
        level = (struct level){NULL, level.count, .stride = (run ? run->step : 1) * level.stride};
    }
    if (level.count == 1)
        return;
    struct level *inner = walk->depth ? &walk->levels[walk->depth - 1] : NULL;
    if (may_merge && inner && !inner->selection && !level.selection && !inner->is_folded &&
        !level.is_folded && inner->count * inner->stride == level.stride)
        inner->count *= level.count;
    else
        walk->levels[walk->depth++] = level;
}

static void bind(struct walk *walk, const struct redist_piece *piece, size_t number,
                 const struct redist_view *view, enum redist_order order)
{
    const struct redist_block *block = redist_piece_block(piece, number);
    const struct redist_track *tracks = redist_piece_tracks(piece, number);
    const int32_t dims = piece->plan->dims;
    bool strips = order == REDIST_FIRST_IN_STRIPS || order == REDIST_LAST_IN_STRIPS;
    bool reversed = order == REDIST_LAST_FASTEST || order == REDIST_LAST_IN_STRIPS;
    walk->array = view->first;
    walk->size = (int64_t)view->element_size;
    walk->depth = 0;
    walk->lengths = piece->lengths;
    walk->strides = view->stride;
    walk->fold = block->fold;
    for (int32_t i = 0; i < dims; i++) {
        const int32_t dim = reversed ? dims - 1 - i : i;
        struct level level = {tracks[dim].selection, tracks[dim].count, view->stride[dim],
                              .first = tracks[dim].position};
        if (dim == block->fold.first && block->fold.end > dim + 1)
            level.is_folded = !redist_is_flat(piece->lengths, block->fold, view->stride, &level.stride);
        level.stride *= walk->size;
        add_level(walk, &tracks[dim], level, !strips);
    }
    strips &= walk->depth > 1;
    while (walk->depth < 2)
        walk->levels[walk->depth++] = (struct level){NULL, 1, .stride = walk->size};
    /* A strip's rows follow the dimension that is fastest at the receiver. */
    struct level slowest = walk->levels[walk->depth - 1];
    if (strips) {
        walk->levels[walk->depth - 1] = walk->levels[1];
        walk->levels[1] = slowest;
    }
    walk->width = strips ? STRIP_WIDTH : walk->levels[0].count;
    walk->rows = block->elements / walk->levels[0].count;
}

static void copy_by_runs(const struct walk *walk, struct redist_panel panel, int64_t column, int64_t count)
{
    const struct level *level = &walk->levels[0];
    struct redist_run runs[MOST_RUNS];
    if (!level->selection) {
        runs[0] = redist_even_run(column, count, 1);
        walk->kernels->runs(&panel, runs, 1, level->stride);
        return;
    }
    struct redist_reader reader;
    redist_reader_start(&reader, level->selection, column);
    while (count > 0) {
        size_t used = 0;
        int64_t taken = 0;
        for (; used < MOST_RUNS && taken < count; taken += runs[used++].count)
            runs[used] = redist_reader_next(&reader, count - taken);
        walk->kernels->runs(&panel, runs, used, level->stride);
        panel.packed += taken * walk->size;
        count -= taken;
    }
}

static void copy_panel(const struct walk *walk, struct redist_panel panel, int64_t column, int64_t count)
{
    const struct level *levels = walk->levels;
    bool transposing = panel.row_count > 1 && llabs(levels[1].stride) < llabs(levels[0].stride);
    if (!transposing && count > SHORT_ROW && !levels[0].is_folded) {
        copy_by_runs(walk, panel, column, count);
        return;
    }
    int64_t columns[MOST_COLUMNS];
    for (int64_t done = 0; done < count; done += MOST_COLUMNS) {
        int64_t some = redist_min(MOST_COLUMNS, count - done);
        expand(walk, &levels[0], column + done, some, columns);
        (transposing ? walk->kernels->columns : walk->kernels->rows)(&panel, columns, some);
        panel.packed += some * walk->size;
    }
}

/* Where an element of the block is. */
struct place {
    char *array;           /* with the offsets of the levels above 1 */
    int64_t column, row;   /* in levels 0 and 1 */
    int64_t width, across; /* of its strip, and its own column in that */
};

static struct place locate(const struct walk *walk, int64_t element)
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

static void copy(const struct walk *walk, int64_t start, int64_t count, char *packed)
{
    int64_t rows[MOST_ROWS];
    while (count > 0) {
        struct place place = locate(walk, start);
        int64_t columns = redist_min(count, place.width - place.across);
        int64_t row_count = 1;
        if (columns == place.width)
            row_count = redist_min(redist_min(count / columns, MOST_ROWS), walk->levels[1].count - place.row);
        expand(walk, &walk->levels[1], place.row, row_count, rows);
        struct redist_panel panel = {place.array,          rows,           row_count, packed,
                                     columns * walk->size, walk->streaming};
        copy_panel(walk, panel, place.column, columns);
        start += row_count * columns;
        count -= row_count * columns;
        packed += row_count * panel.pitch;
    }
}

static size_t find_block(const struct redist_piece *piece, int64_t element)
{
    const struct redist_block *first = redist_piece_block(piece, 0);
    return redist_last_not_after(&first->before, sizeof *first, piece->block_count, element);
}

static void copy_blocks(struct walk *walk, const struct redist_piece *piece, const struct redist_view *view,
                        enum redist_order order, int64_t start, int64_t count, char *packed)
{
    for (size_t number = count > 0 ? find_block(piece, start) : 0; count > 0; number++) {
        const struct redist_block *block = redist_piece_block(piece, number);
        const int64_t some = redist_min(count, block->before + block->elements - start);
        bind(walk, piece, number, view, order);
        copy(walk, start - block->before, some, packed);
        start += some;
        count -= some;
        packed += some * walk->size;
    }
}

void redist_pack(const struct redist_piece *piece, const struct redist_view *view, enum redist_order order,
                 int64_t start, int64_t count, void *to)
{
    struct walk walk;
    walk.kernels = redist_kernels_for(view->element_size, false);
    walk.streaming = false;
    copy_blocks(&walk, piece, view, order, start, count, to);
}

void redist_unpack(const struct redist_piece *piece, const struct redist_view *view, enum redist_order order,
                   int64_t start, int64_t count, const void *from)
{
    struct walk walk;
    walk.kernels = redist_kernels_for(view->element_size, true);
    walk.streaming = view->streaming;
    copy_blocks(&walk, piece, view, order, start, count, (char *)from);
    if (walk.streaming)
        redist_end_streaming();
}

int64_t redist_run(const struct redist_piece *piece, const struct redist_view *view, enum redist_order order,
                   int64_t start, void **at)
{
    struct walk walk;
    const size_t number = find_block(piece, start);
    bind(&walk, piece, number, view, order);
    start -= redist_piece_block(piece, number)->before;
    const struct level *level = &walk.levels[0];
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
