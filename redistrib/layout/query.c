/* Resolves one dimension of one part alone. */
#include "redistrib/layout/query.h"

#include "redistrib/layout/axis.h"

bool redist_part_needs_rank(const struct redist_part *part, int32_t dim)
{
    return dim >= 0 && dim < REDIST_MAX_DIMS && redist_is_dealt(&part->rules[dim]);
}

static bool find_placement(const struct redist_part *part, int32_t dim, int32_t rank, int32_t ranks,
                           struct redist_placement *placement, struct redist_error *error)
{
    *placement = (struct redist_placement){.rule = &part->rules[dim], .across = 1};
    if (placement->rule->flaw != REDIST_SOUND)
        return redist_refuse(error, "the part has %s in dimension %d. Set that dimension again.",
                             redist_flaw_name(placement->rule->flaw), dim);
    if (!redist_is_dealt(placement->rule))
        return true;
    int32_t grid[REDIST_MAX_DIMS];
    if (!redist_part_grid(part, ranks, NULL, grid, error))
        return false;
    for (int32_t faster = REDIST_MAX_DIMS - 1; faster > dim; faster--)
        rank /= grid[faster];
    placement->across = grid[dim];
    placement->coordinate = rank % grid[dim];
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
    *bounds = rule->kind == REDIST_LENGTH ? (struct redist_bounds){0, REDIST_MAX_LENGTH}
                                          : (struct redist_bounds){INT64_MAX, INT64_MIN};
    for (size_t i = 0; i < rule->added.span_count; i++)
        redist_span_widen(&rule->added, &rule->added.spans[i], &bounds->lower, &bounds->upper);
    if (bounds->lower > bounds->upper)
        *bounds = (struct redist_bounds){0, -1};
    return redist_are_bounds(bounds->lower, bounds->upper) ||
           redist_refuse(error, "the indices of dimension %d overflow a 64-bit size.", dim);
}

struct redist_axis *redist_part_axis(const struct redist_part *part, int32_t dim, int32_t rank, int32_t ranks,
                                     bool length_only, struct redist_error *error)
{
    struct redist_placement placement;
    struct redist_bounds bounds;
    if (!redist_check_dimension(dim, error) || !find_placement(part, dim, rank, ranks, &placement, error) ||
        !find_bounds(part, dim, length_only, &bounds, error))
        return NULL;
    if (placement.rule->kind == REDIST_LENGTH && placement.across > 1 && !length_only) {
        redist_say(error, "where an uneven block begins depends on the other ranks. Ask the part that "
                          "prmi_get_part returns, or use setPart.");
        return NULL;
    }
    struct redist_error cause;
    struct redist_axis *axis = redist_axis_create(&placement, NULL, dim, bounds, &cause);
    if (!axis && cause.out_of_memory)
        redist_no_memory(error);
    else if (!axis)
        redist_say(error, "the part %s", cause.text);
    return axis;
}

int64_t redist_axis_length(const struct redist_axis *axis)
{
    return axis->list.length;
}

int64_t redist_axis_at(const struct redist_axis *axis, int64_t position)
{
    return redist_list_index(&axis->list, position);
}
