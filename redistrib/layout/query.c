/* Resolves one dimension of one part alone. */
#include "redistrib/layout/query.h"

bool redist_part_needs_rank(const struct redist_part *part, int32_t dim)
{
    return dim >= 0 && dim < REDIST_MAX_DIMS && redist_is_dealt(&part->rules[dim]);
}

static bool find_placement(const struct redist_part *part, int32_t dim, int32_t rank, int32_t ranks,
                           struct redist_placement *placement, struct redist_error *error)
{
    struct redist_place places[REDIST_MAX_DIMS];
    *placement = (struct redist_placement){.rule = part->rules[dim], .place.across = 1};
    if (placement->rule.flaw != REDIST_SOUND)
        return redist_refuse(error, "the part has %s in dimension %d. Set that dimension again.",
                             redist_flaw_name(placement->rule.flaw), dim);
    if (!redist_is_dealt(&placement->rule))
        return true;
    if (!redist_find_places(part->rules, rank, ranks, NULL, places, error))
        return false;
    placement->place = places[dim];
    return true;
}

static bool find_bounds(const struct redist_part *part, int32_t dim, bool length_only,
                        struct redist_bounds *bounds, struct redist_error *error)
{
    const struct redist_rule *rule = &part->rules[dim];
    bool wraps = rule->periodic && (rule->below || rule->above);
    if (rule->has_bounds ||
        !(rule->kind == REDIST_LISTED ? length_only || !wraps : rule->kind == REDIST_LENGTH && length_only))
        return redist_part_bounds(part, dim, &bounds->lower, &bounds->upper, error);
    /* Any bounds will do that take in the part. */
    *bounds = rule->kind == REDIST_LENGTH ? (struct redist_bounds){0, REDIST_MAX_LENGTH} : REDIST_NO_BOUNDS;
    for (size_t i = 0; i < rule->added.span_count; i++)
        redist_span_widen(&rule->added, &rule->added.spans[i], bounds);
    if (bounds->lower > bounds->upper)
        *bounds = (struct redist_bounds){0, -1};
    return redist_are_bounds(bounds->lower, bounds->upper) ||
           redist_refuse(error, "the indices of dimension %d overflow a 64-bit size.", dim);
}

static int64_t group_length(const struct redist_part *part, int32_t dim)
{
    int64_t length = part->cells ? part->cells->length[dim - part->cells_from] : 0;
    for (size_t i = 0; i < part->boxes.count; i++) {
        const struct redist_extent *extent = &part->boxes.extents[i * (size_t)part->boxes.dims + (size_t)dim];
        length = redist_max(length, extent->position + extent->count);
    }
    return length;
}

static struct redist_axis *group_axis(const struct redist_part *part, int32_t dim, bool length_only,
                                      struct redist_error *error)
{
    if (!length_only) {
        redist_say(error, "in dimension %d the part has %s, which themselves say where each element lies.",
                   dim, part->cells ? "cells" : "boxes");
        return NULL;
    }
    struct redist_axis *axis = redist_axis_of_extent((struct redist_extent){0}, group_length(part, dim));
    if (!axis)
        redist_no_memory(error);
    return axis;
}

struct redist_axis *redist_part_axis(const struct redist_part *part, int32_t dim, int32_t rank, int32_t ranks,
                                     bool length_only, struct redist_error *error)
{
    struct redist_placement placement;
    struct redist_bounds bounds;
    if (!redist_check_dimension(dim, error))
        return NULL;
    if (dim < part->boxes.dims || redist_among(redist_table_dims(part->cells, part->cells_from), dim))
        return group_axis(part, dim, length_only, error);
    if (!find_placement(part, dim, rank, ranks, &placement, error) ||
        !find_bounds(part, dim, length_only, &bounds, error))
        return NULL;
    if (placement.rule.kind == REDIST_LENGTH && placement.place.across > 1 && !length_only) {
        redist_say(error,
                   "where an uneven block begins depends on the other ranks. Ask the part that "
                   "prmi_get_part returns, or use setPart. Records that were routed have no global indices.");
        return NULL;
    }
    struct redist_error cause;
    struct redist_axis *axis = redist_axis_create(&placement, dim, bounds, &cause);
    if (!axis && cause.out_of_memory)
        redist_no_memory(error);
    else if (!axis)
        redist_say(error, "the part %s", cause.text);
    return axis;
}
