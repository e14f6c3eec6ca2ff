/* Factors a cohort into a grid, and places its ranks on it in row-major order. */
#include "redistrib/layout/grid.h"

#include <stdlib.h>
#include <string.h>

struct factoring {
    int32_t count;
    int32_t trial[REDIST_MAX_DIMS], best[REDIST_MAX_DIMS];
};

static bool can_reach(int64_t factor, int32_t times, int32_t product)
{
    int64_t power = 1;
    for (int32_t i = 0; i < times && power < product; i++)
        power *= factor;
    return power >= product;
}

/* Of two descending lists of factors, the better has its extremes closer, and then its small factors larger.
 */
static bool trial_is_better(const struct factoring *factoring)
{
    int32_t last = factoring->count - 1;
    int32_t gain =
        (factoring->best[0] - factoring->best[last]) - (factoring->trial[0] - factoring->trial[last]);
    for (int32_t i = last; gain == 0 && i >= 0; i--)
        gain = factoring->trial[i] - factoring->best[i];
    return gain > 0;
}

static void try_factors(struct factoring *factoring, int32_t at, int32_t product, int32_t largest)
{
    if (at == factoring->count - 1) {
        factoring->trial[at] = product;
        if (product <= largest && (!factoring->best[0] || trial_is_better(factoring)))
            memcpy(factoring->best, factoring->trial, sizeof factoring->best);
        return;
    }
    for (int32_t small = 1; small <= product / small; small++) {
        if (product % small)
            continue;
        const int32_t pair[] = {small, product / small};
        for (int i = 0; i < 2; i++) {
            factoring->trial[at] = pair[i];
            if (pair[i] <= largest && can_reach(pair[i], factoring->count - at, product))
                try_factors(factoring, at + 1, pair[1 - i], pair[i]);
        }
    }
}

bool redist_fill_grid(int32_t ranks, int32_t dims, int32_t grid[])
{
    struct factoring factoring = {0};
    for (int32_t dim = 0; dim < dims; dim++) {
        if (grid[dim] == 0)
            factoring.count++;
        else if (grid[dim] < 0 || ranks % grid[dim])
            return false;
        else
            ranks /= grid[dim];
    }
    if (factoring.count == 0)
        return ranks == 1;
    try_factors(&factoring, 0, ranks, ranks);
    for (int32_t dim = 0, next = 0; dim < dims; dim++)
        if (grid[dim] == 0)
            grid[dim] = factoring.best[next++];
    return true;
}

static bool try_preferred(const struct redist_part *part, int32_t ranks, const int32_t preferred[],
                          int32_t grid[])
{
    for (int32_t dim = 0; dim < REDIST_MAX_DIMS; dim++) {
        if (part->rules[dim].grid)
            return false;
        grid[dim] = redist_is_dealt(&part->rules[dim]) ? preferred[dim] : 1;
        if (preferred[dim] > grid[dim])
            return false;
    }
    return redist_fill_grid(ranks, REDIST_MAX_DIMS, grid);
}

bool redist_part_grid(const struct redist_part *part, int32_t ranks, const int32_t preferred[],
                      int32_t grid[REDIST_MAX_DIMS], struct redist_error *error)
{
    if (preferred && try_preferred(part, ranks, preferred, grid))
        return true;
    int64_t given[REDIST_MAX_DIMS];
    int32_t given_count = 0;
    bool deals = false;
    for (int32_t dim = 0; dim < REDIST_MAX_DIMS; dim++) {
        const struct redist_rule *rule = &part->rules[dim];
        grid[dim] = rule->grid || redist_is_dealt(rule) ? rule->grid : 1;
        deals |= redist_is_dealt(rule);
        if (rule->grid)
            given[given_count++] = rule->grid;
    }
    if (!deals || redist_fill_grid(ranks, REDIST_MAX_DIMS, grid))
        return true;
    return redist_refuse(error, "a grid of %s ranks does not fit a cohort of %d. Change setGrid.",
                         redist_join(given, given_count, " x ").text, ranks);
}

static bool check_part(const struct redist_arrangement *arrangement, int32_t rank,
                       const struct redist_part *part, struct redist_error *error)
{
    const char *side = redist_side_name(arrangement->side->callee);
    int32_t set = -1;
    int32_t unset = -1;
    for (int32_t dim = REDIST_MAX_DIMS; dim-- > 0;) {
        const struct redist_rule *rule = &part->rules[dim];
        if (rule->flaw != REDIST_SOUND)
            return redist_refuse(error,
                                 "the part of %s rank %d has %s in dimension %d. Set that dimension again.",
                                 side, rank, redist_flaw_name(rule->flaw), dim);
        if (dim >= arrangement->dims && rule->kind != REDIST_UNSET)
            return redist_refuse(error,
                                 "the part of %s rank %d sets dimension %d, but the array has %d. Dimensions "
                                 "count from 0.",
                                 side, rank, dim, arrangement->dims);
        if (rule->kind != REDIST_UNSET)
            set = dim;
        else if (dim < arrangement->dims)
            unset = dim;
    }
    if (!arrangement->side->callee || set < 0 || unset < 0)
        return true;
    return redist_refuse(error,
                         "the part of callee rank %d sets dimension %d but not dimension %d. Set every one; "
                         "setPartToWhole takes all of a dimension.",
                         rank, set, unset);
}

static bool check_shape(const struct redist_arrangement *arrangement, int32_t rank,
                        struct redist_error *error)
{
    const struct redist_shape *shape = redist_shape_at(arrangement->side, rank);
    if (!shape)
        return true;
    const char *side = redist_side_name(arrangement->side->callee);
    if (shape->dims != arrangement->dims)
        return redist_refuse(error, "the array of %s rank %d has %d dimensions, and should have %d.", side,
                             rank, shape->dims, arrangement->dims);
    for (int32_t dim = 0; dim < shape->dims; dim++)
        if (shape->length[dim] < 0 || shape->length[dim] > REDIST_MAX_LENGTH ||
            !redist_is_index(shape->lower[dim]) || !redist_is_index(shape->lower[dim] + shape->length[dim]))
            return redist_refuse(error, "the bounds of the array of %s rank %d overflow in dimension %d.",
                                 side, rank, dim);
    return true;
}

static void make_default(struct redist_arrangement *arrangement)
{
    const struct redist_side *side = arrangement->side;
    for (int32_t dim = 0; dim < arrangement->dims; dim++) {
        struct redist_rule *rule = &arrangement->otherwise.rules[dim];
        int64_t deal = side->otherwise == REDIST_DEALT ? side->deal[dim] : REDIST_WHOLE;
        rule->kind = deal > 0 ? REDIST_CYCLIC : deal == REDIST_WHOLE ? REDIST_ALL : REDIST_BLOCKS;
        rule->size = redist_max(deal, 0);
    }
}

static bool same_grid(const struct redist_part *part, const struct redist_part *other)
{
    for (int32_t dim = 0; dim < REDIST_MAX_DIMS; dim++)
        if (part->rules[dim].grid != other->rules[dim].grid ||
            redist_is_dealt(&part->rules[dim]) != redist_is_dealt(&other->rules[dim]))
            return false;
    return true;
}

/* Whether `ranks` ranks that all had this part would own each element once. */
static bool tiles(const struct redist_part *part, int32_t dims, const int32_t grid[], int32_t ranks)
{
    for (int32_t dim = 0; dim < dims; dim++) {
        const struct redist_rule *rule = &part->rules[dim];
        if (rule->added.length)
            return false;
        if (rule->kind == REDIST_BLOCKS || rule->kind == REDIST_CYCLIC)
            ranks /= grid[dim];
        else if (rule->kind != REDIST_ALL)
            return false;
    }
    return ranks == 1;
}

static void place_rank(struct redist_arrangement *arrangement, int32_t rank, const struct redist_part *part,
                       const int32_t grid[])
{
    static const struct redist_rule nothing = {.kind = REDIST_LISTED};
    struct redist_placement *placements = &arrangement->placements[(size_t)rank * (size_t)arrangement->dims];
    bool own_bounds = part == &arrangement->otherwise && arrangement->side->otherwise == REDIST_OWN_BOUNDS;
    int32_t apart = 1;
    for (int32_t dim = arrangement->dims; dim-- > 0;) {
        const struct redist_rule *rule = &part->rules[dim];
        struct redist_placement *placement = &placements[dim];
        *placement = (struct redist_placement){own_bounds ? NULL : rule, 0, 1, 0};
        if (rule->kind == REDIST_UNSET && arrangement->side->callee)
            placement->rule = &nothing;
        if (redist_is_dealt(rule)) {
            placement->across = grid[dim];
            placement->coordinate = rank / apart % grid[dim];
        }
        if (rule->kind == REDIST_LENGTH && placement->coordinate > 0) {
            const struct redist_placement *previous = &redist_placements_of(arrangement, rank - apart)[dim];
            if (previous->rule && previous->rule->kind == REDIST_LENGTH)
                placement->before = previous->before + previous->rule->size;
        }
        apart = (int32_t)redist_min((int64_t)apart * grid[dim], INT32_MAX);
    }
}

bool redist_arrange_side(struct redist_arrangement *arrangement, int32_t dims, const struct redist_side *side,
                         struct redist_error *error)
{
    *arrangement = (struct redist_arrangement){.side = side, .dims = dims};
    if (dims < 1 || dims > REDIST_MAX_DIMS || side->ranks < 1)
        return redist_refuse(error, "an array of %d dimensions cannot lie on %d ranks.", dims, side->ranks);
    arrangement->placements = malloc((size_t)side->ranks * (size_t)dims * sizeof *arrangement->placements);
    if (!arrangement->placements)
        return redist_no_memory(error);
    make_default(arrangement);
    const struct redist_part *previous = NULL;
    int32_t grid[REDIST_MAX_DIMS];
    for (int32_t rank = 0; rank < side->ranks; rank++) {
        const struct redist_part *given = redist_part_at(side, rank);
        const struct redist_part *part = given ? given : &arrangement->otherwise;
        if (part != previous) {
            if (!check_part(arrangement, rank, part, error))
                return false;
            if ((!previous || !same_grid(part, previous)) &&
                !redist_part_grid(part, side->ranks, side->grid, grid, error))
                return false;
            arrangement->tiled = previous ? arrangement->tiled && redist_part_equal(part, previous)
                                          : tiles(part, dims, grid, side->ranks);
            arrangement->tiled &= given || side->otherwise != REDIST_OWN_BOUNDS;
            previous = part;
        }
        if (!check_shape(arrangement, rank, error))
            return false;
        place_rank(arrangement, rank, part, grid);
    }
    return true;
}
