/* Distributed matrices of doubles, and values that show whether each element arrived. A vector has one
 * column. It needs no prmi, so a peer on another MPI can use it. */
#ifndef BENCH_SHARE_H
#define BENCH_SHARE_H

#include "bench/measure.h"

/* How some ranks of the world hold a matrix. */
struct layout {
    int rows, columns;
    int first_rank, ranks;
    enum dealing { ROW_BLOCKS, COLUMN_BLOCKS, ROW_CYCLES, SHUFFLED_ROWS } dealing;
    int block; /* of ROW_CYCLES */
    bool row_major;
};

/* One rank's elements: a list of rows by a range of columns. */
struct share {
    int *rows;
    int row_count, first_column, column_count;
    bool row_major;
    double *elements; /* NULL until share_allocate */
};

enum { MATRIX_SIDE = 4096, LONG_VECTOR = 8 << 20 };

/* The layouts of a world whose callers come first. "columns", "cyclic" and "blocks" are of a square matrix
 * with that side, and "vector" is LONG_VECTOR elements in blocks. */
void layouts_choose(const char *name, int side, int callers, int size, struct layout *from,
                    struct layout *to);
/* The rows or columns that are dealt to a rank at a time. */
int layout_block(const struct layout *layout);

/* Empty for a rank outside the layout. */
struct share share_of(const struct layout *layout, int rank);
size_t share_size(const struct share *share);
void share_allocate(struct share *share);
void share_free(struct share *share);

/* Each `stamp` gives every element another value. */
static inline double share_value(int row, int column, int stamp)
{
    return row + column * 0x1p26 + stamp * 0x1p42;
}

void share_fill(const struct share *share, int stamp);
void share_check(const struct share *share, const double *elements, int stamp);

#endif
