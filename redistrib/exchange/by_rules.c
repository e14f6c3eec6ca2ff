/* Finds the other side's coordinates that a rank meets in each dimension. Its peers are their product, and
 * those in one row of the grid share a track. */
#include "redistrib/exchange/by_rules.h"

#include <stdlib.h>

struct crossing {
    int32_t coordinate;
    struct redist_track track;
};

struct crossings {
    struct crossing *each;
    size_t count;
};

struct planning {
    struct redist_exchange *exchange;
    enum redist_role role, other;
    const struct redist_pattern *patterns; /* the other side's */
    struct crossings crossings[REDIST_MAX_DIMS];
    struct redist_track tracks[REDIST_MAX_DIMS];
    struct redist_error *error;
};

/* A peer whose own axis is refused says so itself. False if memory ran out. */
static bool cross(struct planning *planning, int32_t dim, const struct redist_line *mine, int32_t coordinate)
{
    const struct redist_pattern *pattern = &planning->patterns[dim];
    const struct redist_placement placement = {
        .rule = {(enum redist_kind)pattern->kind, .size = pattern->size, .below = (int32_t)pattern->below,
                 .above = (int32_t)pattern->above, .periodic = pattern->periodic},
        .place = {coordinate, (int32_t)pattern->across, (int32_t)pattern->apart}};
    struct redist_error cause;
    struct redist_axis *axis =
        redist_axis_create(&placement, dim, planning->exchange->share.bounds[dim], &cause);
    if (!axis)
        return !cause.out_of_memory;
    struct crossings *crossings = &planning->crossings[dim];
    struct crossing *crossing = &crossings->each[crossings->count];
    struct redist_line theirs;
    crossing->coordinate = coordinate;
    const bool has_room =
        redist_line_make(&theirs, axis, planning->other) &&
        redist_lines_meet(mine, &theirs, planning->role, planning->exchange->plan, &crossing->track);
    crossings->count += has_room && crossing->track.count > 0;
    redist_axis_release(axis);
    return has_room;
}

static bool find_crossings(struct planning *planning, int32_t dim)
{
    const struct redist_share *share = &planning->exchange->share;
    const struct redist_pattern *pattern = &planning->patterns[dim];
    const int64_t block = (redist_extent_of(share->bounds[dim]) - 1) / pattern->across + 1;
    const struct redist_tiling tiling = {pattern->kind == REDIST_CYCLIC ? pattern->size : block,
                                         pattern->across, pattern->apart};
    struct redist_roll near = {0};
    struct redist_line mine;
    bool has_room = redist_line_make(&mine, share->axes[dim], planning->role) &&
                    redist_line_reach(&mine, share->bounds[dim], &tiling,
                                      planning->role == REDIST_GIVER ? pattern : NULL, &near) &&
                    (planning->crossings[dim].each = malloc((near.count + 1) * sizeof(struct crossing)));
    for (size_t i = 0; has_room && i < near.capacity; i++)
        has_room = !near.slots[i].rank || cross(planning, dim, &mine, near.slots[i].rank - 1);
    free(near.slots);
    return has_room;
}

/* Ranks that all have the whole array have the same piece. */
static bool add_pieces(struct planning *planning, int32_t dim, int32_t peer)
{
    const struct redist_terms *terms = planning->exchange->terms;
    struct redist_plan *plan = planning->exchange->plan;
    if (dim == plan->dims) {
        struct redist_piece piece = redist_piece_for(plan, peer);
        const int64_t end = terms->is_tiled[planning->other] ? peer + 1 : terms->ranks[planning->other];
        if (!redist_piece_add_block(plan, &piece, planning->tracks, (struct redist_dims){0}, planning->error))
            return false;
        for (; piece.peer < end; piece.peer++)
            if (!redist_plan_add_piece(plan, &piece))
                return redist_no_memory(planning->error);
        return true;
    }
    for (size_t i = 0; i < planning->crossings[dim].count; i++) {
        const struct crossing *crossing = &planning->crossings[dim].each[i];
        planning->tracks[dim] = crossing->track;
        if (!add_pieces(planning, dim + 1,
                        peer + crossing->coordinate * (int32_t)planning->patterns[dim].apart))
            return false;
    }
    return true;
}

static int compare_pieces(const void *left, const void *right)
{
    return ((const struct redist_piece *)left)->peer - ((const struct redist_piece *)right)->peer;
}

bool redist_plan_by_rules(struct redist_exchange *exchange, struct redist_error *error)
{
    const enum redist_role role = exchange->stand->role;
    struct redist_plan *plan = exchange->plan;
    struct planning planning = {exchange, role, redist_other(role),
                                exchange->terms->patterns[redist_other(role)], .error = error};
    if (exchange->share.is_empty)
        return true;
    bool is_done = true;
    for (int32_t dim = 0; is_done && dim < plan->dims; dim++)
        is_done = find_crossings(&planning, dim) || redist_no_memory(error);
    is_done = is_done && add_pieces(&planning, 0, 0);
    if (plan->piece_count > 1)
        qsort(plan->pieces, plan->piece_count, sizeof *plan->pieces, compare_pieces);
    for (int32_t dim = 0; dim < plan->dims; dim++)
        free(planning.crossings[dim].each);
    return is_done;
}
