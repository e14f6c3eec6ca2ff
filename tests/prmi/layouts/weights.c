/* Scenes of weights that come from no file. */
#include <math.h>

#include "tests/prmi/layouts/regrid.h"

static void regrid_often(const struct regridding *regridding)
{
    for (long left = setting("SCENES_TRIALS", 60) / 15; left > 0; left--)
        MUST(regrid(regridding));
}

/* The scripts compare what this prints. */
SCENE(weights_give_the_same_bits_on_any_number_of_ranks)
{
    struct regridding regridding = made_up("plain", NO_LAND);
    regridding.gaps = GAPS_REFUSED;
    regrid_often(&regridding);
    clear_regridding(&regridding);
}

SCENE(weights_and_cells_work_though_most_ranks_have_no_cell)
{
    struct regridding regridding = made_up("plain", NO_LAND);
    regridding.is_sparse = true;
    regrid_often(&regridding);
    for (const struct way *way = ways; way < ways + 2; way++) {
        const struct side side = {regridding.source, is_caller, CELLS, .seed = is_caller, .is_sparse = true};
        struct holding own = holding_of(&side, rank);
        set_bounds(own.part, &side.grid);
        MUST(prmi_set_part(model, "a", own.part, &ex));
        struct sidl__array *array;
        MUST(array = move(*way, 2, gives(*way) && own.count > 0 ? array_of(&own, NULL, 0) : NULL));
        REQUIRE(count_of(array) == (gives(*way) ? 0 : own.count));
        for (int64_t i = 0; i < count_of(array); i++)
            require_element(array, i,
                            own.elements[i].address == NOWHERE ? 0 : (double)own.elements[i].address, 0);
        sidl__array_deleteRef(array);
        clear_holding(&own);
    }
    clear_regridding(&regridding);
}

SCENE(weights_never_give_a_silent_zero_to_a_target_without_links)
{
    struct regridding regridding = made_up("coast", UNLINKED_LAND);
    regrid_often(&regridding);
    regridding.gaps = GAPS_LEFT;
    regrid_often(&regridding);
    regridding.gaps = GAPS_REFUSED;
    REFUSED("which has no link", regrid(&regridding));
    clear_regridding(&regridding);
}

SCENE(weights_give_the_same_coast_whether_land_is_nan_or_nobodys)
{
    struct regridding regridding = made_up("coast", UNLINKED_LAND);
    regrid_often(&regridding);
    regridding.offers_no_land = true;
    regrid_often(&regridding);
    clear_regridding(&regridding);
}

SCENE(weights_that_lead_from_land_must_be_renormalized)
{
    struct regridding regridding = made_up("renormalized", LINKED_LAND);
    regridding.offers_no_land = true;
    regridding.gaps = GAPS_REFUSED;
    REFUSED("call renormalize", regrid(&regridding));
    MUST(sidl_prmi_Weights_renormalize(regridding.weights, &ex));
    regridding.gaps = GAPS_FILLED;
    regrid_often(&regridding);
    clear_regridding(&regridding);
}

static void set_weights(const char *argument, int32_t count, sidl_prmi_Weights weights)
{
    sidl_prmi_ParallelArrayPart part = new_part();
    PART(setWeights, part, 0, count, weights);
    set_part(argument, part);
}

/* This rank's block of a[i] = i, from `first` on, with its global indices as bounds. */
static struct sidl__array *block_from(int64_t first, int64_t length)
{
    const struct range block = block_of(length, rank, size);
    struct sidl__array *array = new_array(1, &(int32_t){(int32_t)(block.end - block.first)},
                                          &(int32_t){(int32_t)(first + block.first)}, COLUMNS);
    for (int64_t i = block.first; i < block.end; i++)
        *at(array, i - block.first) = (double)(first + i);
    return array;
}

SCENE(weights_that_use_only_sources_263_to_412_do_not_take_263_for_the_first)
{
    enum { FIRST = 263, COUNT = 150 };
    struct link links[COUNT];
    for (int64_t i = 0; i < COUNT; i++)
        links[i] = (struct link){i, FIRST + i, 2};
    sidl_prmi_Weights weights = weights_of(links, COUNT);
    if (!is_caller)
        set_weights("a", 1, weights);
    REFUSED("setShapes", move(ways[0], 1, is_caller ? block_from(FIRST, COUNT) : NULL));
    set_shapes(weights, &(struct grid){1, .lengths = {648}}, &(struct grid){1, .lengths = {COUNT}});
    if (!is_caller)
        set_weights("a", 1, weights);
    REFUSED("648", move(ways[0], 1, is_caller ? block_from(FIRST, COUNT) : NULL));
    for (int is_whole = 1; is_whole >= 0; is_whole--) {
        struct sidl__array *array = !is_caller ? NULL
                                    : is_whole ? block_from(0, 648)
                                               : block_from(FIRST, COUNT);
        MUST(array = move(ways[0], 1, array));
        for (int64_t i = 0; i < count_of(array); i++)
            require_element(array, i, 2.0 * (double)(FIRST + block_of(COUNT, rank, size).first + i), 0);
        sidl__array_deleteRef(array);
        if (is_caller) {
            sidl_prmi_ParallelArrayPart part = new_part();
            const struct range block = block_of(COUNT, rank, size);
            PART(setPart, part, 0, FIRST + block.first, FIRST + block.end - 1, 1);
            PART(setBounds, part, 0, 0, 647);
            set_part("a", part);
        }
    }
    release(weights);
}

SCENE(weights_for_36_by_18_refuse_other_shapes_and_name_both)
{
    static const int32_t shapes[][2] = {{18, 36}, {36, 17}, {40, 18}};
    struct regridding regridding = made_up("plain", NO_LAND);
    for (size_t i = 0; i < 3 * 2; i++) {
        const struct side side = {
            {2, .lengths = {shapes[i / 2][0], shapes[i / 2][1]}}, is_caller, .kind = DEFAULT};
        struct holding own = holding_of(&side, rank);
        char text[128];
        snprintf(text, sizeof text, "source grid of 36 x 18, but the %s' array has %d x %d",
                 i % 2 ? "callees" : "callers", shapes[i / 2][0], shapes[i / 2][1]);
        if (is_caller)
            set_weights("a", 2, regridding.weights);
        REFUSED(text, move(ways[i % 2], 2, gives(ways[i % 2]) ? array_of(&own, NULL, 0) : NULL));
        clear_holding(&own);
    }
    clear_regridding(&regridding);
}

/* Target i is the mean of the sources 2i and 2i + 1. */
enum { HALVED = 10 };

static sidl_prmi_Weights halving(void)
{
    struct link links[2 * HALVED];
    for (int64_t i = 0; i < 2 * HALVED; i++)
        links[i] = (struct link){i / 2, i, 0.5};
    sidl_prmi_Weights weights = weights_of(links, 2 * HALVED);
    set_shapes(weights, &(struct grid){1, .lengths = {2 * HALVED}}, &(struct grid){1, .lengths = {HALVED}});
    return weights;
}

static struct sidl__array *typed_block(int32_t type)
{
    const struct range block = block_of(2 * HALVED, rank, size);
    return sidl_array_create(type, 1, &(int32_t){(int32_t)block.first}, &(int32_t){(int32_t)block.end - 1},
                             sidl_general_order);
}

static void make_types(struct sidl__array *arrays[])
{
    struct sidl_float__array *a = (void *)(arrays[0] = typed_block(sidl_float_array));
    struct sidl_fcomplex__array *b = (void *)(arrays[1] = typed_block(sidl_fcomplex_array));
    struct sidl_dcomplex__array *c = (void *)(arrays[2] = typed_block(sidl_dcomplex_array));
    for (int32_t i = sidlLower(a, 0); i <= sidlUpper(a, 0); i++) {
        sidlArrayElem1(a, i) = (float)i;
        sidlArrayElem1(b, i) = (struct sidl_fcomplex){(float)i, (float)(-2 * i)};
        sidlArrayElem1(c, i) = (struct sidl_dcomplex){i, -2 * i};
    }
}

static void require_types(struct sidl__array *arrays[])
{
    struct sidl_float__array *a = (void *)arrays[0];
    struct sidl_fcomplex__array *b = (void *)arrays[1];
    struct sidl_dcomplex__array *c = (void *)arrays[2];
    const struct range block = is_caller ? (struct range){0, HALVED} : block_of(HALVED, rank, size);
    REQUIRE(count_of(arrays[0]) == block.end - block.first);
    for (int32_t i = (int32_t)block.first; i < block.end; i++) {
        const float mean = (float)(2 * i) + 0.5F;
        REQUIRE(sidlArrayElem1(a, i) == mean);
        REQUIRE(sidlArrayElem1(b, i).real == mean && sidlArrayElem1(b, i).imaginary == -2 * mean);
        REQUIRE(sidlArrayElem1(c, i).real == mean && sidlArrayElem1(c, i).imaginary == -2 * mean);
    }
}

SCENE(weights_take_floats_and_complex_numbers)
{
    sidl_prmi_Weights weights = halving();
    for (const char *name = is_caller ? "a\0c\0" : "b\0"; *name; name += 2)
        set_weights(name, 1, weights);
    for (const struct way *way = ways; way < ways + 2; way++) {
        struct call call = {0};
        if (gives(*way))
            make_types(call.arrays);
        MUST(make_call(&call, way->is_back ? "getTypes" : "putTypes", SYNCHRONOUS, NULL));
        if (!gives(*way))
            require_types(call.arrays);
        clear_call(&call);
    }
    release(weights);
}

SCENE(weights_on_inout_on_integers_on_both_sides_or_on_some_ranks_raise)
{
    sidl_prmi_Weights weights = halving();
    for (int setter = 0; setter < 2; setter++) {
        struct call call = {.arrays = {is_caller ? block_from(0, 2 * HALVED) : NULL}};
        set_part("a", NULL);
        if (is_caller == setter)
            set_weights("a", 1, weights);
        REFUSED("an inout argument cannot have weights", make_call(&call, "turn1", SYNCHRONOUS, NULL));
        clear_call(&call);
        call.arrays[0] = is_caller ? typed_block(sidl_int_array) : NULL;
        REFUSED("real or complex elements", make_call(&call, "putInts", SYNCHRONOUS, NULL));
        clear_call(&call);
    }
    set_weights("a", 1, weights);
    for (const struct way *way = ways; way < ways + WAYS; way++)
        REFUSED("on one side only", move(*way, 1, gives(*way) ? block_from(0, 2 * HALVED) : NULL));
    sidl_prmi_ParallelArrayPart part = new_part();
    if (rank > 0)
        PART(setWeights, part, 0, 1, weights);
    if (size > 1)
        THROWS("sidl.prmi.LayoutException", "call setWeights on all", prmi_set_part(model, "a", part, &ex));
    release(part);
    release(weights);
}
