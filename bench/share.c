/* Who holds which elements, worked out without prmi's planner. */
#include "bench/share.h"

#include <sys/param.h>

struct layout layout_of_callers(const struct world *world, int rows, int columns, enum dealing dealing,
                                int block)
{
    return (struct layout){rows, columns, 0, world->callers, dealing, .block = block};
}

struct layout layout_of_callees(const struct world *world, int rows, int columns, enum dealing dealing,
                                int block)
{
    return (struct layout){rows,    columns,       world->callers, world->size - world->callers,
                           dealing, .block = block};
}

int layout_block(const struct layout *layout)
{
    const int length = layout->dealing == COLUMN_BLOCKS ? layout->columns : layout->rows;
    return layout->dealing == ROW_CYCLES ? layout->block : (length + layout->ranks - 1) / layout->ranks;
}

static void set_indices(sidl_prmi_ParallelArrayPart part, const struct layout *layout, int rank,
                        sidl_BaseInterface *ex)
{
    struct share share = share_of(layout, rank);
    struct sidl_long__array *indices = sidl_long__array_create1d(share.row_count);
    for (int i = 0; i < share.row_count; i++)
        sidlArrayElem1(indices, i) = share.rows[i];
    sidl_prmi_ParallelArrayPart_setPartToIndices(part, 0, indices, ex);
    sidl_long__array_deleteRef(indices);
    share_free(&share);
}

void layout_declare(const struct layout *layout, const struct world *world, const char *argument)
{
    sidl_BaseInterface ex;
    sidl_prmi_ParallelArrayPart part = part_create();
    const int32_t dealt = layout->dealing == COLUMN_BLOCKS;
    if (layout->dealing == SHUFFLED_ROWS)
        set_indices(part, layout, world->rank, &ex);
    else if (layout->dealing == ROW_CYCLES)
        sidl_prmi_ParallelArrayPart_setPartToBlockCyclic(part, dealt, layout->block, &ex);
    else
        sidl_prmi_ParallelArrayPart_setPartToBlock(part, dealt, &ex);
    must(ex);
    if (layout->columns > 1)
        sidl_prmi_ParallelArrayPart_setPartToWhole(part, 1 - dealt, &ex);
    must(ex);
    world_set_part(world, argument, part);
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

struct sidl_double__array *share_borrow(const struct share *share, int32_t dimensions)
{
    const int32_t lower[] = {0, 0};
    const int32_t upper[] = {share->row_count - 1, share->column_count - 1};
    const int32_t by_rows[] = {share->column_count, 1};
    const int32_t by_columns[] = {1, share->row_count};
    return sidl_double__array_borrow(share->elements, dimensions, lower, upper,
                                     share->row_major ? by_rows : by_columns);
}

void share_check_kept(const struct share *share, struct sidl_double__array **kept, int stamp)
{
    struct sidl_double__array *array = *kept;
    require(sidl_double__array_isColumnOrder(array) && sidlLength(array, 0) == share->row_count &&
                (sidlArrayDim(array) == 1 ? 1 : sidlLength(array, 1)) == share->column_count,
            "an array has the wrong shape");
    share_check(share, sidl_double__array_first(array), stamp);
    sidl_double__array_deleteRef(array);
    *kept = NULL;
}
