/* A part: what one rank says that it holds of a global array, before the array's bounds are known. */
#ifndef REDISTRIB_PART_PART_H
#define REDISTRIB_PART_PART_H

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
struct redist_weights;

/* A part with no dimension set; NULL if memory ran out. */
struct redist_part *redist_part_create(void);
struct redist_part *redist_part_copy(const struct redist_part *part);
/* Both ignore NULL. A part that is shared must not be changed, so that any thread may read it. */
struct redist_part *redist_part_retain(struct redist_part *part);
void redist_part_release(struct redist_part *part);
bool redist_part_is_shared(const struct redist_part *part);
/* Takes over what `other` sets, dimension by dimension. It refuses if both set one dimension's indices, or
 * disagree on anything else. */
bool redist_part_join(struct redist_part *part, const struct redist_part *other, struct redist_error *error);

/* How a dimension's indices follow from the global bounds and the rank's place among the others. */
enum redist_kind {
    REDIST_UNSET,
    REDIST_LISTED, /* none do: it has only those that are added */
    REDIST_ALL,
    REDIST_BLOCKS,
    REDIST_CYCLIC, /* blocks of `size`, dealt in turn */
    REDIST_LENGTH, /* `size` indices, after those of the ranks before it */
    REDIST_RAGGED  /* the same, as many as its array has; blocks for a rank that has yet to get one */
};

enum redist_combination { REDIST_REFUSE, REDIST_FIRST, REDIST_SUM, REDIST_MIN, REDIST_MAX };

/* Replaces a dimension's indices, ghosts included. Its halo, bounds and grid stay. */
bool redist_part_set(struct redist_part *part, int32_t dim, enum redist_kind kind, int64_t size,
                     struct redist_error *error);
/* A range that is refused also spoils the dimension until it is set again, so that all ranks learn of it. */
bool redist_part_add_range(struct redist_part *part, int32_t dim, int64_t first, int64_t last, int64_t stride,
                           struct redist_error *error);

/* `count` indices, each `stride` elements after the one before. */
struct redist_indices {
    const int64_t *first;
    int64_t count, stride;
    bool ghosts;
};

bool redist_part_add_indices(struct redist_part *part, int32_t dim, const struct redist_indices *indices,
                             struct redist_error *error);
bool redist_part_set_halo(struct redist_part *part, int32_t dim, int32_t below, int32_t above,
                          struct redist_error *error);
bool redist_part_set_periodic(struct redist_part *part, int32_t dim, struct redist_error *error);
bool redist_part_set_bounds(struct redist_part *part, int32_t dim, int64_t lower, int64_t upper,
                            struct redist_error *error);
bool redist_part_set_grid(struct redist_part *part, int32_t dim, int32_t ranks, struct redist_error *error);
void redist_part_set_combination(struct redist_part *part, enum redist_combination how);

/* What becomes of an element that is wanted and not offered. */
enum redist_gaps { REDIST_GAPS_REFUSED, REDIST_GAPS_FILLED, REDIST_GAPS_LEFT };
void redist_part_set_gaps(struct redist_part *part, enum redist_gaps gaps, double fill);

/* A box of the global array, which lies in the local one from the positions `at`. It may be empty. */
bool redist_part_add_box(struct redist_part *part, int32_t dims, const int64_t lower[], const int64_t upper[],
                         const int64_t at[], struct redist_error *error);

/* Integers of 4 or 8 bytes, one for each element of some dimensions of the local array. */
struct redist_entries {
    const void *first;
    size_t size;
    int32_t dims;
    int64_t length[REDIST_MAX_DIMS], stride[REDIST_MAX_DIMS];
};

/* Each entry is an address in as many dimensions from `dim`, or negative. It replaces their indices. */
bool redist_part_set_cells(struct redist_part *part, int32_t dim, const struct redist_entries *cells,
                           struct redist_error *error);
/* Elements whose entry is 0 take no part. */
bool redist_part_set_mask(struct redist_part *part, int32_t dim, const struct redist_entries *mask,
                          struct redist_error *error);
bool redist_part_set_weights(struct redist_part *part, int32_t dim, int32_t count,
                             const struct redist_weights *weights, struct redist_error *error);

/* False if the part has none in that dimension. */
bool redist_part_bounds(const struct redist_part *part, int32_t dim, int64_t *lower, int64_t *upper,
                        struct redist_error *error);

#endif
