/* The peer over UCX: a bare endpoint between ranks 0 and 1. It has prmi's transports and, like prmi's,
 * survives its peer; all else is UCX's own choice. */
#ifndef BENCH_UCX_H
#define BENCH_UCX_H

#include "bench/world.h"

/* Both are collective. */
void bare_ucx_connect(const struct world *world);
void bare_ucx_close(void);

/* These spin until they are done. */
void bare_ucx_send(const void *bytes, size_t size);
void bare_ucx_receive(void *bytes, size_t size);

#endif
