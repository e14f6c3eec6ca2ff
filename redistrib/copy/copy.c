/* Binds a piece to an array in memory, and cuts any chunk of it into panels for the kernels. */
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

/* One of the nested loops over a piece. */
struct level {
    const struct redist_selection *selection; /* NULL if the positions are 0, 1, 2, ... */
    int64_t count;
    int64_t stride; /* bytes */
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
};

static void add_level(struct walk *walk, const struct redist_selection *selection, int64_t stride,
                      bool may_merge)
{
    struct level level = {selection, selection->count, stride};
    const struct redist_run *run = selection->runs;
    if (selection->count == 1 ||
        (selection->run_count == 1 && run->count == selection->count && redist_run_is_even(run))) {
        walk->array += (run->position + (run->list ? run->list[0] : 0)) * stride;
        level = (struct level){NULL, selection->count, run->step * stride};
    }
    if (level.count == 1)
        return;
    struct level *inner = walk->depth ? &walk->levels[walk->depth - 1] : NULL;
    if (may_merge && inner && !inner->selection && !level.selection &&
        inner->count * inner->stride == level.stride)
        inner->count *= level.count;
    else
        walk->levels[walk->depth++] = level;
}

static void bind(struct walk *walk, const struct redist_piece *piece, const struct redist_view *view,
                 enum redist_order order)
{
    bool strips = order == REDIST_FIRST_IN_STRIPS || order == REDIST_LAST_IN_STRIPS;
    bool reversed = order == REDIST_LAST_FASTEST || order == REDIST_LAST_IN_STRIPS;
    walk->array = view->first;
    walk->size = (int64_t)view->element_size;
    walk->depth = 0;
    for (int32_t i = 0; i < piece->dims; i++) {
        int32_t dim = reversed ? piece->dims - 1 - i : i;
        add_level(walk, piece->selections[dim], view->stride[dim] * walk->size, !strips);
    }
    strips &= walk->depth > 1;
    while (walk->depth < 2)
        walk->levels[walk->depth++] = (struct level){NULL, 1, walk->size};
    /* A strip's rows follow the dimension that is fastest at the receiver. */
    struct level slowest = walk->levels[walk->depth - 1];
    if (strips) {
        walk->levels[walk->depth - 1] = walk->levels[1];
        walk->levels[1] = slowest;
    }
    walk->width = strips ? STRIP_WIDTH : walk->levels[0].count;
    walk->rows = piece->elements / walk->levels[0].count;
}

static void expand(const struct level *level, int64_t from, int64_t count, int64_t offsets[])
{
    if (level->selection)
        redist_selection_expand(level->selection, from, count, level->stride, offsets);
    else
        for (int64_t k = 0; k < count; k++)
            offsets[k] = (from + k) * level->stride;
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
    if (!transposing && count > SHORT_ROW) {
        copy_by_runs(walk, panel, column, count);
        return;
    }
    int64_t columns[MOST_COLUMNS];
    for (int64_t done = 0; done < count; done += MOST_COLUMNS) {
        int64_t some = redist_min(MOST_COLUMNS, count - done);
        expand(&levels[0], column + done, some, columns);
        (transposing ? walk->kernels->columns : walk->kernels->rows)(&panel, columns, some);
        panel.packed += some * walk->size;
    }
}

/* Where an element of the piece is. */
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
        expand(&walk->levels[i], within % walk->levels[i].count, 1, &offset);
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
        expand(&walk->levels[1], place.row, row_count, rows);
        struct redist_panel panel = {place.array,          rows,           row_count, packed,
                                     columns * walk->size, walk->streaming};
        copy_panel(walk, panel, place.column, columns);
        start += row_count * columns;
        count -= row_count * columns;
        packed += row_count * panel.pitch;
    }
}

void redist_pack(const struct redist_piece *piece, const struct redist_view *view, enum redist_order order,
                 int64_t start, int64_t count, void *to)
{
    struct walk walk;
    bind(&walk, piece, view, order);
    walk.kernels = redist_kernels_for(view->element_size, false);
    walk.streaming = false;
    copy(&walk, start, count, to);
}

void redist_unpack(const struct redist_piece *piece, const struct redist_view *view, enum redist_order order,
                   int64_t start, int64_t count, const void *from)
{
    struct walk walk;
    bind(&walk, piece, view, order);
    walk.kernels = redist_kernels_for(view->element_size, true);
    walk.streaming = view->streaming;
    copy(&walk, start, count, (char *)from);
    if (walk.streaming)
        redist_end_streaming();
}

int64_t redist_run(const struct redist_piece *piece, const struct redist_view *view, enum redist_order order,
                   int64_t start, void **at)
{
    struct walk walk;
    bind(&walk, piece, view, order);
    const struct level *level = &walk.levels[0];
    struct place place = locate(&walk, start);
    struct redist_run run = redist_even_run(place.column, place.width - place.across, 1);
    if (level->selection) {
        struct redist_reader reader;
        redist_reader_start(&reader, level->selection, place.column);
        run = redist_reader_next(&reader, run.count);
    }
    int64_t row;
    expand(&walk.levels[1], place.row, 1, &row);
    *at = place.array + row + (run.position + (run.list ? run.list[0] : 0)) * level->stride;
    return !run.list && run.step * level->stride == walk.size ? redist_min(run.count, run.block) : 1;
}
