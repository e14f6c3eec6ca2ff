/* Counts how often a piece has each element, and sorts the repeated ones by where their giver has them. */
#include "redistrib/exchange/repeats.h"

#include <stdlib.h>

enum { BATCH = 256 };
enum task { COUNT, LIST, CLEAR };

struct walk {
    enum task task;
    struct redist_plan *plan; /* that gets the list */
    const struct redist_piece *piece, *given;
    unsigned char *counts;
    bool has_repeats, has_failed;
    /* The block at hand. */
    const struct redist_track *tracks, *given_tracks;
    struct redist_repeat strides[REDIST_MAX_DIMS];
};

static void count_row(struct walk *walk, uint64_t start, const int64_t positions[], int64_t count)
{
    unsigned char *counts = walk->counts + start;
    const bool clears = walk->task == CLEAR;
    bool has_repeats = false;
    for (int64_t k = 0; k < count; k++) {
        const bool was_met = counts[positions[k]] > 0;
        counts[positions[k]] = clears ? 0 : (unsigned char)(1 + was_met);
        has_repeats |= was_met;
    }
    walk->has_repeats |= has_repeats && !clears;
}

static void list_if_repeated(struct walk *walk, const struct redist_repeat *repeat)
{
    struct redist_plan *plan = walk->plan;
    if (walk->counts[repeat->element] < 2 || walk->has_failed)
        return;
    walk->has_failed =
        !redist_reserve(&plan->repeats, &plan->repeat_capacity, plan->repeat_count + 1, sizeof *repeat);
    if (!walk->has_failed)
        plan->repeats[plan->repeat_count++] = *repeat;
}

static void walk_along(struct walk *walk, int32_t dim, const struct redist_repeat *start)
{
    const struct redist_repeat *stride = &walk->strides[dim];
    int64_t positions[BATCH];
    int64_t origins[BATCH];
    for (int64_t from = 0; from < walk->tracks[dim].count; from += BATCH) {
        const int64_t some = redist_min(BATCH, walk->tracks[dim].count - from);
        redist_track_expand(&walk->tracks[dim], from, some, positions);
        if (dim == 0 && walk->task != LIST) {
            count_row(walk, start->element, positions, some);
            continue;
        }
        redist_track_expand(&walk->given_tracks[dim], from, some, origins);
        for (int64_t k = 0; k < some; k++) {
            struct redist_repeat at = *start;
            at.element += (uint64_t)positions[k] * stride->element;
            at.origin += (uint64_t)origins[k] * stride->origin;
            for (int order = 0; order < 2; order++)
                at.packed[order] += (uint64_t)(from + k) * stride->packed[order];
            if (dim == 0)
                list_if_repeated(walk, &at);
            else
                walk_along(walk, dim - 1, &at);
        }
    }
}

/* A fold needs nothing of its own, since its positions count as the elements do. */
static void find_strides(struct walk *walk, int32_t dims)
{
    struct redist_repeat next = {1, 1, {1, 1}};
    for (int32_t dim = 0; dim < dims; dim++) {
        walk->strides[dim] = next;
        next.element *= (uint64_t)walk->piece->lengths[dim];
        next.origin *= (uint64_t)walk->given->lengths[dim];
        next.packed[REDIST_FIRST_FASTEST] *= (uint64_t)walk->tracks[dim].count;
    }
    for (int32_t dim = dims; dim-- > 0;) {
        walk->strides[dim].packed[REDIST_LAST_FASTEST] = next.packed[REDIST_LAST_FASTEST];
        next.packed[REDIST_LAST_FASTEST] *= (uint64_t)walk->tracks[dim].count;
    }
}

static void walk_piece(struct walk *walk, enum task task)
{
    const int32_t dims = walk->piece->plan->dims;
    walk->task = task;
    for (size_t number = 0; number < walk->piece->block_count; number++) {
        const uint64_t before = (uint64_t)redist_piece_block(walk->piece, number)->before;
        walk->tracks = redist_piece_tracks(walk->piece, number);
        walk->given_tracks = redist_piece_tracks(walk->given, number);
        find_strides(walk, dims);
        walk_along(walk, dims - 1, &(struct redist_repeat){.packed = {before, before}});
    }
}

bool redist_find_repeats(const struct redist_piece *piece, unsigned char counts[])
{
    struct walk walk = {.piece = piece, .given = piece, .counts = counts};
    walk_piece(&walk, COUNT);
    if (!walk.has_repeats)
        walk_piece(&walk, CLEAR);
    return walk.has_repeats;
}

static int compare_repeats(const void *left, const void *right)
{
    const struct redist_repeat *a = left;
    const struct redist_repeat *b = right;
    if (a->element != b->element)
        return a->element < b->element ? -1 : 1;
    return (a->origin > b->origin) - (a->origin < b->origin);
}

static void sort_repeats(struct redist_repeat repeats[], size_t count)
{
    size_t sorted = 1;
    while (sorted < count && compare_repeats(&repeats[sorted - 1], &repeats[sorted]) <= 0)
        sorted++;
    if (sorted < count)
        qsort(repeats, count, sizeof *repeats, compare_repeats);
}

/* Drops the elements whose offers come in the giver's order however the piece is packed, and gives the number
 * of offers that are left. */
static size_t drop_orderly(struct redist_repeat repeats[], size_t count)
{
    size_t kept = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        bool is_orderly = true;
        for (end++; end < count && repeats[end].element == repeats[first].element; end++)
            for (int order = 0; order < 2; order++)
                is_orderly &= repeats[end - 1].packed[order] < repeats[end].packed[order];
        while (!is_orderly && first < end)
            repeats[kept++] = repeats[first++];
    }
    return kept;
}

bool redist_list_repeats(struct redist_plan *plan, struct redist_piece *piece,
                         const struct redist_piece *given, unsigned char counts[])
{
    struct walk walk = {.plan = plan, .piece = piece, .given = given, .counts = counts};
    const size_t first = piece->first_repeat = plan->repeat_count;
    walk_piece(&walk, LIST);
    walk_piece(&walk, CLEAR);
    if (walk.has_failed)
        return false;
    sort_repeats(plan->repeats + first, plan->repeat_count - first);
    piece->repeat_count = drop_orderly(plan->repeats + first, plan->repeat_count - first);
    plan->repeat_count = first + piece->repeat_count;
    if (plan->repeat_count == 0) {
        free(plan->repeats);
        plan->repeats = NULL;
        plan->repeat_capacity = 0;
    }
    return true;
}
