/* Connecting the two sides, and timing ways against each other. */
#include "bench/world.h"

#include <sched.h>
#include <unistd.h>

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

void wait_yielding(MPI_Request *request)
{
    for (int done; MPI_Test(request, &done, MPI_STATUS_IGNORE), !done;)
        sched_yield();
}

void barrier_yielding(void)
{
    MPI_Request request;
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    wait_yielding(&request);
}

/* A rank that has finished sleeps, so that it takes no time from those that have not. */
static double span(double start, double finish)
{
    MPI_Request request;
    double latest[] = {-start, finish};
    MPI_Iallreduce(MPI_IN_PLACE, latest, 2, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD, &request);
    for (int done; MPI_Test(&request, &done, MPI_STATUS_IGNORE), !done;)
        usleep(500);
    return latest[1] + latest[0];
}

void world_compare(const struct world *world, const struct way *ways, int rounds, int repeats)
{
    for (int round = 0; round <= rounds; round++) {
        for (const struct way *way = ways; way->name; way++) {
            seen.calls = seen.sum = 0;
            if (way->prepare)
                way->prepare(world, way->state);
            barrier_yielding();
            const double start = now();
            way->run(world, way->state);
            const double seconds = span(start, now());
            if (way->check)
                way->check(world, way->state);
            if (round > 0 && world->rank == 0)
                print_sample(world->work, way->name, seconds / repeats);
        }
    }
}
