/* Draws one side of a scene: a grid of ranks, the factors of each, and masks on top. */
#include <stdlib.h>

#include "tests/redistrib/scene/drawing.h"
#include "tests/redistrib/scene/verdict.h"
#include "tests/support/require.h"

static struct redist_error error;

struct redist_part *part_of(struct holder *holder)
{
    if (!holder->part)
        holder->part = redist_part_create();
    return holder->part;
}

struct redist_entries entries_of(const int64_t numbers[], size_t size, const int64_t lengths[],
                                 struct redist_dims dims, struct random *random)
{
    const int64_t count = redist_volume(lengths, dims);
    const bool is_row_major = random_one_in(random, 2);
    void *memory = malloc((size_t)count * size + 1);
    struct redist_entries entries = {memory, size, .dims = dims.end - dims.first};
    for (int32_t dim = dims.first; dim < dims.end; dim++) {
        entries.length[dim - dims.first] = lengths[dim];
        entries.stride[dim - dims.first] =
            redist_volume(lengths, is_row_major ? (struct redist_dims){dim + 1, dims.end}
                                                : (struct redist_dims){dims.first, dim});
    }
    for (int64_t k = 0; k < count; k++) {
        const int64_t at = position_offset(entries.dims, entries.length, entries.stride, k);
        if (size == sizeof(int32_t))
            ((int32_t *)memory)[at] = (int32_t)numbers[k];
        else
            ((int64_t *)memory)[at] = numbers[k];
    }
    return entries;
}

/* Frees the factor. */
static void multiply(struct holder *holder, struct factor factor)
{
    struct element *product = malloc(((size_t)holder->count * factor.count + 1) * sizeof *product);
    struct element *to = product;
    for (size_t i = 0; i < factor.count; i++) {
        const struct element slow = factor.each[i];
        for (const struct element *fast = holder->elements; fast < holder->elements + holder->count; fast++)
            *to++ =
                (struct element){fast->address < 0 || slow.address < 0 ? -1 : fast->address + slow.address,
                                 fast->is_copy || slow.is_copy, false};
    }
    free(holder->elements);
    free(factor.each);
    holder->elements = product;
    holder->count = to - product;
}

static struct redist_dims draw_dims(struct redist_dims among, struct random *random)
{
    const int32_t first = (int32_t)random_between(random, among.first, among.end - 1);
    return random_one_in(random, 3)
               ? among
               : (struct redist_dims){first, (int32_t)random_between(random, first + 1, among.end)};
}

static enum manner draw_manner(const struct scene *scene, enum redist_role role, struct random *random)
{
    for (;;) {
        static const enum manner manners[] = {BY_PARTS, BY_PARTS, BY_BOXES,   BY_BOXES,
                                              BY_CELLS, BY_CELLS, BY_DEFAULT, BY_OWN_BOUNDS};
        const enum manner manner = manners[random_below(random, sizeof manners / sizeof *manners)];
        const bool has_bounds =
            scene->is_stated || (role == REDIST_RECEIVER && redist_has_dims(scene->weighted));
        if ((manner != BY_CELLS || has_bounds) && (manner < BY_DEFAULT || !scene->is_sparse))
            return manner;
    }
}

/* A mask leaves out stretches at random or, if `verdict` is given, what would be refused. */
static void draw_mask(struct holder *holder, struct redist_dims dims, const struct verdict *verdict,
                      struct random *random)
{
    const int64_t inner = redist_volume(holder->shape.length, (struct redist_dims){0, dims.first});
    const int64_t count = redist_volume(holder->shape.length, dims);
    const size_t rarity = (size_t)2 << random_below(random, 9);
    int64_t *mask = malloc((size_t)count * sizeof *mask);
    for (int64_t k = 0, is_set = 1; k < count; k++)
        mask[k] = is_set ^= !verdict && random_one_in(random, is_set ? rarity : 3);
    for (int64_t k = 0; verdict && k < holder->count; k++)
        if (holder->elements[k].address >= 0 &&
            verdict_on(verdict, holder->elements[k].address).fate != FILLED)
            mask[k / inner % count] = 0;
    for (int64_t k = 0; k < holder->count; k++)
        holder->elements[k].is_masked = !mask[k / inner % count];
    const struct redist_entries entries = entries_of(mask, 4, holder->shape.length, dims, random);
    REQUIRE(redist_part_set_mask(part_of(holder), dims.first, &entries, &error));
    holder->masked = dims;
    free((void *)entries.first);
    free(mask);
}

static void draw_masks(struct scene *scene, enum redist_role role, struct random *random)
{
    struct side *side = &scene->sides[role];
    const struct redist_dims dims = draw_dims((struct redist_dims){0, scene->dims}, random);
    const bool fits_givers = role == REDIST_RECEIVER && random_one_in(random, 2);
    struct verdict verdict = {0};
    if (fits_givers)
        verdict_start(&verdict, scene);
    for (struct holder *holder = side->holders; holder < side->holders + side->common.ranks; holder++)
        if (holder->count > 0 && (fits_givers || !random_one_in(random, 4)))
            draw_mask(holder, dims, fits_givers ? &verdict : NULL, random);
    verdict_clear(&verdict);
}

static int32_t draw_grid(const struct scene *scene, struct redist_dims group, int32_t grid[],
                         struct random *random)
{
    int32_t ranks = 1;
    for (int32_t dim = 0; dim < scene->dims; dim++)
        grid[dim] = 1;
    for (size_t cuts = 1 + random_below(random, 3); cuts > 0; cuts--) {
        const int32_t dim = (int32_t)random_below(random, (size_t)scene->dims);
        const int32_t across = (int32_t)random_between(random, 1, redist_min(SCENE_RANKS / ranks, 5));
        grid[redist_among(group, dim) ? group.first : dim] *= across;
        ranks *= across;
    }
    return ranks;
}

static void draw_holder(struct drawing drawing, int32_t rank, struct redist_dims group, const int32_t grid[])
{
    struct holder *holder = drawing.holder = &drawing.side->holders[rank];
    const uint64_t seed = drawing.shared.state;
    *holder = (struct holder){
        .shape.dims = drawing.scene->dims, .count = 1, .elements = calloc(1, sizeof(struct element))};
    drawing.is_first = rank == 0;
    for (int32_t dim = 0, apart = drawing.side->common.ranks; dim < drawing.scene->dims;
         dim = drawing.dims.end) {
        apart /= grid[dim];
        drawing.dims = redist_among(group, dim) ? group : (struct redist_dims){dim, dim + 1};
        drawing.across = grid[dim];
        drawing.coordinate = rank / apart % grid[dim];
        drawing.shared.state = seed + (uint64_t)dim;
        multiply(holder, redist_among(group, dim) ? draw_patches(&drawing) : draw_strand(&drawing));
    }
    for (int32_t dim = 0; holder->part && dim < drawing.scene->dims; dim++)
        REQUIRE(redist_part_set_grid(holder->part, dim, grid[dim], &error));
}

void draw_side(struct scene *scene, enum redist_role role, struct random *random)
{
    struct side *side = &scene->sides[role];
    const enum manner manner = draw_manner(scene, role, random);
    const bool is_regridded = role == REDIST_RECEIVER && redist_has_dims(scene->weighted);
    struct redist_dims group = {0, 0};
    int32_t grid[SCENE_DIMS];
    if (manner == BY_BOXES)
        group.end = (int32_t)random_between(random, 1, scene->dims);
    if (manner == BY_CELLS)
        group = draw_dims(is_regridded ? scene->weighted : (struct redist_dims){0, scene->dims}, random);
    side->has_rules = manner < BY_DEFAULT;
    side->has_arrays = role == REDIST_GIVER || manner == BY_OWN_BOUNDS || random_one_in(random, 2);
    side->common.dims = scene->dims;
    side->common.ranks = draw_grid(scene, group, grid, random);
    side->common.otherwise =
        manner == BY_OWN_BOUNDS || (side->has_rules && !side->common.callee && side->has_arrays)
            ? REDIST_OWN_BOUNDS
            : REDIST_DEALT;
    const struct drawing drawing = {scene, role, manner, .shared = {random_next(random)}, random, side};
    for (int32_t rank = 0; rank < side->common.ranks; rank++)
        draw_holder(drawing, rank, group, grid);
    if (random_one_in(random, role == REDIST_GIVER ? 4 : 3))
        draw_masks(scene, role, random);
}
