#include "tests/support/layouts.h"

static void hold(struct strand *strand, int64_t index)
{
    strand->held[strand->count++] = index;
}

/* Every `across`-th index, in two ranges, of which the second runs backwards. */
static void own_ranges(struct strand *strand, int64_t lower, int64_t length, int place)
{
    const int64_t count = (length - place + strand->across - 1) / strand->across, half = count / 2;
    const int64_t first = lower + place, step = strand->across;
    strand->ranges[0][0] = first;
    strand->ranges[0][1] = first + (half - 1) * step;
    strand->ranges[0][2] = step;
    strand->ranges[1][0] = first + (count - 1) * step;
    strand->ranges[1][1] = first + half * step;
    strand->ranges[1][2] = -step;
    for (int64_t k = 0; k < count; k++)
        hold(strand, first + step * (k < half ? k : count - 1 - (k - half)));
}

/* All places of a dimension get the same `shared`. */
static void own(struct strand *strand, struct random shared, int64_t lower, int64_t length, int place,
                bool overlaps)
{
    int64_t cut = 0, next = 0;
    for (int before = 0; before <= place; before++) {
        cut = next;
        next = before == strand->across - 1 ? length : random_between(&shared, cut, (cut + length + 1) / 2);
    }
    if (strand->how == BY_RANGES)
        own_ranges(strand, lower, length, place);
    for (int64_t i = 0; i < length && strand->how != BY_RANGES && strand->how != BY_INDICES; i++)
        if (strand->how == BY_BLOCK    ? i / ((length + strand->across - 1) / strand->across) == place
            : strand->how == BY_CYCLE  ? i / strand->size % strand->across == place
            : strand->how == BY_LENGTH ? i >= cut && i < next
                                       : true)
            hold(strand, lower + i);
    for (int64_t i = 0; i < length && strand->how == BY_INDICES; i++) {
        struct random mine = {(uint64_t)(lower + i) * 977 + (uint64_t)strand->size};
        const int owner = (int)random_below(&mine, (size_t)strand->across),
                  other = (int)random_below(&mine, 2 * (size_t)strand->across);
        if (owner == place || (overlaps && other == place))
            hold(strand, lower + i);
    }
}

static int64_t wrap(const struct strand *strand, int64_t index, int64_t lower, int64_t length)
{
    if (strand->periodic)
        return lower + ((index - lower) % length + length) % length;
    return index >= lower && index < lower + length ? index : LAYOUT_HOLE;
}

static void surround(struct strand *strand, struct random *random, int64_t lower, int64_t length)
{
    strand->owned = strand->count;
    if (strand->how == BY_INDICES)
        random_shuffle(random, strand->held, (size_t)strand->count, sizeof *strand->held);
    if (strand->owned > 0 && strand->below + strand->above > 0) {
        const int64_t first = strand->held[0];
        strand->count = 0;
        strand->first_owned = strand->below;
        for (int64_t index = first - strand->below; index < first + strand->owned + strand->above; index++)
            hold(strand, wrap(strand, index, lower, length));
    }
    strand->ghosts = random_one_in(random, 5) ? (int32_t)random_between(random, 1, 3) : 0;
    for (int32_t i = 0; i < strand->ghosts; i++)
        hold(strand, lower + random_between(random, 0, length - 1));
}

static void draw_side(struct side *side, const struct layouts *layouts, struct random *random, bool overlaps)
{
    int32_t grid[LAYOUT_DIMS] = {1, 1, 1, 1, 1, 1, 1};
    for (int left = side->ranks, factor = 2; left > 1; factor++)
        for (; left % factor == 0; left /= factor)
            grid[random_below(random, (size_t)layouts->dims)] *= factor;
    int apart = side->ranks;
    for (int32_t dim = 0; dim < layouts->dims; dim++) {
        struct strand model = {(enum dealing)random_below(random, grid[dim] == 1 ? 6 : 5), grid[dim],
                               .size = random_between(random, 1, 9)};
        if (overlaps && random_one_in(random, 2))
            model.how = BY_INDICES;
        if ((model.how == BY_BLOCK || model.how == BY_LENGTH || model.how == BY_WHOLE) &&
            random_one_in(random, 3)) {
            model.below = (int32_t)random_between(random, 0, 2);
            model.above = (int32_t)random_between(random, 0, 2);
            model.periodic = random_one_in(random, 2);
        }
        const struct random shared = {random_next(random)};
        apart /= grid[dim];
        for (int rank = 0; rank < side->ranks; rank++) {
            struct strand *strand = &side->strands[rank][dim];
            *strand = model;
            own(strand, shared, layouts->lower[dim], layouts->length[dim], rank / apart % grid[dim],
                overlaps);
            surround(strand, random, layouts->lower[dim], layouts->length[dim]);
        }
    }
}

void layouts_draw(struct layouts *layouts, uint64_t seed, int32_t dims, int givers, int receivers,
                  bool may_overlap)
{
    static const int64_t longest[] = {0, 300, 40, 12, 6, 4, 3, 2};
    struct random random = {seed};
    layouts->dims = dims;
    for (int32_t dim = 0; dim < dims; dim++) {
        layouts->lower[dim] =
            random_between(&random, -9, 9) * (random_one_in(&random, 8) ? INT64_C(1) << 33 : 1);
        layouts->length[dim] = random_between(&random, 1, random_one_in(&random, 4) ? 3 : longest[dims]);
    }
    layouts->merging = may_overlap && random_one_in(&random, 4)
                           ? (enum merging)random_between(&random, MERGE_FIRST, MERGE_MAX)
                           : MERGE_NONE;
    layouts->givers.ranks = givers;
    layouts->receivers.ranks = receivers;
    draw_side(&layouts->givers, layouts, &random, layouts->merging != MERGE_NONE);
    draw_side(&layouts->receivers, layouts, &random, false);
}

int64_t layouts_cells(const struct layouts *layouts, const struct strand strands[])
{
    int64_t count = 1;
    for (int32_t dim = 0; dim < layouts->dims; dim++)
        count *= strands[dim].count;
    return count;
}

struct cell layouts_cell(const struct layouts *layouts, const struct strand strands[], int64_t number)
{
    struct cell cell = {.is_owned = true};
    for (int32_t dim = 0; dim < layouts->dims; number /= strands[dim++].count) {
        const struct strand *strand = &strands[dim];
        const int32_t position = cell.position[dim] = (int32_t)(number % strand->count);
        cell.global[dim] = strand->held[position];
        cell.is_owned &= position >= strand->first_owned && position < strand->first_owned + strand->owned;
        cell.is_hole |= cell.global[dim] == LAYOUT_HOLE;
    }
    return cell;
}

static int64_t value_on(const struct layouts *layouts, int rank, const struct cell *cell)
{
    int64_t number = 0;
    for (int32_t dim = 0; dim < layouts->dims; dim++)
        number = number * layouts->length[dim] + cell->global[dim] - layouts->lower[dim];
    return number * 17 + (number + rank * 5) % 17;
}

int64_t layouts_given(const struct layouts *layouts, int rank, const struct cell *cell)
{
    return cell->is_owned ? value_on(layouts, rank, cell) : -1;
}

static bool owns(const struct layouts *layouts, const struct strand strands[], const struct cell *cell)
{
    for (int32_t dim = 0; dim < layouts->dims; dim++) {
        bool is_there = false;
        for (int32_t i = 0; i < strands[dim].owned && !is_there; i++)
            is_there = strands[dim].held[strands[dim].first_owned + i] == cell->global[dim];
        if (!is_there)
            return false;
    }
    return true;
}

int64_t layouts_expected(const struct layouts *layouts, const struct cell *cell)
{
    int64_t merged = -1;
    for (int rank = 0; rank < layouts->givers.ranks; rank++) {
        if (!owns(layouts, layouts->givers.strands[rank], cell))
            continue;
        const int64_t value = value_on(layouts, rank, cell);
        if (merged < 0 || (layouts->merging == MERGE_MIN && value < merged) ||
            (layouts->merging == MERGE_MAX && value > merged))
            merged = value;
        else if (layouts->merging == MERGE_SUM)
            merged += value;
    }
    return merged;
}
