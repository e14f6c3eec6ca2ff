/* What the planner's files share: refusals, growing arrays and a little arithmetic. */
#ifndef REDISTRIB_PART_SUPPORT_H
#define REDISTRIB_PART_SUPPORT_H

#include "redistrib/part/part.h"

#include <inttypes.h>

/* Indices stay this near to zero, and bounds this near to each other, so that a halo cannot overflow. */
#define REDIST_MAX_INDEX (INT64_MAX - (INT64_C(1) << 32))
/* SIDL arrays have 32-bit bounds. */
#define REDIST_MAX_LENGTH INT64_C(2147483647)
/* So many of the largest elements still have a size in bytes. */
#define REDIST_MAX_ELEMENTS (INT64_MAX / 16)

/* Empty bounds have `upper` below `lower`. */
struct redist_bounds {
    int64_t lower, upper;
};

/* Those that any index widens. */
#define REDIST_NO_BOUNDS ((struct redist_bounds){INT64_MAX, INT64_MIN})

/* The dimensions from `first` up to, but not including, `end`. */
struct redist_dims {
    int32_t first, end;
};

void redist_say(struct redist_error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Fills in the error, and is false. */
#define redist_refuse(...) (redist_say(__VA_ARGS__), false)

static inline bool redist_no_memory(struct redist_error *error)
{
    redist_say(error, "there is not enough memory to plan the transfer.");
    error->out_of_memory = true;
    return false;
}

struct redist_text {
    char text[REDIST_MAX_DIMS * 23 + 1];
};

/* "3, 4" or "3 x 4", by the separator. */
struct redist_text redist_join(const int64_t values[], int32_t count, const char *separator);

/* Makes room for `needed` items in the array whose pointer is at `items`. False if memory ran out. */
bool redist_reserve(void *items, size_t *capacity, size_t needed, size_t item_size);

/* As malloc for `count` items that will all be written. Most of the time that it takes to fill a table goes
 * into touching its pages, so it asks for them all at once, or for huge ones. */
void *redist_allocate(size_t count, size_t item_size);
/* The same for memory that is allocated, and not yet touched. */
void redist_prepare_pages(void *memory, size_t size);

/* Numbers some ranks from 0, in the order in which they are met. All zeros is empty. */
struct redist_roll {
    struct redist_roll_slot {
        int32_t rank, number; /* both one more, so that 0 is a free slot */
    } * slots;
    size_t count, capacity;
};

/* -1 if memory ran out. */
int32_t redist_roll_add(struct redist_roll *roll, int32_t rank);

/* The same, but quick for a rank that it has. */
static inline int32_t redist_roll_number(struct redist_roll *roll, int32_t rank)
{
    const struct redist_roll_slot *slot =
        roll->slots ? &roll->slots[(size_t)rank & (roll->capacity - 1)] : NULL;
    return slot && slot->rank == rank + 1 ? slot->number - 1 : redist_roll_add(roll, rank);
}

/* Sorts by the bits from `low` up to `high`, keeping the order of equals. False if memory ran out. */
bool redist_sort(uint64_t *words, size_t count, int low, int high);

/* Of positive numbers; 0 if it overflows. */
int64_t redist_common_multiple(int64_t a, int64_t b);

static inline int64_t redist_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t redist_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t redist_extent_of(struct redist_bounds bounds)
{
    return bounds.upper - bounds.lower + 1;
}

static inline void redist_widen(struct redist_bounds *bounds, struct redist_bounds other)
{
    bounds->lower = redist_min(bounds->lower, other.lower);
    bounds->upper = redist_max(bounds->upper, other.upper);
}

static inline bool redist_among(struct redist_dims dims, int32_t dim)
{
    return dim >= dims.first && dim < dims.end;
}

static inline bool redist_has_dims(struct redist_dims dims)
{
    return dims.end > dims.first;
}

static inline bool redist_dims_within(struct redist_dims inner, struct redist_dims outer)
{
    return !redist_has_dims(inner) || (inner.first >= outer.first && inner.end <= outer.end);
}

/* The least range of dimensions that has both. */
static inline struct redist_dims redist_span_dims(struct redist_dims a, struct redist_dims b)
{
    if (!redist_has_dims(a) || !redist_has_dims(b))
        return redist_has_dims(a) ? a : b;
    return (struct redist_dims){a.first < b.first ? a.first : b.first, a.end > b.end ? a.end : b.end};
}

/* The product of the lengths in these dimensions, or INT64_MAX if that is less. */
static inline int64_t redist_volume(const int64_t lengths[], struct redist_dims dims)
{
    int64_t volume = 1;
    for (int32_t dim = dims.first; dim < dims.end; dim++)
        if (__builtin_mul_overflow(volume, lengths[dim], &volume))
            volume = INT64_MAX;
    return volume;
}

/* The last of `count` items whose key, an int64_t every `size` bytes from `keys`, is at most `wanted`. */
static inline size_t redist_last_not_after(const int64_t *keys, size_t size, size_t count, int64_t wanted)
{
    size_t low = 0;
    /* It has no branch on the keys, which would be guessed wrongly half of the time. */
    for (; count > 1; count -= count / 2)
        low += count / 2 * (keys[(low + count / 2) * (size / sizeof *keys)] <= wanted);
    return low;
}

static inline int redist_bits(uint64_t value)
{
    return value ? 64 - __builtin_clzll(value) : 0;
}

static inline bool redist_is_index(int64_t index)
{
    return index >= -REDIST_MAX_INDEX && index <= REDIST_MAX_INDEX;
}

/* Bounds may be empty, with `upper` one below `lower`. */
static inline bool redist_are_bounds(int64_t lower, int64_t upper)
{
    int64_t distance;
    return redist_is_index(lower) && redist_is_index(upper) &&
           !__builtin_sub_overflow(upper, lower, &distance) && distance >= -1 && distance <= REDIST_MAX_INDEX;
}

#endif
