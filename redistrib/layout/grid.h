/* Rank grids: how many ranks each dimension is dealt to. They stand on it in row-major order. */
#ifndef REDISTRIB_LAYOUT_GRID_H
#define REDISTRIB_LAYOUT_GRID_H

#include "redistrib/part/rule.h"

/* Where one rank stands along one dimension. */
struct redist_place {
    int32_t coordinate, across; /* it is one of `across` ranks, */
    int32_t apart;              /* whose numbers are this far apart */
};

/* Fills in the zeros of `grid` as MPI_Dims_create does. False if the others do not fit `ranks`. */
bool redist_fill_grid(int32_t ranks, int32_t dims, int32_t grid[]);

/* A rank's places by a rule for each dimension. `preferred`, unless NULL, is the grid if the rules set none
 * and it fits. */
bool redist_find_places(const struct redist_rule rules[REDIST_MAX_DIMS], int32_t rank, int32_t ranks,
                        const int32_t preferred[], struct redist_place places[REDIST_MAX_DIMS],
                        struct redist_error *error);

/* The lengths of one rank's uneven blocks; -1 where it has none. */
struct redist_uneven {
    int64_t length[REDIST_MAX_DIMS];
};

/* False if it has none at all. `part` may be NULL. */
bool redist_part_uneven(const struct redist_part *part, struct redist_uneven *uneven);
/* Adds up the uneven blocks before those of a rank's part, given those of all ranks. */
void redist_find_before(const struct redist_part *part, int32_t rank, int32_t ranks,
                        const int32_t preferred[], const struct redist_uneven all[],
                        int64_t before[REDIST_MAX_DIMS]);

#endif
