/* Peers that are killed or stopped on links over UCX, on its shared memory and on its tcp. */
#include <fcntl.h>
#include <fnmatch.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "tests/prmi/failures/depot.h"
#include "tests/support/require.h"
#include "tests/support/runner.h"

enum { SIDE = 2048, ARRAY_BYTES = SIDE * SIDE * 8 };

/* With cma the receiver reads the sender's memory by itself, as with RDMA. */
static const char *const TRANSPORTS[] = {"self,posix", "self,posix,cma", "self,tcp", NULL};
static const struct deal WHOLE = {0, SIDE};
static sidl_BaseInterface ex;

static struct flags {
    atomic_bool is_connected, is_stopped, has_gone_on, has_woken;
} * flags;

static int harm; /* the signal that a giver gets */
static bool stops_in_a_queue;

static void await(const atomic_bool *flag)
{
    while (!*flag)
        usleep(200);
}

static void await_stop(pid_t victim)
{
    int status;
    REQUIRE(waitpid(victim, &status, WUNTRACED) == victim && WIFSTOPPED(status));
    flags->is_stopped = true;
}

static void begin(const char *transports)
{
    flags = forks_share(sizeof *flags);
    yard_open(SIDE, SIDE);
    setenv("PRMI_TRANSPORT", "ucx", 1);
    setenv("PRMI_UCX_TLS", transports, 1);
    setenv("PRMI_UCX_NET_DEVICES", "lo", 1);
    unsetenv("UCX_CMA_MEMORY_INVALIDATE");
    if (strstr(transports, "cma"))
        setenv("UCX_CMA_MEMORY_INVALIDATE", "y", 1);
}

static void serve(void)
{
    depot_serve("depot", 1);
}

static void serve_two(void)
{
    depot_serve("depot", 2);
}

static void take(chaos_Depot depot, matrix a, int64_t stamp)
{
    deal_fill(WHOLE, 1, a, stamp);
    depot_take(depot, stamp, a, NULL, &ex);
}

static void let_go(chaos_Depot depot, matrix a)
{
    SIDL_CLEAR(ex);
    chaos_Depot_deleteRef(depot, &ex);
    SIDL_CLEAR(ex);
    sidl_long__array_deleteRef(a);
}

static void take_once(void)
{
    chaos_Depot depot = depot_connect("depot");
    matrix a = deal_create(WHOLE, 1, 0);
    take(depot, a, 1);
    must(ex);
    let_go(depot, a);
}

TEST(over_ucx_a_long_run_goes_from_array_to_array)
{
    need_kernel_copies();
    begin("self,posix,cma");
    forks_start(&yard->callees, 1, serve);
    forks_start(&yard->callers, 1, take_once);
    CU_ASSERT_EQUAL(forks_finish(&yard->callers) + forks_finish(&yard->callees), 0);
    /* A copy would come in chunks of 256 KiB. */
    CU_ASSERT(yard->read_bytes >= ARRAY_BYTES - (1 << 20) &&
              yard->read_bytes / yard->kernel_calls > 384 << 10);
}

static void change_an_array_after_sending(void)
{
    chaos_Depot depot = depot_connect("depot");
    matrix a = deal_create(WHOLE, 1, 0);
    sidl_rmi_Ticket ticket;
    take(depot, a, 1);
    must(ex);
    flags->is_connected = true;
    await(&flags->is_stopped);
    depot_take(depot, 1, a, &ticket, &ex);
    must(ex);
    deal_fill(WHOLE, 1, a, -1);
    flags->has_gone_on = true;
    chaos_Depot_take_recv(depot, ticket, &ex);
    must(ex);
    sidl_rmi_Ticket_deleteRef(ticket, &ex);
    let_go(depot, a);
}

TEST(over_ucx_a_taker_that_wakes_late_still_gets_the_values_of_the_call)
{
    need_kernel_copies();
    for (const char *const *each = TRANSPORTS; *each; each++) {
        begin(*each);
        forks_start(&yard->callees, 1, serve);
        forks_start(&yard->callers, 1, change_an_array_after_sending);
        await(&flags->is_connected);
        kill(yard->callees.pids[0], SIGSTOP);
        await_stop(yard->callees.pids[0]);
        await(&flags->has_gone_on);
        kill(yard->callees.pids[0], SIGCONT);
        CU_ASSERT_EQUAL(forks_finish(&yard->callers) + forks_finish(&yard->callees), 0);
        CU_ASSERT_EQUAL(yard->runs, 2);
    }
}

/* The harm is done once the first elements have come into the array. */
__attribute__((no_sanitize("thread"))) static void *harm_the_giver(void *array)
{
    const volatile int64_t *early = sidl_long__array_first(array) + SIDE;
    while (*early < SIDE)
        sched_yield();
    kill(yard->callees.pids[0], harm);
    if (harm == SIGSTOP)
        prmi_interrupt();
    return NULL;
}

static void give_up_an_own_array(void)
{
    chaos_Depot depot = depot_connect("depot");
    matrix a = deal_create(WHOLE, 1, 0), given = NULL;
    pthread_t thread;
    memset(sidl_long__array_first(a), 0, ARRAY_BYTES);
    REQUIRE(pthread_create(&thread, NULL, harm_the_giver, a) == 0);
    while (!ex) {
        prmi_receive_into(depot, "a", (struct sidl__array *)a, &ex);
        chaos_Depot_give(depot, 1, &given, &ex);
        sidl_long__array_deleteRef(given);
        given = NULL;
    }
    REQUIRE(
        SIDL_CATCH(ex, harm == SIGSTOP ? "sidl.prmi.InterruptedException" : "sidl.prmi.PeerLostException"));
    REQUIRE(pthread_join(thread, NULL) == 0);
    deal_fill(WHOLE, 1, a, -1);
    let_go(depot, NULL);
    flags->has_gone_on = true;
    await(&flags->has_woken);
    REQUIRE(deal_holds(WHOLE, 1, a, -1));
    sidl_long__array_deleteRef(a);
}

TEST(over_ucx_a_giver_that_dies_or_wakes_late_does_not_reach_the_users_array)
{
    need_kernel_copies();
    for (int round = 0; round < 6; round++) {
        begin(TRANSPORTS[round % 3]);
        harm = round < 3 ? SIGKILL : SIGSTOP;
        forks_start(&yard->callees, 1, serve);
        forks_start(&yard->callers, 1, give_up_an_own_array);
        await(&flags->has_gone_on);
        kill(yard->callees.pids[0], SIGCONT);
        CU_ASSERT_EQUAL(forks_finish(&yard->callees), 0);
        flags->has_woken = true;
        CU_ASSERT_EQUAL(forks_finish(&yard->callers), 0);
    }
}

static void lose_the_taker(void)
{
    chaos_Depot depot = depot_connect("depot");
    matrix a = deal_create(WHOLE, 1, 0);
    take(depot, a, 1);
    must(ex);
    flags->is_connected = true;
    while (!ex)
        depot_take(depot, 1, a, NULL, &ex);
    REQUIRE(SIDL_CATCH(ex, "sidl.prmi.PeerLostException"));
    let_go(depot, a);
}

TEST(over_ucx_a_taker_that_dies_is_a_lost_peer)
{
    need_kernel_copies();
    for (const char *const *each = TRANSPORTS; *each; each++) {
        begin(*each);
        forks_start(&yard->callees, 1, serve);
        forks_start(&yard->callers, 1, lose_the_taker);
        await(&flags->is_connected);
        usleep(2000);
        kill(yard->callees.pids[0], SIGKILL);
        CU_ASSERT_EQUAL(forks_finish(&yard->callers) + forks_finish(&yard->callees), 0);
    }
}

/* UCX's calls come here. A sender opens a second segment of its peer's when it has claimed a place in the
 * queue there, and has yet to fill it. */
int open(const char *path, int options, ...)
{
    static int segments;
    va_list rest;
    va_start(rest, options);
    const mode_t mode = options & O_CREAT || (options & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    if (stops_in_a_queue && fnmatch("/proc/[0-9]*/fd/*", path, 0) == 0 && ++segments == 2)
        raise(SIGSTOP);
    return openat(AT_FDCWD, path, options, mode);
}

static void take_before_and_after(void)
{
    chaos_Depot depot = depot_connect("depot");
    matrix a = deal_create(WHOLE, 1, 0);
    take(depot, a, 1);
    must(ex);
    flags->is_connected = true;
    await(&flags->is_stopped);
    take(depot, a, 2);
    must(ex);
    flags->has_gone_on = true;
    let_go(depot, a);
}

TEST(over_ucx_a_client_that_stops_in_the_servers_queue_holds_up_no_other_whether_it_wakes_or_dies)
{
    for (int dies = 0; dies < 2; dies++) {
        begin("self,posix");
        yard_open(SIDE, 64);
        stops_in_a_queue = false;
        forks_start(&yard->callees, 1, dies ? serve : serve_two);
        forks_start(&yard->callers, 1, take_before_and_after);
        await(&flags->is_connected);
        stops_in_a_queue = true;
        forks_start(&yard->others, 1, take_once);
        await_stop(yard->others.pids[0]);
        if (dies)
            kill(yard->others.pids[0], SIGKILL);
        await(&flags->has_gone_on);
        kill(yard->others.pids[0], SIGCONT);
        CU_ASSERT_EQUAL(
            forks_finish(&yard->callers) + forks_finish(&yard->others) + forks_finish(&yard->callees), 0);
        CU_ASSERT_EQUAL(yard->runs, 3 - dies);
    }
}

static void fork_between_calls(void)
{
    chaos_Depot depot = depot_connect("depot");
    matrix a = deal_create(WHOLE, 1, 0);
    take(depot, a, 1);
    must(ex);
    char *url = chaos_Depot__getURL(depot, &ex);
    int status;
    const pid_t child = fork();
    if (child == 0) {
        sidl_BaseInterface unused;
        REQUIRE(!chaos_Depot__connect(url, &ex));
        const char *note = sidl_BaseException_getNote(sidl_BaseException__cast(ex, &unused), &unused);
        _exit(strstr(note, "PRMI_TRANSPORT=ucx does not work in a child") ? 0 : 1);
    }
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
    take(depot, a, 2);
    must(ex);
    free(url);
    let_go(depot, a);
}

TEST(over_ucx_a_forked_child_leaves_its_parents_worker_alone)
{
    begin("self,tcp");
    yard_open(SIDE, 64);
    forks_start(&yard->callees, 1, serve);
    forks_start(&yard->callers, 1, fork_between_calls);
    CU_ASSERT_EQUAL(forks_finish(&yard->callers) + forks_finish(&yard->callees), 0);
}
