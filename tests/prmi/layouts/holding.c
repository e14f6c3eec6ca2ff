/* Draws a rank's part, and lists the address of each of its elements. */
#include "tests/prmi/layouts/holding.h"

#include <sys/param.h>

/* Dimensions from `first`, and before `end`, whose addresses are listed together. The others are whole. */
struct listing {
    const struct side *side;
    int rank, ranks;
    struct random alike, own; /* on all ranks of the side; and not */
    int32_t first, end;
    struct element *elements;
    int64_t count;
};

int64_t volume_of(const struct grid *grid, int32_t dims)
{
    int64_t volume = 1;
    for (int32_t dim = 0; dim < dims; dim++)
        volume *= grid->lengths[dim];
    return volume;
}

void set_bounds(sidl_prmi_ParallelArrayPart part, const struct grid *grid)
{
    for (int32_t dim = 0; dim < grid->dims; dim++)
        PART(setBounds, part, dim, grid->lower[dim], grid->lower[dim] + grid->lengths[dim] - 1);
}

struct side draw_side(struct grid grid, bool its_is_caller)
{
    const enum kind kind = (enum kind)MIN(random_below(&shared, KINDS + 1), CELLS);
    return (struct side){grid, its_is_caller, kind, .seed = random_next(&shared)};
}

static int32_t span_of(const struct side *side)
{
    return side->span ? side->span : side->grid.dims;
}

static int64_t extent_of(const struct listing *listing)
{
    return volume_of(&listing->side->grid, listing->end) / volume_of(&listing->side->grid, listing->first);
}

static void append(struct listing *listing, int64_t address, bool is_ghost)
{
    if ((listing->count & (listing->count - 1)) == 0)
        listing->elements =
            realloc(listing->elements, (size_t)(2 * listing->count + 1) * sizeof *listing->elements);
    REQUIRE(listing->elements != NULL);
    listing->elements[listing->count++] = (struct element){address, is_ghost};
}

/* Whether the rank has that index, cell or box. */
static bool has(struct listing *listing, int64_t index)
{
    const struct side *side = listing->side;
    const uint64_t lot = mixed(side->seed, index);
    const uint64_t busy = (uint64_t)MAX(1, listing->ranks * 3 / 10);
    if (side->has_holes && lot % 5 == 0)
        return false;
    if (side->is_sparse)
        return listing->rank == listing->ranks - 1 - 3 * (int)(lot / 5 % busy);
    return (int)(lot / 5 % (uint64_t)listing->ranks) == listing->rank ||
           (side->only_receives && random_one_in(&listing->own, 6));
}

static void list_block(struct listing *listing, struct holding *holding)
{
    const struct side *side = listing->side;
    const int64_t extent = extent_of(listing);
    const bool is_whole = side->kind == DEFAULT && side->is_caller && side->only_receives;
    const struct range block =
        is_whole ? (struct range){0, extent} : block_of(extent, listing->rank, listing->ranks);
    const bool has_halo =
        side->kind == HALO && block_of(extent, listing->ranks - 1, listing->ranks).first < extent;
    const bool wraps = random_one_in(&listing->alike, 2);
    const int32_t below = has_halo, above = has_halo ? (int32_t)random_below(&listing->alike, 3) : 0;
    for (int64_t i = block.first - below; i < block.end + above; i++)
        append(listing,
               wraps                  ? (i + extent) % extent
               : i >= 0 && i < extent ? i
                                      : NOWHERE,
               i < block.first || i >= block.end);
    holding->local.lower[listing->first] += (int32_t)block.first - below;
    if (side->kind != DEFAULT)
        PART(setPartToBlock, holding->part, listing->first);
    if (has_halo)
        PART(setHalo, holding->part, listing->first, below, above);
    if (has_halo && wraps)
        PART(setPeriodic, holding->part, listing->first);
}

static void list_cyclic(struct listing *listing, const struct holding *holding)
{
    const int64_t block = random_between(&listing->alike, 1, 3);
    for (int64_t i = 0; i < extent_of(listing); i++)
        if (i / block % listing->ranks == listing->rank)
            append(listing, i, false);
    PART(setPartToBlockCyclic, holding->part, listing->first, block);
}

static void list_any(struct listing *listing)
{
    const int64_t extent = extent_of(listing);
    for (int64_t i = 0; i < extent; i++)
        if (has(listing, i))
            append(listing, i, false);
}

static void shuffle(struct listing *listing)
{
    if (!random_one_in(&listing->own, 4))
        random_shuffle(&listing->own, listing->elements, (size_t)listing->count, sizeof *listing->elements);
}

static void list_indices(struct listing *listing, const struct holding *holding)
{
    const int64_t lower = listing->side->grid.lower[listing->first];
    list_any(listing);
    shuffle(listing);
    struct sidl_long__array *indices =
        sidl_long__array_createCol(1, &(int32_t){0}, &(int32_t){(int32_t)listing->count - 1});
    for (int32_t i = 0; i < listing->count; i++)
        sidlArrayElem1(indices, i) = lower + listing->elements[i].address;
    PART(setPartToIndices, holding->part, listing->first, indices);
    sidl_long__array_deleteRef(indices);
    if (listing->side->is_sparse || !random_one_in(&listing->own, 3))
        return;
    const int64_t ghost = random_between(&listing->own, 0, extent_of(listing) - 1);
    append(listing, ghost, true);
    indices = longs(1, &(int64_t){lower + ghost});
    PART(addGhosts, holding->part, listing->first, indices);
    sidl_long__array_deleteRef(indices);
}

/* A dense column-major array with the local lengths of those dimensions. */
static struct sidl__array *new_table(int32_t type, const struct holding *holding, int32_t first, int32_t end)
{
    const int32_t lower[MOST_DIMS] = {1, 1, 1};
    return sidl_array_create(type, end - first, lower, holding->local.lengths + first,
                             sidl_column_major_order);
}

static void list_cells(struct listing *listing, struct holding *holding)
{
    int64_t across = 1;
    list_any(listing);
    for (int32_t dim = listing->first; dim < listing->end - 1; dim++)
        across *= holding->local.lengths[dim] = (int32_t)random_between(&listing->own, 1, 3);
    while (listing->count % across != 0 || (listing->count > 0 && random_one_in(&listing->own, 3)))
        append(listing, NOWHERE, false);
    shuffle(listing);
    holding->local.lengths[listing->end - 1] = (int32_t)(listing->count / across);
    const bool is_long = random_one_in(&listing->own, 2);
    struct sidl__array *cells =
        new_table(is_long ? sidl_long_array : sidl_int_array, holding, listing->first, listing->end);
    for (int64_t i = 0; i < listing->count; i++) {
        if (is_long)
            ((int64_t *)sidl_array_first(cells))[i] = listing->elements[i].address;
        else
            ((int32_t *)sidl_array_first(cells))[i] = (int32_t)listing->elements[i].address;
    }
    PART(setPartToCells, holding->part, listing->first, cells);
    sidl__array_deleteRef(cells);
}

struct box {
    int64_t first[MOST_DIMS], lengths[MOST_DIMS], at[MOST_DIMS];
};

static void add_box(struct listing *listing, const struct holding *holding, const struct box *box)
{
    const struct grid *grid = &listing->side->grid;
    int64_t lower[MOST_DIMS], upper[MOST_DIMS], volume = 1;
    for (int32_t dim = 0; dim < listing->end; dim++) {
        lower[dim] = grid->lower[dim] + box->first[dim];
        upper[dim] = lower[dim] + box->lengths[dim] - 1;
        volume *= box->lengths[dim];
    }
    for (int64_t i = 0; i < volume; i++) {
        int64_t address = 0, position = 0, rest = i;
        for (int32_t dim = 0; dim < listing->end; rest /= box->lengths[dim++]) {
            address += (box->first[dim] + rest % box->lengths[dim]) * volume_of(grid, dim);
            position += (box->at[dim] + rest % box->lengths[dim]) * volume_of(&holding->local, dim);
        }
        listing->elements[position].address = address;
    }
    struct sidl_long__array *arrays[] = {longs(listing->end, lower), longs(listing->end, upper),
                                         longs(listing->end, box->at)};
    PART(addBox, holding->part, arrays[0], arrays[1], arrays[2]);
    for (size_t i = 0; i < 3; i++)
        sidl_long__array_deleteRef(arrays[i]);
}

/* The grid is cut into tiles, and a rank's lie behind each other in the last of their dimensions, with some
 * padding. Tile 0 is always somebody's, since a side without any box has no boxes. */
static void list_boxes(struct listing *listing, struct holding *holding)
{
    const struct grid *grid = &listing->side->grid;
    const int32_t last = listing->end - 1;
    struct grid tiles = *grid;
    int64_t sizes[MOST_DIMS];
    for (int32_t dim = 0; dim <= last; dim++) {
        sizes[dim] = random_between(&listing->alike, 1, 4);
        tiles.lengths[dim] = (int32_t)((grid->lengths[dim] + sizes[dim] - 1) / sizes[dim]);
        holding->local.lengths[dim] = 0;
    }
    struct box *boxes = calloc((size_t)volume_of(&tiles, listing->end), sizeof *boxes), *box = boxes;
    for (int64_t tile = 0; tile < volume_of(&tiles, listing->end); tile++) {
        if (tile == 0 ? listing->rank != listing->ranks - 1 : !has(listing, tile))
            continue;
        for (int32_t dim = 0; dim <= last; dim++) {
            int32_t *length = &holding->local.lengths[dim];
            box->first[dim] = tile / volume_of(&tiles, dim) % tiles.lengths[dim] * sizes[dim];
            box->lengths[dim] = MIN(sizes[dim], grid->lengths[dim] - box->first[dim]);
            box->at[dim] = (dim == last ? *length : 0) + random_between(&listing->own, 0, 1);
            *length = (int32_t)MAX(*length, box->at[dim] + box->lengths[dim]);
        }
        box++;
    }
    for (int64_t i = volume_of(&holding->local, listing->end); i > 0; i--)
        append(listing, NOWHERE, false);
    while (box-- > boxes + 1)
        add_box(listing, holding, box);
    if (listing->count > 0)
        add_box(listing, holding, boxes);
    free(boxes);
}

static void list(struct listing *listing, struct holding *holding)
{
    const struct side *side = listing->side;
    const bool is_grouped = side->kind == BOXES || side->kind == CELLS;
    if (side->kind != DEFAULT && side->kind != BOXES)
        listing->first =
            (int32_t)random_below(&listing->alike, (size_t)(is_grouped ? span_of(side) : side->grid.dims));
    listing->end = is_grouped ? (int32_t)random_between(&listing->alike, listing->first + 1, span_of(side))
                              : listing->first + 1;
    for (int32_t dim = 0; dim < side->grid.dims && side->kind != DEFAULT && !is_grouped && !side->is_caller;
         dim++)
        PART(setPartToWhole, holding->part, dim);
    if (side->kind == BOXES)
        list_boxes(listing, holding);
    else if (side->kind == CELLS)
        list_cells(listing, holding);
    else if (side->kind == INDICES)
        list_indices(listing, holding);
    else if (side->kind == CYCLIC)
        list_cyclic(listing, holding);
    else
        list_block(listing, holding);
    if (!is_grouped)
        holding->local.lengths[listing->first] = (int32_t)listing->count;
}

static void mask(struct listing *listing, const struct holding *holding)
{
    const struct side *side = listing->side;
    const int32_t first = side->is_land ? 0 : (int32_t)random_below(&listing->alike, (size_t)span_of(side));
    const int32_t end =
        side->is_land ? span_of(side) : (int32_t)random_between(&listing->alike, first + 1, span_of(side));

    struct sidl__array *table = new_table(sidl_bool_array, holding, first, end);
    sidl_bool *flags = sidl_array_first(table);
    const int64_t count = count_of(table), inner = volume_of(&holding->local, first);
    for (int64_t i = 0; i < count; i++)
        flags[i] = side->is_land || !random_one_in(&listing->own, 4);
    for (int64_t i = 0; side->is_land && i < holding->count; i++)
        if (holding->elements[i].address != NOWHERE &&
            side->is_land[holding->elements[i].address % volume_of(&side->grid, end)])
            flags[i % count] = FALSE;
    for (int64_t i = 0; i < holding->count; i++)
        if (!flags[i / inner % count])
            holding->elements[i].address = NOWHERE;
    PART(setMask, holding->part, first, table);
    sidl__array_deleteRef(table);
}

struct holding holding_of(const struct side *side, int its_rank)
{
    struct listing listing = {side,
                              its_rank,
                              side->is_caller ? callers : callees,
                              {side->seed},
                              .own = {mixed(~side->seed, its_rank)}};
    struct holding holding = {new_part(), .local = side->grid};
    const bool has_mask =
        side->is_land || (side->has_holes && (side->kind == DEFAULT || random_one_in(&listing.alike, 2)));
    list(&listing, &holding);
    holding.count = volume_of(&holding.local, side->grid.dims);
    holding.elements = calloc((size_t)holding.count + 1, sizeof *holding.elements);
    const int64_t inner = volume_of(&side->grid, listing.first), outer = volume_of(&side->grid, listing.end);
    for (int64_t i = 0; i < holding.count && listing.count > 0; i++) {
        struct element *element = &holding.elements[i];
        *element = listing.elements[i / inner % listing.count];
        if (element->address != NOWHERE)
            element->address = i % inner + element->address * inner + i / inner / listing.count * outer;
    }
    if (has_mask)
        mask(&listing, &holding);
    free(listing.elements);
    return holding;
}

void clear_holding(struct holding *holding)
{
    release(holding->part);
    free(holding->elements);
    *holding = (struct holding){0};
}

bool *find_held(const struct side *side, bool counts_ghosts)
{
    bool *is_held = calloc((size_t)volume_of(&side->grid, side->grid.dims), sizeof *is_held);
    for (int each = 0; each < (side->is_caller ? callers : callees); each++) {
        struct holding holding = holding_of(side, each);
        for (int64_t i = 0; i < holding.count; i++)
            if (holding.elements[i].address != NOWHERE && (counts_ghosts || !holding.elements[i].is_ghost))
                is_held[holding.elements[i].address] = true;
        clear_holding(&holding);
    }
    return is_held;
}

struct sidl__array *array_of(const struct holding *holding, const double values[], double first)
{
    static size_t turn;
    const struct grid *local = &holding->local;
    struct sidl__array *array =
        new_array(local->dims, local->lengths, local->lower, (enum storage)(mixed(turn++, rank) % STORAGES));
    for (int64_t i = 0; i < holding->count; i++) {
        const struct element element = holding->elements[i];
        if (element.address != NOWHERE && !element.is_ghost)
            *at(array, i) = values ? values[element.address] : first + (double)element.address;
    }
    return array;
}

void require_lengths(const struct sidl__array *array, const struct holding *holding)
{
    REQUIRE(count_of(array) == holding->count);
    for (int32_t dim = 0; holding->count > 0 && dim < holding->local.dims; dim++)
        REQUIRE(sidl__array_length(array, dim) == holding->local.lengths[dim]);
}
