/* Two cohorts of one size, as the real state machines on simulated channels, which connect and make a call.
 */
#ifndef BENCH_SCALE_CROWD_H
#define BENCH_SCALE_CROWD_H

#include "bench/scale/scenes.h"

/* What a rank has spent when the call has its plan: on joining its tree, its part, connecting and planning.
 */
enum cost {
    COST_BYTES,    /* sent and received */
    COST_MESSAGES, /* likewise */
    COST_MEMORY,   /* its most bytes on the heap; 0 unless the program has heap.c */
    COST_SECONDS,  /* of the processor */
    COSTS
};

struct costs {
    double of[COSTS];
};

/* Gives each rank's costs, the callee's first, for the caller to free. Then it completes the call, and ends
 * the program unless each value has arrived in its place. Needs the loop's lock. */
struct costs *crowd_measure(const struct scene *scene, int32_t ranks);

/* The most of each cost that any rank of both sides has. */
struct costs crowd_worst(const struct costs each[], int32_t ranks);

#endif
