/* Redistribution by ScaLAPACK's pdgemr2d. All ranks of the world call these. */
#ifndef BENCH_SCALAPACK_H
#define BENCH_SCALAPACK_H

#include "bench/share.h"
#include "bench/world.h"

struct scalapack {
    int context;
    int from[9], to[9]; /* array descriptors */
};

void scalapack_start(struct scalapack *scalapack, const struct layout *from, const struct layout *to,
                     const struct world *world);
void scalapack_copy(struct scalapack *scalapack, const struct share *given, const struct share *taken);
void scalapack_end(void);

#endif
