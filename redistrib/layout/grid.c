/* Factors a cohort into a grid, and places its ranks on it in row-major order. */
#include "redistrib/layout/grid.h"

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

static bool try_preferred(const struct redist_rule rules[], int32_t ranks, const int32_t preferred[],
                          int32_t grid[])
{
    for (int32_t dim = 0; dim < REDIST_MAX_DIMS; dim++) {
        if (rules[dim].grid)
            return false;
        grid[dim] = redist_is_dealt(&rules[dim]) ? preferred[dim] : 1;
        if (preferred[dim] > grid[dim])
            return false;
    }
    return redist_fill_grid(ranks, REDIST_MAX_DIMS, grid);
}

static bool find_grid(const struct redist_rule rules[], int32_t ranks, const int32_t preferred[],
                      int32_t grid[], struct redist_error *error)
{
    if (preferred && try_preferred(rules, ranks, preferred, grid))
        return true;
    int64_t given[REDIST_MAX_DIMS];
    int32_t given_count = 0;
    bool deals = false;
    for (int32_t dim = 0; dim < REDIST_MAX_DIMS; dim++) {
        const struct redist_rule *rule = &rules[dim];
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

bool redist_find_places(const struct redist_rule rules[REDIST_MAX_DIMS], int32_t rank, int32_t ranks,
                        const int32_t preferred[], struct redist_place places[REDIST_MAX_DIMS],
                        struct redist_error *error)
{
    int32_t grid[REDIST_MAX_DIMS];
    if (!find_grid(rules, ranks, preferred, grid, error))
        return false;
    int32_t apart = 1;
    for (int32_t dim = REDIST_MAX_DIMS; dim-- > 0;) {
        places[dim] = (struct redist_place){0, 1, 1};
        if (redist_is_dealt(&rules[dim]) && grid[dim] > 1)
            places[dim] = (struct redist_place){rank / apart % grid[dim], grid[dim], apart};
        apart = (int32_t)redist_min((int64_t)apart * grid[dim], INT32_MAX);
    }
    return true;
}

bool redist_part_uneven(const struct redist_part *part, struct redist_uneven *uneven)
{
    bool has_any = false;
    for (int32_t dim = 0; dim < REDIST_MAX_DIMS; dim++) {
        uneven->length[dim] = part && part->rules[dim].kind == REDIST_LENGTH ? part->rules[dim].size : -1;
        has_any |= uneven->length[dim] >= 0;
    }
    return has_any;
}

/* A grid that does not fit is refused when a call uses it. */
void redist_find_before(const struct redist_part *part, int32_t rank, int32_t ranks,
                        const int32_t preferred[], const struct redist_uneven all[],
                        int64_t before[REDIST_MAX_DIMS])
{
    struct redist_place places[REDIST_MAX_DIMS];
    struct redist_error ignored;
    const bool fits = redist_find_places(part->rules, rank, ranks, preferred, places, &ignored);
    for (int32_t dim = 0; dim < REDIST_MAX_DIMS; dim++) {
        before[dim] = 0;
        for (int32_t back = 1; fits && back <= places[dim].coordinate; back++) {
            const int64_t length = all[rank - back * places[dim].apart].length[dim];
            if (length < 0)
                break;
            before[dim] += length;
        }
    }
}
