/* Resolves one rank's stand, and checks it against its array and the bounds. */
#include "redistrib/layout/share.h"

#include <string.h>

struct resolving {
    struct redist_share *share;
    const struct redist_stand *stand;
    const char *side;
    struct redist_error *error;
};

static bool make_axis(const struct resolving *resolving, int32_t dim, struct redist_records records)
{
    struct redist_share *share = resolving->share;
    struct redist_placement placement = resolving->stand->placements[dim];
    if (resolving->stand->is_void)
        placement = (struct redist_placement){.rule.kind = REDIST_LISTED};
    if (placement.source == REDIST_BY_COUNT || placement.source == REDIST_BY_ROUTES) {
        placement.before = records.before;
        placement.rule.size = records.count;
    }
    struct redist_error cause;
    share->axes[dim] = redist_axis_create(&placement, dim, share->bounds[dim], &cause);
    if (!share->axes[dim])
        return cause.out_of_memory ? redist_no_memory(resolving->error)
                                   : redist_refuse(resolving->error, "the part of %s rank %d %s",
                                                   resolving->side, resolving->stand->rank, cause.text);
    share->lengths[dim] = share->axes[dim]->list.length;
    return true;
}

/* An array may have more room than its boxes need. */
static int64_t group_length(const struct redist_stand *stand, int32_t dim)
{
    if (stand->cells)
        return stand->cells->length[dim - stand->group.first];
    return redist_max(stand->placements[dim].outline.reach, stand->shape.length[dim]);
}

static struct redist_bounds hull_of(const struct resolving *resolving, int32_t dim)
{
    const struct redist_share *share = resolving->share;
    if (share->axes[dim])
        return share->axes[dim]->hull;
    return share->cells ? share->bounds[dim] : resolving->stand->placements[dim].outline.hull;
}

static bool check_within(const struct resolving *resolving, int32_t dim)
{
    const struct redist_share *share = resolving->share;
    const struct redist_bounds bounds = share->bounds[dim];
    const struct redist_bounds hull = hull_of(resolving, dim);
    if (hull.lower >= bounds.lower && hull.upper <= bounds.upper)
        return true;
    int64_t element[REDIST_MAX_DIMS];
    for (int32_t other = 0; other < share->dims; other++)
        element[other] = hull_of(resolving, other).lower;
    if (element[dim] >= bounds.lower)
        element[dim] = hull.upper;
    const char *verb = share->role == REDIST_GIVER ? "has" : "wants";
    if (!share->axes[dim])
        return redist_refuse(
            resolving->error,
            "%s rank %d %s a box with the index %" PRId64 ", which is outside the global bounds %" PRId64
            "..%" PRId64 " of dimension %d. Change its part, or the bounds.",
            resolving->side, resolving->stand->rank, verb, element[dim], bounds.lower, bounds.upper, dim);
    return redist_refuse(resolving->error,
                         "%s rank %d %s element (%s), which is outside the global bounds %" PRId64
                         "..%" PRId64 " of dimension %d. Change %s.",
                         resolving->side, resolving->stand->rank, verb,
                         redist_join(element, share->dims, ", ").text, bounds.lower, bounds.upper, dim,
                         resolving->stand->placements[dim].source == REDIST_BY_ARRAY
                             ? "the bounds of its array, or the global ones"
                             : "its part, or the bounds");
}

static bool check_cells(const struct resolving *resolving)
{
    const struct redist_share *share = resolving->share;
    int64_t extents[REDIST_MAX_DIMS];
    for (int32_t dim = 0; dim < share->dims; dim++)
        extents[dim] = redist_extent_of(share->bounds[dim]);
    if (!share->cells || share->cells->highest < redist_volume(extents, share->group))
        return true;
    return redist_refuse(resolving->error,
                         "%s rank %d has a cell with the address %" PRId64
                         ", but the global array has %s elements from dimension %d. Addresses count from 0.",
                         resolving->side, resolving->stand->rank, share->cells->highest,
                         redist_join(extents + share->group.first, share->cells->dims, " x ").text,
                         share->group.first);
}

static bool check_elements(const struct resolving *resolving)
{
    const struct redist_share *share = resolving->share;
    if (!check_cells(resolving))
        return false;
    for (int32_t dim = 0; dim < share->dims; dim++)
        if (!check_within(resolving, dim))
            return false;
    if (redist_volume(share->lengths, (struct redist_dims){0, share->dims}) <= REDIST_MAX_ELEMENTS)
        return true;
    return redist_refuse(resolving->error,
                         "the size of the part of %s rank %d, %s elements, overflows. Spread the array over "
                         "more ranks.",
                         resolving->side, resolving->stand->rank,
                         redist_join(share->lengths, share->dims, " x ").text);
}

/* Says which dimension is at fault, where its length does not come from the part's indices. */
static bool check_dimension(const struct resolving *resolving, int32_t dim)
{
    const struct redist_stand *stand = resolving->stand;
    const int64_t length = stand->shape.length[dim];
    const int64_t needed = resolving->share->lengths[dim];
    if (!stand->shape.dims || length == needed)
        return true;
    if (stand->placements[dim].is_like)
        return redist_refuse(resolving->error,
                             "the array of %s rank %d has the local length %" PRId64
                             " in dimension %d, where it is like another that has %" PRId64
                             ". Make them equal.",
                             resolving->side, stand->rank, length, dim, needed);
    return !stand->boxes || !redist_among(stand->group, dim) ||
           redist_refuse(resolving->error,
                         "a box of %s rank %d ends at position %" PRId64
                         " of dimension %d, where its array has the length %" PRId64
                         ". Positions count from 0.",
                         resolving->side, stand->rank, needed - 1, dim, length);
}

/* A mask may have the shape of an array with padding behind its boxes. */
static bool check_mask(const struct resolving *resolving)
{
    struct redist_share *share = resolving->share;
    const struct redist_table *mask = share->mask;
    for (int32_t i = 0, dim = share->mask_from; mask && i < mask->dims; i++, dim++) {
        if (share->boxes && redist_among(share->group, dim) && !resolving->stand->shape.dims)
            share->lengths[dim] = redist_max(share->lengths[dim], mask->length[i]);
        if (mask->length[i] != share->lengths[dim])
            return redist_refuse(
                resolving->error,
                "the mask of %s rank %d has the shape %s, but its local array has %s from "
                "dimension %d. Make them equal; halos and ghosts count.",
                resolving->side, resolving->stand->rank, redist_join(mask->length, mask->dims, " x ").text,
                redist_join(share->lengths + share->mask_from, mask->dims, " x ").text, share->mask_from);
    }
    return true;
}

static bool check_lengths(const struct resolving *resolving)
{
    const struct redist_share *share = resolving->share;
    const struct redist_shape *shape = &resolving->stand->shape;
    if ((!shape->dims && share->role == REDIST_RECEIVER) || resolving->stand->is_void ||
        (share->is_empty && (!redist_holds_any(shape) || share->boxes)))
        return true;
    bool match = shape->dims > 0;
    for (int32_t dim = 0; dim < share->dims; dim++) {
        const struct redist_axis *axis = share->axes[dim];
        /* A rank that owns nothing may still have made room for a halo. */
        match &=
            shape->length[dim] == share->lengths[dim] ||
            (axis && share->lengths[dim] == 0 && shape->length[dim] == (int64_t)axis->below + axis->above);
    }
    if (!match && resolving->stand->wants_all)
        return redist_refuse(
            resolving->error,
            "the array of %s rank %d has the lengths %s, but the whole result has %s. Make them "
            "equal, or say which indices that rank wants.",
            resolving->side, resolving->stand->rank, redist_join(shape->length, share->dims, " x ").text,
            redist_join(share->lengths, share->dims, " x ").text);
    return match ||
           redist_refuse(
               resolving->error,
               "the array of %s rank %d has the local length %s, but its part has %s. Make them equal; "
               "halos and ghosts count.",
               resolving->side, resolving->stand->rank,
               shape->dims ? redist_join(shape->length, share->dims, " x ").text : "0 (it is NULL)",
               redist_join(share->lengths, share->dims, " x ").text);
}

bool redist_share_make(struct redist_share *share, const struct redist_stand *stand,
                       const struct redist_bounds bounds[], struct redist_records records,
                       struct redist_error *error)
{
    const struct resolving resolving = {share, stand, redist_side_name(stand->callee), error};
    *share = (struct redist_share){stand->role, .dims = stand->dims};
    memcpy(share->bounds, bounds, (size_t)stand->dims * sizeof *bounds);
    if (!stand->is_void) {
        share->group = stand->group;
        share->boxes = stand->boxes;
        share->cells = stand->cells;
        share->mask = stand->mask;
        share->mask_from = stand->mask_from;
    }
    for (int32_t dim = 0; dim < stand->dims; dim++) {
        if (redist_among(share->group, dim))
            share->lengths[dim] = group_length(stand, dim);
        else if (!make_axis(&resolving, dim, records))
            return false;
        share->is_empty |= share->lengths[dim] == 0;
    }
    share->is_empty |= share->boxes && share->boxes->count == 0;
    for (int32_t dim = 0; dim < stand->dims && !share->is_empty; dim++)
        if (!check_dimension(&resolving, dim))
            return false;
    return (share->is_empty || (check_mask(&resolving) && check_elements(&resolving))) &&
           check_lengths(&resolving);
}

void redist_share_clear(struct redist_share *share)
{
    for (int32_t dim = 0; dim < REDIST_MAX_DIMS; dim++)
        redist_axis_release(share->axes[dim]);
    *share = (struct redist_share){0};
}

/* Of the array that the library creates. */
static int64_t lower_bound_of(const struct redist_share *share, int32_t dim)
{
    int64_t lower;
    const int64_t length = share->lengths[dim];
    if (!share->axes[dim] || !redist_axis_is_range(share->axes[dim], &lower))
        lower = share->bounds[dim].lower;
    const bool fits =
        lower >= INT32_MIN + (length == 0) && lower <= INT32_MAX && lower + length - 1 <= INT32_MAX;
    return fits ? lower : 0;
}

bool redist_share_check_lower(const struct redist_share *share, const struct redist_stand *stand, int32_t dim,
                              struct redist_error *error)
{
    const int64_t lower = stand->shape.lower[dim];
    if (!stand->is_by_sidl || share->is_empty || !share->axes[dim] || lower == share->axes[dim]->hull.lower ||
        lower == lower_bound_of(share, dim))
        return true;
    return redist_refuse(
        error,
        "the array of %s rank %d starts at %" PRId64 " in dimension %d, but the layout gives that "
        "rank indices from %" PRId64 " on, of %" PRId64 "..%" PRId64
        ". Make the array with prmi_new_array, or say what each rank holds with prmi_set_part.",
        redist_side_name(stand->callee), stand->rank, lower, dim, share->axes[dim]->hull.lower,
        share->bounds[dim].lower, share->bounds[dim].upper);
}

struct redist_shape redist_share_shape(const struct redist_share *share)
{
    struct redist_shape shape = {.dims = share->dims, .has_global = 1};
    for (int32_t dim = 0; dim < share->dims; dim++) {
        shape.lower[dim] = lower_bound_of(share, dim);
        shape.length[dim] = share->lengths[dim];
        shape.global_lower[dim] = share->bounds[dim].lower;
        shape.global_upper[dim] = share->bounds[dim].upper;
    }
    return shape;
}

static void find_in_boxes(const struct redist_boxes *boxes, const int64_t at[], int64_t element[])
{
    for (size_t i = 0; i < boxes->count; i++) {
        const struct redist_extent *box = &boxes->extents[i * (size_t)boxes->dims];
        int32_t dim = 0;
        for (; dim < boxes->dims && (uint64_t)(at[dim] - box[dim].position) < (uint64_t)box[dim].count; dim++)
            element[dim] = box[dim].first + at[dim] - box[dim].position;
        if (dim == boxes->dims)
            return;
    }
}

void redist_share_element(const struct redist_share *share, int64_t position, int64_t element[])
{
    int64_t at[REDIST_MAX_DIMS];
    for (int32_t dim = 0; dim < share->dims; position /= share->lengths[dim++]) {
        at[dim] = position % share->lengths[dim];
        element[dim] = share->axes[dim] ? redist_list_index(&share->axes[dim]->list, at[dim]) : 0;
    }
    if (share->boxes)
        find_in_boxes(share->boxes, at + share->group.first, element + share->group.first);
    if (!share->cells)
        return;
    int64_t entry = 0;
    for (int32_t dim = share->group.end; dim-- > share->group.first;)
        entry = entry * share->lengths[dim] + at[dim];
    int64_t address = share->cells->cells[entry];
    for (int32_t dim = share->group.first; dim < share->group.end; dim++) {
        element[dim] = share->bounds[dim].lower + address % redist_extent_of(share->bounds[dim]);
        address /= redist_extent_of(share->bounds[dim]);
    }
}

static bool restate_axis(struct redist_rule *rule, const struct redist_axis *axis)
{
    rule->kind = REDIST_LISTED;
    rule->below = axis->below;
    rule->above = axis->above;
    rule->periodic = axis->periodic;
    for (size_t i = 0; i < axis->list.span_count; i++)
        if (axis->list.spans[i].use <= REDIST_GHOST &&
            !redist_list_add_from(&rule->added, &axis->list, &axis->list.spans[i]))
            return false;
    return true;
}

/* A part's boxes have the leading dimensions. An array that is like another's boxes in later ones needs a box
 * for each of those and each range in the dimensions before, which this goes through from `dim` on. */
static bool restate_boxes(struct redist_part *part, const struct redist_share *share, int32_t dim,
                          struct redist_extent box[])
{
    const struct redist_boxes *boxes = share->boxes;
    bool has_room = true;
    if (dim == share->group.first) {
        for (size_t i = 0; has_room && i < boxes->count; i++) {
            memcpy(box + dim, &boxes->extents[i * (size_t)boxes->dims], (size_t)boxes->dims * sizeof *box);
            has_room = redist_boxes_add(&part->boxes, box, 1);
        }
        return has_room;
    }
    const struct redist_list *list = &share->axes[dim]->list;
    for (const struct redist_span *span = list->spans; span && span < list->spans + list->span_count;
         span++) {
        const int64_t block = redist_max(span->block, 1);
        for (int64_t k = 0; has_room && k < span->count && redist_takes_part(span, share->role); k += block) {
            box[dim] = (struct redist_extent){redist_span_index(list, span, k),
                                              redist_min(block, span->count - k), span->position + k};
            has_room = restate_boxes(part, share, dim + 1, box);
        }
    }
    return has_room;
}

struct redist_part *redist_share_part(const struct redist_share *share, const struct redist_stand *stand)
{
    struct redist_part *part = redist_part_create();
    if (!part)
        return NULL;
    part->combination = stand->part->combination;
    part->cells = redist_table_retain(share->cells);
    part->cells_from = share->group.first;
    part->mask = redist_table_retain(share->mask);
    part->mask_from = share->mask_from;
    part->boxes.dims = share->boxes ? share->group.end : 0;
    struct redist_extent box[REDIST_MAX_DIMS];
    bool has_room = !share->boxes || share->is_empty || restate_boxes(part, share, 0, box);
    for (int32_t dim = 0; dim < share->dims; dim++) {
        struct redist_rule *rule = &part->rules[dim];
        rule->has_bounds = true;
        rule->lower = share->bounds[dim].lower;
        rule->upper = share->bounds[dim].upper;
        /* Routing numbers the records anew, in the order of the ranks that have them. */
        if (stand->placements[dim].source == REDIST_BY_ROUTES)
            *rule = (struct redist_rule){REDIST_LENGTH, .size = share->lengths[dim], .lower = rule->lower,
                                         .upper = rule->upper, .has_bounds = true};
        else if (share->axes[dim] && dim >= part->boxes.dims)
            has_room = has_room && restate_axis(rule, share->axes[dim]);
    }
    if (has_room)
        return part;
    redist_part_release(part);
    return NULL;
}
