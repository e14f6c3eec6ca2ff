/* Makes the terms of an array: checks that what its ranks say fits together, and chooses how they find their
 * peers. */
#include "redistrib/layout/terms.h"

#include <stdio.h>
#include <string.h>
#include <xxhash.h>

#include "redistrib/layout/bounds.h"
#include "redistrib/layout/tiles.h"

/* What two ranks, of either side, say of one setting. */
struct dispute {
    struct redist_said said[2];
    const char *sides[2];
};

/* False if ranks differ. The first of `dispute` is then, and otherwise, the first that says anything. */
static bool agree(const struct redist_terms *terms, const struct redist_claim *givers,
                  const struct redist_claim *receivers, struct dispute *dispute)
{
    const struct redist_said all[] = {givers->first, givers->other, receivers->first, receivers->other};
    *dispute = (struct dispute){.said = {{.rank = -1}}};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++) {
        const bool is_second = dispute->said[0].rank >= 0;
        if (all[i].rank < 0 ||
            (is_second && memcmp(all[i].value, dispute->said[0].value, sizeof all->value) == 0))
            continue;
        dispute->said[is_second] = all[i];
        dispute->sides[is_second] = redist_role_name(terms, i < 2 ? REDIST_GIVER : REDIST_RECEIVER);
        if (is_second)
            return false;
    }
    return true;
}

static bool find_combination(struct redist_terms *terms, const struct redist_survey *const surveys[2],
                             struct redist_error *error)
{
    static const char *const names[] = {"", "first", "sum", "min", "max"};
    struct dispute dispute;
    const bool is_agreed = agree(terms, &surveys[0]->combination, &surveys[1]->combination, &dispute);
    const struct redist_said *said = dispute.said;
    terms->combination = said->value[0];
    return is_agreed || redist_refuse(error,
                                      "%s rank %" PRId64 " combines by %s, and %s rank %" PRId64
                                      " by %s. Give setCombine the same on all ranks that call it.",
                                      dispute.sides[0], said[0].rank, names[said[0].value[0]],
                                      dispute.sides[1], said[1].rank, names[said[1].value[0]]);
}

static struct redist_text gaps_text(const struct redist_said *said)
{
    struct redist_text text = {"allowGaps"};
    double fill;
    memcpy(&fill, &said->value[1], sizeof fill);
    if (said->value[0] == REDIST_GAPS_FILLED)
        snprintf(text.text, sizeof text.text, "setFill(%.17g)", fill);
    return text;
}

static bool find_gaps(struct redist_terms *terms, const struct redist_survey *const surveys[2],
                      struct redist_error *error)
{
    struct dispute dispute;
    const bool is_agreed = agree(terms, &surveys[0]->gaps, &surveys[1]->gaps, &dispute);
    const struct redist_said *said = dispute.said;
    terms->gaps = said->value[0];
    memcpy(&terms->fill, &said->value[1], sizeof terms->fill);
    return is_agreed || redist_refuse(error,
                                      "%s rank %" PRId64 " has called %s, and %s rank %" PRId64
                                      " %s. Say the same on all ranks that say what becomes of gaps.",
                                      dispute.sides[0], said[0].rank, gaps_text(&said[0]).text,
                                      dispute.sides[1], said[1].rank, gaps_text(&said[1]).text);
}

/* Where the givers name different indices, the ends of the array may be gaps too, and would be cut off. */
static bool has_sure_bounds(const struct redist_terms *terms, const struct redist_survey *givers)
{
    bool is_any_stated = false;
    for (int32_t dim = 0; dim < terms->dims; dim++) {
        const struct redist_bounds bounds = terms->frames[REDIST_GIVER].bounds[dim];
        const struct redist_bounds shared = givers->findings[dim].shared;
        const bool is_stated = terms->frames[REDIST_GIVER].is_stated[dim];
        if (!is_stated &&
            (shared.lower > bounds.lower || shared.upper < bounds.upper || redist_among(givers->boxed, dim)))
            return false;
        is_any_stated |= is_stated;
    }
    return is_any_stated;
}

static bool find_weights(struct redist_terms *terms, const struct redist_survey *const surveys[2],
                         const struct redist_survey **weights, struct redist_error *error)
{
    const bool has_them[] = {surveys[0]->weighted.first.rank >= 0, surveys[1]->weighted.first.rank >= 0};
    if (has_them[0] && has_them[1])
        return redist_refuse(error,
                             "both the caller and the callee have set weights. Set them on one side only.");
    *weights = has_them[0] ? surveys[0] : has_them[1] ? surveys[1] : NULL;
    if (!*weights)
        return true;
    const struct redist_claim *claim = &(*weights)->weighted;
    terms->weighted = (*weights)->weights_dims;
    terms->renormalizes = (*weights)->renormalizes;
    return claim->other.rank < 0 ||
           redist_refuse(
               error,
               "the weights of %s ranks %" PRId64 " and %" PRId64
               " differ in their shapes, their dimensions or renormalize. Say the same on all ranks.",
               redist_side_name((*weights)->callee), claim->first.rank, claim->other.rank);
}

/* Whether the dealt dimensions make up a grid of all ranks. Those of two arrays that it is like may not. */
static bool is_grid(const struct redist_survey *survey)
{
    int64_t apart = 1;
    int32_t dealt = 0;
    for (int32_t dim = 0; dim < survey->dims; dim++)
        dealt += survey->pattern[dim].across > 1;
    for (; dealt > 0; dealt--) {
        int32_t dim = 0;
        while (dim < survey->dims &&
               (survey->pattern[dim].across == 1 || survey->pattern[dim].apart != apart))
            dim++;
        if (dim == survey->dims)
            return false;
        apart *= survey->pattern[dim].across;
    }
    return apart == survey->ranks;
}

static void take_side(struct redist_terms *terms, const struct redist_survey *survey, enum redist_role role)
{
    terms->ranks[role] = survey->ranks;
    if (!survey->is_uniform)
        return;
    memcpy(terms->patterns[role], survey->pattern, sizeof survey->pattern);
    terms->is_tiled[role] = is_grid(survey);
    terms->is_whole[role] = true;
    for (int32_t dim = 0; dim < survey->dims; dim++)
        terms->is_whole[role] &= survey->pattern[dim].across == 1;
}

static enum redist_way find_way(const struct redist_terms *terms,
                                const struct redist_survey *const surveys[2])
{
    if (surveys[0]->is_routed || surveys[1]->is_routed)
        return REDIST_WAY_ROUTES;
    const bool is_regular = terms->is_tiled[REDIST_GIVER] &&
                            (terms->is_tiled[REDIST_RECEIVER] || terms->is_whole[REDIST_RECEIVER]);
    return is_regular && !redist_has_dims(terms->weighted) ? REDIST_WAY_RULES : REDIST_WAY_DIRECTORY;
}

/* Whether bounds were stated matters only by what follows from it. */
static uint64_t key_of(const struct redist_terms *terms, const struct redist_survey *const surveys[2])
{
    struct redist_terms essence = *terms;
    for (int role = 0; role < 2; role++) {
        memset(essence.frames[role].is_stated, 0, sizeof essence.frames->is_stated);
        essence.key = XXH3_64bits_withSeed(&surveys[role]->hash, sizeof surveys[role]->hash, essence.key);
    }
    return XXH3_64bits(&essence, sizeof essence);
}

bool redist_terms_make(struct redist_terms *terms, const struct redist_survey *const surveys[2],
                       const struct redist_model models[], struct redist_error *error)
{
    const struct redist_survey *givers = surveys[REDIST_GIVER];
    const struct redist_survey *weights;
    memset(terms, 0, sizeof *terms);
    terms->dims = givers->dims;
    terms->callee_role = givers->callee ? REDIST_GIVER : REDIST_RECEIVER;
    take_side(terms, givers, REDIST_GIVER);
    take_side(terms, surveys[REDIST_RECEIVER], REDIST_RECEIVER);
    if (!find_combination(terms, surveys, error) || !find_gaps(terms, surveys, error) ||
        !find_weights(terms, surveys, &weights, error) ||
        !redist_find_bounds(terms, surveys, weights, models, error))
        return false;
    terms->lacks_bounds = terms->gaps != REDIST_GAPS_REFUSED && !has_sure_bounds(terms, givers);
    /* Lower bounds that differ from rank to rank are meant as global indices, so the layout must agree. */
    for (int32_t dim = 0; dim < terms->dims; dim++) {
        const struct redist_findings *findings = &givers->findings[dim];
        terms->checks_lower[dim] = findings->plain_lowers.lower < findings->plain_lowers.upper &&
                                   !findings->is_counted && !findings->is_like;
    }
    terms->way = find_way(terms, surveys);
    if (terms->way == REDIST_WAY_DIRECTORY && !redist_choose_tiles(terms, surveys, error))
        return false;
    terms->key = key_of(terms, surveys);
    return true;
}

static bool is_tiling(const struct redist_tiling tiles[], int64_t dims, int64_t ranks)
{
    int64_t last = 0;
    for (int32_t dim = 0; dim < dims; dim++) {
        const struct redist_tiling *tiling = &tiles[dim];
        if (tiling->size < 1 || tiling->across < 1 || tiling->across > INT32_MAX || tiling->apart < 1 ||
            tiling->apart > INT32_MAX)
            return false;
        last += redist_min((tiling->across - 1) * tiling->apart, INT32_MAX);
    }
    return last < ranks;
}

static bool has_pattern(const struct redist_terms *terms, enum redist_role role)
{
    struct redist_tiling tiles[REDIST_MAX_DIMS];
    for (int32_t dim = 0; dim < terms->dims; dim++) {
        const struct redist_pattern *pattern = &terms->patterns[role][dim];
        if (pattern->kind < REDIST_ALL || pattern->kind > REDIST_CYCLIC ||
            (uint64_t)pattern->below > INT32_MAX || (uint64_t)pattern->above > INT32_MAX)
            return false;
        tiles[dim] = (struct redist_tiling){pattern->kind == REDIST_CYCLIC ? pattern->size : 1,
                                            pattern->across, pattern->apart};
    }
    return is_tiling(tiles, terms->dims, terms->ranks[role]);
}

static bool is_sound_side(const struct redist_terms *terms, enum redist_role role)
{
    for (int32_t dim = 0; dim < terms->dims; dim++) {
        const struct redist_bounds *bounds = &terms->frames[role].bounds[dim];
        if (!redist_are_bounds(bounds->lower, bounds->upper))
            return false;
    }
    return terms->ranks[role] >= 1 && terms->ranks[role] <= INT32_MAX &&
           (terms->way != REDIST_WAY_RULES || has_pattern(terms, role));
}

static bool is_within(struct redist_dims dims, int64_t end)
{
    return dims.first >= 0 && dims.first <= dims.end && dims.end <= end;
}

bool redist_terms_are_sound(const struct redist_terms *terms)
{
    if (terms->dims < 1 || terms->dims > REDIST_MAX_DIMS || (uint64_t)terms->way > REDIST_WAY_ROUTES ||
        (uint64_t)terms->callee_role > REDIST_RECEIVER || (uint64_t)terms->combination > REDIST_MAX ||
        !is_within(terms->keyed, terms->dims) || !is_within(terms->weighted, terms->dims) ||
        !is_sound_side(terms, REDIST_GIVER) || !is_sound_side(terms, REDIST_RECEIVER))
        return false;
    const int64_t callees = terms->ranks[terms->callee_role];
    return terms->way != REDIST_WAY_DIRECTORY || (is_tiling(terms->tiles, terms->dims, callees) &&
                                                  is_tiling(terms->target_tiles, terms->dims, callees) &&
                                                  redist_dims_within(terms->weighted, terms->keyed));
}
