/* Looks for an element that a giver offers and nobody wants. Like the check for gaps, it sweeps each distinct
 * set of receivers along the next dimension; but long lists of indices are ticked off, which is faster. */
#include "redistrib/plan/cover.h"

#include "redistrib/layout/sweep.h"
#include "redistrib/plan/match.h"

#include <stdlib.h>

enum {
    /* The steps allowed for each slice and loose index. Only strides that share no period need more. */
    STEPS_FOR_EACH = 512,
    /* Ticking off visits every position, so it needs a loose index for this many of them. */
    POSITIONS_FOR_EACH_LOOSE = 16
};

struct search {
    const struct redist_plan *plan;
    const struct redist_axis *const *offered;
    int32_t order[REDIST_MAX_DIMS]; /* of the dimensions */
    bool ticks_last;
    int64_t steps_left;
};

/* An axis that is one range. */
struct hull {
    struct redist_axis axis;
    struct redist_slice slice;
};

/* Of the indices that an axis gives or receives; reversed if there are none. */
static struct redist_bounds ends_of(const struct redist_axis *axis)
{
    struct redist_bounds ends = {INT64_MAX, INT64_MIN};
    if (axis->slice_count)
        ends = (struct redist_bounds){axis->slices[0].first, axis->slices[axis->slice_count - 1].reach};
    if (axis->loose_count) {
        ends.lower = redist_min(ends.lower, axis->loose[0]);
        ends.upper = redist_max(ends.upper, axis->loose[axis->loose_count - 1]);
    }
    return ends;
}

/* A giver's period would multiply the receivers', so such an axis is swept as if it had no gaps. */
static const struct redist_axis *without_period(const struct redist_axis *axis, struct hull *hull)
{
    for (size_t i = 0; i < axis->slice_count; i++) {
        if (axis->slices[i].block >= axis->slices[i].count)
            continue;
        const struct redist_bounds ends = ends_of(axis);
        const int64_t count = ends.upper - ends.lower + 1;
        hull->slice = (struct redist_slice){ends.lower, ends.upper, count, count, count, 0, 1, ends.upper};
        hull->axis = (struct redist_axis){.slices = &hull->slice, .slice_count = 1};
        return &hull->axis;
    }
    return axis;
}

static bool is_near(const struct search *search, const struct redist_axis *const wanted[])
{
    for (int32_t dim = 0; dim < search->plan->dims; dim++) {
        const struct redist_bounds mine = ends_of(search->offered[dim]);
        const struct redist_bounds theirs = ends_of(wanted[dim]);
        if (theirs.upper < mine.lower || theirs.lower > mine.upper)
            return false;
    }
    return true;
}

/* Returns how many of the selection's positions had no tick yet. */
static int64_t tick(uint64_t ticks[], const struct redist_selection *selection)
{
    enum { BATCH = 256 };
    int64_t positions[BATCH];
    int64_t fresh = 0;
    for (int64_t from = 0; from < selection->count; from += BATCH) {
        const int64_t count = redist_min(BATCH, selection->count - from);
        redist_selection_expand(selection, from, count, 1, positions);
        for (int64_t k = 0; k < count; k++) {
            const uint64_t position = (uint64_t)positions[k];
            fresh += !(ticks[position / 64] >> position % 64 & 1);
            ticks[position / 64] |= UINT64_C(1) << position % 64;
        }
    }
    return fresh;
}

/* The plan may have no selection to a receiver that lies only in the gaps of the giver's hull. */
static int64_t tick_wanted(struct search *search, uint64_t ticks[], const struct redist_axis *wanted,
                           int32_t dim)
{
    struct redist_selection made = {0};
    const struct redist_selection *selection = search->plan->selections[wanted->number];
    if (!selection && redist_match(search->offered[dim], wanted, REDIST_GIVER, &made))
        selection = &made;
    search->steps_left -= selection ? selection->count + 1 : 1;
    const int64_t fresh = selection ? tick(ticks, selection) : 0;
    redist_selection_clear(&made);
    return fresh;
}

static bool tick_off(struct search *search, const struct redist_member members[], size_t count, int32_t dim)
{
    const int64_t words = search->plan->lengths[dim] / 64 + 1;
    uint64_t *ticks = calloc((size_t)words, sizeof *ticks);
    int64_t missing = search->offered[dim]->active;
    search->steps_left -= words;
    for (size_t i = 0; ticks && i < count && missing > 0 && search->steps_left > 0; i++)
        if (members[i].role == REDIST_RECEIVER)
            missing -= tick_wanted(search, ticks, members[i].axes[dim], dim);
    free(ticks);
    return missing == 0;
}

static bool search_along(struct search *search, const struct redist_member members[], size_t count,
                         int32_t level)
{
    const bool is_last = level + 1 == search->plan->dims;
    if (is_last && search->ticks_last)
        return tick_off(search, members, count, search->order[level]);
    struct redist_sweep sweep;
    bool covered = redist_sweep_begin(&sweep, members, count, search->order[level]);
    search->steps_left -= (int64_t)sweep.heap_size;
    while (covered && redist_sweep_next(&sweep)) {
        const size_t offers = sweep.holding[REDIST_GIVER];
        const size_t wants = sweep.holding[REDIST_RECEIVER];
        struct redist_member *holders = NULL;
        covered = --search->steps_left > 0 && (offers == 0 || wants > 0);
        if (covered && offers > 0 && !is_last)
            covered = redist_sweep_new_holders(&sweep, &holders) &&
                      (!holders || search_along(search, holders, offers + wants, level + 1));
        free(holders);
    }
    redist_sweep_end(&sweep);
    return covered;
}

/* Sets the allowance of steps, and puts the dimension with the most loose indices last. */
static void prepare(struct search *search, const struct redist_member members[], size_t count)
{
    const int32_t last = search->plan->dims - 1;
    int32_t loosest = last;
    int64_t most = 0;
    for (int32_t dim = 0; dim <= last; dim++) {
        int64_t loose = 0;
        for (size_t i = 0; i < count; i++) {
            loose += (int64_t)members[i].axes[dim]->loose_count;
            search->steps_left += (int64_t)members[i].axes[dim]->slice_count * STEPS_FOR_EACH;
        }
        search->steps_left += loose * STEPS_FOR_EACH;
        search->order[dim] = dim;
        loosest = loose > most ? dim : loosest;
        most = redist_max(most, loose);
    }
    search->order[loosest] = last;
    search->order[last] = loosest;
    search->ticks_last = most * POSITIONS_FOR_EACH_LOOSE >= search->plan->lengths[loosest];
}

bool redist_is_covered(const struct redist_exchange *exchange, int32_t giver, const struct redist_plan *plan)
{
    const struct redist_layout *receivers = &exchange->layouts[REDIST_RECEIVER];
    struct search search = {.plan = plan, .offered = redist_axes_of(exchange, REDIST_GIVER, giver)};
    struct hull hulls[REDIST_MAX_DIMS];
    const struct redist_axis *swept[REDIST_MAX_DIMS];
    if (receivers->tiled)
        return true;
    for (int32_t dim = 0; dim < plan->dims; dim++) {
        if (search.offered[dim]->active == 0)
            return true;
        swept[dim] = without_period(search.offered[dim], &hulls[dim]);
    }
    struct redist_member *members = malloc(((size_t)receivers->ranks + 1) * sizeof *members);
    if (!members)
        return false;
    size_t count = 0;
    members[count++] = (struct redist_member){REDIST_GIVER, giver, swept};
    for (int32_t rank = 0; rank < receivers->ranks; rank++) {
        const struct redist_axis *const *wanted = redist_axes_of(exchange, REDIST_RECEIVER, rank);
        if (is_near(&search, wanted))
            members[count++] = (struct redist_member){REDIST_RECEIVER, rank, wanted};
    }
    prepare(&search, members, count);
    const bool covered = search_along(&search, members, count, 0);
    free(members);
    return covered;
}
