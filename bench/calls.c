/* Calls without arrays, beside the messages that a program could send instead. */
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "bench/sockets.h"
#include "bench/ucx.h"

enum { ROUNDS = 15, CALLS = 5000, STREAM = 200000, TCP_MESSAGE = 64, TCP_SPINS = 3 };
/* Its target leaves no margin. */
enum { DOUBLE_ROUNDS = 151 };

static void call_collective(const struct world *world, SIDL_UNUSED void *state)
{
    sidl_BaseInterface ex;
    for (int i = 0; world->is_caller && i < CALLS; i++) {
        bench_Target_nop(world->target, &ex);
        must(ex);
    }
    world_serve(world, CALLS);
}

/* The last call is collective, to end the serve loop. */
static void call_alone(const struct world *world, bench_Target proxy)
{
    sidl_BaseInterface ex;
    for (int i = 1; world->is_caller && i <= CALLS; i++) {
        if (i < CALLS)
            bench_Target_nopAlone(proxy, &ex);
        else
            bench_Target_nop(world->target, &ex);
        must(ex);
    }
    world_serve(world, 1);
}

static void call_independent(const struct world *world, SIDL_UNUSED void *state)
{
    call_alone(world, world->target);
}

static void call_ordinary(const struct world *world, void *state)
{
    call_alone(world, *(bench_Target *)state);
}

static bench_Target connect_by_url(const struct world *world)
{
    sidl_BaseInterface ex;
    char *url = bench_Target__getURL(world->target, &ex);
    must(ex);
    bench_Target proxy = bench_Target__connect(url, &ex);
    must(ex);
    free(url);
    return proxy;
}

static void check_calls(const struct world *world, SIDL_UNUSED void *state)
{
    require(world->is_caller || seen.calls == CALLS, "the callee ran a wrong number of calls");
}

static void bounce_by_mpi(const struct world *world, SIDL_UNUSED void *state)
{
    const int peer = 1 - world->rank;
    for (int i = 0; i < CALLS; i++) {
        int echo;
        if (world->is_caller)
            MPI_Send(&i, 1, MPI_INT, peer, 0, MPI_COMM_WORLD);
        MPI_Recv(&echo, 1, MPI_INT, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        require(echo == i, "MPI brought a wrong value");
        if (!world->is_caller)
            MPI_Send(&echo, 1, MPI_INT, peer, 0, MPI_COMM_WORLD);
    }
}

static void meet_at_barriers(SIDL_UNUSED const struct world *world, SIDL_UNUSED void *state)
{
    for (int i = 0; i < CALLS; i++)
        barrier_yielding();
}

/* It waits as the library does while replies come quickly: it tries a few times, then yields between tries.
 */
static void receive_by_tcp(int link, int *message)
{
    ssize_t size;
    for (int tries = 1; (size = recv(link, message, TCP_MESSAGE, MSG_DONTWAIT)) < 0; tries++)
        if (tries > TCP_SPINS)
            sched_yield();
    require(size == TCP_MESSAGE, "TCP brought a short message");
}

static void bounce_by_tcp(const struct world *world, void *state)
{
    const int link = *(int *)state;
    int message[TCP_MESSAGE / sizeof(int)] = {0};
    for (int i = 0; i < CALLS; i++) {
        if (world->is_caller)
            message[0] = i;
        else
            receive_by_tcp(link, message);
        require(send(link, message, TCP_MESSAGE, 0) == TCP_MESSAGE, "cannot send");
        if (world->is_caller)
            receive_by_tcp(link, message);
        require(message[0] == i, "TCP brought a wrong value");
    }
}

void bench_call(struct world *world, const char *variant)
{
    int link = -1;
    bench_Target ordinary = NULL;
    struct way ways[5] = {{"collective", call_collective, .check = check_calls}};
    if (world->size > 2) {
        ways[1] = (struct way){"barrier", .run = meet_at_barriers};
    } else {
        ways[1] = (struct way){"independent", call_independent, .check = check_calls};
        ways[2] = (struct way){"mpi", .run = bounce_by_mpi};
        ways[3] = (struct way){"ordinary", call_ordinary, .check = check_calls, .state = (void *)&ordinary};
    }
    if (strcmp(variant, "tcp") == 0) {
        link = socket_connect_sides(world);
        ways[2] = (struct way){"tcp", bounce_by_tcp, .state = &link};
    }
    if (strcmp(variant, "clear") == 0 || strcmp(variant, "encrypted") == 0) {
        link = socket_connect_sides(world);
        ways[0].name = variant;
        ways[1] = (struct way){"tcp", bounce_by_tcp, .state = &link};
        ways[2] = (struct way){0};
    }
    world_connect(world);
    ordinary = world->is_caller && world->size == 2 ? connect_by_url(world) : NULL;
    world_compare(world, ways, ROUNDS, CALLS);
    if (ordinary)
        bench_Target_deleteRef(ordinary, &(sidl_BaseInterface){NULL});
    if (link >= 0)
        close(link);
}

#ifdef HAVE_UCX
static void bounce_by_ucx(const struct world *world, SIDL_UNUSED void *state)
{
    for (int i = 0; i < CALLS; i++) {
        int echo;
        if (world->is_caller)
            bare_ucx_send(&i, sizeof i);
        bare_ucx_receive(&echo, sizeof echo);
        require(echo == i, "UCX brought a wrong value");
        if (!world->is_caller)
            bare_ucx_send(&echo, sizeof echo);
    }
}

void bench_ucx_call(struct world *world, SIDL_UNUSED const char *variant)
{
    const struct way ways[] = {
        {"collective", call_collective, .check = check_calls}, {"ucx", .run = bounce_by_ucx}, {0}};
    world_connect(world);
    bare_ucx_connect(world);
    world_compare(world, ways, ROUNDS, CALLS);
    bare_ucx_close();
}
#endif

static void count_by_calls(const struct world *world, SIDL_UNUSED void *state)
{
    sidl_BaseInterface ex;
    double x = 0;
    for (int i = 1; world->is_caller && i <= CALLS; i++) {
        x = bench_Target_next(world->target, x, &ex);
        must(ex);
        require(x == i, "a call brought a wrong value");
    }
    world_serve(world, CALLS);
}

static void count_by_mpi(const struct world *world, SIDL_UNUSED void *state)
{
    double x = 0;
    for (int i = 1; i <= CALLS; i++) {
        if (world->is_caller) {
            MPI_Send(&x, 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
            MPI_Recv(&x, 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            require(x == i, "MPI brought a wrong value");
        } else {
            MPI_Recv(&x, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            x++;
            MPI_Send(&x, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
        }
    }
}

void bench_double(struct world *world, SIDL_UNUSED const char *variant)
{
    const struct way ways[] = {{"prmi", .run = count_by_calls}, {"mpi", .run = count_by_mpi}, {0}};
    world_connect(world);
    world_compare(world, ways, DOUBLE_ROUNDS, CALLS);
}

static void stream_oneway(const struct world *world, SIDL_UNUSED void *state)
{
    sidl_BaseInterface ex;
    for (int64_t value = 0; world->is_caller && value < STREAM; value++) {
        bench_Target_post(world->target, value, &ex);
        must(ex);
    }
    world_serve(world, STREAM);
}

static void stream_by_mpi(const struct world *world, SIDL_UNUSED void *state)
{
    for (int64_t value = 0; value < STREAM; value++) {
        int64_t received = 0;
        if (world->is_caller)
            MPI_Send(&value, 1, MPI_INT64_T, 1, 0, MPI_COMM_WORLD);
        else
            MPI_Recv(&received, 1, MPI_INT64_T, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        seen.sum += received;
    }
}

static void check_stream(const struct world *world, SIDL_UNUSED void *state)
{
    require(world->is_caller || seen.sum == (int64_t)STREAM * (STREAM - 1) / 2, "the stream's sum is wrong");
}

void bench_stream(struct world *world, SIDL_UNUSED const char *variant)
{
    const struct way ways[] = {
        {"oneway", stream_oneway, .check = check_stream}, {"mpi", stream_by_mpi, .check = check_stream}, {0}};
    world_connect(world);
    world_compare(world, ways, ROUNDS, STREAM);
}
