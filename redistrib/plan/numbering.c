/* Makes the table of a numbering, and counts its bits. */
#include "redistrib/plan/numbering.h"

#include <stdlib.h>

bool redist_numbering_start(struct redist_numbering *numbering, struct redist_bounds hull)
{
    const size_t count = (size_t)redist_extent_of(hull) / REDIST_WORD_BITS + 1;
    *numbering =
        (struct redist_numbering){calloc(count, sizeof *numbering->words), count, (uint32_t)hull.lower};
    return numbering->words != NULL;
}

size_t redist_numbering_end(struct redist_numbering *numbering)
{
    size_t count = 0;
    for (size_t i = 0; i < numbering->word_count; i++) {
        numbering->words[i].before = (uint32_t)count;
        count += redist_count_bits(numbering->words[i].bits);
    }
    return count;
}
