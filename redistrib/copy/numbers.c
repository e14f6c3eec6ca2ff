/* Follows integer totals past an overflow, since later operands may bring them back into range. */
#include "redistrib/copy/numbers.h"

#include <stdlib.h>

/* A sum's excess counts its wraps. A product never shrinks, unless to zero, so it has only these. */
enum {
    EXACT,
    ONE_TOO_LARGE, /* it is minus the lowest integer, which a factor of -1 brings back */
    FAR_TOO_LARGE
};

static void set_excess(struct redist_excess *excess, size_t element, int64_t value)
{
    if (!excess->of && value && !excess->failed) {
        excess->of = calloc(excess->count, sizeof *excess->of);
        excess->failed = !excess->of;
    }
    if (excess->of)
        excess->of[element] = value;
}

static int64_t excess_of(const struct redist_excess *excess, size_t element)
{
    return excess->of ? excess->of[element] : EXACT;
}

void redist_excess_carry(struct redist_excess *excess, size_t element, int carry)
{
    set_excess(excess, element, excess_of(excess, element) + carry);
}

static uint64_t magnitude(int64_t value)
{
    return value < 0 ? -(uint64_t)value : (uint64_t)value;
}

int64_t redist_multiply(int64_t total, int64_t factor, int bits, struct redist_excess *excess, size_t element)
{
    const uint64_t limit = UINT64_C(1) << (bits - 1);
    const int64_t before = excess_of(excess, element);
    const bool is_negative = (total < 0 && before == EXACT) != (factor < 0);
    uint64_t size;
    if (__builtin_mul_overflow(magnitude(total), magnitude(factor), &size) || size > limit ||
        (before == FAR_TOO_LARGE && factor != 0)) {
        set_excess(excess, element, FAR_TOO_LARGE);
        return 0;
    }
    set_excess(excess, element, size == limit && !is_negative ? ONE_TOO_LARGE : EXACT);
    int64_t product = (int64_t)(is_negative ? -size : size);
    redist_wrap(&product, bits);
    return product;
}

bool redist_excess_find(const struct redist_excess *excess, size_t *element)
{
    for (*element = 0; excess->of && *element < excess->count; ++*element)
        if (excess->of[*element])
            return true;
    return excess->failed;
}

void redist_excess_free(struct redist_excess *excess)
{
    free(excess->of);
    excess->of = NULL;
}
