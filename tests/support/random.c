/* The SplitMix64 generator: the same numbers on every machine. */
#include "tests/support/random.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

struct random random_start(void)
{
    const char *text = getenv("TEST_SEED");
    uint64_t seed = text ? strtoull(text, NULL, 0) : 1;
    printf("TEST_SEED=%" PRIu64 "\n", seed);
    fflush(stdout);
    return (struct random){seed};
}

uint64_t random_next(struct random *random)
{
    random->state += UINT64_C(0x9e3779b97f4a7c15);
    uint64_t mixed = random->state;
    mixed = (mixed ^ (mixed >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    mixed = (mixed ^ (mixed >> 27)) * UINT64_C(0x94d049bb133111eb);
    return mixed ^ (mixed >> 31);
}

int64_t random_between(struct random *random, int64_t lowest, int64_t highest)
{
    uint64_t count = (uint64_t)highest - (uint64_t)lowest + 1;
    uint64_t bits = random_next(random);
    return (int64_t)((uint64_t)lowest + (count ? bits % count : bits));
}

size_t random_below(struct random *random, size_t count)
{
    return (size_t)(random_next(random) % count);
}

double random_fraction(struct random *random)
{
    return (double)(random_next(random) >> 11) * 0x1p-53;
}

bool random_one_in(struct random *random, size_t count)
{
    return random_below(random, count) == 0;
}

void random_shuffle(struct random *random, void *items, size_t count, size_t item_size)
{
    unsigned char *bytes = items;
    for (size_t left = count; left > 1; left--) {
        unsigned char *last = bytes + (left - 1) * item_size;
        unsigned char *chosen = bytes + random_below(random, left) * item_size;
        for (size_t i = 0; i < item_size; i++) {
            unsigned char kept = last[i];
            last[i] = chosen[i];
            chosen[i] = kept;
        }
    }
}
