/* Follows integer totals past an overflow, since later operands may bring them back into range. */
#include "reduce/overflow.h"

#include <stdlib.h>

/* A sum's excess counts its wraps. A product never shrinks, unless to zero, so it has only these. */
enum {
    EXACT,
    ONE_TOO_LARGE, /* it is minus the lowest integer, which a factor of -1 brings back */
    FAR_TOO_LARGE
};

static void set_excess(struct reduce_overflow *overflow, size_t element, int64_t value)
{
    if (!overflow->excess && value && !overflow->failed) {
        overflow->excess = calloc(overflow->count, sizeof *overflow->excess);
        overflow->failed = !overflow->excess;
    }
    if (overflow->excess)
        overflow->excess[element] = value;
}

static int64_t excess_of(const struct reduce_overflow *overflow, size_t element)
{
    return overflow->excess ? overflow->excess[element] : EXACT;
}

void reduce_overflow_carry(struct reduce_overflow *overflow, size_t element, int carry)
{
    set_excess(overflow, element, excess_of(overflow, element) + carry);
}

static uint64_t magnitude(int64_t value)
{
    return value < 0 ? -(uint64_t)value : (uint64_t)value;
}

int64_t reduce_multiply(int64_t total, int64_t factor, int bits, struct reduce_overflow *overflow,
                        size_t element)
{
    const uint64_t limit = UINT64_C(1) << (bits - 1);
    const int64_t before = excess_of(overflow, element);
    const bool is_negative = (total < 0 && before == EXACT) != (factor < 0);
    uint64_t size;
    if (__builtin_mul_overflow(magnitude(total), magnitude(factor), &size) || size > limit ||
        (before == FAR_TOO_LARGE && factor != 0)) {
        set_excess(overflow, element, FAR_TOO_LARGE);
        return 0;
    }
    set_excess(overflow, element, size == limit && !is_negative ? ONE_TOO_LARGE : EXACT);
    int64_t product = (int64_t)(is_negative ? -size : size);
    reduce_wrap(&product, bits);
    return product;
}

bool reduce_overflow_find(const struct reduce_overflow *overflow, size_t *element)
{
    for (*element = 0; overflow->excess && *element < overflow->count; ++*element)
        if (overflow->excess[*element])
            return true;
    return overflow->failed;
}

void reduce_overflow_free(struct reduce_overflow *overflow)
{
    free(overflow->excess);
    overflow->excess = NULL;
}
