/* Timing all ranks of MPI_COMM_WORLD. It needs no prmi, so a peer on another MPI can use it. */
#ifndef BENCH_TIMING_H
#define BENCH_TIMING_H

#include <mpi.h>

#include "bench/measure.h"

/* MPI_Wait and MPI_Barrier that yield the core. */
void wait_yielding(MPI_Request *request);
void barrier_yielding(void);

/* Whether that way is to be run: it is in $BENCH_WAYS, a list with commas, or there is no such list. */
bool is_wanted(const char *way);
/* Every way runs so often before its samples count. prmi makes an array anew in shared memory in its third
 * call. */
enum { WARM_ROUNDS = 4 };

/* The samples that a way with large arrays gives in one run: $BENCH_ROUNDS, or 9. */
int array_rounds(void);

/* In seconds. The processor time is that of all threads. */
struct clocks {
    double wall, processor;
};

/* Collective: reads this rank's clocks once all ranks have come. */
struct clocks clocks_start(void);
/* Collective: the time from the first rank's start to the last rank's finish, and the sum of each rank's
 * processor time between its own start and finish. */
struct clocks clocks_stop(struct clocks start);
/* Rank 0 prints one sample of both, divided by `repeats`. */
void clocks_print(const char *work, const char *way, struct clocks spent, int repeats);

/* A work whose set-up counts, so that it can be done only once in a process. All ranks call its functions. */
struct trial {
    const char *work, *way;
    void (*set_up)(void *state);
    void (*call)(void *state);
    void (*refill)(void *state, int stamp);
    void (*check)(void *state, int stamp);
    void *state;
    bool is_caller;
    size_t created;        /* the bytes of an array that a call creates on this rank */
    const void **received; /* NULL, or where `check` notes that array's address */
};

/* Prints samples of these ways:
 *   WAY-setup           the time of the set-up and the first call
 *   WAY-memory          the most that a rank's resident memory grows by in that time, less `created`
 *   WAY-caller-memory   the same among the callers
 *   WAY-call            the time of each of some later calls
 * Weighing takes time, so a run gives the memory if $BENCH_WEIGH is set, and otherwise the times. */
void trial_run(const struct trial *trial);

#endif
