/* Cuts the global array into tiles of about the shape of the ranks' own parts, so that each rank has few
 * callee ranks to tell, and each of those has little to match. */
#include "redistrib/layout/tiles.h"

enum {
    /* A list with no more entries travels whole. */
    SHORT_LIST = 64,
    /* Parts that cover less of the array than one in this many may all lie in a corner of it. */
    SPARSE = 4
};

struct choice {
    const struct redist_terms *terms;
    const struct redist_survey *const *surveys;
    const struct redist_frame *frame; /* that is tiled */
    struct redist_dims cut;           /* the dimensions that may be */
    struct redist_dims keyed;         /* those of them in which elements may meet one by one */
};

static int64_t extent_in(const struct redist_frame *frame, int32_t dim)
{
    return redist_max(redist_extent_of(frame->bounds[dim]), 1);
}

static int64_t divide_up(int64_t extent, int64_t parts)
{
    return (extent - 1) / parts + 1;
}

/* Over a side's patches, of the logarithms of how many such would lie along the dimension. */
static double sum_bits(const struct choice *choice, enum redist_role role, int32_t dim)
{
    const struct redist_findings *findings = &choice->surveys[role]->findings[dim];
    const int whole = redist_bits((uint64_t)extent_in(&choice->terms->frames[role], dim));
    return (double)(findings->named * whole - findings->length_bits + findings->across_bits);
}

static int64_t typical_count(double bits, int64_t patches)
{
    return INT64_C(1) << (bits > 0 && patches > 0 ? redist_min((int64_t)(bits / (double)patches + 0.5), 61)
                                                  : 0);
}

/* How many typical parts of one side lie along the dimension. Those that share an index count as one. */
static int64_t parts_apart(const struct choice *choice, enum redist_role role, int32_t dim)
{
    const struct redist_findings *findings = &choice->surveys[role]->findings[dim];
    if (findings->across_bits == 0 && findings->shared.lower <= findings->shared.upper)
        return 1;
    return typical_count(sum_bits(choice, role, dim), choice->surveys[role]->patches);
}

/* There a loose element goes to every tile that its rank has a part of. */
static bool is_beside_keyed(const struct choice *choice, int32_t dim)
{
    return redist_has_dims(choice->keyed) && !redist_among(choice->keyed, dim);
}

/* How many typical parts lie along the dimension; beside keyed ones, of the side that has fewer. */
static int64_t parts_along(const struct choice *choice, int32_t dim)
{
    if (is_beside_keyed(choice, dim))
        return redist_min(parts_apart(choice, REDIST_GIVER, dim), parts_apart(choice, REDIST_RECEIVER, dim));
    return typical_count(sum_bits(choice, REDIST_GIVER, dim) + sum_bits(choice, REDIST_RECEIVER, dim),
                         choice->surveys[REDIST_GIVER]->patches + choice->surveys[REDIST_RECEIVER]->patches);
}

static int64_t most_across(const struct choice *choice, int32_t dim, int64_t parts)
{
    const int64_t extent = extent_in(choice->frame, dim);
    if (redist_among(choice->keyed, dim))
        return extent;
    return redist_min(extent, is_beside_keyed(choice, dim) ? parts : 2 * parts);
}

static bool is_sparse(const struct choice *choice, enum redist_role role)
{
    const struct redist_survey *survey = choice->surveys[role];
    double covered = survey->volume;
    for (int32_t dim = 0; dim < survey->dims; dim++)
        if (survey->findings[dim].named)
            covered /= (double)extent_in(&choice->terms->frames[role], dim);
    return survey->patches > 0 && covered * SPARSE < 1;
}

/* The stride at which the ranks of both sides take turns all along the dimension; else 1. */
static int64_t common_stride(const struct choice *choice, int32_t dim)
{
    const int64_t stride = choice->surveys[REDIST_GIVER]->findings[dim].strides.lower;
    for (int role = 0; role < 2; role++) {
        const struct redist_findings *findings = &choice->surveys[role]->findings[dim];
        if (findings->strides.lower != stride || findings->strides.upper != stride ||
            findings->shared.lower > findings->shared.upper ||
            findings->residues.lower > findings->residues.upper ||
            redist_extent_of(findings->residues) <= stride / 2)
            return 1;
    }
    return redist_among(choice->terms->weighted, dim) ? 1 : stride;
}

/* No cut into blocks would part such ranks. With single indices dealt to a divisor of the stride, each has
 * one tile. Gives the number of ranks that this takes. */
static int64_t deal_residues(const struct choice *choice, struct redist_tiling tiles[])
{
    const int64_t ranks = choice->terms->ranks[choice->terms->callee_role];
    int64_t used = 1;
    for (int32_t dim = choice->cut.first; dim < choice->cut.end; dim++) {
        const int64_t stride = common_stride(choice, dim);
        tiles[dim].across = redist_min(stride, ranks / used);
        while (stride % tiles[dim].across != 0)
            tiles[dim].across--;
        used *= tiles[dim].across;
    }
    return used;
}

/* Deals more and more ranks to the dimension that has the most parts for each, of those that have any. */
static void spread_ranks(const struct choice *choice, const int64_t parts[], int64_t used,
                         struct redist_tiling tiles[])
{
    const int64_t ranks = choice->terms->ranks[choice->terms->callee_role];
    for (;;) {
        int32_t best = -1;
        for (int32_t dim = choice->cut.first; dim < choice->cut.end; dim++) {
            const int64_t across = tiles[dim].across;
            if (parts[dim] && across < most_across(choice, dim, parts[dim]) &&
                used / across * (across + 1) <= ranks &&
                (best < 0 ||
                 (double)parts[dim] / (double)across > (double)parts[best] / (double)tiles[best].across))
                best = dim;
        }
        if (best < 0)
            return;
        used /= tiles[best].across;
        tiles[best].across = redist_min(tiles[best].across + tiles[best].across / 16 + 1,
                                        redist_min(ranks / used, most_across(choice, best, parts[best])));
        used *= tiles[best].across;
    }
}

static void follow_parts(const struct choice *choice, struct redist_tiling tiles[])
{
    const int64_t used = deal_residues(choice, tiles);
    int64_t parts[REDIST_MAX_DIMS] = {0}; /* none where residues are dealt */
    for (int32_t dim = choice->cut.first; dim < choice->cut.end; dim++)
        parts[dim] = tiles[dim].across > 1 ? 0 : parts_along(choice, dim);
    spread_ranks(choice, parts, used, tiles);
    const bool deals_in_turn = is_sparse(choice, REDIST_GIVER) || is_sparse(choice, REDIST_RECEIVER);
    int64_t apart = 1;
    for (int32_t dim = choice->cut.end; dim-- > choice->cut.first; apart *= tiles[dim].across) {
        const int64_t extent = extent_in(choice->frame, dim);
        tiles[dim].apart = apart;
        tiles[dim].size = parts[dim] ? divide_up(extent, tiles[dim].across) : 1;
        /* An odd size keeps indices that are a power of two apart from falling to one rank. */
        if (deals_in_turn && parts[dim] && tiles[dim].across > 1)
            tiles[dim].size = redist_min(tiles[dim].size, extent / parts[dim] | 1);
    }
}

/* Each callee rank is the directory for its own share, so that a caller tells just its peers. */
static void follow_callees(const struct choice *choice, struct redist_tiling tiles[])
{
    for (int32_t dim = choice->cut.first; dim < choice->cut.end; dim++) {
        const struct redist_pattern *pattern = &choice->terms->patterns[choice->terms->callee_role][dim];
        const int64_t block = divide_up(extent_in(choice->frame, dim), pattern->across);
        tiles[dim] = (struct redist_tiling){pattern->kind == REDIST_CYCLIC ? pattern->size : block,
                                            pattern->across, pattern->apart};
    }
}

/* Ranks along a dimension that is not cut would get no tile. */
static bool can_follow_callees(const struct choice *choice)
{
    const struct redist_terms *terms = choice->terms;
    if (!terms->is_tiled[terms->callee_role])
        return false;
    int64_t ranks = 1;
    for (int32_t dim = choice->cut.first; dim < choice->cut.end; dim++)
        ranks *= terms->patterns[terms->callee_role][dim].across;
    return ranks == terms->ranks[terms->callee_role];
}

static void choose(const struct choice *choice, struct redist_tiling tiles[])
{
    for (int32_t dim = 0; dim < choice->terms->dims; dim++)
        tiles[dim] = (struct redist_tiling){extent_in(choice->frame, dim), 1, 1};
    if (can_follow_callees(choice))
        follow_callees(choice, tiles);
    else
        follow_parts(choice, tiles);
}

/* Cells, masks and the longest lists are matched element by element. Boxes then lie within those dimensions,
 * so that all of a rank's elements have the same indices in the others. */
static void find_keyed(struct redist_terms *terms, const struct redist_survey *const surveys[2])
{
    struct redist_dims keyed = terms->weighted;
    struct redist_dims longest = {0, 0};
    for (int role = 0; role < 2; role++) {
        keyed = redist_span_dims(keyed, surveys[role]->tabled);
        for (int32_t dim = 0; dim < terms->dims; dim++) {
            const int64_t entries = surveys[role]->findings[dim].entries;
            if (entries > redist_max(terms->most_entries, SHORT_LIST))
                longest = (struct redist_dims){dim, dim + 1};
            terms->most_entries = redist_max(terms->most_entries, entries);
        }
    }
    keyed = redist_span_dims(keyed, longest);
    /* Not before, or many cells would keep a long list in another dimension from being keyed. */
    for (int role = 0; role < 2; role++)
        terms->most_entries = redist_max(terms->most_entries, surveys[role]->most_cells);
    for (int role = 0; role < 2 && redist_has_dims(keyed); role++)
        keyed = redist_span_dims(keyed, surveys[role]->boxed);
    terms->keyed = redist_has_dims(keyed) ? keyed : (struct redist_dims){0, 0};
}

bool redist_choose_tiles(struct redist_terms *terms, const struct redist_survey *const surveys[2],
                         struct redist_error *error)
{
    const struct redist_dims all = {0, (int32_t)terms->dims};
    find_keyed(terms, surveys);
    for (int role = 0; role < 2; role++) {
        int64_t extents[REDIST_MAX_DIMS];
        for (int32_t dim = 0; dim < terms->dims; dim++)
            extents[dim] = redist_extent_of(terms->frames[role].bounds[dim]);
        if (redist_volume(extents, terms->keyed) == INT64_MAX)
            return redist_refuse(
                error,
                "the global array, of %s, has too many elements to give each a 64-bit address. "
                "Number the elements more closely.",
                redist_join(extents, all.end, " x ").text);
    }
    choose(&(struct choice){terms, surveys, &terms->frames[REDIST_GIVER], all, terms->keyed}, terms->tiles);
    choose(
        &(struct choice){terms, surveys, &terms->frames[REDIST_RECEIVER], terms->weighted, terms->weighted},
        terms->target_tiles);
    return true;
}
