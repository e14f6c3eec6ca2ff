/* The order of real numbers in every minimum and maximum. */
#ifndef REDUCE_COMPARE_H
#define REDUCE_COMPARE_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Whether `offer` replaces `held` in a minimum or a maximum. A NaN wins, and a tie keeps what is held. They
 * compare bits, because compilers turn even isless() into instructions that trap on a quiet NaN. */
#define REDUCE_DEFINE_WINS(name, integer, magnitude_bits, infinity_bits)                                     \
    static inline integer name##_score(const void *value, bool is_minimum)                                   \
    {                                                                                                        \
        integer bits;                                                                                        \
        memcpy(&bits, value, sizeof bits);                                                                   \
        const integer size = bits & (magnitude_bits);                                                        \
        if (size > (infinity_bits))                                                                          \
            return magnitude_bits;                                                                           \
        return (bits < 0) == is_minimum ? size : -size;                                                      \
    }                                                                                                        \
    static inline bool name(const void *offer, const void *held, bool is_minimum)                            \
    {                                                                                                        \
        return name##_score(offer, is_minimum) > name##_score(held, is_minimum);                             \
    }

REDUCE_DEFINE_WINS(reduce_float_wins, int32_t, INT32_MAX, INT32_C(0xff) << 23)
REDUCE_DEFINE_WINS(reduce_double_wins, int64_t, INT64_MAX, INT64_C(0x7ff) << 52)

#endif
