/* A matrix on its way from the callers to the callees, in a peer that is a program apart. */
#ifndef BENCH_LAYOUTS_APART_H
#define BENCH_LAYOUTS_APART_H

#include "bench/share.h"

struct passage {
    const char *work, *way;
    struct layout from, to;
    bool is_caller;
    struct share share; /* this rank's, of its side's layout */
};

/* `layouts` is a name that layouts_choose knows. */
struct passage passage_start(const char *work, const char *way, const char *layouts, int callers);
/* Runs `move` once to warm up and then for some rounds, with new values each time. Prints the samples. */
void passage_measure(const struct passage *passage, void (*move)(void *state), void *state);
void passage_end(struct passage *passage);

#endif
