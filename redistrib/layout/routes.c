/* Sorts records by their owners, in time that follows the records and not the ranks. */
#include "redistrib/layout/routes.h"

#include <stdlib.h>

struct sorting {
    const int32_t *owners;
    int64_t count, stride;
    int32_t ranks;
    struct redist_roll roll;
    size_t capacity;
};

static inline int32_t rank_of(int32_t owner, int32_t ranks)
{
    return owner < ranks ? owner : owner % ranks;
}

/* Leaves the routes in the order in which their ranks were met. */
static bool count_records(struct sorting *sorting, struct redist_routes *routes, struct redist_error *error)
{
    for (int64_t i = 0; i < sorting->count; i++) {
        const int32_t owner = sorting->owners[i * sorting->stride];
        if (owner < 0)
            return redist_refuse(error, "the owner at position %" PRId64 " is %d. None may be negative.", i,
                                 owner);
        const int32_t rank = rank_of(owner, sorting->ranks);
        const int32_t number = redist_roll_number(&sorting->roll, rank);
        if ((size_t)number >= routes->count) {
            if (number < 0 ||
                !redist_reserve(&routes->each, &sorting->capacity, routes->count + 1, sizeof *routes->each))
                return redist_no_memory(error);
            routes->each[routes->count++] = (struct redist_route){.rank = rank};
        }
        routes->each[number].count++;
    }
    return true;
}

static int compare_routes(const void *left, const void *right)
{
    return ((const struct redist_route *)left)->rank - ((const struct redist_route *)right)->rank;
}

static void place_records(struct sorting *sorting, struct redist_routes *routes)
{
    int64_t end = 0;
    for (size_t i = 0; i < routes->count; i++)
        routes->each[i].first = end += routes->each[i].count;
    for (int64_t i = sorting->count; i-- > 0;) {
        const int32_t rank = rank_of(sorting->owners[i * sorting->stride], sorting->ranks);
        routes->positions[--routes->each[redist_roll_number(&sorting->roll, rank)].first] = (int32_t)i;
    }
    if (routes->count > 1)
        qsort(routes->each, routes->count, sizeof *routes->each, compare_routes);
}

struct redist_routes *redist_routes_create(const int32_t *owners, int64_t count, int64_t stride,
                                           int32_t ranks, struct redist_error *error)
{
    struct sorting sorting = {owners, count, stride, .ranks = ranks};
    struct redist_routes *routes = calloc(1, sizeof *routes);
    if (routes) {
        routes->references = 1;
        routes->positions = redist_allocate((size_t)count, sizeof *routes->positions);
    }
    const bool is_sound =
        routes && routes->positions ? count_records(&sorting, routes, error) : redist_no_memory(error);
    if (is_sound)
        place_records(&sorting, routes);
    else
        redist_routes_release(routes);
    free(sorting.roll.slots);
    return is_sound ? routes : NULL; /* NOLINT(clang-analyzer-unix.Malloc): that was the only reference */
}

struct redist_routes *redist_routes_retain(struct redist_routes *routes)
{
    if (routes)
        routes->references++;
    return routes;
}

void redist_routes_release(struct redist_routes *routes)
{
    if (!routes || --routes->references > 0)
        return;
    free(routes->positions);
    free(routes->each);
    free(routes);
}
