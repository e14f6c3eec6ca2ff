/* The communicator of the mpi transport, and what its two files share. These need the loop's lock. */
#ifndef PROTOCOLS_NATIVE_CARRIER_MPI_STATE_H
#define PROTOCOLS_NATIVE_CARRIER_MPI_STATE_H

#include <mpi.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

struct mpi_world {
    MPI_Comm comm;
    uint64_t id;
    int rank, size, largest_tag;
    bool joined, running, thread_safe, spans_hosts;
    pthread_t thread;
    uint64_t *sent; /* messages, to each rank */
    uint64_t received;
};

extern struct mpi_world mpi_world;

/* How long a wait goes on after an interrupt. */
#define NATIVE_GRACE_SECONDS 1.0

/* mpi.c */

/* As sidl_channel_settle. */
void endpoints_settle(void);
/* Ends the links, and stops polling. */
void endpoints_stop(void);
/* Moves messages once. True if any did. */
bool endpoints_poll(void);
/* True once no request is left. */
bool endpoints_are_idle(void);

#endif
