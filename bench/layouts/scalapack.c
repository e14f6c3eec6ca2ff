/* Process grids and descriptors for pdgemr2d. */
#include "bench/layouts/scalapack.h"

#include <string.h>
#include <sys/param.h>

/* ScaLAPACK installs no header. */
void Cblacs_get(int context, int what, int *value);
void Cblacs_gridmap(int *context, int *ranks, int leading, int rows, int columns);
void Cblacs_exit(int keep_mpi);
void Cpdgemr2d(int rows, int columns, double *a, int a_row, int a_column, int *a_descriptor, double *b,
               int b_row, int b_column, int *b_descriptor, int context);

/* -1 on the ranks outside the grid. */
static int make_grid(int first_rank, int rows, int columns)
{
    int context;
    int *ranks = allocate((size_t)rows * (size_t)columns, sizeof(int));
    for (int i = 0; i < rows * columns; i++)
        ranks[i] = first_rank + i;
    Cblacs_get(-1, 0, &context);
    Cblacs_gridmap(&context, ranks, rows, rows, columns);
    free(ranks);
    return context;
}

static void describe(int descriptor[9], const struct layout *layout, int rank)
{
    const bool by_columns = layout->dealing == COLUMN_BLOCKS;
    const int context =
        make_grid(layout->first_rank, by_columns ? 1 : layout->ranks, by_columns ? layout->ranks : 1);
    const int row_block = by_columns ? layout->rows : layout_block(layout);
    const int column_block = by_columns ? layout_block(layout) : layout->columns;
    struct share share = share_of(layout, rank);
    const int fields[9] = {1, context, layout->rows,           layout->columns, row_block, column_block,
                           0, 0,       MAX(share.row_count, 1)};
    memcpy(descriptor, fields, sizeof fields);
    share_free(&share);
}

void scalapack_start(struct scalapack *scalapack, const struct layout *from, const struct layout *to,
                     const struct world *world)
{
    scalapack->context = make_grid(0, 1, world->size);
    describe(scalapack->from, from, world->rank);
    describe(scalapack->to, to, world->rank);
}

void scalapack_copy(struct scalapack *scalapack, const struct share *given, const struct share *taken)
{
    Cpdgemr2d(scalapack->from[2], scalapack->from[3], given->elements, 1, 1, scalapack->from, taken->elements,
              1, 1, scalapack->to, scalapack->context);
}

void scalapack_end(void)
{
    Cblacs_exit(1);
}
