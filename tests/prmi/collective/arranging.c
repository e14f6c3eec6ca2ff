/* Turns drawn layouts into parts and arrays, on either side. */
#include "tests/prmi/collective/scene.h"

struct layouts layouts;

static void set_dimension(sidl_prmi_ParallelArrayPart part, int32_t dim, const struct strand *strand)
{
    const int64_t(*ranges)[3] = strand->ranges;
    struct sidl_long__array *owned = sidl_long__array_create1dInit(strand->owned, strand->held);
    struct sidl_long__array *ghosts =
        sidl_long__array_create1dInit(strand->ghosts, strand->held + strand->count - strand->ghosts);
    if (strand->how == BY_BLOCK) {
        MUST(sidl_prmi_ParallelArrayPart_setPartToBlock(part, dim, &ex));
    } else if (strand->how == BY_CYCLE && strand->size == 1) {
        MUST(sidl_prmi_ParallelArrayPart_setPartToCyclic(part, dim, &ex));
    } else if (strand->how == BY_CYCLE) {
        MUST(sidl_prmi_ParallelArrayPart_setPartToBlockCyclic(part, dim, strand->size, &ex));
    } else if (strand->how == BY_LENGTH) {
        MUST(sidl_prmi_ParallelArrayPart_setPartToLength(part, dim, strand->owned, &ex));
    } else if (strand->how == BY_RANGES) {
        MUST(sidl_prmi_ParallelArrayPart_setPart(part, dim, ranges[0][0], ranges[0][1], ranges[0][2], &ex));
        MUST(sidl_prmi_ParallelArrayPart_addPart(part, dim, ranges[1][0], ranges[1][1], ranges[1][2], &ex));
    } else if (strand->how == BY_INDICES) {
        MUST(sidl_prmi_ParallelArrayPart_setPartToIndices(part, dim, owned, &ex));
    } else {
        MUST(sidl_prmi_ParallelArrayPart_setPartToWhole(part, dim, &ex));
    }
    MUST(sidl_prmi_ParallelArrayPart_addGhosts(part, dim, ghosts, &ex));
    MUST(sidl_prmi_ParallelArrayPart_setHalo(part, dim, strand->below, strand->above, &ex));
    if (strand->periodic)
        MUST(sidl_prmi_ParallelArrayPart_setPeriodic(part, dim, &ex));
    MUST(sidl_prmi_ParallelArrayPart_setGrid(part, dim, strand->across, &ex));
    MUST(sidl_prmi_ParallelArrayPart_setBounds(part, dim, layouts.lower[dim],
                                               layouts.lower[dim] + layouts.length[dim] - 1, &ex));
    sidl_long__array_deleteRef(owned);
    sidl_long__array_deleteRef(ghosts);
}

void set_drawn_part(void *proxy_or_object, const struct side *side)
{
    sidl_prmi_ParallelArrayPart part = sidl_prmi_ParallelArrayPart__create(&ex);
    for (int32_t dim = 0; dim < layouts.dims; dim++)
        set_dimension(part, dim, &side->strands[rank][dim]);
    if (layouts.merging && side == &layouts.givers)
        MUST(sidl_prmi_ParallelArrayPart_setCombine(
            part, (enum sidl_prmi_Combine__enum)(layouts.merging - MERGE_FIRST), &ex));
    MUST(prmi_set_part(proxy_or_object, "a", part, &ex));
    release(part);
}

static int64_t *element_of(struct sidl_long__array *a, const struct cell *cell)
{
    int64_t *at = sidl_long__array_first(a);
    for (int32_t dim = 0; dim < layouts.dims; dim++)
        at += cell->position[dim] * sidlStride(a, dim);
    return at;
}

struct sidl_long__array *create_given(bool is_row_major)
{
    const struct strand *strands = layouts.givers.strands[rank];
    int32_t lower[LAYOUT_DIMS] = {0}, upper[LAYOUT_DIMS];
    for (int32_t dim = 0; dim < layouts.dims; dim++)
        upper[dim] = strands[dim].count - 1;
    struct sidl_long__array *a =
        (is_row_major ? sidl_long__array_createRow : sidl_long__array_createCol)(layouts.dims, lower, upper);
    for (int64_t number = 0; number < layouts_cells(&layouts, strands); number++) {
        const struct cell cell = layouts_cell(&layouts, strands, number);
        *element_of(a, &cell) = layouts_given(&layouts, rank, &cell);
    }
    return a;
}

void require_received(struct sidl_long__array *a)
{
    const struct strand *strands = layouts.receivers.strands[rank];
    REQUIRE(sidl_long__array_dimen(a) == layouts.dims);
    for (int32_t dim = 0; dim < layouts.dims; dim++)
        REQUIRE(sidlLength(a, dim) == strands[dim].count);
    for (int64_t number = 0; number < layouts_cells(&layouts, strands); number++) {
        const struct cell cell = layouts_cell(&layouts, strands, number);
        REQUIRE(cell.is_hole || *element_of(a, &cell) == layouts_expected(&layouts, &cell));
    }
}
