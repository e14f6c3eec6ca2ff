/* Integer sums and products that know whether they fit. Only the final total has to. */
#ifndef REDUCE_OVERFLOW_H
#define REDUCE_OVERFLOW_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What a row of `count` running totals, all sums or all products, has lost by wrapping. It takes memory only
 * from the first overflow on. */
struct reduce_overflow {
    size_t count;
    int64_t *excess; /* for each total; 0 if it is exact */
    bool failed;     /* memory ran out */
};

/* False if all totals are exact. Else *element is the first that is not; it is 0 if memory ran out. */
bool reduce_overflow_find(const struct reduce_overflow *overflow, size_t *element);
void reduce_overflow_free(struct reduce_overflow *overflow);
/* Notes that a sum has wrapped upwards (1) or downwards (-1). */
void reduce_overflow_carry(struct reduce_overflow *overflow, size_t element, int carry);

/* Cuts a value down to a signed integer of that many bits. True if this changed it. */
static inline bool reduce_wrap(int64_t *value, int bits)
{
    const int64_t whole = *value;
    *value = (int64_t)((uint64_t)whole << (64 - bits)) >> (64 - bits);
    return *value != whole;
}

/* These two take one more operand into total number `element`. All are signed integers of `bits` bits. */
static inline int64_t reduce_add(int64_t total, int64_t term, int bits, struct reduce_overflow *overflow,
                                 size_t element)
{
    int64_t sum;
    if (__builtin_add_overflow(total, term, &sum) || reduce_wrap(&sum, bits))
        reduce_overflow_carry(overflow, element, term > 0 ? 1 : -1);
    return sum;
}

int64_t reduce_multiply(int64_t total, int64_t factor, int bits, struct reduce_overflow *overflow,
                        size_t element);

#endif
