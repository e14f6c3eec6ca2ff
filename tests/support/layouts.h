/* Random layouts as plain lists of indices, and a brute-force oracle for what a redistribution must give. */
#ifndef TESTS_SUPPORT_LAYOUTS_H
#define TESTS_SUPPORT_LAYOUTS_H

#include "tests/support/random.h"

enum { LAYOUT_DIMS = 7, LAYOUT_LONGEST = 320, LAYOUT_RANKS = 12 };
#define LAYOUT_HOLE INT64_MIN

enum dealing { BY_BLOCK, BY_CYCLE, BY_LENGTH, BY_RANGES, BY_INDICES, BY_WHOLE };
enum merging { MERGE_NONE, MERGE_FIRST, MERGE_SUM, MERGE_MIN, MERGE_MAX };

/* One rank in one dimension. `held` has the halo below, the owned indices, the halo above, and then the
 * ghosts. */
struct strand {
    enum dealing how;
    int32_t across, below, above;
    bool periodic;
    int64_t size;         /* of a cycle's blocks */
    int64_t ranges[2][3]; /* first, last, stride */
    int32_t count, first_owned, owned, ghosts;
    int64_t held[LAYOUT_LONGEST];
};

struct side {
    int ranks;
    struct strand strands[LAYOUT_RANKS][LAYOUT_DIMS];
};

struct layouts {
    int32_t dims;
    int64_t lower[LAYOUT_DIMS], length[LAYOUT_DIMS];
    enum merging merging; /* unless it is none, givers may own the same element */
    struct side givers, receivers;
};

/* The same arguments give the same layouts. */
void layouts_draw(struct layouts *layouts, uint64_t seed, int32_t dims, int givers, int receivers,
                  bool may_overlap);

/* One element of a rank's local array. */
struct cell {
    int32_t position[LAYOUT_DIMS];
    int64_t global[LAYOUT_DIMS];
    bool is_owned, is_hole;
};

int64_t layouts_cells(const struct layouts *layouts, const struct strand strands[]);
struct cell layouts_cell(const struct layouts *layouts, const struct strand strands[], int64_t number);
/* What a giver has in that cell: never negative if it owns it, and otherwise -1. */
int64_t layouts_given(const struct layouts *layouts, int rank, const struct cell *cell);
/* What a receiver must get in a cell that is no hole. */
int64_t layouts_expected(const struct layouts *layouts, const struct cell *cell);

#endif
