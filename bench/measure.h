/* The clock, samples and checks of every benchmark. */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* Seconds, on a clock that all processes of the machine share. */
static inline double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* One line for scripts/bench. */
static inline void print_sample(const char *work, const char *way, double value)
{
    printf("%s %s %.6g\n", work, way, value);
    fflush(stdout);
}

static inline void require(bool holds, const char *complaint)
{
    if (!holds) {
        fprintf(stderr, "bench: %s\n", complaint);
        exit(1);
    }
}

/* Zeroed memory from malloc's heap, as a user's arrays would be. */
static inline void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    require(memory, "out of memory");
    return memory;
}

#endif
