/* Peers that stop in the middle of a direct copy, and then die or wake when the other side has long gone on.
 */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>

#include "tests/prmi/failures/depot.h"
#include "tests/support/require.h"
#include "tests/support/runner.h"

enum { SIDE = 1024, WARM_CALLS = 4, MOST_TARGETS = 256 };

static const struct deal WHOLE = {0, SIDE};
static sidl_BaseInterface ex;

static struct flags {
    atomic_bool is_armed, is_caught, has_gone_on, has_woken;
} * flags;

static void await(const atomic_bool *flag)
{
    while (!*flag)
        usleep(200);
}

static bool is_sprung(void)
{
    const bool was_armed = atomic_exchange(&flags->is_armed, false);
    flags->is_caught = flags->is_caught || was_armed;
    return was_armed;
}

static bool refuse_to_read(void)
{
    return false;
}

static bool refuse_to_write(SIDL_UNUSED const struct iovec **targets, SIDL_UNUSED size_t count)
{
    return false;
}

static bool stop_before_read(void)
{
    /* The first chunk that it reads has only the few ints. */
    static int reads;
    return !flags->is_armed || ++reads < 2 || !is_sprung() || raise(SIGSTOP) == 0;
}

static bool stop_before_write(SIDL_UNUSED const struct iovec **targets, SIDL_UNUSED size_t count)
{
    return !is_sprung() || raise(SIGSTOP) == 0;
}

static char *trap;

/* The library's threads block all signals, but they too may come to a trap. */
int pthread_sigmask(int how, const sigset_t *set, sigset_t *before)
{
    sigset_t own;
    if (set && flags) {
        own = *set;
        sigdelset(&own, SIGSEGV);
    }
    return sigprocmask(how, set && flags ? &own : set, before);
}

static void stop_at_trap(SIDL_UNUSED int number)
{
    flags->is_caught = true;
    raise(SIGSTOP);
    mprotect(trap, (size_t)getpagesize(), PROT_READ | PROT_WRITE);
}

static void wait_at_trap(SIDL_UNUSED int number)
{
    await(&flags->is_caught);
    mprotect(trap, (size_t)getpagesize(), PROT_READ | PROT_WRITE);
}

/* Until the giver sleeps, and the timer of its new link has fired. */
static void nap_at_trap(SIDL_UNUSED int number)
{
    usleep(1200000);
    flags->has_woken = true;
    mprotect(trap, (size_t)getpagesize(), PROT_READ | PROT_WRITE);
}

static void protect(matrix a, ptrdiff_t column, void (*handler)(int number))
{
    trap = (char *)(sidl_long__array_first(a) + column * SIDE);
    trap -= (uintptr_t)trap % (size_t)getpagesize();
    REQUIRE(signal(SIGSEGV, handler) != SIG_ERR && mprotect(trap, (size_t)getpagesize(), PROT_NONE) == 0);
}

/* This process stops when it comes to read the last quarter of the array. */
static void lay_trap(matrix a)
{
    if (atomic_exchange(&flags->is_armed, false))
        protect(a, SIDE / 4 * 3 + 1, stop_at_trap);
}

static void serve(void)
{
    depot_serve("depot", 1);
}

static void begin(void)
{
    flags = forks_share(sizeof *flags);
    yard_open(SIDE, SIDE);
}

static void await_stop(pid_t victim)
{
    int status;
    REQUIRE(waitpid(victim, &status, WUNTRACED) == victim && WIFSTOPPED(status));
}

/* The callee wakes once the caller has gone on, and the caller looks again once the callee has ended. */
static bool outlast_callee(void (*call)(void))
{
    forks_start(&yard->callers, 1, call);
    await_stop(yard->callees.pids[0]);
    await(&flags->has_gone_on);
    kill(yard->callees.pids[0], SIGCONT);
    const int failed = forks_finish(&yard->callees);
    flags->has_woken = true;
    return failed + forks_finish(&yard->callers) == 0;
}

static pthread_t interrupter;
static bool (*is_time)(void);

static void *interrupt_when_caught(void *unused)
{
    await(&flags->is_caught);
    while (is_time && !is_time())
        usleep(200);
    prmi_interrupt();
    return unused;
}

/* The caller gives up its next call once the peer has been caught. A time limit would depend on the machine.
 */
static void arm(void)
{
    flags->is_armed = true;
    REQUIRE(pthread_create(&interrupter, NULL, interrupt_when_caught, NULL) == 0);
}

static void expect_interrupt(chaos_Depot depot)
{
    REQUIRE(SIDL_CATCH(ex, "sidl.prmi.InterruptedException") && pthread_join(interrupter, NULL) == 0);
    SIDL_CLEAR(ex);
    chaos_Depot_deleteRef(depot, &ex);
    SIDL_CLEAR(ex);
}

static void go_on_with(matrix a, int64_t stamp)
{
    flags->has_gone_on = true;
    await(&flags->has_woken);
    REQUIRE(deal_holds(WHOLE, 1, a, stamp));
    sidl_long__array_deleteRef(a);
}

static void give_up_a_shared_array(void)
{
    hooks.before_read = refuse_to_read;
    chaos_Depot depot = depot_connect("depot"), other = depot_connect("other");
    matrix a = NULL;
    for (int stamp = 0; stamp <= WARM_CALLS; stamp++) {
        if (stamp == WARM_CALLS)
            arm();
        chaos_Depot_give(depot, stamp, &a, &ex);
        sidl_long__array_deleteRef(a);
        a = NULL;
    }
    expect_interrupt(depot);
    chaos_Depot_give(other, -1, &a, &ex);
    must(ex);
    go_on_with(a, -1);
    chaos_Depot_deleteRef(other, &ex);
}

static void serve_other(void)
{
    depot_serve("other", 1);
}

TEST(a_giver_that_wakes_in_a_mapped_write_does_not_reach_the_next_array)
{
    begin();
    yard->callees.size = 1;
    forks_start(&yard->others, 1, serve_other);
    hooks.before_giving = lay_trap;
    forks_start(&yard->callees, 1, serve);
    CU_ASSERT(outlast_callee(give_up_a_shared_array));
    CU_ASSERT_EQUAL(forks_finish(&yard->others), 0);
}

static void give_up_a_shared_array_of_its_own(void)
{
    hooks.before_read = refuse_to_read;
    chaos_Depot depot = depot_connect("depot");
    matrix a = NULL, given = NULL;
    for (int stamp = 0; stamp < WARM_CALLS; stamp++) {
        sidl_long__array_deleteRef(a);
        chaos_Depot_give(depot, stamp, &a, &ex);
    }
    prmi_receive_into(depot, "a", (struct sidl__array *)a, &ex);
    arm();
    chaos_Depot_give(depot, 1, &given, &ex);
    deal_fill(WHOLE, 1, a, -1);
    expect_interrupt(depot);
    go_on_with(a, -1);
}

TEST(an_array_that_the_user_has_seen_is_not_mapped_for_writing)
{
    begin();
    hooks.before_giving = lay_trap;
    forks_start(&yard->callees, 1, serve);
    CU_ASSERT(outlast_callee(give_up_a_shared_array_of_its_own));
}

static void give_up_an_own_array(void)
{
    hooks.before_read = refuse_to_read;
    chaos_Depot depot = depot_connect("depot");
    matrix a = deal_create(WHOLE, 1, 0), given = NULL;
    prmi_receive_into(depot, "a", (struct sidl__array *)a, &ex);
    arm();
    chaos_Depot_give(depot, 1, &given, &ex);
    deal_fill(WHOLE, 1, a, -1);
    expect_interrupt(depot);
    go_on_with(a, -1);
}

TEST(a_giver_that_wakes_before_its_system_call_does_not_reach_the_users_array)
{
    need_kernel_copies();
    begin();
    hooks.before_write = stop_before_write;
    forks_start(&yard->callees, 1, serve);
    CU_ASSERT(outlast_callee(give_up_an_own_array));
}

/* As a kernel that has read the targets, and is slow to copy. */
static bool dawdle_in_write(const struct iovec **targets, size_t count)
{
    static struct iovec read_early[MOST_TARGETS];
    if (!is_sprung())
        return true;
    *targets = memcpy(read_early, *targets, count * sizeof *read_early);
    for (const clock_t end = clock() + CLOCKS_PER_SEC / 3; clock() < end;)
        continue;
    return true;
}

TEST(giving_up_waits_for_a_system_call_that_is_under_way)
{
    need_kernel_copies();
    begin();
    hooks.before_write = dawdle_in_write;
    forks_start(&yard->callees, 1, serve);
    forks_start(&yard->callers, 1, give_up_an_own_array);
    CU_ASSERT_EQUAL(forks_finish(&yard->callees), 0);
    flags->has_woken = true;
    CU_ASSERT(forks_finish(&yard->callers) == 0 && flags->is_caught);
}

static bool let_the_taker_go_first(SIDL_UNUSED const struct iovec **targets, SIDL_UNUSED size_t count)
{
    while (flags->is_armed)
        usleep(200);
    return true;
}

/* The giver has written all but the ring's share and the chunk in doubt, and has had time to send that. */
static bool has_written_the_rest(void)
{
    const int64_t before = yard->written_bytes;
    usleep(300000);
    return yard->written_bytes == before;
}

static void change_an_array_that_is_being_read(void)
{
    hooks.before_write = let_the_taker_go_first;
    is_time = has_written_the_rest;
    chaos_Depot depot = depot_connect("depot");
    matrix a = deal_create(WHOLE, 1, 0);
    deal_fill(WHOLE, 1, a, 1);
    depot_take(depot, 1, a, NULL, &ex);
    arm();
    depot_take(depot, 1, a, NULL, &ex);
    deal_fill(WHOLE, 1, a, -1);
    expect_interrupt(depot);
    go_on_with(a, -1);
}

TEST(a_taker_that_wakes_in_a_read_still_gets_the_values_of_the_call)
{
    need_kernel_copies();
    begin();
    hooks.before_read = stop_before_read;
    forks_start(&yard->callees, 1, serve);
    CU_ASSERT(outlast_callee(change_an_array_that_is_being_read));
    CU_ASSERT_EQUAL(yard->runs, 2);
}

/* It waits in its second chunk until the taker has stopped in a read. */
static void change_an_array_after_sending(void)
{
    hooks.before_write = refuse_to_write;
    chaos_Depot depot = depot_connect("depot");
    matrix a = deal_create(WHOLE, 1, 0);
    sidl_rmi_Ticket ticket;
    deal_fill(WHOLE, 1, a, 1);
    depot_take(depot, 1, a, NULL, &ex);
    protect(a, SIDE / 20, wait_at_trap);
    flags->is_armed = true;
    depot_take(depot, 1, a, &ticket, &ex);
    deal_fill(WHOLE, 1, a, -1);
    flags->has_gone_on = true;
    chaos_Depot_take_recv(depot, ticket, &ex);
    must(ex);
    sidl_rmi_Ticket_deleteRef(ticket, &ex);
    chaos_Depot_deleteRef(depot, &ex);
    sidl_long__array_deleteRef(a);
}

TEST(a_nonblocking_call_returns_beside_a_taker_that_has_stopped_in_a_read)
{
    need_kernel_copies();
    begin();
    hooks.before_read = stop_before_read;
    forks_start(&yard->callees, 1, serve);
    CU_ASSERT(outlast_callee(change_an_array_after_sending));
    CU_ASSERT_EQUAL(yard->runs, 2);
}

static void take_some_times(void)
{
    chaos_Depot depot = depot_connect("depot");
    matrix a = deal_create(WHOLE, 1, 0);
    for (int stamp = 0; stamp <= WARM_CALLS; stamp++) {
        deal_fill(WHOLE, 1, a, stamp);
        if (stamp == WARM_CALLS)
            lay_trap(a);
        depot_take(depot, stamp, a, NULL, &ex);
        must(ex);
    }
    sidl_long__array_deleteRef(a);
    chaos_Depot_deleteRef(depot, &ex);
}

static void serve_two(void)
{
    depot_serve("depot", 2);
}

TEST(a_giver_that_stops_in_mid_copy_holds_up_no_other_client_whether_it_wakes_or_dies)
{
    hooks = (struct hooks){refuse_to_read, .before_write = refuse_to_write};
    for (int dies = 0; dies < 2; dies++) {
        begin();
        yard->keeps_every = WARM_CALLS + 1;
        flags->is_armed = true;
        forks_start(&yard->callees, 1, serve_two);
        forks_start(&yard->callers, 1, take_some_times);
        await_stop(yard->callers.pids[0]);
        forks_start(&yard->others, 1, take_some_times);
        CU_ASSERT_EQUAL(forks_finish(&yard->others), 0);
        kill(yard->callers.pids[0], dies ? SIGKILL : SIGCONT);
        CU_ASSERT_EQUAL(forks_finish(&yard->callers) + forks_finish(&yard->callees), 0);
        CU_ASSERT_EQUAL(yard->runs, 2 * (WARM_CALLS + 1) - dies);
    }
}

static void lose_the_taker(void)
{
    hooks.before_write = let_the_taker_go_first;
    chaos_Depot depot = depot_connect("depot");
    matrix a = deal_create(WHOLE, 1, 0);
    flags->is_armed = true;
    depot_take(depot, 1, a, NULL, &ex);
    REQUIRE(SIDL_CATCH(ex, "sidl.prmi.PeerLostException"));
    SIDL_CLEAR(ex);
    chaos_Depot_deleteRef(depot, &ex);
    SIDL_CLEAR(ex);
    sidl_long__array_deleteRef(a);
}

static bool die_before_read(void)
{
    return !is_sprung() || raise(SIGKILL) == 0;
}

TEST(a_taker_that_dies_in_mid_copy_is_a_lost_peer)
{
    need_kernel_copies();
    begin();
    hooks.before_read = die_before_read;
    forks_start(&yard->callees, 1, serve);
    forks_start(&yard->callers, 1, lose_the_taker);
    CU_ASSERT_EQUAL(forks_finish(&yard->callers) + forks_finish(&yard->callees), 0);
}

/* The taker has the results mapped, and the giver no way to write, so it sleeps until all has been read. */
static void drop_a_ticket_in_mid_copy(void)
{
    chaos_Depot depot = depot_connect("depot");
    matrix a = deal_create(WHOLE, 1, 0), given = NULL;
    for (int stamp = 0; stamp < WARM_CALLS; stamp++) {
        prmi_receive_into(depot, "a", (struct sidl__array *)a, &ex);
        chaos_Depot_give(depot, stamp, &given, &ex);
        sidl_long__array_deleteRef(given);
    }
    prmi_receive_into(depot, "a", (struct sidl__array *)a, &ex);
    protect(a, SIDE - 2, nap_at_trap);
    sidl_rmi_Ticket ticket = chaos_Depot_give_send(depot, 1, &ex);
    sidl_rmi_Ticket next = chaos_Depot_give_send(depot, 2, &ex);
    while (!flags->has_woken)
        sidl_rmi_Ticket_test(ticket, &ex);
    sidl_rmi_Ticket_deleteRef(ticket, &ex);
    /* The next results wait behind the rest of those. The callee's timers would wake it after more than 3 s.
     */
    prmi_set_timeout(depot, 3);
    chaos_Depot_give_recv(depot, next, &given, &ex);
    must(ex);
    sidl_rmi_Ticket_deleteRef(next, &ex);
    REQUIRE(deal_holds(WHOLE, 1, given, 2));
    sidl_long__array_deleteRef(given);
    sidl_long__array_deleteRef(a);
    chaos_Depot_deleteRef(depot, &ex);
}

TEST(a_taker_that_gives_up_wakes_a_giver_that_waits_for_it)
{
    begin();
    setenv("PRMI_CHUNK_BYTES", "1K", 1);
    hooks = (struct hooks){refuse_to_read, .before_write = refuse_to_write};
    forks_start(&yard->callees, 1, serve);
    forks_start(&yard->callers, 1, drop_a_ticket_in_mid_copy);
    CU_ASSERT_EQUAL(forks_finish(&yard->callers) + forks_finish(&yard->callees), 0);
}
