/* Intersects lines, and finds the tiles that they lie in. */
#include "redistrib/plan/line.h"

#include "redistrib/plan/match.h"

bool redist_line_make(struct redist_line *line, struct redist_axis *axis, enum redist_role role)
{
    *line = (struct redist_line){0};
    for (size_t i = 0; i < axis->list.span_count; i++) {
        const struct redist_span *span = &axis->list.spans[i];
        struct redist_extent *range = &line->range;
        if (!redist_takes_part(span, role))
            continue;
        if (range->count == 0)
            *range = (struct redist_extent){span->first, 0, span->position};
        if (!redist_is_range(span) || span->first != range->first + range->count ||
            span->position != range->position + range->count) {
            *line = (struct redist_line){.axis = axis};
            return redist_axis_index(axis, role);
        }
        range->count += span->count;
    }
    return true;
}

struct redist_bounds redist_line_hull(const struct redist_line *line)
{
    const struct redist_axis *axis = line->axis;
    if (!axis)
        return (struct redist_bounds){line->range.first, line->range.first + line->range.count - 1};
    struct redist_bounds hull = REDIST_NO_BOUNDS;
    if (axis->slice_count)
        hull = (struct redist_bounds){axis->slices[0].first, axis->slices[axis->slice_count - 1].reach};
    if (axis->loose_count)
        redist_widen(&hull, (struct redist_bounds){axis->loose[0], axis->loose[axis->loose_count - 1]});
    return hull;
}

const struct redist_axis *redist_line_axis(const struct redist_line *line, struct redist_stand_in *room)
{
    if (line->axis)
        return line->axis;
    const struct redist_extent range = line->range;
    const int64_t last = range.first + range.count - 1;
    room->span = redist_range(range.first, range.count, REDIST_OWNED);
    room->span.position = range.position;
    room->slice = (struct redist_slice){range.first, last,           range.count, range.count,
                                        range.count, range.position, 1,           last};
    room->axis = (struct redist_axis){
        .list = {&room->span, .span_count = 1}, .slices = &room->slice, .slice_count = range.count > 0};
    return &room->axis;
}

static bool match(const struct redist_line *giver, const struct redist_line *receiver, enum redist_role role,
                  struct redist_selection *selection)
{
    struct redist_stand_in rooms[2];
    return redist_match(redist_line_axis(giver, &rooms[0]), redist_line_axis(receiver, &rooms[1]), role,
                        selection);
}

/* Within the first range. */
static struct redist_extent overlap(struct redist_extent range, struct redist_extent other)
{
    const int64_t first = redist_max(range.first, other.first);
    const int64_t end = redist_min(range.first + range.count, other.first + other.count);
    return end > first ? (struct redist_extent){first, end - first, range.position + first - range.first}
                       : (struct redist_extent){0};
}

bool redist_lines_meet(const struct redist_line *mine, const struct redist_line *theirs,
                       enum redist_role role, struct redist_plan *plan, struct redist_track *track)
{
    if (!mine->axis && !theirs->axis) {
        const struct redist_extent common = overlap(mine->range, theirs->range);
        *track = (struct redist_track){NULL, common.position, common.count};
        return true;
    }
    struct redist_selection *selection = redist_plan_add_selection(plan);
    const bool gives = role == REDIST_GIVER;
    return selection && match(gives ? mine : theirs, gives ? theirs : mine, role, selection) &&
           redist_plan_end_selection(plan, track);
}

bool redist_lines_first(const struct redist_line *giver, const struct redist_line *receiver, bool *is_met,
                        int64_t *index)
{
    if (!giver->axis && !receiver->axis) {
        const struct redist_extent common = overlap(giver->range, receiver->range);
        *is_met = common.count > 0;
        *index = common.first;
        return true;
    }
    struct redist_selection selection = {0};
    const bool is_done = match(giver, receiver, REDIST_GIVER, &selection);
    *is_met = is_done && selection.count > 0;
    if (*is_met) {
        struct redist_stand_in room;
        int64_t position;
        redist_selection_expand(&selection, 0, 1, 1, &position);
        *index = redist_list_index(&redist_line_axis(giver, &room)->list, position);
    }
    redist_selection_clear(&selection);
    return is_done;
}

struct reaching {
    struct redist_bounds bounds;
    const struct redist_tiling *tiling;
    const struct redist_pattern *pattern;
    struct redist_roll *coordinates;
};

static bool has_all(const struct reaching *reaching)
{
    return (int64_t)reaching->coordinates->count >= reaching->tiling->across;
}

/* `low` and `high` are distances from the lower bound. */
static bool add_tiles(const struct reaching *reaching, int64_t low, int64_t high)
{
    const struct redist_tiling *tiling = reaching->tiling;
    for (int64_t tile = low / tiling->size; low <= high && tile <= high / tiling->size && !has_all(reaching);
         tile++)
        if (redist_roll_number(reaching->coordinates, (int32_t)(tile % tiling->across)) < 0)
            return false;
    return true;
}

static bool add_range(const struct reaching *reaching, int64_t first, int64_t last)
{
    const struct redist_pattern *pattern = reaching->pattern;
    const int64_t extent = redist_extent_of(reaching->bounds);
    const int64_t low = first - reaching->bounds.lower - (pattern ? pattern->above : 0);
    const int64_t high = last - reaching->bounds.lower + (pattern ? pattern->below : 0);
    if (!add_tiles(reaching, redist_max(low, 0), redist_min(high, extent - 1)))
        return false;
    return !pattern || !pattern->periodic ||
           ((low >= 0 || add_tiles(reaching, redist_max(low + extent, 0), extent - 1)) &&
            add_tiles(reaching, 0, redist_min(high - extent, extent - 1)));
}

/* After a common period, its blocks fall into the same coordinates again. */
static bool add_slice(const struct reaching *reaching, const struct redist_slice *slice)
{
    const struct redist_tiling *tiling = reaching->tiling;
    if (slice->block >= slice->count || slice->period - slice->block < tiling->size)
        return add_range(reaching, slice->first, slice->last);
    int64_t turn;
    const int64_t common = __builtin_mul_overflow(tiling->size, tiling->across, &turn)
                               ? 0
                               : redist_common_multiple(turn, slice->period);
    const int64_t blocks = (slice->count - 1) / slice->block + 1;
    for (int64_t i = 0; i < blocks && (!common || i < common / slice->period) && !has_all(reaching); i++) {
        const int64_t first = slice->first + i * slice->period;
        if (!add_range(reaching, first, first + redist_min(slice->block - 1, slice->last - first)))
            return false;
    }
    return true;
}

bool redist_line_reach(const struct redist_line *line, struct redist_bounds bounds,
                       const struct redist_tiling *tiling, const struct redist_pattern *pattern,
                       struct redist_roll *coordinates)
{
    const struct reaching reaching = {bounds, tiling, pattern, coordinates};
    struct redist_stand_in room;
    const struct redist_axis *axis = redist_line_axis(line, &room);
    bool has_room = true;
    for (size_t i = 0; has_room && i < axis->slice_count; i++)
        has_room = add_slice(&reaching, &axis->slices[i]);
    for (size_t i = 0; has_room && i < axis->loose_count && !has_all(&reaching); i++)
        has_room = add_range(&reaching, axis->loose[i], axis->loose[i]);
    return has_room;
}
