/* Arithmetic for combining and reducing: integer totals that know whether they fit, and comparisons that
 * never trap. */
#ifndef REDISTRIB_COPY_NUMBERS_H
#define REDISTRIB_COPY_NUMBERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* What a row of `count` running totals, all sums or all products, has lost by wrapping. It takes memory only
 * from the first overflow on. */
struct redist_excess {
    size_t count;
    int64_t *of; /* 0 for a total that is exact */
    bool failed; /* memory ran out */
};

/* False if all totals are exact. Else *element is the first that is not; it is 0 if memory ran out. */
bool redist_excess_find(const struct redist_excess *excess, size_t *element);
void redist_excess_free(struct redist_excess *excess);
/* Notes that a sum has wrapped upwards (1) or downwards (-1). */
void redist_excess_carry(struct redist_excess *excess, size_t element, int carry);

/* Cuts a value down to a signed integer of that many bits. True if this changed it. */
static inline bool redist_wrap(int64_t *value, int bits)
{
    const int64_t whole = *value;
    *value = (int64_t)((uint64_t)whole << (64 - bits)) >> (64 - bits);
    return *value != whole;
}

/* These two take one more operand into total number `element`. All are signed integers of `bits` bits. */
static inline int64_t redist_add(int64_t total, int64_t term, int bits, struct redist_excess *excess,
                                 size_t element)
{
    int64_t sum;
    if (__builtin_add_overflow(total, term, &sum) || redist_wrap(&sum, bits))
        redist_excess_carry(excess, element, term > 0 ? 1 : -1);
    return sum;
}

int64_t redist_multiply(int64_t total, int64_t factor, int bits, struct redist_excess *excess,
                        size_t element);

/* Whether `offer` replaces `held` in a minimum or a maximum. A NaN wins, and a tie keeps what is held. They
 * compare bits, because compilers turn even isless() into instructions that trap on a quiet NaN. */
#define REDIST_DEFINE_WINS(name, integer, magnitude_bits, infinity_bits)                                     \
    static inline bool name(const void *offer, const void *held, bool is_minimum)                            \
    {                                                                                                        \
        integer offered_bits;                                                                                \
        integer held_bits;                                                                                   \
        memcpy(&offered_bits, offer, sizeof offered_bits);                                                   \
        memcpy(&held_bits, held, sizeof held_bits);                                                          \
        const integer offered_size = offered_bits & (magnitude_bits);                                        \
        const integer held_size = held_bits & (magnitude_bits);                                              \
        if (offered_size > (infinity_bits) || held_size > (infinity_bits))                                   \
            return held_size <= (infinity_bits);                                                             \
        const integer offered_place = offered_bits < 0 ? -offered_size : offered_size;                       \
        const integer held_place = held_bits < 0 ? -held_size : held_size;                                   \
        return is_minimum ? offered_place < held_place : offered_place > held_place;                         \
    }

REDIST_DEFINE_WINS(redist_float_wins, int32_t, INT32_MAX, INT32_C(0xff) << 23)
REDIST_DEFINE_WINS(redist_double_wins, int64_t, INT64_MAX, INT64_C(0x7ff) << 52)

#endif
