/* Numbers some integers in ascending order without sorting them: it has a bit for each of a range, and a
 * count before each word of those. */
#ifndef REDISTRIB_PLAN_NUMBERING_H
#define REDISTRIB_PLAN_NUMBERING_H

#include "redistrib/part/support.h"

struct redist_numbering {
    struct redist_word {
        uint32_t bits, before;
    } * words; /* for the caller to free */
    size_t word_count;
    uint32_t lowest;
};

enum { REDIST_WORD_BITS = 32 };

/* Whether that many integers within the hull are close enough together for it. */
static inline bool redist_numbering_suits(struct redist_bounds hull, size_t count)
{
    return hull.lower <= hull.upper && (size_t)redist_extent_of(hull) / REDIST_WORD_BITS < count;
}

/* False if memory ran out. */
bool redist_numbering_start(struct redist_numbering *numbering, struct redist_bounds hull);
/* Once all are added. Gives how many different ones there are. */
size_t redist_numbering_end(struct redist_numbering *numbering);

static inline void redist_numbering_add(struct redist_numbering numbering, uint32_t value)
{
    value -= numbering.lowest;
    numbering.words[value / REDIST_WORD_BITS].bits |= UINT32_C(1) << value % REDIST_WORD_BITS;
}

/* The builtin is a call wherever the compiler may not assume the instruction. */
static inline uint32_t redist_count_bits(uint32_t bits)
{
    bits -= bits >> 1 & 0x55555555;
    bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
    return ((bits + (bits >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
}

/* How many lower ones there are. */
static inline uint32_t redist_number_of(struct redist_numbering numbering, uint32_t value)
{
    value -= numbering.lowest;
    const struct redist_word word = numbering.words[value / REDIST_WORD_BITS];
    const uint32_t bit = value % REDIST_WORD_BITS;
    return word.before + (~word.bits ? redist_count_bits(word.bits & ((UINT32_C(1) << bit) - 1)) : bit);
}

#endif
