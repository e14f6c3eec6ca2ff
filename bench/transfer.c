/* Moving an array by a call, and checking it. */
#include "bench/transfer.h"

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

struct transfer transfer_start(struct world *world, struct layout from, struct layout to)
{
    struct transfer transfer = {from, to, share_of(&from, world->rank), .taken = share_of(&to, world->rank)};
    share_allocate(&transfer.given);
    share_allocate(&transfer.taken);
    transfer.array = share_borrow(&transfer.given, from.columns > 1 ? 2 : 1);
    world_connect(world);
    layout_declare(world->is_caller ? &from : &to, world, from.columns > 1 ? "a" : "x");
    barrier_yielding();
    return transfer;
}

struct transfer transfer_start_vector(struct world *world, int length)
{
    return transfer_start(world, layout_of_callers(world, length, 1, ROW_BLOCKS, 0),
                          layout_of_callees(world, length, 1, ROW_BLOCKS, 0));
}

void transfer_end(struct transfer *transfer)
{
    sidl_double__array_deleteRef(transfer->array);
    share_free(&transfer->given);
    share_free(&transfer->taken);
}

void transfer_refill(SIDL_UNUSED const struct world *world, void *transfer)
{
    struct transfer *self = transfer;
    share_fill(&self->given, ++self->stamp);
}

void transfer_call(const struct world *world, void *transfer)
{
    const struct transfer *self = transfer;
    sidl_BaseInterface ex = NULL;
    if (world->is_caller)
        (self->from.columns > 1 ? bench_Target_takeMatrix : bench_Target_takeVector)(world->target,
                                                                                     self->array, &ex);
    must(ex);
    world_serve(world, 1);
}

void transfer_check_call(const struct world *world, void *transfer)
{
    const struct transfer *self = transfer;
    if (!world->is_caller)
        share_check_kept(&self->taken, &seen.array, self->stamp);
}
