/* Copies any range of a piece's elements: between an array and packed bytes, or from the giver's array
 * straight into the receiver's. */
#include "redistrib/copy/stream.h"
#include "redistrib/copy/walk.h"

#include <stdlib.h>

enum {
    MOST_MOVES = 128,
    SHORTEST_MOVE = 16,           /* elements, on average; shorter ones are quicker to pack and unpack */
    NEAR_SCRATCH_BYTES = 16 << 10 /* stays in the first cache; only a transpose needs more */
};

static void copy_packed(struct redist_end end, enum redist_order order, int64_t start, int64_t count,
                        char *packed, bool unpacking, bool streaming)
{
    const struct redist_kernels *kernels = redist_kernels_for(end.view->element_size, unpacking);
    struct redist_walk walk;
    struct redist_patch patch;
    for (size_t number = count > 0 ? redist_find_block(end.piece, start) : 0; count > 0; number++) {
        const struct redist_block *block = redist_piece_block(end.piece, number);
        redist_walks_bind(&walk, &end, 1, number, order);
        for (int64_t left = redist_min(count, block->before + block->elements - start), some; left > 0;
             left -= some) {
            some = redist_walk_cut(&walk, start - block->before, left, &patch);
            redist_walk_copy(&walk, &patch, kernels, packed, streaming);
            start += some;
            count -= some;
            packed += some * walk.size;
        }
    }
    if (streaming)
        redist_end_streaming();
}

void redist_pack(const struct redist_piece *piece, const struct redist_view *view, enum redist_order order,
                 int64_t start, int64_t count, void *to)
{
    copy_packed((struct redist_end){piece, view}, order, start, count, to, false, false);
}

void redist_unpack(const struct redist_piece *piece, const struct redist_view *view, enum redist_order order,
                   int64_t start, int64_t count, const void *from)
{
    copy_packed((struct redist_end){piece, view}, order, start, count, (char *)from, true, view->streaming);
}

/* Reads the columns of one end as stretches of evenly spaced positions. */
struct cursor {
    const struct redist_level *level;
    struct redist_reader reader;
    struct redist_run run; /* what is left of the last one read */
    int64_t within;        /* of its block */
};

static void start_cursor(struct cursor *cursor, const struct redist_level *level, int64_t column)
{
    *cursor = (struct cursor){level, .run = redist_even_run(column, level->selection ? 0 : level->count, 1)};
    if (level->selection)
        redist_reader_start(&cursor->reader, level->selection, column);
}

/* The length of the next stretch, of at most `most` columns. */
static int64_t look(struct cursor *cursor, int64_t most)
{
    struct redist_run *run = &cursor->run;
    if (run->count == 0) {
        *run = redist_reader_next(&cursor->reader, most);
        cursor->within = 0;
    }
    return run->list ? 1 : redist_min(redist_min(run->count, run->block - cursor->within), most);
}

static struct redist_stretch take(struct cursor *cursor, int64_t count)
{
    struct redist_run *run = &cursor->run;
    const int64_t stride = cursor->level->stride;
    const int64_t position = run->position + (run->list ? *run->list++ : cursor->within * run->step);
    run->count -= count;
    cursor->within += count;
    if (!run->list && cursor->within == run->block) {
        run->position += run->jump;
        cursor->within = 0;
    }
    return (struct redist_stretch){position * stride, run->step * stride};
}

/* False, with nothing copied, if the rows begin with stretches that are too short. */
static bool copy_straight(const struct redist_walk walks[2], const struct redist_patch patches[2])
{
    const struct redist_crossing crossing = {{patches[0].array, patches[1].array},
                                             {patches[0].rows, patches[1].rows},
                                             patches->row_count,
                                             walks[1].streaming};
    struct redist_move moves[MOST_MOVES];
    struct cursor cursors[2];
    for (int end = 0; end < 2; end++)
        start_cursor(&cursors[end], &walks[end].levels[0], patches->column);
    for (int64_t left = patches->columns; left > 0;) {
        const bool is_first = left == patches->columns;
        size_t used = 0;
        for (; used < MOST_MOVES && left > 0; left -= moves[used++].count) {
            const int64_t count = redist_min(look(&cursors[0], left), look(&cursors[1], left));
            moves[used] = (struct redist_move){take(&cursors[0], count), take(&cursors[1], count), count};
        }
        if (is_first && patches->columns - left < SHORTEST_MOVE * (int64_t)used)
            return false;
        redist_kernels_for((size_t)walks->size, true)->moves(&crossing, moves, used);
    }
    return true;
}

static void copy_block(const struct redist_walk walks[2], int64_t start, int64_t count, char *scratch)
{
    const size_t size = (size_t)walks->size;
    const struct redist_level *to = walks[1].levels;
    const bool transposes = to[1].count > 1 && llabs(to[1].stride) < llabs(to[0].stride);
    const int64_t room = (transposes ? REDIST_SCRATCH_BYTES : NEAR_SCRATCH_BYTES) / walks->size;
    bool is_straight = !transposes && !walks->levels->is_folded && !to->is_folded;
    struct redist_patch patches[2];
    while (count > 0) {
        const int64_t most = is_straight ? count : redist_min(count, room);
        const int64_t some = redist_walk_cut(&walks[0], start, most, &patches[0]);
        redist_walk_cut(&walks[1], start, most, &patches[1]);
        if (!is_straight) {
            redist_walk_copy(&walks[0], &patches[0], redist_kernels_for(size, false), scratch, false);
            redist_walk_copy(&walks[1], &patches[1], redist_kernels_for(size, true), scratch,
                             walks[1].streaming);
        } else if (!copy_straight(walks, patches)) {
            is_straight = false;
            continue;
        }
        start += some;
        count -= some;
    }
}

static void copy_between_arrays(const struct redist_end ends[2], enum redist_order order, int64_t start,
                                int64_t count, char *scratch)
{
    struct redist_walk walks[2];
    for (size_t number = count > 0 ? redist_find_block(ends->piece, start) : 0; count > 0; number++) {
        const struct redist_block *block = redist_piece_block(ends->piece, number);
        const int64_t some = redist_min(count, block->before + block->elements - start);
        redist_walks_bind(walks, ends, 2, number, order);
        copy_block(walks, start - block->before, some, scratch);
        start += some;
        count -= some;
    }
}

void redist_copy(struct redist_end from, struct redist_end to, enum redist_order order, int64_t start,
                 int64_t count, void *scratch)
{
    const size_t size = from.view->element_size;
    const bool streaming = to.view->streaming;
    char *packed_from = from.piece ? NULL : (char *)from.view->first + (size_t)start * size;
    char *packed_to = to.piece ? NULL : (char *)to.view->first + (size_t)start * size;
    if (from.piece && to.piece)
        copy_between_arrays((struct redist_end[]){from, to}, order, start, count, scratch);
    else if (from.piece)
        copy_packed(from, order, start, count, packed_to, false, streaming);
    else if (to.piece)
        copy_packed(to, order, start, count, packed_from, true, streaming);
    else
        redist_put(packed_to, packed_from, (int64_t)size, count, (int64_t)size, streaming);
    if (streaming)
        redist_end_streaming();
}
