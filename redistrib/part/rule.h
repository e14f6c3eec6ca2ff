/* The inside of a part: a rule for each dimension, and what spans several. */
#ifndef REDISTRIB_PART_RULE_H
#define REDISTRIB_PART_RULE_H

#include "redistrib/part/list.h"
#include "redistrib/part/weights.h"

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

/* `count` consecutive indices from `first`, which the local array has from `position` on. */
struct redist_extent {
    int64_t first, count, position;
};

/* Boxes of `dims` dimensions, each as that many extents. `dims` is 0 if there are none, not even empty ones.
 */
struct redist_boxes {
    int32_t dims;
    size_t count, capacity;
    struct redist_extent *extents;
};

/* Cells or a mask: an entry for each element of `dims` dimensions, the first fastest. It never changes. */
struct redist_table {
    atomic_size_t references;
    int32_t dims;
    int32_t fastest; /* in the memory that it came from, and so probably in the array's */
    int64_t length[REDIST_MAX_DIMS], count;
    int64_t *cells; /* one of these two */
    unsigned char *mask;
    int64_t highest; /* of the cells */
};

struct redist_part {
    atomic_size_t references;
    struct redist_rule rules[REDIST_MAX_DIMS];
    enum redist_combination combination;
    enum redist_gaps gaps;
    double fill;
    struct redist_boxes boxes;
    struct redist_table *cells, *mask; /* or NULL */
    int32_t cells_from, mask_from;     /* their first dimensions */
    struct redist_weights weights;     /* without links if there are none */
    struct redist_dims weighted;
};

/* False if memory ran out. */
bool redist_boxes_add(struct redist_boxes *boxes, const struct redist_extent extents[], size_t count);
/* Both ignore NULL. */
struct redist_table *redist_table_retain(struct redist_table *table);
void redist_table_release(struct redist_table *table);

static inline struct redist_dims redist_table_dims(const struct redist_table *table, int32_t from)
{
    return (struct redist_dims){from, table ? from + table->dims : from};
}

static inline bool redist_is_dealt(const struct redist_rule *rule)
{
    return rule->kind >= REDIST_BLOCKS;
}

/* "a zero stride", and the like. */
const char *redist_flaw_name(enum redist_flaw flaw);
/* False if no array has such a dimension. */
bool redist_check_dimension(int32_t dim, struct redist_error *error);

#endif
