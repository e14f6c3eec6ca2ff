/* The C server: publishes the three objects, and serves one client. */
#include "common.h"

static void set_part(stage_Grid grid, const char *argument, sidl_prmi_ParallelArrayPart part)
{
    prmi_set_part(grid, argument, part, OK);
    release(part);
}

static void set_halo(stage_Grid grid)
{
    sidl_prmi_ParallelArrayPart part = sidl_prmi_ParallelArrayPart__create(OK);
    sidl_prmi_ParallelArrayPart_setPartToBlock(part, 0, OK);
    sidl_prmi_ParallelArrayPart_setHalo(part, 0, 1, 1, OK);
    sidl_prmi_ParallelArrayPart_setPeriodic(part, 0, OK);
    set_part(grid, "smooth.h", part);
}

static void set_indices(stage_Grid grid, int rank)
{
    struct sidl_long__array *indices = new_longs(0, 2, LONGS(5 - rank, rank, 0));
    struct sidl_bool__array *mask = sidl_bool__array_create1dInit(3, (const sidl_bool[]){true, true, false});
    sidl_prmi_ParallelArrayPart part = sidl_prmi_ParallelArrayPart__create(OK);
    sidl_prmi_ParallelArrayPart_setPartToIndices(part, 0, indices, OK);
    sidl_prmi_ParallelArrayPart_setMask(part, 0, sidl_array_cast(mask), OK);
    set_part(grid, "pick.k", part);
    release_array(indices);
    release_array(mask);
}

static void set_box(stage_Grid grid, int rank)
{
    struct sidl_long__array *lower = new_longs(0, 1, LONGS(2 * rank, 0));
    struct sidl_long__array *upper = new_longs(0, 1, LONGS(2 * rank, 1));
    struct sidl_long__array *at = new_longs(0, 1, LONGS(1, 0));
    sidl_prmi_ParallelArrayPart part = sidl_prmi_ParallelArrayPart__create(OK);
    sidl_prmi_ParallelArrayPart_addBox(part, lower, upper, at, OK);
    sidl_prmi_ParallelArrayPart_setBounds(part, 0, 0, 5, OK);
    sidl_prmi_ParallelArrayPart_setBounds(part, 1, 0, 1, OK);
    sidl_prmi_ParallelArrayPart_setFill(part, -1, OK);
    set_part(grid, "patches.p", part);
    release_array(lower);
    release_array(upper);
    release_array(at);
}

void scenes_server(void)
{
    stage_Values values = stage_Values__create(OK);
    stage_Theatre theatre = stage_Theatre__create(OK);
    stage_Grid grid = stage_Grid__create(OK);
    set_halo(grid);
    set_indices(grid, scenes_rank());
    set_box(grid, scenes_rank());
    prmi_publish(values, "values", OK);
    prmi_publish(theatre, "theatre", OK);
    prmi_publish(grid, "grid", OK);
    prmi_serve_clients(3, OK);
    release(values);
    release(theatre);
    release(grid);
    prmi_finalize(OK);
    CHECK(stage_props_Prop_alive(OK) == 0);
}
