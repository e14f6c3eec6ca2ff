/* How much of a nonblocking call of 64 MiB the caller has to wait for, from one rank to one. */
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "bench/transfer.h"

enum { ROUNDS = 9, LENGTH = 8 << 20 };

struct times {
    double synchronous, send, receive, send_to_stopped, copy;
};

static void compute_for(double seconds)
{
    const double end = now() + seconds;
    while (now() < end)
        continue;
}

static double timed_send(const struct world *world, const struct transfer *transfer, sidl_rmi_Ticket *ticket)
{
    sidl_BaseInterface ex;
    const double start = now();
    *ticket = bench_Target_takeVector_send(world->target, transfer->array, &ex);
    must(ex);
    return now() - start;
}

static double timed_receive(const struct world *world, sidl_rmi_Ticket ticket)
{
    sidl_BaseInterface ex;
    const double start = now();
    bench_Target_takeVector_recv(world->target, ticket, &ex);
    const double seconds = now() - start;
    must(ex);
    sidl_rmi_Ticket_deleteRef(ticket, &ex);
    return seconds;
}

static void begin_call(const struct world *world, struct transfer *transfer)
{
    transfer_refill(world, transfer);
    barrier_yielding();
}

/* Three calls: a synchronous one, one that overlaps with computing, and one to a callee that is stopped. */
static struct times call_thrice(const struct world *world, struct transfer *transfer, pid_t callee)
{
    struct times times = {0};
    sidl_rmi_Ticket ticket;
    begin_call(world, transfer);
    const double start = now();
    transfer_call(world, transfer);
    times.synchronous = now() - start;

    begin_call(world, transfer);
    times.send = timed_send(world, transfer, &ticket);
    compute_for(2 * times.synchronous);
    times.receive = timed_receive(world, ticket);

    begin_call(world, transfer);
    kill(callee, SIGSTOP);
    times.send_to_stopped = timed_send(world, transfer, &ticket);
    kill(callee, SIGCONT);
    timed_receive(world, ticket);
    return times;
}

static void answer_thrice(const struct world *world, struct transfer *transfer)
{
    for (int call = 0; call < 3; call++) {
        begin_call(world, transfer);
        world_serve(world, 1);
        transfer_check_call(world, transfer);
    }
}

static double timed_copy(const struct transfer *transfer, double *copy)
{
    const double start = now();
    memcpy(copy, transfer->given.elements, LENGTH * sizeof(double));
    const double seconds = now() - start;
    share_check(&transfer->given, copy, transfer->stamp);
    return seconds;
}

void bench_overlap(struct world *world, SIDL_UNUSED const char *variant)
{
    require(world->size == 2, "this benchmark takes one caller and one callee");
    int callee = getpid();
    MPI_Bcast(&callee, 1, MPI_INT, 1, MPI_COMM_WORLD);
    struct transfer transfer = transfer_start_vector(world, LENGTH);
    double *copy = allocate(LENGTH, sizeof(double));
    for (int round = 0; round <= ROUNDS; round++) {
        struct times times = {0};
        if (world->is_caller)
            times = call_thrice(world, &transfer, callee);
        else
            answer_thrice(world, &transfer);
        barrier_yielding();
        if (world->is_caller)
            times.copy = timed_copy(&transfer, copy);
        if (round == 0 || !world->is_caller)
            continue;
        print_sample(world->work, "synchronous", times.synchronous);
        print_sample(world->work, "send", times.send);
        print_sample(world->work, "receive", times.receive);
        print_sample(world->work, "send-stopped", times.send_to_stopped);
        print_sample(world->work, "memcpy", times.copy);
    }
    free(copy);
    transfer_end(&transfer);
}
