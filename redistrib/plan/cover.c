/* Sweeps each distinct set of products that share an index in one dimension along the next, and so finds an
 * element that only the first has, or that two have, without visiting the elements. */
#include "redistrib/plan/cover.h"

#include <stdlib.h>

#include "redistrib/plan/sweep.h"

/* The steps allowed for each slice and loose index. Only strides that share no period need more. */
enum { STEPS_FOR_EACH = 512 };

/* The sweep counts holders by their roles. */
#define MINE REDIST_GIVER
#define OTHERS REDIST_RECEIVER

struct search {
    int32_t dims;
    bool seeks_shared; /* so all products are mine */
    bool is_patient;
    int64_t steps_left;
    int64_t *element;
};

static enum redist_search search_along(struct search *search, const struct redist_holder holders[],
                                       size_t count, int32_t dim)
{
    struct redist_sweep sweep;
    enum redist_search found =
        redist_sweep_begin(&sweep, holders, count, dim) ? REDIST_NOT_FOUND : REDIST_UNKNOWN;
    search->steps_left -= (int64_t)sweep.heap_size;
    while (found == REDIST_NOT_FOUND && redist_sweep_next(&sweep)) {
        struct redist_holder *inside = NULL;
        search->element[dim] = sweep.index;
        if (--search->steps_left <= 0) {
            found = REDIST_UNKNOWN;
            break;
        }
        if (sweep.holding[MINE] < (search->seeks_shared ? 2 : 1))
            continue;
        if (dim + 1 == search->dims)
            found = sweep.holding[OTHERS] > 0 ? REDIST_NOT_FOUND : REDIST_FOUND;
        else if (!redist_sweep_new_holders(&sweep, &inside))
            found = REDIST_UNKNOWN;
        else if (inside)
            found = search_along(search, inside, sweep.holding[MINE] + sweep.holding[OTHERS], dim + 1);
        free(inside);
    }
    redist_sweep_end(&sweep);
    return found;
}

/* The products are `first`, and `count` more. */
static enum redist_search search_among(struct search search, const struct redist_line first[],
                                       const struct redist_line more[], size_t count)
{
    const size_t width = (size_t)search.dims;
    struct redist_holder *holders = malloc((count + 1) * sizeof *holders);
    const struct redist_axis **axes = malloc((count + 1) * width * sizeof *axes);
    struct redist_stand_in *rooms = malloc((count + 1) * width * sizeof *rooms);
    enum redist_search found = REDIST_UNKNOWN;
    if (holders && axes && rooms) {
        for (size_t i = 0; i < (count + 1) * width; i++) {
            axes[i] = redist_line_axis(i < width ? &first[i] : &more[i - width], &rooms[i]);
            search.steps_left += (int64_t)(axes[i]->slice_count + axes[i]->loose_count) * STEPS_FOR_EACH;
        }
        for (size_t i = 0; i <= count; i++)
            holders[i] = (struct redist_holder){i && !search.seeks_shared ? OTHERS : MINE, &axes[i * width]};
        search.steps_left = search.is_patient ? INT64_MAX : search.steps_left;
        found = search_along(&search, holders, count + 1, 0);
    }
    free(holders);
    free(axes);
    free(rooms);
    return found;
}

enum redist_search redist_find_uncovered(int32_t dims, const struct redist_line mine[],
                                         const struct redist_line others[], size_t count, bool is_patient,
                                         int64_t element[])
{
    return search_among((struct search){dims, .is_patient = is_patient, .element = element}, mine, others,
                        count);
}

enum redist_search redist_find_shared(int32_t dims, const struct redist_line lines[], size_t count,
                                      int64_t element[])
{
    return search_among((struct search){dims, .seeks_shared = true, .element = element}, lines, lines + dims,
                        count - 1);
}

bool redist_find_repeat(const struct redist_axis *axis, bool *is_found, int64_t *index)
{
    *is_found = false;
    if (!axis->repeats && axis->slice_count + (axis->loose_count > 0) < 2)
        return true;
    struct redist_sweep sweep;
    const struct redist_holder holder = {MINE, &axis};
    const bool has_room = redist_sweep_begin(&sweep, &holder, 1, 0);
    while (has_room && !*is_found && redist_sweep_next(&sweep))
        *is_found = sweep.holding[MINE] > 1;
    *index = sweep.index;
    redist_sweep_end(&sweep);
    return has_room;
}
