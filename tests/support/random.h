/* Repeatable random numbers for property tests. */
#ifndef TESTS_SUPPORT_RANDOM_H
#define TESTS_SUPPORT_RANDOM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Any state is a seed: (struct random){seed} is a generator. */
struct random {
    uint64_t state;
};

/* A generator seeded by the number in TEST_SEED, or by 1. Prints the seed. */
struct random random_start(void);

uint64_t random_next(struct random *random);

/* From `lowest` to `highest`, both included. */
int64_t random_between(struct random *random, int64_t lowest, int64_t highest);

/* From 0 to `count` - 1. */
size_t random_below(struct random *random, size_t count);

/* In [0, 1). */
double random_fraction(struct random *random);

bool random_one_in(struct random *random, size_t count);

void random_shuffle(struct random *random, void *items, size_t count, size_t item_size);

#endif
