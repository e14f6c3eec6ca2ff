/* Connecting the two sides, and timing ways against each other. */
#include "bench/world.h"

void must(sidl_BaseInterface ex)
{
    if (ex)
        sidl_report_exception(ex);
    require(!ex, "a call failed");
}

void world_connect(struct world *world)
{
    sidl_BaseInterface ex;
    MPI_Comm cohort;
    MPI_Comm_split(MPI_COMM_WORLD, world->is_caller, 0, &cohort);
    prmi_init(cohort, &ex);
    must(ex);
    MPI_Comm_free(&cohort);
    if (world->is_caller) {
        world->target = bench_Target__connectNamed(world->work, &ex);
        must(ex);
        bench_Target_nop(world->target, &ex);
    } else {
        world->target = bench_Target__create(&ex);
        must(ex);
        prmi_publish(world->target, world->work, &ex);
    }
    must(ex);
    world_serve(world, 1);
}

void world_serve(const struct world *world, int calls)
{
    sidl_BaseInterface ex = NULL;
    if (!world->is_caller)
        prmi_serve_calls(world->target, calls, &ex);
    must(ex);
}

sidl_prmi_ParallelArrayPart part_create(void)
{
    sidl_BaseInterface ex;
    sidl_prmi_ParallelArrayPart part = sidl_prmi_ParallelArrayPart__create(&ex);
    must(ex);
    return part;
}

void world_set_part(const struct world *world, const char *argument, sidl_prmi_ParallelArrayPart part)
{
    sidl_BaseInterface ex;
    prmi_set_part(world->target, argument, part, &ex);
    must(ex);
    sidl_prmi_ParallelArrayPart_deleteRef(part, &ex);
}

struct sidl_long__array *pair_create(int64_t first, int64_t second)
{
    struct sidl_long__array *pair = sidl_long__array_create1dInit(2, (int64_t[]){first, second});
    require(pair, "out of memory");
    return pair;
}

static void count_warming(const struct world *world, const struct way *way, int round, struct clocks *sum,
                          struct clocks spent)
{
    char name[128];
    sum->wall += spent.wall;
    sum->processor += spent.processor;
    snprintf(name, sizeof name, "%s-warming", way->name);
    if (round == 0)
        clocks_print(world->work, name, *sum, 1);
}

void world_compare(const struct world *world, const struct way *ways, int rounds, int repeats)
{
    struct clocks warming[MOST_WAYS] = {0};
    for (int round = 1 - WARM_ROUNDS; round <= rounds; round++) {
        for (const struct way *way = ways; way->name; way++) {
            seen.calls = seen.sum = 0;
            if (way->prepare)
                way->prepare(world, way->state);
            const struct clocks start = clocks_start();
            way->run(world, way->state);
            const struct clocks spent = clocks_stop(start);
            if (way->check)
                way->check(world, way->state);
            if (round > 0)
                clocks_print(world->work, way->name, spent, repeats);
            else
                count_warming(world, way, round, &warming[way - ways], spent);
        }
    }
}
