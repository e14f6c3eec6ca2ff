/* Distributed matrices of doubles, and values that show whether each element arrived. A vector has one
 * column. */
#ifndef BENCH_SHARE_H
#define BENCH_SHARE_H

#include "bench/world.h"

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

/* This world's side, with the matrix dealt so. */
struct layout layout_of_callers(const struct world *world, int rows, int columns, enum dealing dealing,
                                int block);
struct layout layout_of_callees(const struct world *world, int rows, int columns, enum dealing dealing,
                                int block);
/* The rows or columns that are dealt to a rank at a time. */
int layout_block(const struct layout *layout);
/* Tells prmi about the layout of this rank's side. */
void layout_declare(const struct layout *layout, const struct world *world, const char *argument);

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
/* A new SIDL array over the share's elements. */
struct sidl_double__array *share_borrow(const struct share *share, int32_t dimensions);
/* Checks an array that a method has kept, and releases it. */
void share_check_kept(const struct share *share, struct sidl_double__array **kept, int stamp);

#endif
