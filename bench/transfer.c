/* Moving an array by a call, and checking it. */
#include "bench/transfer.h"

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
