/* A part: what one rank says that it holds of a global array, before the array's bounds are known. */
#ifndef REDISTRIB_PART_H
#define REDISTRIB_PART_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { REDIST_MAX_DIMS = 7 };

/* Why something was refused: a sentence that names the element and the ranks, and says what to do. */
struct redist_error {
    bool out_of_memory;
    char text[512];
};

struct redist_part;

/* A part with no dimension set; NULL if memory ran out. */
struct redist_part *redist_part_create(void);
struct redist_part *redist_part_copy(const struct redist_part *part);
void redist_part_free(struct redist_part *part);
/* Takes over what `other` sets, dimension by dimension. */
bool redist_part_join(struct redist_part *part, const struct redist_part *other, struct redist_error *error);

/* Equal parts give equal bytes. Decoding checks everything, and reads at any alignment. */
size_t redist_part_size(const struct redist_part *part);
void redist_part_encode(const struct redist_part *part, void *to);
struct redist_part *redist_part_decode(const void *bytes, size_t size, struct redist_error *error);

#endif
