/* Shuffles, bilinear links, and values that show whether each element is right. */
#include "bench/layouts/problem.h"

enum { SHUFFLE_ROUNDS = 4, FRACTIONS = 256 };

struct range range_of(int64_t total, int rank, int ranks)
{
    require(total % ranks == 0, "the ranks cannot have equal blocks");
    return rank >= 0 && rank < ranks ? (struct range){total / ranks * rank, total / ranks}
                                     : (struct range){0};
}

/* SplitMix64's last step. */
uint64_t scramble(uint64_t bits)
{
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

struct list list_of(int rank, int callers, int size)
{
    const int64_t total = (int64_t)callers * INDICES_OF_A_CALLER;
    if (rank < callers)
        return (struct list){total, range_of(total, rank, callers), true};
    return (struct list){total, range_of(total, rank - callers, size - callers), false};
}

/* A Feistel network permutes the numbers below a power of four. It is repeated until one is an index. */
int64_t list_index(const struct list *list, int64_t position)
{
    const int half = (65 - __builtin_clzll((uint64_t)list->total)) / 2;
    const uint64_t mask = ((uint64_t)1 << half) - 1;
    uint64_t index = (uint64_t)(list->range.first + position);
    do {
        for (uint64_t round = 0; round < SHUFFLE_ROUNDS; round++) {
            const uint64_t low = index & mask;
            const uint64_t key = (2 * round + list->is_caller + 1) << 32;
            index = low << half | ((index >> half ^ scramble(key | low)) & mask);
        }
    } while (index >= (uint64_t)list->total);
    return (int64_t)index;
}

static double list_value(const struct list *list, int64_t position, int stamp)
{
    return (double)list_index(list, position) + (stamp + 1) * 0x1p32;
}

void list_fill(const struct list *list, double *elements, int stamp)
{
    for (int64_t i = 0; i < list->range.count; i++)
        elements[i] = list_value(list, i, stamp);
}

void list_check(const struct list *list, const double *elements, int stamp)
{
    for (int64_t i = 0; i < list->range.count; i++)
        require(elements[i] == list_value(list, i, stamp), "an element is wrong");
}

/* In one dimension: the source before a target's centre, or the one after it, and its weight. */
static double neighbour(int64_t target, int64_t is_after, int64_t *source)
{
    const int64_t centre = (2 * target + 1) * (SOURCE_SIDE - 1) * FRACTIONS / (2 * TARGET_SIDE);
    const double fraction = ((double)(centre % FRACTIONS) + 0.5) / FRACTIONS;
    *source = centre / FRACTIONS + is_after;
    return is_after ? fraction : 1 - fraction;
}

struct link link_of(struct range targets, int64_t number)
{
    int64_t x, y;
    const int64_t target = targets.first + number / LINKS_OF_A_TARGET;
    const double weight =
        neighbour(target % TARGET_SIDE, number % 2, &x) * neighbour(target / TARGET_SIDE, number / 2 % 2, &y);
    return (struct link){target, x + SOURCE_SIDE * y, weight};
}

static double grid_value(int64_t source, int field, int stamp)
{
    return (double)(scramble((uint64_t)source) >> 44) + field * 0x1p20 + (stamp + 1) * 0x1p24;
}

void grid_fill(struct range sources, int fields, double *elements, int stamp)
{
    for (int field = 0; field < fields; field++)
        for (int64_t i = 0; i < sources.count; i++)
            *elements++ = grid_value(sources.first + i, field, stamp);
}

void grid_check(struct range targets, int fields, const double *elements, int stamp)
{
    for (int64_t i = 0; i < targets.count; i++) {
        struct link links[LINKS_OF_A_TARGET];
        for (int k = 0; k < LINKS_OF_A_TARGET; k++)
            links[k] = link_of(targets, LINKS_OF_A_TARGET * i + k);
        for (int field = 0; field < fields; field++) {
            double sum = 0;
            for (int k = 0; k < LINKS_OF_A_TARGET; k++)
                sum += links[k].weight * grid_value(links[k].source, field, stamp);
            require(elements[i + field * targets.count] == sum, "a regridded element is wrong");
        }
    }
}
