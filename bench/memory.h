/* A process's pages: their size, and how many it has at most. It needs no prmi. */
#ifndef BENCH_MEMORY_H
#define BENCH_MEMORY_H

#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>

/* Keeps this process from getting huge pages, if $BENCH_PAGES is "small". */
void pages_choose(void);
/* Memory that asks for huge pages, as prmi's large arrays do. It is for free(). */
void *allocate_huge(size_t size);

/* The most bytes that this process has had resident since the last reset. */
double resident_peak(void);
void resident_peak_reset(void);
/* The bytes of shared memory that it has resident now. */
double resident_shared(void);

/* How much resident memory grows by at most. A giver may map a receiver's array to write into it. Those pages
 * exist once, so they count for the receiver alone. All other shared pages count for all who have them. */
struct weighing {
    double before, private_peak;
    atomic_bool has_ended;
    pthread_t watcher;
};

void weighing_start(struct weighing *weighing);
/* Collective: gives this rank's growth. `received` is NULL, or where a call has put this rank's array, all of
 * which the rank has read since. */
double weighing_end(struct weighing *weighing, const void *received);

#endif
