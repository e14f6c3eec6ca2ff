/* The lists, links and values that prmi and PETSc are both given. Each follows from a formula, so that making
 * them leaves no mark on a process's peak memory or its heap. */
#ifndef BENCH_LAYOUTS_PROBLEM_H
#define BENCH_LAYOUTS_PROBLEM_H

#include <stdint.h>

#include "bench/measure.h"

enum { INDICES_OF_A_CALLER = 500000, SOURCE_SIDE = 1024, TARGET_SIDE = 1000, LINKS_OF_A_TARGET = 4 };

/* One rank's block of some things in a row. */
struct range {
    int64_t first, count;
};

/* Empty unless `rank` is from 0 to `ranks` - 1. */
struct range range_of(int64_t total, int rank, int ranks);
/* Bits that look random. */
uint64_t scramble(uint64_t bits);

/* A range of a shuffle of the indices from 0 to `total` - 1. The two sides have different shuffles. */
struct list {
    int64_t total;
    struct range range;
    bool is_caller;
};

/* The list of a rank of the world, where the callers come first. */
struct list list_of(int rank, int callers, int size);
int64_t list_index(const struct list *list, int64_t position);
/* Each `stamp` gives every element another value. */
void list_fill(const struct list *list, double *elements, int stamp);
void list_check(const struct list *list, const double *elements, int stamp);

/* Bilinear interpolation between two square grids. Weights and values have so few bits that sums are exact.
 */
struct link {
    int64_t target, source;
    double weight;
};

/* The links of those targets are numbered from 0, by target and then by source. */
struct link link_of(struct range targets, int64_t number);
/* `elements` has one field after another. */
void grid_fill(struct range sources, int fields, double *elements, int stamp);
void grid_check(struct range targets, int fields, const double *elements, int stamp);

#endif
