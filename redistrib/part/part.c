/* Builds, copies and joins parts. */
#include "redistrib/part/rule.h"

#include <math.h>
#include <stdlib.h>

struct redist_part *redist_part_create(void)
{
    struct redist_part *part = calloc(1, sizeof *part);
    if (part)
        part->references = 1;
    return part;
}

struct redist_part *redist_part_retain(struct redist_part *part)
{
    if (part)
        part->references++;
    return part;
}

void redist_part_release(struct redist_part *part)
{
    if (!part || --part->references > 0)
        return;
    for (int32_t dim = 0; dim < REDIST_MAX_DIMS; dim++)
        redist_list_clear(&part->rules[dim].added);
    free(part->boxes.extents);
    redist_table_release(part->cells);
    redist_table_release(part->mask);
    redist_links_release(part->weights.links);
    free(part);
}

bool redist_part_is_shared(const struct redist_part *part)
{
    return part->references > 1;
}

static bool join_rule(struct redist_rule *rule, const struct redist_rule *other)
{
    if (other->below || other->above) {
        rule->below = other->below;
        rule->above = other->above;
    }
    if (other->has_bounds) {
        rule->has_bounds = true;
        rule->lower = other->lower;
        rule->upper = other->upper;
    }
    if (other->grid)
        rule->grid = other->grid;
    rule->periodic |= other->periodic;
    if (other->kind == REDIST_UNSET)
        return true;
    rule->kind = other->kind;
    rule->flaw = other->flaw;
    rule->size = other->size;
    return redist_list_add_all(&rule->added, &other->added);
}

/* What two rules both say, and differently; NULL if they fit together. */
static const char *conflict_of(const struct redist_rule *rule, const struct redist_rule *other)
{
    if (rule->has_bounds && other->has_bounds && (rule->lower != other->lower || rule->upper != other->upper))
        return "bounds";
    if ((rule->below || rule->above) && (other->below || other->above) &&
        (rule->below != other->below || rule->above != other->above))
        return "halos";
    return rule->grid && other->grid && rule->grid != other->grid ? "grids" : NULL;
}

/* What spans dimensions, and both parts have; NULL if there is none. */
static const char *twice_in(const struct redist_part *part, const struct redist_part *other)
{
    if ((part->cells || part->boxes.dims) && (other->cells || other->boxes.dims))
        return "boxes or cells";
    if (part->mask && other->mask)
        return "a mask";
    if (part->weights.links && other->weights.links)
        return "weights";
    const bool fill_alike = part->fill == other->fill || (isnan(part->fill) && isnan(other->fill));
    return part->gaps && other->gaps && (part->gaps != other->gaps || !fill_alike) ? "a rule for gaps" : NULL;
}

static bool can_join(const struct redist_part *part, const struct redist_part *other,
                     struct redist_error *error)
{
    for (int32_t dim = 0; dim < REDIST_MAX_DIMS; dim++) {
        const char *conflict = conflict_of(&part->rules[dim], &other->rules[dim]);
        if (part->rules[dim].kind != REDIST_UNSET && other->rules[dim].kind != REDIST_UNSET)
            return redist_refuse(
                error,
                "two parts set dimension %d. Set each dimension in one part only; addPart gives "
                "it several ranges.",
                dim);
        if (conflict)
            return redist_refuse(error,
                                 "two parts give dimension %d different %s. Give them the same, or only one.",
                                 dim, conflict);
    }
    if (twice_in(part, other))
        return redist_refuse(error, "two parts have %s. Give that to one of them only.",
                             twice_in(part, other));
    if (part->combination == REDIST_REFUSE || other->combination == REDIST_REFUSE ||
        part->combination == other->combination)
        return true;
    return redist_refuse(error,
                         "two parts combine in different ways. Give setCombine the same, or call it once.");
}

bool redist_part_join(struct redist_part *part, const struct redist_part *other, struct redist_error *error)
{
    if (!can_join(part, other, error))
        return false;
    for (int32_t dim = 0; dim < REDIST_MAX_DIMS; dim++)
        if (!join_rule(&part->rules[dim], &other->rules[dim]))
            return redist_no_memory(error);
    if (other->combination != REDIST_REFUSE)
        part->combination = other->combination;
    if (other->gaps)
        redist_part_set_gaps(part, other->gaps, other->fill);
    if (other->cells) {
        part->cells = redist_table_retain(other->cells);
        part->cells_from = other->cells_from;
    }
    if (other->mask) {
        part->mask = redist_table_retain(other->mask);
        part->mask_from = other->mask_from;
    }
    if (other->weights.links) {
        part->weights = other->weights;
        part->weighted = other->weighted;
        redist_links_retain(part->weights.links);
    }
    part->boxes.dims += other->boxes.dims;
    return redist_boxes_add(&part->boxes, other->boxes.extents, other->boxes.count) ||
           redist_no_memory(error);
}

struct redist_part *redist_part_copy(const struct redist_part *part)
{
    struct redist_error error;
    struct redist_part *copy = redist_part_create();
    if (copy && redist_part_join(copy, part, &error))
        return copy;
    redist_part_release(copy);
    return NULL; /* NOLINT(clang-analyzer-unix.Malloc): that was the only reference */
}

const char *redist_flaw_name(enum redist_flaw flaw)
{
    return flaw == REDIST_ZERO_STRIDE ? "a zero stride" : "a range whose size or indices overflow";
}

bool redist_check_dimension(int32_t dim, struct redist_error *error)
{
    if (dim >= 0 && dim < REDIST_MAX_DIMS)
        return true;
    return redist_refuse(error, "there is no dimension %d. Dimensions count from 0 to %d.", dim,
                         REDIST_MAX_DIMS - 1);
}

bool redist_part_set(struct redist_part *part, int32_t dim, enum redist_kind kind, int64_t size,
                     struct redist_error *error)
{
    if (!redist_check_dimension(dim, error))
        return false;
    if (kind == REDIST_CYCLIC && size < 1)
        return redist_refuse(error, "the block size in dimension %d is %" PRId64 ". It must be at least 1.",
                             dim, size);
    if (kind == REDIST_LENGTH && (size < 0 || size > REDIST_MAX_LENGTH))
        return redist_refuse(error,
                             "the length in dimension %d is %" PRId64 ". It must be from 0 to %" PRId64 ".",
                             dim, size, REDIST_MAX_LENGTH);
    struct redist_rule *rule = &part->rules[dim];
    rule->kind = kind;
    rule->flaw = REDIST_SOUND;
    rule->size = kind == REDIST_CYCLIC || kind == REDIST_LENGTH ? size : 0;
    redist_list_clear(&rule->added);
    if (redist_among(redist_table_dims(part->cells, part->cells_from), dim)) {
        redist_table_release(part->cells);
        part->cells = NULL;
    }
    return true;
}

static struct redist_rule *rule_to_add_to(struct redist_part *part, int32_t dim, struct redist_error *error)
{
    if (!redist_check_dimension(dim, error))
        return NULL;
    if (part->rules[dim].kind == REDIST_UNSET)
        part->rules[dim].kind = REDIST_LISTED;
    return &part->rules[dim];
}

static enum redist_flaw count_range(int64_t first, int64_t last, int64_t stride, int64_t *count)
{
    *count = 0;
    if (stride == 0)
        return REDIST_ZERO_STRIDE;
    if (stride > 0 ? last < first : last > first)
        return REDIST_SOUND;
    if (!redist_are_bounds(redist_min(first, last), redist_max(first, last)))
        return REDIST_OVERFLOW;
    *count = (last - first) / stride + 1;
    return REDIST_SOUND;
}

bool redist_part_add_range(struct redist_part *part, int32_t dim, int64_t first, int64_t last, int64_t stride,
                           struct redist_error *error)
{
    struct redist_rule *rule = rule_to_add_to(part, dim, error);
    if (!rule)
        return false;
    struct redist_span span = {.first = first, .block = 1, .period = stride};
    enum redist_flaw flaw = count_range(first, last, stride, &span.count);
    if (span.count > REDIST_MAX_INDEX - rule->added.length)
        flaw = REDIST_OVERFLOW;
    if (flaw == REDIST_SOUND)
        return redist_list_add(&rule->added, span) || redist_no_memory(error);
    rule->flaw = flaw;
    return redist_refuse(
        error, "dimension %d cannot have %s (first %" PRId64 ", last %" PRId64 ", stride %" PRId64 ").", dim,
        redist_flaw_name(flaw), first, last, stride);
}

bool redist_part_add_indices(struct redist_part *part, int32_t dim, const struct redist_indices *indices,
                             struct redist_error *error)
{
    struct redist_rule *rule = rule_to_add_to(part, dim, error);
    if (!rule)
        return false;
    for (int64_t k = 0; k < indices->count; k++) {
        int64_t index = indices->first[k * indices->stride];
        if (!redist_is_index(index) || indices->count > REDIST_MAX_INDEX - rule->added.length) {
            rule->flaw = REDIST_OVERFLOW;
            return redist_refuse(
                error, "index %" PRId64 " overflows dimension %d. Indices lie within %" PRId64 " of 0.",
                index, dim, REDIST_MAX_INDEX);
        }
    }
    return redist_list_add_indices(&rule->added, indices) || redist_no_memory(error);
}

bool redist_part_set_halo(struct redist_part *part, int32_t dim, int32_t below, int32_t above,
                          struct redist_error *error)
{
    if (!redist_check_dimension(dim, error))
        return false;
    if (below < 0 || above < 0)
        return redist_refuse(error,
                             "the halo in dimension %d is %d below and %d above. Neither may be negative.",
                             dim, below, above);
    part->rules[dim].below = below;
    part->rules[dim].above = above;
    return true;
}

bool redist_part_set_periodic(struct redist_part *part, int32_t dim, struct redist_error *error)
{
    if (!redist_check_dimension(dim, error))
        return false;
    part->rules[dim].periodic = true;
    return true;
}

bool redist_part_set_bounds(struct redist_part *part, int32_t dim, int64_t lower, int64_t upper,
                            struct redist_error *error)
{
    if (!redist_check_dimension(dim, error))
        return false;
    if (!redist_are_bounds(lower, upper))
        return redist_refuse(
            error, "the bounds %" PRId64 "..%" PRId64 " in dimension %d %s.", lower, upper, dim,
            upper < lower ? "are reversed. Empty bounds have upper = lower - 1" : "overflow a 64-bit size");
    part->rules[dim].has_bounds = true;
    part->rules[dim].lower = lower;
    part->rules[dim].upper = upper;
    return true;
}

bool redist_part_set_grid(struct redist_part *part, int32_t dim, int32_t ranks, struct redist_error *error)
{
    if (!redist_check_dimension(dim, error))
        return false;
    if (ranks < 0)
        return redist_refuse(error,
                             "the grid has %d ranks in dimension %d. Give a number, or 0 to leave it free.",
                             ranks, dim);
    part->rules[dim].grid = ranks;
    return true;
}

void redist_part_set_combination(struct redist_part *part, enum redist_combination how)
{
    part->combination = how;
}

void redist_part_set_gaps(struct redist_part *part, enum redist_gaps gaps, double fill)
{
    part->gaps = gaps;
    part->fill = gaps == REDIST_GAPS_FILLED ? fill : 0;
}

bool redist_part_set_weights(struct redist_part *part, int32_t dim, int32_t count,
                             const struct redist_weights *weights, struct redist_error *error)
{
    if (!redist_check_dimension(dim, error))
        return false;
    if (count < 1 || count > REDIST_MAX_DIMS - dim)
        return redist_refuse(error, "weights from dimension %d cannot have a grid of %d dimensions.", dim,
                             count);
    redist_links_retain(weights->links);
    redist_links_release(part->weights.links);
    part->weights = *weights;
    part->weighted = (struct redist_dims){dim, dim + count};
    return true;
}

bool redist_part_bounds(const struct redist_part *part, int32_t dim, int64_t *lower, int64_t *upper,
                        struct redist_error *error)
{
    if (!redist_check_dimension(dim, error))
        return false;
    if (!part->rules[dim].has_bounds)
        return redist_refuse(
            error,
            "the global bounds of dimension %d are not known. Call setBounds, or ask the part "
            "that prmi_get_part returns.",
            dim);
    *lower = part->rules[dim].lower;
    *upper = part->rules[dim].upper;
    return true;
}
