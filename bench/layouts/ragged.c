/* Ragged records whose counts change at every call, beside counts that stay and so keep their plan. */
#include <sys/param.h>

#include "bench/layouts/records.h"

enum { ROUNDS = 9, SMALL_ROUNDS = 15, SMALL_CALLS = 200, FEWEST = 8, SMALL_COUNTS = 8, MOST_CHANGE = 5000 };

struct ragged {
    int turn; /* which decides the counts */
    int stamp;
    double *elements;
    struct sidl_double__array *given; /* over `elements` */
};

/* It differs from that of the turn before. */
static int count_of(const struct world *world, int caller, int turn)
{
    return RECORDS / world->callers - MOST_CHANGE + (turn * 3571 + caller * 6133) % (2 * MOST_CHANGE);
}

static int count_before(const struct world *world, int caller, int turn)
{
    int count = 0;
    for (int lower = 0; lower < caller; lower++)
        count += count_of(world, lower, turn);
    return count;
}

static void refill(const struct world *world, struct ragged *self)
{
    self->stamp++;
    if (!world->is_caller)
        return;
    const int count = count_of(world, world->rank, self->turn);
    const int first = count_before(world, world->rank, self->turn);
    for (int i = 0; i < count; i++)
        record_fill(self->elements, i, first + i, self->stamp);
    sidl_double__array_deleteRef(self->given);
    self->given = records_borrow(self->elements, count);
}

static void call(const struct world *world, void *state)
{
    sidl_BaseInterface ex = NULL;
    if (world->is_caller)
        bench_Target_takeRagged(world->target, ((struct ragged *)state)->given, &ex);
    must(ex);
    world_serve(world, 1);
}

static void check(const struct world *world, void *state)
{
    const struct ragged *self = state;
    if (world->is_caller)
        return;
    const int total = count_before(world, world->callers, self->turn);
    const int block = howmany(total, world->size - world->callers);
    const int first = (world->rank - world->callers) * block;
    const int count = MIN(block, total - first);
    const double *elements = seen_elements((int64_t)count * RECORD_LENGTH);
    for (int i = 0; i < count; i++)
        record_check(elements, i, first + i, self->stamp);
    seen_release();
}

static void change_counts(const struct world *world, void *state)
{
    ((struct ragged *)state)->turn++;
    refill(world, state);
}

/* The timed call is the third with these counts, so that nothing is left of their change. */
static void keep_counts(const struct world *world, void *state)
{
    call(world, state);
    check(world, state);
    refill(world, state);
}

void bench_ragged(struct world *world, SIDL_UNUSED const char *variant)
{
    const int most = world->is_caller ? RECORDS / world->callers + MOST_CHANGE : 0;
    struct ragged self = {.elements = allocate((size_t)most * RECORD_LENGTH, sizeof(double))};
    const struct way ways[] = {
        {"changing", call, change_counts, check, &self}, {"fixed", call, keep_counts, check, &self}, {0}};
    world_connect(world);
    world_compare(world, ways, ROUNDS, 1);
    sidl_double__array_deleteRef(self.given);
    free(self.elements);
}

static void ask(const struct world *world, struct sidl_double__array *x, int stamp)
{
    sidl_BaseInterface ex;
    struct sidl_double__array *y = NULL;
    const int32_t count = sidlLength(x, 0);
    for (int32_t i = 0; i < count; i++)
        sidlArrayElem1(x, i) = i + 0x1p8 * world->rank + 0x1p16 * stamp;
    bench_Target_twice(world->target, x, &y, &ex);
    must(ex);
    require(y && sidlLength(y, 0) == count, "an answer has the wrong length");
    for (int32_t i = 0; i < count; i++)
        require(sidlArrayElem1(y, sidlLower(y, 0) + i) == 2 * sidlArrayElem1(x, i), "an answer is wrong");
    sidl_double__array_deleteRef(y);
}

static void ask_changing(const struct world *world, void *arrays)
{
    for (int i = 0; world->is_caller && i < SMALL_CALLS; i++)
        ask(world, ((struct sidl_double__array **)arrays)[(i + world->rank) % SMALL_COUNTS], i);
    world_serve(world, SMALL_CALLS);
}

static void ask_fixed(const struct world *world, void *array)
{
    for (int i = 0; world->is_caller && i < SMALL_CALLS; i++)
        ask(world, array, i);
    world_serve(world, SMALL_CALLS);
}

/* Counts are taken to stay once they have come twice. */
static void make_plan(const struct world *world, void *array)
{
    for (int i = 0; world->is_caller && i < 2; i++)
        ask(world, array, i);
    world_serve(world, 2);
}

void bench_like(struct world *world, SIDL_UNUSED const char *variant)
{
    struct sidl_double__array *arrays[SMALL_COUNTS];
    for (int i = 0; i < SMALL_COUNTS; i++)
        arrays[i] = sidl_double__array_create1d(FEWEST + i);
    const struct way ways[] = {
        {"changing", ask_changing, .state = (void *)arrays},
        {"fixed", ask_fixed, make_plan, .state = arrays[(SMALL_COUNTS / 2 + world->rank) % SMALL_COUNTS]},
        {0}};
    world_connect(world);
    world_compare(world, ways, SMALL_ROUNDS, SMALL_CALLS);
    for (int i = 0; i < SMALL_COUNTS; i++)
        sidl_double__array_deleteRef(arrays[i]);
}
