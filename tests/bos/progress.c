/* Parts about MPI during the library's waits: that it moves, and which threads enter it. */
#include "tests/bos/life.h"

#include <sched.h>
#include <stdatomic.h>
#include <sys/resource.h>

#define THREAD_EXCEPTION "sidl.prmi.ThreadSupportException"

enum { SIZE = 8 << 20 };

static _Thread_local bool is_barred;
static atomic_bool is_crowded;
static atomic_int uneven_tests; /* so many are left, of which every eighth takes no time */

static struct rusage usage_of_thread(void)
{
    struct rusage usage;
    REQUIRE(getrusage(RUSAGE_THREAD, &usage) == 0);
    return usage;
}

/* As on a node with more ranks than cores, where a switch to another process costs some microseconds. */
static void yield_dearly(void)
{
    const long before = usage_of_thread().ru_nivcsw;
    sched_yield();
    const double end = usage_of_thread().ru_nivcsw > before ? sidl_now() + 4e-6 : 0;
    while (sidl_now() < end)
        continue;
}

/* In place of MPI's own, for the library too. Each of its waits for MPI comes through here. */
int MPI_Test(MPI_Request *request, int *flag, MPI_Status *status)
{
    REQUIRE(!is_barred);
    *flag = 0;
    if (uneven_tests > 0 && --uneven_tests % 8 == 0)
        return MPI_SUCCESS;
    if (is_crowded)
        yield_dearly();
    return PMPI_Test(request, flag, status);
}

/* Rank 0 begins, and rank 1 can only finish once rank 0 has gone on. */
static void exchange(MPI_Comm comm, MPI_Request requests[3])
{
    static char in[SIZE], out[SIZE];
    static int sums[SIZE / sizeof(int)];
    if (rank == 1)
        await_file("posted");
    MPI_Irecv(in, SIZE, MPI_CHAR, 1 - rank, 0, comm, &requests[0]);
    MPI_Issend(out, SIZE, MPI_CHAR, 1 - rank, 0, comm, &requests[1]);
    MPI_Iallreduce(MPI_IN_PLACE, sums, SIZE / sizeof(int), MPI_INT, MPI_SUM, comm, &requests[2]);
    if (rank == 0)
        touch("posted");
}

PART(overlap)
{
    MPI_Comm comm;
    MPI_Request requests[3];
    MPI_Status statuses[3];
    start();
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    life_Worker worker = is("collective") ? connect_cohort() : connect_alone();
    exchange(comm, requests);
    if (rank == 1) {
        MPI_Waitall(3, requests, statuses);
        touch("exchanged");
    }
    if (is("collective"))
        MUST(life_Worker_gate(worker, "exchanged", &ex));
    else if (is("alone"))
        MUST(life_Worker_hold(worker, "exchanged", &ex));
    while (access("exchanged", F_OK) != 0)
        MUST(life_Worker_ping(worker, &ex));
    MPI_Waitall(3, requests, statuses);
    MPI_Comm_free(&comm);
    return end_plainly();
}

static void *release_later(void *unused)
{
    usleep(50000);
    touch("released");
    return unused;
}

static void *wait_without_mpi(void *worker)
{
    pthread_t releaser;
    is_barred = true;
    REQUIRE(pthread_create(&releaser, NULL, release_later, NULL) == 0);
    MUST(life_Worker_hold(worker, "released", &ex));
    pthread_join(releaser, NULL);
    return NULL;
}

PART(wait_on_a_thread)
{
    start();
    on_thread(wait_without_mpi, connect_cohort());
    return end_plainly();
}

static void *disturb_for_a_second(void *unused)
{
    usleep(100000);
    is_crowded = is("crowded");
    uneven_tests = is("uneven") ? 200 : 0;
    for (const double end = sidl_now() + 1; sidl_now() < end;)
        if (is_crowded)
            sched_yield();
        else
            usleep(100000);
    is_crowded = false;
    touch("released");
    return unused;
}

/* MPI's tests take longer than they once did, though they move nothing. */
PART(stay_idle)
{
    cpu_set_t one;
    pthread_t neighbour;
    start();
    life_Worker worker = connect_cohort();
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    REQUIRE(sched_setaffinity(0, sizeof one, &one) == 0);
    REQUIRE(pthread_create(&neighbour, NULL, disturb_for_a_second, NULL) == 0);
    const long before = usage_of_thread().ru_nvcsw;
    MUST(life_Worker_hold(worker, "released", &ex));
    const long naps = usage_of_thread().ru_nvcsw - before;
    pthread_join(neighbour, NULL);
    /* A thread that took that for work would have napped over a thousand times. */
    REQUIRE(naps < 500);
    return end_plainly();
}

/* The library is used anew once MPI has gone. */
PART(wait_after_mpi)
{
    start();
    MUST(life_Worker_ping(connect_alone(), &ex));
    MPI_Finalize();
    wait_without_mpi(connect_alone());
    return 0;
}

static void *be_refused(void *context)
{
    is_barred = true;
    MUST_RAISE(THREAD_EXCEPTION, prmi_init(MPI_COMM_WORLD, &ex));
    MUST_RAISE(THREAD_EXCEPTION, prmi_init_f(0, &ex));
    MUST_RAISE(THREAD_EXCEPTION, sidl_prmi_MPIParallelContext_barrier(context, &ex));
    MUST_RAISE(THREAD_EXCEPTION, sidl_prmi_MPIParallelContext_allGather(context, NULL, &ex));
    MUST_RAISE(THREAD_EXCEPTION, sidl_prmi_MPIParallelContext_finalize(context, &ex));
    /* This needs MPI only for the transport. */
    sidl_prmi_SerialParallelContext serial = sidl_prmi_SerialParallelContext__create(&ex);
    MUST_RAISE(THREAD_EXCEPTION, prmi_init_context((sidl_prmi_ParallelContext)serial, &ex));
    sidl_prmi_SerialParallelContext_deleteRef(serial, &ex);
    return NULL;
}

PART(use_a_forbidden_thread)
{
    start();
    sidl_prmi_MPIParallelContext context = sidl_prmi_MPIParallelContext__create(&ex);
    MUST(sidl_prmi_MPIParallelContext_initialize(context, &ex));
    on_thread(be_refused, context);
    MUST(sidl_prmi_MPIParallelContext_barrier(context, &ex));
    MUST(sidl_prmi_MPIParallelContext_deleteRef(context, &ex));
    return end_plainly();
}

static sidl_rmi_Ticket ticket;

static void *call_and_be_refused(void *worker)
{
    is_barred = true;
    MUST_RAISE(THREAD_EXCEPTION, life_Worker_notes(worker, &ex));
    MUST_RAISE(THREAD_EXCEPTION, life_Worker_ping(worker, &ex));
    MUST_RAISE(THREAD_EXCEPTION, life_Worker_fail(worker, &ex));
    MUST_RAISE(THREAD_EXCEPTION, sidl_rmi_Ticket_block(ticket, &ex));
    MUST_RAISE(THREAD_EXCEPTION, life_Worker_nod_recv(worker, ticket, &ex));
    MUST_RAISE(THREAD_EXCEPTION, prmi_flush(worker, &ex));
    char *url = life_Worker__getURL(worker, &ex);
    MUST_RAISE(THREAD_EXCEPTION, life_Worker__connect(url, &ex));
    free(url);
    return NULL;
}

/* The refusals cost the thread that may use MPI nothing. */
PART(call_over_mpi_from_a_forbidden_thread)
{
    start();
    life_Worker worker = connect_cohort();
    MUST(ticket = life_Worker_nod_send(worker, &ex));
    on_thread(call_and_be_refused, worker);
    MUST(life_Worker_nod_recv(worker, ticket, &ex));
    MUST(sidl_rmi_Ticket_deleteRef(ticket, &ex));
    MUST(life_Worker_deleteRef(worker, &ex));
    return end_plainly();
}
