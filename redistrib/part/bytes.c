/* Parts as bytes: little-endian 64-bit numbers. The combination and the number of rules come first; then
 * for each rule its fields and its spans, each listed span followed by its indices. */
#include "redistrib/part/rule.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

enum { KIND, FLAW, SIZE, HAS_BOUNDS, LOWER, UPPER, BELOW, ABOVE, GRID, PERIODIC, SPANS, RULE_FIELDS };
enum { FIRST, COUNT, BLOCK, PERIOD, USE, SPAN_FIELDS };
enum { COMBINATION, RULES, PART_FIELDS };

static int32_t rules_in_use(const struct redist_part *part)
{
    static const struct redist_rule unused;
    int32_t count = REDIST_MAX_DIMS;
    while (count > 0 && redist_rule_equal(&part->rules[count - 1], &unused))
        count--;
    return count;
}

size_t redist_part_size(const struct redist_part *part)
{
    size_t numbers = PART_FIELDS;
    for (int32_t dim = rules_in_use(part); dim-- > 0;) {
        const struct redist_list *list = &part->rules[dim].added;
        numbers += RULE_FIELDS + list->span_count * SPAN_FIELDS + list->index_count;
    }
    return numbers * sizeof(int64_t);
}

static char *put(char *to, const int64_t *numbers, int64_t count)
{
    for (int64_t i = 0; i < count; i++, to += sizeof(uint64_t)) {
        uint64_t word = htole64((uint64_t)numbers[i]);
        memcpy(to, &word, sizeof word);
    }
    return to;
}

static char *put_rule(char *to, const struct redist_rule *rule)
{
    const struct redist_list *list = &rule->added;
    int64_t fields[RULE_FIELDS] = {rule->kind,
                                   rule->flaw,
                                   rule->size,
                                   rule->has_bounds,
                                   rule->lower,
                                   rule->upper,
                                   rule->below,
                                   rule->above,
                                   rule->grid,
                                   rule->periodic,
                                   (int64_t)list->span_count};
    to = put(to, fields, RULE_FIELDS);
    for (size_t i = 0; i < list->span_count; i++) {
        const struct redist_span *span = &list->spans[i];
        to =
            put(to, (int64_t[]){span->first, span->count, span->block, span->period, span->use}, SPAN_FIELDS);
        if (!span->block)
            to = put(to, list->indices + span->first, span->count);
    }
    return to;
}

void redist_part_encode(const struct redist_part *part, void *to)
{
    int32_t rules = rules_in_use(part);
    to = put(to, (int64_t[]){part->combination, rules}, PART_FIELDS);
    for (int32_t dim = 0; dim < rules; dim++)
        to = put_rule(to, &part->rules[dim]);
}

struct reader {
    const char *at;
    size_t left; /* numbers */
    bool out_of_memory;
};

static bool take(struct reader *reader, int64_t *numbers, size_t count)
{
    if (count > reader->left)
        return false;
    reader->left -= count;
    for (size_t i = 0; i < count; i++, reader->at += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, reader->at, sizeof word);
        numbers[i] = (int64_t)le64toh(word);
    }
    return true;
}

static bool within(int64_t value, int64_t lowest, int64_t highest)
{
    return value >= lowest && value <= highest;
}

static bool is_regular(const struct redist_span *span)
{
    if (span->block < 1 || span->period == 0 || (span->block > 1 && span->period < span->block))
        return false;
    int64_t last;
    return !__builtin_mul_overflow((span->count - 1) / span->block, span->period, &last) &&
           !__builtin_add_overflow(last, (span->count - 1) % span->block, &last) &&
           !__builtin_add_overflow(last, span->first, &last) &&
           redist_are_bounds(redist_min(span->first, last), redist_max(span->first, last));
}

static bool take_listed(struct reader *reader, struct redist_list *list, struct redist_span *span)
{
    if ((uint64_t)span->count > reader->left)
        return false;
    struct redist_list listed = {.indices = malloc((size_t)span->count * sizeof(int64_t))};
    reader->out_of_memory = !listed.indices;
    bool sound = listed.indices && take(reader, listed.indices, (size_t)span->count);
    for (int64_t k = 0; sound && k < span->count; k++)
        sound = redist_is_index(listed.indices[k]);
    span->first = 0;
    if (sound)
        reader->out_of_memory = !redist_list_add_from(list, &listed, span);
    redist_list_clear(&listed);
    return sound && !reader->out_of_memory;
}

static bool take_span(struct reader *reader, struct redist_list *list)
{
    int64_t field[SPAN_FIELDS];
    if (!take(reader, field, SPAN_FIELDS) || !within(field[USE], REDIST_OWNED, REDIST_GHOST) ||
        !within(field[COUNT], 1, REDIST_MAX_INDEX - list->length))
        return false;
    struct redist_span span = {
        field[FIRST], field[COUNT], field[BLOCK], field[PERIOD], 0, (enum redist_use)field[USE]};
    if (!span.block)
        return take_listed(reader, list, &span);
    if (!is_regular(&span))
        return false;
    reader->out_of_memory = !redist_list_add(list, span);
    return !reader->out_of_memory;
}

static bool take_rule(struct reader *reader, struct redist_part *part, int32_t dim)
{
    int64_t field[RULE_FIELDS];
    struct redist_error ignored;
    if (!take(reader, field, RULE_FIELDS) || !within(field[KIND], REDIST_UNSET, REDIST_LENGTH) ||
        !within(field[FLAW], REDIST_SOUND, REDIST_OVERFLOW) || !within(field[BELOW], 0, INT32_MAX) ||
        !within(field[ABOVE], 0, INT32_MAX) || !within(field[GRID], 0, INT32_MAX) || field[SPANS] < 0 ||
        (field[KIND] == REDIST_UNSET && (field[SPANS] || field[FLAW])) ||
        !redist_part_set(part, dim, (enum redist_kind)field[KIND], field[SIZE], &ignored) ||
        (field[HAS_BOUNDS] && !redist_part_set_bounds(part, dim, field[LOWER], field[UPPER], &ignored)))
        return false;
    struct redist_rule *rule = &part->rules[dim];
    rule->flaw = (enum redist_flaw)field[FLAW];
    rule->below = (int32_t)field[BELOW];
    rule->above = (int32_t)field[ABOVE];
    rule->grid = (int32_t)field[GRID];
    rule->periodic = field[PERIODIC] != 0;
    for (int64_t i = 0; i < field[SPANS]; i++)
        if (!take_span(reader, &rule->added))
            return false;
    return true;
}

static bool take_part(struct reader *reader, struct redist_part *part)
{
    int64_t field[PART_FIELDS];
    if (!take(reader, field, PART_FIELDS) || !within(field[COMBINATION], REDIST_REFUSE, REDIST_MAX) ||
        !within(field[RULES], 0, REDIST_MAX_DIMS))
        return false;
    part->combination = (enum redist_combination)field[COMBINATION];
    for (int32_t dim = 0; dim < field[RULES]; dim++)
        if (!take_rule(reader, part, dim))
            return false;
    return reader->left == 0;
}

struct redist_part *redist_part_decode(const void *bytes, size_t size, struct redist_error *error)
{
    struct redist_part *part = redist_part_create();
    struct reader reader = {bytes, size / sizeof(int64_t), !part};
    if (part && size % sizeof(int64_t) == 0 && take_part(&reader, part))
        return part;
    redist_part_free(part);
    if (reader.out_of_memory)
        redist_no_memory(error);
    else
        redist_say(error,
                   "a peer sent a malformed part. Check that both sides use the same version of prmi.");
    return NULL;
}
