/* Infers the global lower bound from arrays with halos. An array with a halo may be numbered by its global
 * indices, so that the halo lies below the global lower bound, or simply from 0 or 1. The ranks' bounds
 * nearly always show which. */
#include "redistrib/layout/origin.h"

enum numbering {
    UNCLEAR,
    LOCAL, /* ranks with different ranges start at the same bound */
    GLOBAL
};

int64_t redist_dealt_length(const struct redist_rule *rule, int64_t length)
{
    if (!rule || rule->kind == REDIST_LISTED)
        return 0;
    return redist_max(length - redist_min(rule->added.length, length) - rule->below - rule->above, 0);
}

static bool is_one_range(const struct redist_rule *rule)
{
    return rule->kind == REDIST_LISTED && rule->added.span_count == 1 && redist_is_range(rule->added.spans);
}

/* Arrays that are not one range tell nothing: the library, too, starts those alike. */
static bool are_other_ranges(const struct redist_placement *placement, const struct redist_placement *other)
{
    if (!placement->rule || !other->rule)
        return false;
    if (placement->rule->kind == REDIST_BLOCKS || placement->rule->kind == REDIST_LENGTH)
        return placement->coordinate != other->coordinate && !placement->rule->added.length &&
               !other->rule->added.length;
    return is_one_range(placement->rule) && is_one_range(other->rule) &&
           placement->rule->added.spans->first != other->rule->added.spans->first;
}

/* What all dimensions together tell. */
static enum numbering find_numbering(const struct redist_arrangement *givers, int32_t first)
{
    const struct redist_shape *model = redist_shape_at(givers->side, first);
    enum numbering numbering = redist_holds_any(model) ? UNCLEAR : LOCAL;
    for (int32_t rank = 0; rank < givers->side->ranks; rank++) {
        const struct redist_shape *shape = redist_shape_at(givers->side, rank);
        for (int32_t dim = 0; redist_holds_any(shape) && dim < givers->dims; dim++) {
            if (shape->lower[dim] != model->lower[dim])
                return GLOBAL;
            if (are_other_ranges(&redist_placements_of(givers, first)[dim],
                                 &redist_placements_of(givers, rank)[dim]))
                numbering = LOCAL;
        }
    }
    return numbering;
}

/* What holds for all the arrays in one dimension. */
struct agreement {
    bool on_lower;  /* they start at the same bound */
    bool on_owned;  /* their owned indices do */
    bool on_origin; /* read as global indices, their bounds fit together */
};

static struct agreement compare_ranks(const struct redist_arrangement *givers, int32_t dim, int32_t first,
                                      const int64_t starts[])
{
    const int64_t lower = redist_shape_at(givers->side, first)->lower[dim];
    const int64_t owned = lower + redist_placements_of(givers, first)[dim].rule->below;
    struct agreement agreement = {true, true, true};
    for (int32_t rank = first + 1; rank < givers->side->ranks; rank++) {
        const struct redist_shape *shape = redist_shape_at(givers->side, rank);
        const struct redist_placement *placement = &redist_placements_of(givers, rank)[dim];
        if (!redist_holds_any(shape) || redist_dealt_length(placement->rule, shape->length[dim]) == 0)
            continue;
        const int64_t start =
            placement->rule->kind == REDIST_LENGTH ? placement->before : starts[placement->coordinate];
        int64_t distance;
        const bool is_far =
            __builtin_sub_overflow(shape->lower[dim] + placement->rule->below, owned, &distance);
        agreement.on_lower &= shape->lower[dim] == lower;
        agreement.on_owned &= !is_far && distance == 0;
        agreement.on_origin &= !is_far && distance == start;
    }
    return agreement;
}

/* Where a language starts its arrays if it is not told otherwise. */
static bool is_customary(int64_t lower)
{
    return lower == 0 || lower == 1;
}

/* Whether the halo is numbered below the global lower bound (GLOBAL), or from it (LOCAL). */
static enum numbering read_bounds(const struct redist_arrangement *givers, int32_t dim, int32_t first,
                                  const int64_t starts[])
{
    const struct redist_rule *rule = redist_placements_of(givers, first)[dim].rule;
    const int64_t lower = redist_shape_at(givers->side, first)->lower[dim];
    const struct agreement agreement = compare_ranks(givers, dim, first, starts);
    /* The library starts an array with ghosts at the global lower bound, whatever its halo. */
    const bool has_ghosts = rule->added.length > 0;
    if (!agreement.on_lower)
        return agreement.on_origin || agreement.on_owned ? GLOBAL : UNCLEAR;
    if (!is_customary(lower))
        return has_ghosts && !is_customary(lower + rule->below) ? UNCLEAR : GLOBAL;
    if (!agreement.on_origin)
        return LOCAL;
    const enum numbering numbering = find_numbering(givers, first);
    return numbering == GLOBAL && has_ghosts ? UNCLEAR : numbering;
}

bool redist_find_origin(const struct redist_arrangement *givers, int32_t dim, int32_t first,
                        const int64_t starts[], int64_t *origin, struct redist_error *error)
{
    const int32_t below = redist_placements_of(givers, first)[dim].rule->below;
    *origin = redist_shape_at(givers->side, first)->lower[dim];
    if (below == 0 || givers->side->unnumbered)
        return true;
    const enum numbering numbering = read_bounds(givers, dim, first, starts);
    if (numbering == UNCLEAR)
        return redist_refuse(
            error,
            "the array of %s rank %d starts at %" PRId64 " in dimension %d, with a halo of %d, "
            "so the global array may start at %" PRId64 " or at %" PRId64 ". Call setBounds on the part.",
            redist_side_name(givers->side->callee), first, *origin, dim, below, *origin, *origin + below);
    *origin += numbering == GLOBAL ? below : 0;
    return true;
}
