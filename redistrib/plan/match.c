/* Intersects regular spans in closed form, and loose indices by merging. */
#include "redistrib/plan/match.h"

#include <stdlib.h>

#include "redistrib/plan/numbering.h"

/* Two slices. The walk goes over the blocks of the coarse one. */
struct overlap {
    const struct redist_slice *coarse, *fine, *mine;
    struct redist_selection *selection; /* NULL to count only */
};

/* Adds the common indices from `low` to `high`, which lie in one coarse block, and returns their number. */
static int64_t intersect_in_block(const struct overlap *overlap, int64_t low, int64_t high)
{
    const struct redist_slice *fine = overlap->fine;
    const struct redist_slice *mine = overlap->mine;
    int64_t k = redist_slice_below(fine, low);
    int64_t count = redist_slice_below(fine, high + 1) - k;
    if (count == 0 || !overlap->selection)
        return count;
    if (mine == fine) {
        redist_selection_add(overlap->selection,
                             redist_even_run(mine->position + mine->direction * k, count, mine->direction));
        return count;
    }
    int64_t at_low = mine->position + mine->direction * redist_slice_below(mine, low);
    int64_t head = redist_min(count, fine->block - k % fine->block) % fine->block;
    const int64_t starts[] = {k, k + head, k + count};
    for (int i = 0; i < 2; i++) {
        struct redist_run run = {.count = starts[i + 1] - starts[i],
                                 .block = fine->block,
                                 .step = mine->direction,
                                 .jump = mine->direction * fine->period};
        if (run.count > 0)
            run.position = at_low + mine->direction * (redist_slice_index(fine, starts[i]) - low);
        redist_selection_add(overlap->selection, run);
    }
    return count;
}

static int64_t intersect_between(const struct overlap *overlap, int64_t low, int64_t high)
{
    const struct redist_slice *coarse = overlap->coarse;
    int64_t count = 0;
    if (low > high)
        return 0;
    for (int64_t start = low - (low - coarse->first) % coarse->period;; start += coarse->period) {
        int64_t end = start + redist_min(coarse->block - 1, high - start);
        if (end >= low)
            count += intersect_in_block(overlap, redist_max(start, low), end);
        if (high - start < coarse->period)
            return count;
    }
}

static void intersect(const struct redist_slice *giver, const struct redist_slice *receiver,
                      enum redist_role role, struct redist_selection *selection)
{
    int64_t low = redist_max(giver->first, receiver->first);
    int64_t high = redist_min(giver->last, receiver->last);
    if (low > high)
        return;
    bool giver_is_coarse = giver->block == giver->count ||
                           (receiver->block != receiver->count && giver->period >= receiver->period);
    struct overlap overlap = {giver_is_coarse ? giver : receiver, giver_is_coarse ? receiver : giver,
                              role == REDIST_GIVER ? giver : receiver, selection};
    int64_t period = overlap.coarse->block == overlap.coarse->count
                         ? 0
                         : redist_common_multiple(giver->period, receiver->period);
    int64_t extent = high - low + 1;
    if (period == 0 || extent / period < 2) {
        intersect_between(&overlap, low, high);
        return;
    }
    redist_selection_begin_pattern(selection);
    int64_t count = intersect_between(&overlap, low, low + period - 1) * (extent / period);
    if (count == 0)
        return;
    overlap.selection = NULL;
    count += intersect_between(&overlap, low, low + extent % period - 1);
    redist_selection_end_pattern(
        selection, count, overlap.mine->direction * (period / overlap.mine->period) * overlap.mine->block);
}

static void match_slices(const struct redist_axis *giver, const struct redist_axis *receiver,
                         enum redist_role role, struct redist_selection *selection)
{
    size_t from = 0;
    for (size_t g = 0; g < giver->slice_count; g++) {
        const struct redist_slice *slice = &giver->slices[g];
        while (from < receiver->slice_count && receiver->slices[from].reach < slice->first)
            from++;
        for (size_t r = from; r < receiver->slice_count && receiver->slices[r].first <= slice->last; r++)
            intersect(slice, &receiver->slices[r], role, selection);
    }
}

/* The positions of common indices, as redist_select_pairs takes them. */
struct pairs {
    uint64_t *words;
    size_t count, capacity;
    bool failed;
};

static inline void add_pair(struct pairs *pairs, int64_t giver, int64_t receiver)
{
    if (pairs->count == pairs->capacity && !pairs->failed)
        pairs->failed =
            !redist_reserve(&pairs->words, &pairs->capacity, pairs->count + 1, sizeof *pairs->words);
    if (!pairs->failed)
        pairs->words[pairs->count++] = (uint64_t)receiver << 32 | (uint64_t)giver;
}

/* The first loose index from number `from` on that is not below `index`; quick if it is near. */
static inline size_t gallop(const struct redist_axis *axis, size_t from, int64_t index)
{
    size_t high = from;
    for (size_t step = 1; high < axis->loose_count && axis->loose[high] < index; step *= 2) {
        from = high + 1;
        high += step;
    }
    if (high > axis->loose_count)
        high = axis->loose_count;
    while (from < high) {
        size_t middle = from + (high - from) / 2;
        if (axis->loose[middle] < index)
            from = middle + 1;
        else
            high = middle;
    }
    return from;
}

static void pair_with_slice(const struct redist_axis *axis, const struct redist_slice *slice,
                            bool slice_gives, struct pairs *pairs)
{
    for (size_t i = gallop(axis, 0, slice->first); i < axis->loose_count && axis->loose[i] <= slice->last;) {
        int64_t k = redist_slice_below(slice, axis->loose[i]);
        int64_t start = redist_slice_index(slice, k);
        int64_t end = start + redist_min(slice->block - 1 - k % slice->block, slice->last - start);
        for (i = gallop(axis, i, start); i < axis->loose_count && axis->loose[i] <= end; i++) {
            int64_t position = slice->position + slice->direction * (k + (axis->loose[i] - start));
            if (slice_gives)
                add_pair(pairs, position, axis->loose_positions[i]);
            else
                add_pair(pairs, axis->loose_positions[i], position);
        }
    }
}

static void pair_loose(const struct redist_axis *giver, const struct redist_axis *receiver,
                       struct pairs *pairs)
{
    size_t r = 0;
    for (size_t g = 0; g < giver->loose_count && r < receiver->loose_count && !pairs->failed; g++) {
        int64_t index = giver->loose[g];
        r = gallop(receiver, r, index);
        for (size_t same = r; same < receiver->loose_count && receiver->loose[same] == index; same++)
            add_pair(pairs, giver->loose_positions[g], receiver->loose_positions[same]);
    }
}

/* The positions of one role in the giver's order, for the caller to free. NULL if the giver has one
 * twice, or memory ran out. */
static int32_t *order_by_bits(const uint64_t pairs[], size_t count, struct redist_bounds hull, int shift)
{
    struct redist_numbering numbering;
    if (!redist_numbering_start(&numbering, hull))
        return NULL;
    for (size_t i = 0; i < count; i++)
        redist_numbering_add(numbering, (uint32_t)pairs[i]);
    int32_t *positions =
        redist_numbering_end(&numbering) == count ? redist_allocate(count, sizeof *positions) : NULL;
    for (size_t i = 0; positions && i < count; i++)
        positions[redist_number_of(numbering, (uint32_t)pairs[i])] = (int32_t)(pairs[i] >> shift);
    free(numbering.words);
    return positions;
}

bool redist_select_pairs(uint64_t pairs[], size_t count, enum redist_role role,
                         struct redist_selection *selection)
{
    const int shift = role == REDIST_GIVER ? 0 : 32;
    struct redist_bounds hull = REDIST_NO_BOUNDS;
    bool is_sorted = true;
    for (size_t i = 0; i < count; i++) {
        const int64_t offered = (uint32_t)pairs[i];
        is_sorted &= offered >= hull.upper;
        redist_widen(&hull, (struct redist_bounds){offered, offered});
    }
    int32_t *positions =
        !is_sorted && redist_numbering_suits(hull, count) ? order_by_bits(pairs, count, hull, shift) : NULL;
    if (!positions) {
        if (!is_sorted && !redist_sort(pairs, count, 0, redist_bits((uint64_t)hull.upper)))
            return false;
        positions = redist_allocate(count, sizeof *positions);
        for (size_t i = 0; positions && i < count; i++)
            positions[i] = (int32_t)(pairs[i] >> shift);
    }
    if (positions)
        redist_selection_add_list(selection, positions, count);
    return positions && !selection->failed;
}

bool redist_match(const struct redist_axis *giver, const struct redist_axis *receiver, enum redist_role role,
                  struct redist_selection *selection)
{
    match_slices(giver, receiver, role, selection);
    struct pairs pairs = {0};
    for (size_t i = 0; giver->loose_count && i < receiver->slice_count; i++)
        pair_with_slice(giver, &receiver->slices[i], false, &pairs);
    for (size_t i = 0; receiver->loose_count && i < giver->slice_count; i++)
        pair_with_slice(receiver, &giver->slices[i], true, &pairs);
    pair_loose(giver, receiver, &pairs);
    bool done = !pairs.failed && redist_select_pairs(pairs.words, pairs.count, role, selection);
    free(pairs.words);
    return done && !selection->failed;
}
