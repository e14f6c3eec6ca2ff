/* Infers the global lower bound from arrays with halos. An array with a halo may be numbered by its global
 * indices, so that the halo lies below the global lower bound, or simply from 0 or 1. The ranks' bounds
 * nearly always show which. */
#include "redistrib/layout/origin.h"

enum numbering {
    UNCLEAR,
    LOCAL, /* ranks with different ranges start at the same bound */
    GLOBAL
};

static bool differ(struct redist_bounds values)
{
    return values.lower < values.upper;
}

/* What all dimensions together tell. */
static enum numbering find_numbering(const struct redist_survey *givers)
{
    enum numbering numbering = givers->holds_any ? UNCLEAR : LOCAL;
    for (int32_t dim = 0; dim < givers->dims; dim++) {
        if (differ(givers->findings[dim].lowers))
            return GLOBAL;
        if (differ(givers->findings[dim].ranges))
            numbering = LOCAL;
    }
    return numbering;
}

/* Whether the arrays' bounds fit together if they are read as global indices. */
static bool agree_on_origin(const struct redist_evidence *evidence)
{
    struct redist_bounds origins = evidence->origins;
    redist_widen(&origins, evidence->longest.values);
    if (evidence->last.key >= 0) {
        const uint64_t before = (uint64_t)(evidence->last.key * evidence->longest.key);
        const int64_t origin = (int64_t)((uint64_t)evidence->last.values.lower - before);
        redist_widen(&origins, (struct redist_bounds){origin, origin});
    }
    return !differ(origins) && !differ(evidence->last.values);
}

/* Where a language starts its arrays if it is not told otherwise. */
static bool is_customary(int64_t lower)
{
    return lower == 0 || lower == 1;
}

/* Whether the halo is numbered below the global lower bound (GLOBAL), or from it (LOCAL). */
static enum numbering read_bounds(const struct redist_survey *givers, const struct redist_evidence *evidence)
{
    const int64_t lower = evidence->first.lower;
    /* The library starts an array with ghosts at the global lower bound, whatever its halo. */
    const bool has_ghosts = evidence->first.has_ghosts;
    if (givers->holds_any && differ(evidence->lowers))
        return agree_on_origin(evidence) || !differ(evidence->starts) ? GLOBAL : UNCLEAR;
    if (!is_customary(lower))
        return has_ghosts && !is_customary(lower + evidence->first.below) ? UNCLEAR : GLOBAL;
    if (givers->holds_any && !agree_on_origin(evidence))
        return LOCAL;
    const enum numbering numbering = find_numbering(givers);
    return numbering == GLOBAL && has_ghosts ? UNCLEAR : numbering;
}

bool redist_find_origin(const struct redist_survey *givers, int32_t dim, int64_t *origin,
                        struct redist_error *error)
{
    const struct redist_evidence *evidence = &givers->evidence[dim];
    const int64_t below = evidence->first.below;
    *origin = evidence->first.lower;
    if (below == 0 || givers->unnumbered)
        return true;
    const enum numbering numbering = read_bounds(givers, evidence);
    if (numbering == UNCLEAR)
        return redist_refuse(
            error,
            "the array of %s rank %" PRId64 " starts at %" PRId64 " in dimension %d, with a halo of %" PRId64
            ", so the global array may start at %" PRId64 " or at %" PRId64 ". Call setBounds on the part.",
            redist_side_name(givers->callee), evidence->first.rank, *origin, dim, below, *origin,
            *origin + below);
    *origin += numbering == GLOBAL ? below : 0;
    return true;
}
