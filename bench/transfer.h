/* One array on its way from the callers to the callees: the steps that the benchmarks with arrays share. */
#ifndef BENCH_TRANSFER_H
#define BENCH_TRANSFER_H

#include "bench/share.h"

struct transfer {
    struct layout from, to;
    struct share given, taken;        /* one of them is empty; prmi makes its own array for `taken` */
    struct sidl_double__array *array; /* over `given` */
    int stamp;
};

/* Connects the world, and declares both layouts. */
struct transfer transfer_start(struct world *world, struct layout from, struct layout to);
/* A vector of that many doubles, in blocks on both sides. */
struct transfer transfer_start_vector(struct world *world, int length);
void transfer_end(struct transfer *transfer);

/* The steps of a way whose state begins with a transfer: new values, the call, and the check of what it
 * brought. */
void transfer_refill(const struct world *world, void *transfer);
void transfer_call(const struct world *world, void *transfer);
void transfer_check_call(const struct world *world, void *transfer);

#endif
