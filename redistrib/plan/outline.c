/* Writes outlines, and reads them with every position checked. */
#include "redistrib/plan/outline.h"

#include <stdlib.h>

#include "redistrib/plan/piece.h"

/* The offsets of an array's lowest and highest elements. False if they overflow. */
static bool find_reach(int32_t dims, const int64_t lengths[], const struct redist_view *view,
                       struct redist_bounds *reach)
{
    *reach = (struct redist_bounds){0, 0};
    for (int32_t dim = 0; dim < dims; dim++) {
        int64_t last;
        int64_t *side = view->stride[dim] < 0 ? &reach->lower : &reach->upper;
        if (lengths[dim] < 1 || __builtin_mul_overflow(lengths[dim] - 1, view->stride[dim], &last) ||
            __builtin_add_overflow(*side, last, side))
            return false;
    }
    return reach->lower > -REDIST_MAX_ELEMENTS / 2 && reach->upper < REDIST_MAX_ELEMENTS / 2;
}

struct redist_memory redist_memory_of(struct redist_end end)
{
    const int64_t size = (int64_t)end.view->element_size;
    struct redist_bounds reach;
    find_reach(end.piece->plan->dims, end.piece->lengths, end.view, &reach);
    return (struct redist_memory){(char *)end.view->first + reach.lower * size,
                                  (size_t)(redist_extent_of(reach) * size)};
}

static bool put_selection(struct sidl_buffer *to, const struct redist_selection *selection, size_t most)
{
    for (size_t i = 0; i < selection->section_count; i++) {
        const struct redist_section *section = &selection->sections[i];
        sidl_put(to, (int64_t[]){section->count, section->shift, (int64_t)section->runs},
                 3 * sizeof(int64_t));
        const struct redist_run *runs = &selection->runs[section->first_run];
        for (const struct redist_run *run = runs; run < runs + section->runs; run++) {
            const size_t listed = run->list ? (size_t)run->count * sizeof *run->list : 0;
            if (to->size + listed > most)
                return false;
            sidl_put(to,
                     (int64_t[]){run->position, run->count, run->list ? 0 : run->block, run->step, run->jump},
                     5 * sizeof(int64_t));
            sidl_put(to, run->list, listed);
        }
    }
    return true;
}

bool redist_outline_put(struct sidl_buffer *to, struct redist_end end, size_t most)
{
    const struct redist_piece *piece = end.piece;
    const size_t dims = (size_t)piece->plan->dims;
    sidl_put(to, piece->lengths, dims * sizeof *piece->lengths);
    sidl_put(to, end.view->stride, dims * sizeof *end.view->stride);
    for (size_t block = 0; block < piece->block_count && to->size <= most; block++) {
        const struct redist_track *tracks = redist_piece_tracks(piece, block);
        for (size_t dim = 0; dim < dims; dim++) {
            sidl_put_u64(to, tracks[dim].selection ? UINT64_MAX : (uint64_t)tracks[dim].position);
            if (tracks[dim].selection && !put_selection(to, tracks[dim].selection, most))
                return false;
        }
    }
    return to->size <= most;
}

static bool is_below(const struct redist_run *run, int64_t k, int64_t shift, int64_t limit)
{
    int64_t blocks, steps = run->list ? run->list[k] : 0, position;
    return !__builtin_mul_overflow(run->list ? 0 : k / run->block, run->jump, &blocks) &&
           (run->list || !__builtin_mul_overflow(k % run->block, run->step, &steps)) &&
           !__builtin_add_overflow(run->position, shift, &position) &&
           !__builtin_add_overflow(position, blocks, &position) &&
           !__builtin_add_overflow(position, steps, &position) && position >= 0 && position < limit;
}

/* Whether a run's first `count` positions lie below the limit. Without a list, the ends of its first and last
 * blocks tell. */
static bool run_fits(const struct redist_run *run, int64_t count, int64_t shift, int64_t limit)
{
    if (run->list) {
        int64_t k = 0;
        while (k < count && is_below(run, k, shift, limit))
            k++;
        return k == count;
    }
    const int64_t last_block = (count - 1) / run->block * run->block;
    const int64_t ends[] = {0, redist_min(run->block, count) - 1, redist_max(last_block - 1, 0), last_block,
                            count - 1};
    bool fits = true;
    for (size_t i = 0; i < sizeof ends / sizeof *ends; i++)
        fits &= is_below(run, ends[i], shift, limit);
    return fits;
}

/* The first round of the pattern tells, with the last two. */
static bool section_fits(const struct redist_section *section, const struct redist_run runs[], int64_t limit)
{
    const int64_t last = (section->count - 1) / section->period;
    for (int64_t round = 0; round <= last; round = redist_max(round + 1, last - 1)) {
        const int64_t left = section->count - round * section->period;
        int64_t shift;
        if (__builtin_mul_overflow(round, section->shift, &shift))
            return false;
        for (const struct redist_run *run = runs; run < runs + section->runs && run->before < left; run++)
            if (!run_fits(run, redist_min(run->count, left - run->before), shift, limit))
                return false;
    }
    return true;
}

/* A distance past the limit is never gone, and must not overflow where it is added in vain. */
static int64_t tame(int64_t distance, int64_t limit)
{
    return distance > -limit && distance < limit ? distance : 0;
}

static bool get_run(struct sidl_reader *from, struct redist_selection *selection,
                    struct redist_section *section, int64_t limit)
{
    int64_t words[5];
    sidl_get(from, words, sizeof words);
    struct redist_run run = {words[0],
                             words[1],
                             words[2],
                             tame(words[3], limit),
                             tame(words[4], limit),
                             .before = section->period};
    const bool is_listed = run.block == 0;
    if (run.count < 1 || run.count > REDIST_MAX_ELEMENTS - section->period || run.block < 0 ||
        (is_listed && (size_t)run.count > from->left / sizeof *run.list) ||
        !redist_reserve(&selection->runs, &selection->run_capacity, selection->run_count + 1, sizeof run))
        return false;
    int32_t *list = is_listed ? malloc((size_t)run.count * sizeof *list) : NULL;
    if (list)
        sidl_get(from, list, (size_t)run.count * sizeof *list);
    run.list = list;
    selection->runs[selection->run_count++] = run;
    section->period += run.count;
    return list || !is_listed;
}

static bool get_selection(struct sidl_reader *from, struct redist_selection *selection, int64_t count,
                          int64_t limit)
{
    while (selection->count < count) {
        int64_t words[3];
        sidl_get(from, words, sizeof words);
        struct redist_section section = {selection->count,     words[0],        0, tame(words[1], limit),
                                         selection->run_count, (size_t)words[2]};
        if (section.count < 1 || section.count > count - selection->count || section.runs == 0)
            return false;
        for (size_t i = 0; i < section.runs; i++)
            if (!get_run(from, selection, &section, limit))
                return false;
        if (!section_fits(&section, &selection->runs[section.first_run], limit) ||
            !redist_reserve(&selection->sections, &selection->section_capacity, selection->section_count + 1,
                            sizeof section))
            return false;
        selection->sections[selection->section_count++] = section;
        selection->count += section.count;
    }
    return true;
}

/* Both ends of a piece have the same blocks, with the same counts and folds. */
static bool get_block(struct sidl_reader *from, struct redist_plan *plan, struct redist_piece *piece,
                      const struct redist_piece *own, size_t number)
{
    const struct redist_dims fold = redist_piece_block(own, number)->fold;
    struct redist_track tracks[REDIST_MAX_DIMS];
    for (int32_t dim = 0; dim < plan->dims; dim++) {
        const int64_t count = redist_piece_tracks(own, number)[dim].count;
        const int64_t limit = !redist_among(fold, dim) ? plan->lengths[dim]
                              : dim == fold.first      ? redist_volume(plan->lengths, fold)
                                                       : 1;
        const uint64_t position = sidl_get_u64(from);
        struct redist_selection *selection = position == UINT64_MAX ? redist_plan_add_selection(plan) : NULL;
        if (selection ? !get_selection(from, selection, count, limit)
                      : count > limit || position > (uint64_t)(limit - count))
            return false;
        tracks[dim] = (struct redist_track){selection, selection ? 0 : (int64_t)position, count};
    }
    return redist_piece_add_block(plan, piece, tracks, fold, &(struct redist_error){0});
}

struct redist_plan *redist_outline_get(struct sidl_reader *from, const struct redist_piece *own,
                                       struct redist_memory memory, struct redist_view *view)
{
    struct redist_plan *plan = redist_plan_create(own->plan->dims);
    if (!plan)
        return NULL;
    const int64_t size = (int64_t)view->element_size;
    struct redist_piece piece = redist_piece_for(plan, 0);
    struct redist_bounds reach;
    sidl_get(from, plan->lengths, (size_t)plan->dims * sizeof *plan->lengths);
    sidl_get(from, view->stride, (size_t)plan->dims * sizeof *view->stride);
    for (int32_t dim = 0; dim < plan->dims; dim++)
        view->stride[dim] = plan->lengths[dim] > 1 ? view->stride[dim] : 0;
    bool is_sound =
        redist_volume(plan->lengths, (struct redist_dims){0, plan->dims}) <= REDIST_MAX_ELEMENTS &&
        find_reach(plan->dims, plan->lengths, view, &reach) &&
        (size_t)(redist_extent_of(reach) * size) == memory.size;
    for (size_t number = 0; is_sound && number < own->block_count; number++)
        is_sound = get_block(from, plan, &piece, own, number);
    if (!is_sound || from->failed || !redist_plan_add_piece(plan, &piece)) {
        redist_plan_release(plan);
        return NULL;
    }
    view->first = memory.start - reach.lower * size;
    return plan;
}
