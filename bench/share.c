/* Who holds which elements, worked out without prmi's planner. */
#include "bench/share.h"

#include <string.h>
#include <sys/param.h>

void layouts_choose(const char *name, int side, int callers, int size, struct layout *from, struct layout *to)
{
    const bool is_vector = strcmp(name, "vector") == 0;
    const int rows = is_vector ? LONG_VECTOR : side;
    const int columns = is_vector ? 1 : side;
    *from = (struct layout){rows, columns, 0, callers, .dealing = ROW_BLOCKS};
    *to = (struct layout){rows, columns, callers, size - callers, .dealing = ROW_BLOCKS};
    if (strcmp(name, "columns") == 0) {
        to->dealing = COLUMN_BLOCKS;
    } else if (strcmp(name, "cyclic") == 0) {
        to->dealing = ROW_CYCLES;
        to->block = 1;
    } else if (strcmp(name, "blocks") == 0) {
        from->dealing = to->dealing = ROW_CYCLES;
        from->block = 64;
        to->block = 100;
    } else {
        require(is_vector, "the layouts are columns, cyclic, blocks and vector");
    }
}

int layout_block(const struct layout *layout)
{
    const int length = layout->dealing == COLUMN_BLOCKS ? layout->columns : layout->rows;
    return layout->dealing == ROW_CYCLES ? layout->block : (length + layout->ranks - 1) / layout->ranks;
}

/* The two sides get different orders. */
static void shuffle(int *rows, const struct layout *layout)
{
    unsigned short seed[3] = {(unsigned short)layout->first_rank, 1, 2};
    for (int i = layout->rows - 1; i > 0; i--) {
        const long other = nrand48(seed) % (i + 1);
        const int row = rows[i];
        rows[i] = rows[other];
        rows[other] = row;
    }
}

struct share share_of(const struct layout *layout, int rank)
{
    const int place = rank - layout->first_rank;
    if (place < 0 || place >= layout->ranks)
        return (struct share){0};
    const int block = layout_block(layout);
    struct share share = {allocate((size_t)layout->rows, sizeof(int)), .column_count = layout->columns,
                          .row_major = layout->row_major};
    for (int row = 0; row < layout->rows; row++)
        share.rows[row] = row;
    if (layout->dealing == SHUFFLED_ROWS)
        shuffle(share.rows, layout);
    for (int i = 0; i < layout->rows; i++)
        if (layout->dealing == COLUMN_BLOCKS || i / block % layout->ranks == place)
            share.rows[share.row_count++] = share.rows[i];
    if (layout->dealing == COLUMN_BLOCKS) {
        share.first_column = place * block;
        share.column_count = MIN(block, layout->columns - share.first_column);
    }
    return share;
}

size_t share_size(const struct share *share)
{
    return (size_t)share->row_count * (size_t)share->column_count;
}

void share_allocate(struct share *share)
{
    share->elements = allocate(share_size(share), sizeof(double));
}

void share_free(struct share *share)
{
    free(share->rows);
    free(share->elements);
}

static double value(const struct share *share, int i, int j, int stamp)
{
    return share_value(share->rows[i], share->first_column + j, stamp);
}

void share_fill(const struct share *share, int stamp)
{
    double *element = share->elements;
    const int outer_count = share->row_major ? share->row_count : share->column_count;
    const int inner_count = share->row_major ? share->column_count : share->row_count;
    for (int outer = 0; outer < outer_count; outer++)
        for (int inner = 0; inner < inner_count; inner++)
            *element++ =
                share->row_major ? value(share, outer, inner, stamp) : value(share, inner, outer, stamp);
}

void share_check(const struct share *share, const double *elements, int stamp)
{
    size_t wrong = 0;
    for (int j = 0; j < share->column_count; j++)
        for (int i = 0; i < share->row_count; i++)
            wrong += *elements++ != value(share, i, j, stamp);
    require(wrong == 0, "an element is wrong");
}
