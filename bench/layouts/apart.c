/* Timing and checking a peer that is a program apart, as world.c and arrays.c do with the others. */
#include "bench/layouts/apart.h"

#include "bench/timing.h"

struct passage passage_start(const char *work, const char *way, const char *layouts, int callers)
{
    int rank, size;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    require(callers > 0 && callers < size, "each side needs a rank");
    struct passage passage = {work, way, .is_caller = rank < callers};
    layouts_choose(layouts, MATRIX_SIDE, callers, size, &passage.from, &passage.to);
    passage.share = share_of(passage.is_caller ? &passage.from : &passage.to, rank);
    share_allocate(&passage.share);
    return passage;
}

void passage_measure(const struct passage *passage, void (*move)(void *state), void *state)
{
    for (int round = 1 - WARM_ROUNDS; round <= array_rounds(); round++) {
        if (passage->is_caller)
            share_fill(&passage->share, round + 1);
        const struct clocks start = clocks_start();
        move(state);
        const struct clocks spent = clocks_stop(start);
        if (!passage->is_caller)
            share_check(&passage->share, passage->share.elements, round + 1);
        if (round > 0)
            clocks_print(passage->work, passage->way, spent, 1);
    }
}

void passage_end(struct passage *passage)
{
    share_free(&passage->share);
}
