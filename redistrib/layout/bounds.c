/* Finds the global bounds of an array from what its ranks say and hold. */
#include "redistrib/layout/bounds.h"

#include "redistrib/layout/origin.h"

#include <stdlib.h>

/* The first rank that stated a dimension's bounds. */
struct claim {
    const char *side;
    int32_t rank;
    struct redist_bounds bounds;
};

static bool add_claim(struct claim *first, struct claim claim, int32_t dim, struct redist_error *error)
{
    if (!first->side)
        *first = claim;
    if (first->bounds.lower == claim.bounds.lower && first->bounds.upper == claim.bounds.upper)
        return true;
    return redist_refuse(error,
                         "%s rank %d has the global bounds %" PRId64 "..%" PRId64
                         " in dimension %d, and %s rank %d "
                         "has %" PRId64 "..%" PRId64 ". Give setBounds the same on all ranks.",
                         first->side, first->rank, first->bounds.lower, first->bounds.upper, dim, claim.side,
                         claim.rank, claim.bounds.lower, claim.bounds.upper);
}

static bool find_claims(const struct redist_arrangement *arrangement, struct claim claims[],
                        struct redist_error *error)
{
    const struct redist_side *side = arrangement->side;
    const char *name = redist_side_name(side->callee);
    if (!side->parts && !side->shapes)
        return true;
    for (int32_t rank = 0; rank < side->ranks; rank++) {
        const struct redist_part *part = redist_part_at(side, rank);
        const struct redist_shape *shape =
            side->shapes && side->shapes[rank].has_global ? &side->shapes[rank] : NULL;
        for (int32_t dim = 0; (part || shape) && dim < arrangement->dims; dim++) {
            const struct redist_rule *rule = part ? &part->rules[dim] : NULL;
            if (rule && rule->has_bounds &&
                !add_claim(&claims[dim], (struct claim){name, rank, {rule->lower, rule->upper}}, dim, error))
                return false;
            if (shape &&
                !add_claim(&claims[dim],
                           (struct claim){name, rank, {shape->global_lower[dim], shape->global_upper[dim]}},
                           dim, error))
                return false;
        }
    }
    return true;
}

/* What the givers' arrays say about one dimension. */
struct evidence {
    struct redist_bounds indices; /* of the ranks that name their indices; reversed if there are none */
    int64_t *lengths;             /* the share of each grid coordinate */
    int64_t uneven;               /* the end of the furthest uneven block */
    int32_t first;                /* the first rank that is dealt anything, or -1 */
};

static void add_rank(struct evidence *evidence, int32_t rank, const struct redist_placement *placement,
                     const struct redist_shape *shape, int32_t dim)
{
    const struct redist_rule *rule = placement->rule;
    int64_t length = shape ? shape->length[dim] : 0;
    if (!rule && length > 0) {
        evidence->indices.lower = redist_min(evidence->indices.lower, shape->lower[dim]);
        evidence->indices.upper = redist_max(evidence->indices.upper, shape->lower[dim] + length - 1);
    }
    if (!rule)
        return;
    for (size_t i = 0; i < rule->added.span_count; i++)
        if (rule->added.spans[i].use == REDIST_OWNED)
            redist_span_widen(&rule->added, &rule->added.spans[i], &evidence->indices.lower,
                              &evidence->indices.upper);
    if (rule->kind == REDIST_LISTED)
        return;
    int64_t share = redist_dealt_length(rule, length);
    if (rule->kind == REDIST_LENGTH)
        evidence->uneven = redist_max(evidence->uneven, placement->before + rule->size);
    else if (evidence->lengths[placement->coordinate] == 0)
        evidence->lengths[placement->coordinate] = share;
    if (share > 0 && evidence->first < 0)
        evidence->first = rank;
}

static bool infer(const struct redist_arrangement *givers, int32_t dim, struct redist_bounds *bounds,
                  struct redist_error *error)
{
    const struct redist_side *side = givers->side;
    struct evidence evidence = {.indices = {INT64_MAX, INT64_MIN}, .first = -1};
    evidence.lengths = calloc((size_t)side->ranks, sizeof *evidence.lengths);
    if (!evidence.lengths)
        return redist_no_memory(error);
    bool any_held = false;
    for (int32_t rank = 0; rank < side->ranks && !any_held; rank++)
        any_held = redist_holds_any(redist_shape_at(side, rank));
    for (int32_t rank = 0; rank < side->ranks; rank++) {
        /* The other lengths of an empty array count only if all are empty, so that 0 x 5 arrives as 0 x 5. */
        const struct redist_shape *shape = redist_shape_at(side, rank);
        add_rank(&evidence, rank, &redist_placements_of(givers, rank)[dim],
                 !any_held || redist_holds_any(shape) ? shape : NULL, dim);
    }
    int64_t counted = 0;
    int64_t *starts = evidence.lengths;
    for (int32_t coordinate = 0; coordinate < side->ranks; coordinate++) {
        const int64_t length = evidence.lengths[coordinate];
        starts[coordinate] = counted;
        counted += length;
    }
    int64_t origin = 0;
    const bool is_clear =
        evidence.first < 0 || redist_find_origin(givers, dim, evidence.first, starts, &origin, error);
    free(starts);
    if (!is_clear)
        return false;
    counted = redist_max(counted, evidence.uneven);
    *bounds = evidence.indices;
    if (counted > 0 || bounds->lower > bounds->upper) {
        int64_t upper;
        if (__builtin_add_overflow(origin, counted - 1, &upper))
            upper = INT64_MAX;
        bounds->lower = redist_min(bounds->lower, origin);
        bounds->upper = redist_max(bounds->upper, upper);
    }
    return true;
}

bool redist_find_bounds(const struct redist_arrangement *givers, const struct redist_arrangement *receivers,
                        struct redist_bounds bounds[], struct redist_error *error)
{
    struct claim claims[REDIST_MAX_DIMS] = {0};
    if (!find_claims(givers, claims, error) || !find_claims(receivers, claims, error))
        return false;
    for (int32_t dim = 0; dim < givers->dims; dim++) {
        bounds[dim] = claims[dim].bounds;
        if (!claims[dim].side && !infer(givers, dim, &bounds[dim], error))
            return false;
        if (!redist_are_bounds(bounds[dim].lower, bounds[dim].upper))
            return redist_refuse(error,
                                 "the global bounds %" PRId64 "..%" PRId64
                                 " in dimension %d overflow a 64-bit size. "
                                 "Number the elements more closely.",
                                 bounds[dim].lower, bounds[dim].upper, dim);
    }
    return true;
}
