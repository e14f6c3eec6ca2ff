/* Calls without arrays, beside the messages that a program could send instead. */
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "bench/world.h"

enum { ROUNDS = 15, CALLS = 5000, STREAM = 200000, TCP_MESSAGE = 64, TCP_SPINS = 3 };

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

static int connect_sides(const struct world *world)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    struct sockaddr *generic = (struct sockaddr *)&address;
    socklen_t size = sizeof address;
    int link = socket(AF_INET, SOCK_STREAM, 0);
    if (!world->is_caller)
        require(!bind(link, generic, size) && !listen(link, 1) && !getsockname(link, generic, &size),
                "cannot listen");
    MPI_Bcast(&address, sizeof address, MPI_BYTE, 1, MPI_COMM_WORLD);
    if (world->is_caller) {
        require(!connect(link, generic, size), "cannot connect");
    } else {
        const int listener = link;
        link = accept(listener, NULL, NULL);
        close(listener);
    }
    require(!setsockopt(link, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)), "cannot set TCP_NODELAY");
    return link;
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
        link = connect_sides(world);
        ways[2] = (struct way){"tcp", bounce_by_tcp, .state = &link};
    }
    world_connect(world);
    ordinary = world->is_caller && world->size == 2 ? connect_by_url(world) : NULL;
    world_compare(world, ways, ROUNDS, CALLS);
    if (ordinary)
        bench_Target_deleteRef(ordinary, &(sidl_BaseInterface){NULL});
    if (link >= 0)
        close(link);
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
