/* The inside of a part: a rule for each dimension. */
#ifndef REDISTRIB_PART_RULE_H
#define REDISTRIB_PART_RULE_H

#include "redistrib/part/list.h"

enum redist_flaw { REDIST_SOUND, REDIST_ZERO_STRIDE, REDIST_OVERFLOW };

struct redist_rule {
    enum redist_kind kind;
    enum redist_flaw flaw;
    int64_t size;
    int64_t lower, upper;
    int32_t below, above;
    int32_t grid; /* 0 leaves it free */
    bool periodic, has_bounds;
    struct redist_list added; /* follows the indices that `kind` gives */
};

struct redist_part {
    struct redist_rule rules[REDIST_MAX_DIMS];
    enum redist_combination combination;
};

static inline bool redist_is_dealt(const struct redist_rule *rule)
{
    return rule->kind >= REDIST_BLOCKS;
}

bool redist_rule_equal(const struct redist_rule *rule, const struct redist_rule *other);
/* "a zero stride", and the like. */
const char *redist_flaw_name(enum redist_flaw flaw);
/* False if no array has such a dimension. */
bool redist_check_dimension(int32_t dim, struct redist_error *error);

#endif
