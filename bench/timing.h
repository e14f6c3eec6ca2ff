/* Timing and weighing all ranks of MPI_COMM_WORLD. It needs no prmi, so a peer on another MPI can use it. */
#ifndef BENCH_TIMING_H
#define BENCH_TIMING_H

#include <mpi.h>

#include "bench/measure.h"

/* MPI_Wait and MPI_Barrier that yield the core. */
void wait_yielding(MPI_Request *request);
void barrier_yielding(void);

/* Collective: the time from the first rank's start to the last rank's finish. */
double span(double start, double finish);

/* The most bytes that this process has had resident since the last reset. */
double resident_peak(void);
void resident_peak_reset(void);

/* A work whose set-up counts, so that it can be done only once in a process. All ranks call its functions. */
struct trial {
    const char *work, *way;
    void (*set_up)(void *state);
    void (*call)(void *state);
    void (*refill)(void *state, int stamp);
    void (*check)(void *state, int stamp);
    void *state;
    bool is_caller;
    size_t created; /* the bytes of an array that a call creates on this rank */
};

/* Prints samples of these ways:
 *   WAY-setup           the time of the set-up and the first call
 *   WAY-memory          the most that a rank's resident memory grows by in that time, less `created`
 *   WAY-caller-memory   the same among the callers
 *   WAY-call            the time of each of some later calls */
void trial_run(const struct trial *trial);

#endif
