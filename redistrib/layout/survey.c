/* Surveys one rank, and merges surveys. */
#include "redistrib/layout/survey.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

static const struct redist_claim no_claim = {.first.rank = -1, .other.rank = -1};

static struct redist_bounds point(int64_t value)
{
    return (struct redist_bounds){value, value};
}

static bool says_the_same(const struct redist_said *said, const struct redist_said *other)
{
    return said->value[0] == other->value[0] && said->value[1] == other->value[1];
}

static bool is_before(const struct redist_said *said, const struct redist_said *other)
{
    return said->rank >= 0 && (other->rank < 0 || said->rank < other->rank);
}

static void add_said(struct redist_claim *claim, struct redist_said said)
{
    if (is_before(&said, &claim->first)) {
        if (claim->first.rank >= 0 && !says_the_same(&said, &claim->first))
            claim->other = claim->first;
        claim->first = said;
    } else if (is_before(&said, &claim->other) && !says_the_same(&said, &claim->first)) {
        claim->other = said;
    }
}

static void merge_claims(struct redist_claim *into, const struct redist_claim *from)
{
    add_said(into, from->first);
    add_said(into, from->other);
}

static int64_t less(int64_t value, int64_t amount)
{
    return (int64_t)((uint64_t)value - (uint64_t)amount);
}

/* How many indices a rank's array has from its rule's kind: those that are not halo and were not added. */
static int64_t dealt_length(const struct redist_rule *rule, int64_t length)
{
    if (rule->kind <= REDIST_LISTED)
        return 0;
    return redist_max(length - redist_min(rule->added.length, length) - rule->below - rule->above, 0);
}

/* One more than the distance of a cyclic rank's last index from the lower bound. */
static int64_t cyclic_extent(const struct redist_placement *placement, int64_t length)
{
    const int64_t size = placement->rule.size;
    const int64_t block = (length - 1) / size * placement->place.across + placement->place.coordinate;
    int64_t extent;
    if (__builtin_mul_overflow(block, size, &extent) ||
        __builtin_add_overflow(extent, (length - 1) % size + 1, &extent))
        return INT64_MAX;
    return extent;
}

static void take_evidence(struct redist_evidence *evidence, const struct redist_stand *stand, int32_t dim)
{
    const struct redist_placement *placement = &stand->placements[dim];
    const struct redist_rule *rule = &placement->rule;
    const int64_t lower = stand->shape.lower[dim];
    const int64_t length = stand->is_void ? 0 : dealt_length(rule, stand->shape.length[dim]);
    const int64_t coordinate = placement->place.coordinate;
    *evidence = (struct redist_evidence){.own = REDIST_NO_BOUNDS,
                                         .longest = {0, REDIST_NO_BOUNDS},
                                         .last = {-1, REDIST_NO_BOUNDS},
                                         .origins = REDIST_NO_BOUNDS,
                                         .lowers = REDIST_NO_BOUNDS,
                                         .starts = REDIST_NO_BOUNDS,
                                         .first.rank = -1};
    if (placement->source == REDIST_BY_ARRAY && rule->size > 0 && !stand->is_void)
        evidence->own = (struct redist_bounds){placement->before, placement->before + rule->size - 1};
    if (length == 0 || placement->source != REDIST_BY_RULE)
        return;
    const int64_t start = lower + rule->below;
    evidence->first.rank = stand->rank;
    evidence->first.lower = lower;
    evidence->first.below = rule->below;
    evidence->first.has_ghosts = rule->added.length > 0;
    evidence->lowers = point(lower);
    evidence->starts = point(start);
    if (rule->kind == REDIST_BLOCKS) {
        evidence->longest = (struct redist_peak){length, point(less(start, coordinate * length))};
        evidence->last = (struct redist_peak){coordinate, point(start)};
        evidence->last_length = length;
    } else if (rule->kind == REDIST_CYCLIC) {
        evidence->extent = cyclic_extent(placement, length);
        evidence->origins = point(less(start, coordinate * redist_min(rule->size, REDIST_MAX_LENGTH)));
    } else {
        evidence->extent = rule->kind == REDIST_ALL ? length : 0;
        evidence->origins = point(less(start, placement->before));
    }
}

static void take_claims(struct redist_findings *findings, const struct redist_stand *stand, int32_t dim)
{
    const struct redist_rule *rule = &stand->part->rules[dim];
    const struct redist_shape *shape = &stand->shape;
    findings->bounds = no_claim;
    if (rule->has_bounds)
        add_said(&findings->bounds, (struct redist_said){stand->rank, {rule->lower, rule->upper}});
    if (shape->has_global && !stand->placements[dim].is_like)
        add_said(&findings->bounds,
                 (struct redist_said){stand->rank, {shape->global_lower[dim], shape->global_upper[dim]}});
}

/* Arrays that are not one range tell nothing of the numbering: the library, too, starts those alike. */
static struct redist_bounds range_mark(const struct redist_placement *placement)
{
    const struct redist_list *added = &placement->rule.added;
    if (placement->rule.kind == REDIST_BLOCKS || placement->rule.kind == REDIST_LENGTH)
        return added->length ? REDIST_NO_BOUNDS : point(placement->place.coordinate);
    const bool is_one_range =
        placement->rule.kind == REDIST_LISTED && added->span_count == 1 && redist_is_range(added->spans);
    return is_one_range ? point(added->spans->first) : REDIST_NO_BOUNDS;
}

/* A list of one index, or none, goes with any stride. */
static void take_stride(struct redist_findings *findings, const struct redist_placement *placement)
{
    const struct redist_rule *rule = &placement->rule;
    const struct redist_span *span = rule->added.spans;
    const bool is_listed = placement->source == REDIST_BY_RULE && rule->kind == REDIST_LISTED;
    findings->strides = is_listed && rule->added.length < 2 ? REDIST_NO_BOUNDS : point(1);
    findings->residues = REDIST_NO_BOUNDS;
    if (rule->kind == REDIST_CYCLIC && rule->size == 1 && rule->added.length == 0) {
        findings->strides = point(placement->place.across);
        findings->residues = point(placement->place.coordinate);
    } else if (is_listed && rule->added.span_count == 1 && span->count > 1 && span->block == 1) {
        const int64_t stride = llabs(span->period);
        const int64_t rest = span->first % stride;
        findings->strides = point(stride);
        findings->residues = point(rest < 0 ? rest + stride : rest);
    }
}

static void take_findings(struct redist_survey *survey, const struct redist_stand *stand, int32_t dim)
{
    const struct redist_placement *placement = &stand->placements[dim];
    struct redist_findings *findings = &survey->findings[dim];
    take_claims(findings, stand, dim);
    take_stride(findings, placement);
    findings->listed = stand->is_void ? REDIST_NO_BOUNDS : placement->outline.hull;
    struct redist_bounds named = findings->listed;
    redist_widen(&named, survey->holds_any ? survey->evidence[dim].own : REDIST_NO_BOUNDS);
    findings->shared = named.lower <= named.upper ? named : (struct redist_bounds){INT64_MIN, INT64_MAX};
    findings->entries = placement->outline.entries;
    findings->is_counted = placement->source == REDIST_BY_COUNT || placement->source == REDIST_BY_ROUTES;
    findings->is_like = placement->is_like;
    if (placement->source == REDIST_BY_RULE && placement->rule.kind == REDIST_LENGTH)
        findings->uneven = placement->before + placement->rule.size;
    findings->lowers = survey->holds_any ? point(stand->shape.lower[dim]) : REDIST_NO_BOUNDS;
    findings->plain_lowers = stand->is_by_sidl ? findings->lowers : REDIST_NO_BOUNDS;
    findings->ranges = survey->holds_any ? range_mark(placement) : REDIST_NO_BOUNDS;
    survey->is_routed |= placement->source == REDIST_BY_ROUTES;
}

/* A rule that is left out is no part of the pattern, so that equal patterns have equal bytes. */
static void take_pattern(struct redist_survey *survey, const struct redist_stand *stand)
{
    survey->is_uniform = !stand->is_void && !stand->mask;
    for (int32_t dim = 0; dim < stand->dims; dim++) {
        const struct redist_placement *placement = &stand->placements[dim];
        const struct redist_rule *rule = &placement->rule;
        survey->is_uniform &= placement->source == REDIST_BY_RULE && rule->added.length == 0 &&
                              rule->kind >= REDIST_ALL && rule->kind <= REDIST_CYCLIC;
        survey->pattern[dim] = (struct redist_pattern){rule->kind,
                                                       rule->size,
                                                       rule->below,
                                                       rule->above,
                                                       rule->periodic,
                                                       placement->place.across,
                                                       placement->place.apart};
    }
}

/* -1 if the rank does not name its indices in that dimension. */
static int64_t named_length(const struct redist_placement *placement)
{
    if (placement->source == REDIST_BY_ARRAY)
        return placement->rule.size;
    return placement->rule.kind <= REDIST_LISTED ? placement->outline.spread : -1;
}

static void take_sizes(struct redist_survey *survey, const struct redist_stand *stand)
{
    const int64_t patches = stand->boxes ? (int64_t)stand->boxes->count : 1;
    double volume = stand->is_void ? 0 : (double)patches;
    for (int32_t dim = 0; dim < stand->dims; dim++) {
        const int64_t length = named_length(&stand->placements[dim]);
        volume *= length >= 0 ? (double)length : 1.0 / stand->placements[dim].place.across;
    }
    if (volume == 0)
        return;
    survey->patches = patches;
    survey->volume = volume;
    for (int32_t dim = 0; dim < stand->dims; dim++) {
        const struct redist_placement *placement = &stand->placements[dim];
        struct redist_findings *findings = &survey->findings[dim];
        if (named_length(placement) >= 0) {
            findings->named = patches;
            findings->length_bits = patches * redist_bits((uint64_t)named_length(placement));
        } else if (placement->rule.kind != REDIST_CYCLIC) {
            findings->across_bits = patches * redist_bits((uint64_t)placement->place.across - 1);
        }
    }
}

static void take_settings(struct redist_survey *survey, const struct redist_stand *stand)
{
    const struct redist_part *part = stand->part;
    const struct redist_weights *weights = &part->weights;
    survey->combination = survey->gaps = survey->weighted = no_claim;
    survey->last_source = weights->links ? weights->links->last_source : -1;
    survey->last_target = weights->links ? weights->links->last_target : -1;
    if (part->combination != REDIST_REFUSE)
        survey->combination.first = (struct redist_said){stand->rank, {part->combination}};
    if (part->gaps != REDIST_GAPS_REFUSED) {
        const double fill = isnan(part->fill) ? (double)NAN : part->fill;
        survey->gaps.first = (struct redist_said){stand->rank, {part->gaps}};
        memcpy(&survey->gaps.first.value[1], &fill, sizeof fill);
    }
    if (!weights->links)
        return;
    survey->weights_dims = part->weighted;
    survey->source = weights->source;
    survey->target = weights->target;
    survey->renormalizes = weights->renormalizes;
    const uint64_t hash = XXH3_64bits_withSeed(&weights->source, sizeof weights->source,
                                               XXH3_64bits(&weights->target, sizeof weights->target));
    const int64_t settings = (part->weighted.first * (REDIST_MAX_DIMS + 1) + part->weighted.end) * 2;
    survey->weighted.first =
        (struct redist_said){stand->rank, {(int64_t)hash, settings + weights->renormalizes}};
}

/* Lower bounds matter only where the layout must agree with them. */
static uint64_t hash_of(const struct redist_stand *stand)
{
    const int64_t place[] = {stand->rank, stand->shape.dims};
    uint64_t hash = XXH3_64bits_withSeed(place, sizeof place, stand->hash);
    hash = XXH3_64bits_withSeed(stand->shape.length, sizeof stand->shape.length, hash);
    for (int32_t dim = 0; stand->is_by_sidl && dim < stand->dims; dim++)
        if (!stand->placements[dim].is_like)
            hash = XXH3_64bits_withSeed(&stand->shape.lower[dim], sizeof *stand->shape.lower, hash);
    return hash;
}

void redist_survey_take(struct redist_survey *survey, const struct redist_stand *stand)
{
    memset(survey, 0, sizeof *survey);
    survey->hash = hash_of(stand);
    survey->ranks = stand->ranks;
    survey->dims = stand->dims;
    survey->callee = stand->callee;
    survey->unnumbered = stand->unnumbered;
    survey->holds_any = redist_holds_any(&stand->shape) && !stand->is_void;
    survey->records = redist_stand_records(stand);
    *(stand->cells ? &survey->celled : &survey->boxed) = stand->group;
    survey->tabled = redist_span_dims(survey->celled, redist_table_dims(stand->mask, stand->mask_from));
    const struct redist_links *links = stand->part->weights.links;
    survey->most_cells =
        redist_max(stand->cells ? stand->cells->count : 0, links ? (int64_t)links->count : 0);
    for (int32_t dim = 0; dim < stand->dims; dim++) {
        take_evidence(&survey->evidence[dim], stand, dim);
        take_findings(survey, stand, dim);
    }
    take_pattern(survey, stand);
    take_sizes(survey, stand);
    take_settings(survey, stand);
}

static void merge_peaks(struct redist_peak *into, const struct redist_peak *from)
{
    if (from->key > into->key)
        *into = *from;
    else if (from->key == into->key)
        redist_widen(&into->values, from->values);
}

static void merge_evidence(struct redist_evidence *into, const struct redist_evidence *from)
{
    redist_widen(&into->own, from->own);
    into->extent = redist_max(into->extent, from->extent);
    if (from->last.key >= into->last.key)
        into->last_length =
            redist_max(from->last.key > into->last.key ? 0 : into->last_length, from->last_length);
    merge_peaks(&into->longest, &from->longest);
    merge_peaks(&into->last, &from->last);
    redist_widen(&into->origins, from->origins);
    redist_widen(&into->lowers, from->lowers);
    redist_widen(&into->starts, from->starts);
    if (from->first.rank >= 0 && (into->first.rank < 0 || from->first.rank < into->first.rank))
        into->first = from->first;
}

static void merge_findings(struct redist_findings *into, const struct redist_findings *from)
{
    merge_claims(&into->bounds, &from->bounds);
    redist_widen(&into->listed, from->listed);
    into->shared.lower = redist_max(into->shared.lower, from->shared.lower);
    into->shared.upper = redist_min(into->shared.upper, from->shared.upper);
    into->uneven = redist_max(into->uneven, from->uneven);
    into->entries = redist_max(into->entries, from->entries);
    into->is_counted |= from->is_counted;
    into->is_like |= from->is_like;
    redist_widen(&into->lowers, from->lowers);
    redist_widen(&into->plain_lowers, from->plain_lowers);
    redist_widen(&into->ranges, from->ranges);
    redist_widen(&into->strides, from->strides);
    redist_widen(&into->residues, from->residues);
    into->named += from->named;
    into->length_bits += from->length_bits;
    into->across_bits += from->across_bits;
}

static void merge_weights(struct redist_survey *into, const struct redist_survey *from)
{
    if (into->weighted.first.rank < 0) {
        into->weights_dims = from->weights_dims;
        into->source = from->source;
        into->target = from->target;
        into->renormalizes = from->renormalizes;
    }
    merge_claims(&into->weighted, &from->weighted);
    into->last_source = redist_max(into->last_source, from->last_source);
    into->last_target = redist_max(into->last_target, from->last_target);
}

void redist_survey_merge(struct redist_survey *into, const struct redist_survey *from)
{
    if (into->ranks == 0 || from->ranks == 0) {
        *into = into->ranks == 0 ? *from : *into;
        return;
    }
    for (int32_t dim = 0; dim < REDIST_MAX_DIMS && dim < into->dims; dim++) {
        /* The other lengths of an empty array count only if all are empty, so that 0 x 5 arrives as 0 x 5. */
        if (from->holds_any > into->holds_any)
            into->evidence[dim] = from->evidence[dim];
        else if (from->holds_any == into->holds_any)
            merge_evidence(&into->evidence[dim], &from->evidence[dim]);
        merge_findings(&into->findings[dim], &from->findings[dim]);
    }
    into->hash += from->hash;
    into->holds_any |= from->holds_any;
    into->is_uniform &= from->is_uniform && memcmp(into->pattern, from->pattern, sizeof into->pattern) == 0;
    merge_claims(&into->combination, &from->combination);
    merge_claims(&into->gaps, &from->gaps);
    into->records += from->records;
    into->is_routed |= from->is_routed;
    into->boxed = redist_span_dims(into->boxed, from->boxed);
    into->tabled = redist_span_dims(into->tabled, from->tabled);
    into->celled = redist_span_dims(into->celled, from->celled);
    into->most_cells = redist_max(into->most_cells, from->most_cells);
    into->patches += from->patches;
    into->volume += from->volume;
    merge_weights(into, from);
}
