/* A walk: one block of a piece, bound to an array in memory as nested loops, and cut into panels for the
 * kernels. */
#ifndef REDISTRIB_COPY_WALK_H
#define REDISTRIB_COPY_WALK_H

#include "redistrib/copy/kernels.h"
#include "redistrib/plan/piece.h"

enum { REDIST_MOST_ROWS = 256 };

/* One of the nested loops. */
struct redist_level {
    const struct redist_selection *selection; /* NULL if the positions are 0, 1, 2, ... */
    int64_t count;
    int64_t stride; /* bytes */
    /* Its positions count through several dimensions, which no one stride spans. Without a selection they
     * begin at `first`. */
    bool is_folded;
    int64_t first;
};

/* Level 0 gives the columns of a panel, and level 1 its rows. */
struct redist_walk {
    char *array;
    int64_t size;
    struct redist_level levels[REDIST_MAX_DIMS];
    int32_t depth;
    int64_t width; /* of a strip */
    int64_t rows;  /* of all levels but 0 */
    bool streaming;
    const int64_t *lengths, *strides; /* these three for a level that is folded */
    struct redist_dims fold;
};

/* Some columns of some rows of a walk. */
struct redist_patch {
    char *array;
    int64_t column, columns;
    int64_t row_count;
    int64_t rows[REDIST_MOST_ROWS]; /* their offsets */
};

/* The number of the block that has a piece's element. */
size_t redist_find_block(const struct redist_piece *piece, int64_t element);
/* Binds that block of one end, or of both ends of a piece, whose walks then have the same loops. */
void redist_walks_bind(struct redist_walk walks[], const struct redist_end ends[], size_t count, size_t block,
                       enum redist_order order);
/* Cuts out the next of `count` elements from the block's `start`, and gives how many those are. */
int64_t redist_walk_cut(const struct redist_walk *walk, int64_t start, int64_t count,
                        struct redist_patch *patch);
/* Packs or unpacks a patch, by the kernels of that direction. */
void redist_walk_copy(const struct redist_walk *walk, const struct redist_patch *patch,
                      const struct redist_kernels *kernels, char *packed, bool streaming);

#endif
