/* One array on its way from the callers to the callees: the steps that the benchmarks with arrays share. */
#ifndef BENCH_TRANSFER_H
#define BENCH_TRANSFER_H

#include "bench/share.h"
#include "bench/world.h"

/* This world's side, with the matrix dealt so. */
struct layout layout_of_callers(const struct world *world, int rows, int columns, enum dealing dealing,
                                int block);
struct layout layout_of_callees(const struct world *world, int rows, int columns, enum dealing dealing,
                                int block);
/* Tells prmi about the layout of this rank's side. */
void layout_declare(const struct layout *layout, const struct world *world, const char *argument);
/* A new SIDL array over the share's elements. */
struct sidl_double__array *share_borrow(const struct share *share, int32_t dimensions);
/* Checks an array that a method has kept, and releases it. */
void share_check_kept(const struct share *share, struct sidl_double__array **kept, int stamp);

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
