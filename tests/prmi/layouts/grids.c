/* Scenes of the grids that oceans and meshes have. */
#include "tests/prmi/layouts/holding.h"

static void add_box(sidl_prmi_ParallelArrayPart part, const int64_t lower[2], const int64_t lengths[2],
                    const int64_t position[2])
{
    struct sidl_long__array *arrays[] = {
        longs(2, lower), longs(2, (int64_t[]){lower[0] + lengths[0] - 1, lower[1] + lengths[1] - 1}),
        longs(2, position)};
    PART(addBox, part, arrays[0], arrays[1], arrays[2]);
    for (size_t i = 0; i < 3; i++)
        sidl_long__array_deleteRef(arrays[i]);
}

static double height(int64_t i, int64_t j)
{
    return (double)(1000 * j + i);
}

/* An ocean of blocks of NX x NY cells, from (1, 1). */
enum { ACROSS = 16, UP = 18, NX = 3, NY = 2 };
static const struct grid ocean = {2, {ACROSS * NX, UP *NY}, {1, 1}};

/* All along the edges of the grid, and here and there. */
static bool is_land(int64_t block)
{
    return block % ACROSS == 0 || block / ACROSS == 0 || block / ACROSS == UP - 1 || block % 7 == 3;
}

/* This rank's blocks, as a(nx, ny, block) with a halo of 1 around each. `view` is the same as a(nx, ny *
 * blocks). */
struct blocks {
    int32_t count;
    int64_t corners[ACROSS * UP][2];
    struct sidl__array *array, *view;
};

static sidl_prmi_ParallelArrayPart deal_blocks(struct blocks *blocks, bool has_land)
{
    sidl_prmi_ParallelArrayPart part = new_part();
    blocks->count = 0;
    for (int64_t block = 0, dealt = 0; block < ACROSS * UP; block++) {
        if ((has_land && is_land(block)) || dealt++ % size != rank)
            continue;
        int64_t *corner = blocks->corners[blocks->count];
        corner[0] = 1 + block % ACROSS * NX;
        corner[1] = 1 + block / ACROSS * NY;
        add_box(part, corner, (int64_t[]){NX, NY}, (int64_t[]){1, 1 + blocks->count++ * (NY + 2)});
    }
    blocks->array = new_array(3, (int32_t[]){NX + 2, NY + 2, blocks->count}, NULL, COLUMNS);
    blocks->view = (void *)sidl_double__array_borrow(at(blocks->array, 0), 2, (int32_t[]){1, 1},
                                                     (int32_t[]){NX + 2, (NY + 2) * blocks->count},
                                                     (int32_t[]){1, NX + 2});
    return part;
}

/* POISON in a halo. */
static double height_at(const struct blocks *blocks, int64_t position, double factor)
{
    const int64_t i = position % (NX + 2) - 1, j = position / (NX + 2) % (NY + 2) - 1;
    const int64_t *corner = blocks->corners[position / (NX + 2) / (NY + 2)];
    return i < 0 || i == NX || j < 0 || j == NY ? POISON : factor * height(corner[0] + i, corner[1] + j);
}

static void fill_blocks(const struct blocks *blocks)
{
    for (int64_t position = count_of(blocks->array); position-- > 0;)
        *at(blocks->array, position) = height_at(blocks, position, 1);
}

SCENE(grids_keep_their_size_though_land_blocks_have_no_rank)
{
    for (const struct way *way = ways; way < ways + WAYS; way++) {
        struct blocks blocks = {0};
        sidl_prmi_ParallelArrayPart part = gives(*way) ? deal_blocks(&blocks, true) : new_part();
        fill_blocks(&blocks);
        if (gives(*way)) {
            set_bounds(part, &ocean);
        } else {
            PART(setPartToWhole, part, 0);
            PART(setPartToWhole, part, 1);
            PART(setFill, part, -1);
        }
        set_part("a", part);
        struct sidl__array *whole;
        MUST(whole = move(*way, 2, blocks.view));
        for (int32_t dim = 0; !gives(*way) && dim < 2; dim++)
            REQUIRE(whole->d_lower[dim] == 1 && whole->d_upper[dim] == ocean.lengths[dim]);
        for (int64_t position = count_of(whole); position-- > 0;) {
            const int64_t i = position % ocean.lengths[0], j = position / ocean.lengths[0];
            require_element(whole, position, is_land(i / NX + j / NY * ACROSS) ? -1 : height(i + 1, j + 1),
                            0);
        }
        sidl__array_deleteRef(whole);
        sidl__array_deleteRef(blocks.array);
    }
}

SCENE(grids_keep_the_default_layout_if_the_callee_only_states_their_bounds)
{
    const struct range block = block_of(2 * callers, rank, size);
    struct sidl__array *given =
        is_caller ? new_array(1, (int32_t[]){2}, (int32_t[]){2 * rank}, COLUMNS) : NULL;
    sidl_prmi_ParallelArrayPart part = new_part();
    for (int64_t k = count_of(given); k-- > 0;)
        *at(given, k) = (double)(2 * rank + k);
    if (!is_caller) {
        if (rank == 0)
            PART(setBounds, part, 0, 0, 2 * callers - 1);
        MUST(prmi_set_part(model, "a", part, &ex));
    }
    MUST(sidl_prmi_ParallelArrayPart_deleteRef(part, &ex));
    struct sidl__array *got;
    MUST(got = move(ways[0], 1, given));
    REQUIRE(is_caller || count_of(got) == block.end - block.first);
    for (int64_t i = block.first; !is_caller && i < block.end; i++)
        require_element(got, i - block.first, (double)i, 0);
    sidl__array_deleteRef(got);
}

static void negate_heights(struct sidl__array *arrays[])
{
    struct sidl_double__array *a = (void *)arrays[0];
    const struct range block = block_of(ocean.lengths[0], rank, size);
    REQUIRE(count_of(arrays[0]) == (block.end - block.first) * ocean.lengths[1]);
    for (int32_t i = sidlLower(a, 0); i <= sidlUpper(a, 0); i++) {
        for (int32_t j = sidlLower(a, 1); j <= sidlUpper(a, 1); j++) {
            REQUIRE(sidlArrayElem2(a, i, j) == height(i, j));
            sidlArrayElem2(a, i, j) *= -1;
        }
    }
}

SCENE(grids_of_blocks_with_halos_go_there_and_back_through_a_view)
{
    struct blocks blocks = {0};
    if (is_caller)
        set_part("a", deal_blocks(&blocks, false));
    struct call call = {.arrays = {blocks.view}};
    for (enum mode mode = SYNCHRONOUS; mode <= NONBLOCKING; mode++) {
        fill_blocks(&blocks);
        MUST(make_call(&call, "turn2", mode, negate_heights));
        for (int64_t position = count_of(blocks.array); position-- > 0;)
            require_element(blocks.array, position, height_at(&blocks, position, -1), 0);
    }
    clear_call(&call);
    sidl__array_deleteRef(blocks.array);
}

/* The receiver has bands of rows, each with the row above it: (i, ny + 1) is (nx + 1 - i, ny). */
SCENE(grids_fold_at_the_top_as_their_cells_say)
{
    const struct side side = {{2, {12, 20}, {1, 1}}, is_caller, .kind = DEFAULT};
    const int32_t nx = side.grid.lengths[0], ny = side.grid.lengths[1], first = ny * rank / size,
                  end = ny * (rank + 1) / size;
    struct sidl_int__array *cells =
        sidl_int__array_createRow(2, (int32_t[]){1, first + 1}, (int32_t[]){nx, end + 1});
    for (int32_t i = 1; i <= nx; i++)
        for (int32_t j = first + 1; j <= end + 1; j++)
            sidlArrayElem2(cells, i, j) = j <= ny ? i - 1 + nx * (j - 1) : nx - i + nx * (ny - 1);
    for (const struct way *way = ways; way < ways + WAYS; way++) {
        struct holding own = holding_of(&side, rank);
        if (!gives(*way)) {
            PART(setPartToCells, own.part, 0, (struct sidl__array *)cells);
            set_bounds(own.part, &side.grid);
        }
        MUST(prmi_set_part(model, "a", gives(*way) ? NULL : own.part, &ex));
        struct sidl__array *band;
        MUST(band = move(*way, 2, gives(*way) ? array_of(&own, NULL, 0) : NULL));
        REQUIRE(gives(*way) || count_of(band) == (int64_t)nx * (end - first + 1));
        for (int32_t position = 0; position < count_of(band); position++)
            require_element(band, position,
                            sidlArrayElem2(cells, 1 + position % nx, first + 1 + position / nx), 0);
        sidl__array_deleteRef(band);
        clear_holding(&own);
    }
    sidl_int__array_deleteRef(cells);
}

/* In call n the last caller rank has NODES + n / 3 nodes, and each other NODES. Node i has 1000 n + i. */
enum { NODES = 5, GROWTHS = 18 };
enum telling { BY_BOUNDS, BY_INDICES, BY_COUNTS, TELLINGS };
static int64_t step;

static void take_step(struct sidl__array *arrays[])
{
    const struct range block = block_of((int64_t)NODES * callers + step / 3, rank, size);
    REQUIRE(count_of(arrays[0]) == block.end - block.first);
    for (int64_t i = block.first; i < block.end; i++)
        require_element(arrays[0], i - block.first, (double)(1000 * step + i), 0);
    step++;
}

static void grow(enum telling telling, bool ranks_meet)
{
    for (step = 0; step < GROWTHS; step++) {
        const int32_t first = NODES * rank, count = NODES + (rank == size - 1 ? (int32_t)step / 3 : 0);
        struct call call = {.arrays = {new_array(1, &count, telling == BY_BOUNDS ? &first : NULL, COLUMNS)}};
        int64_t indices[NODES + GROWTHS];
        for (int32_t i = 0; i < count; i++) {
            indices[i] = first + (telling == BY_INDICES ? count - 1 - i : i);
            *at(call.arrays[0], i) = (double)(1000 * step + indices[i]);
        }
        if (telling == BY_INDICES) {
            sidl_prmi_ParallelArrayPart part = new_part();
            struct sidl_long__array *list = longs(count, indices);
            PART(setPartToIndices, part, 0, list);
            sidl_long__array_deleteRef(list);
            set_part("a", part);
        }
        MUST(begin_call(&call, telling == BY_COUNTS ? "log" : "put1", ONEWAY));
        poison(call.arrays[0]);
        clear_call(&call);
        if (ranks_meet)
            MPI_Barrier(prmi_comm());
    }
    set_part("a", NULL);
}

static void play_growth(bool ranks_meet)
{
    body = take_step;
    for (enum telling telling = 0; telling < TELLINGS; telling++) {
        step = 0;
        if (is_caller)
            grow(telling, ranks_meet);
        meet();
        REQUIRE(step == GROWTHS);
    }
}

SCENE(grids_grow_on_one_rank_in_a_run_of_oneway_calls)
{
    play_growth(false);
}

SCENE(grids_grow_on_one_rank_between_barriers)
{
    play_growth(true);
}

static void require_filled(struct sidl__array *arrays[])
{
    const struct range block = block_of(callers + 1, rank, size);
    REQUIRE(count_of(arrays[0]) == block.end - block.first);
    for (int64_t i = block.first; i < block.end; i++)
        require_element(arrays[0], i - block.first, i < callers ? POISON : 2, 0);
    step++;
}

/* It lets the next call come first. */
static void set_fill(SIDL_UNUSED struct sidl__array *arrays[])
{
    usleep(30000);
    sidl_prmi_ParallelArrayPart part = new_part();
    PART(setFill, part, 2);
    PART(setBounds, part, 0, 0, callers);
    set_part("a", part);
    body = require_filled;
}

/* The caller's part has cells and no bounds, so that it is refused by the parts that the object has at first.
 */
SCENE(grids_may_get_their_bounds_from_a_call_that_has_not_run_yet)
{
    struct call call = {.arrays = {new_vector(1)}};
    step = 0;
    body = set_fill;
    if (is_caller) {
        struct sidl_long__array *cells = longs(1, &(int64_t){rank});
        sidl_prmi_ParallelArrayPart part = new_part();
        PART(setPartToCells, part, 0, (struct sidl__array *)cells);
        sidl_long__array_deleteRef(cells);
        set_part("put1.a", part);
        MUST(begin_call(&call, "log", ONEWAY));
        MUST(begin_call(&call, "put1", SYNCHRONOUS));
    }
    meet();
    REQUIRE(is_caller || step == 1);
    clear_call(&call);
}
