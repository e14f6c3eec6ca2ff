/* The peers over TCP: a bare socket on loopback, from rank 0 to rank 1. */
#ifndef BENCH_SOCKETS_H
#define BENCH_SOCKETS_H

#include "bench/world.h"

/* Collective: gives this rank's end, with TCP_NODELAY. */
int socket_connect_sides(const struct world *world);

/* How a long message is moved. */
struct socket_manner {
    size_t step;   /* the most bytes of one system call */
    bool spinning; /* whether a rank tries again at once where it would sleep */
};

/* The caller sends the bytes, and the callee receives them. */
void socket_move(const struct world *world, int link, struct socket_manner manner, void *bytes, size_t size);

#endif
