/* Parts whose waits only a check can end, as an interpreter's signal handlers would. */
#include <prmi_binding.h>
#include <stdatomic.h>
#include <sys/wait.h>

#include "sidl/runtime/io/interrupt.h"
#include "sidlx_rmi_SimpleOrb.h"
#include "tests/bos/life.h"

enum { BUSY_CALLS = 50 };

static pthread_t checked_thread;
static atomic_int checks;
static life_Worker waited_on;
static sidl_rmi_Ticket ticket;

static void count(void)
{
    REQUIRE(pthread_equal(checked_thread, pthread_self()) && !sidl_loop_is_mine());
    checks++;
}

static void try_to_reenter(void)
{
    MUST_RAISE("sidl.PreViolation", life_Worker__connectNamed("worker", &ex));
    MUST_RAISE("sidl.PreViolation", prmi_init(MPI_COMM_NULL, &ex));
    MUST_RAISE("sidl.PreViolation", prmi_poll(&ex));
    MUST_RAISE("sidl.PreViolation", prmi_finalize(&ex));
    if (waited_on) {
        MUST_RAISE("sidl.PreViolation", life_Worker_ping(waited_on, &ex));
        MUST_RAISE("sidl.PreViolation", prmi_set_part(waited_on, "u", NULL, &ex));
    }
    if (ticket) {
        MUST_RAISE("sidl.PreViolation", sidl_rmi_Ticket_test(ticket, &ex));
        MUST_RAISE("sidl.PreViolation", life_Worker_nod_recv(waited_on, ticket, &ex));
    }
    prmi_settle();
}

static void interrupt(void)
{
    count();
    sidl_BaseInterface outer = ex;
    try_to_reenter();
    ex = outer;
    prmi_interrupt();
}

static void stop(void)
{
    count();
    prmi_stop();
}

static void check_with(void (*check)(void))
{
    checked_thread = pthread_self();
    prmi_check_while_waiting(check);
}

#define MUST_BE_INTERRUPTED(call)                                                                            \
    do {                                                                                                     \
        check_with(interrupt);                                                                               \
        MUST_RAISE(SIDL_INTERRUPTED_EXCEPTION, call);                                                        \
        check_with(NULL);                                                                                    \
    } while (0)

static void fill_window(void)
{
    struct sidl_double__array *u = ones(1);
    while (!ex)
        life_Worker_put(waited_on, u, &ex);
}

/* The server is held in a method by the first call, so nothing is answered. */
PART(check_in_calls)
{
    enum { CALL, TICKET, FLUSH, WINDOW, WAYS };
    life_Worker proxies[WAYS];
    start();
    MUST_BE_INTERRUPTED(life_Worker__connectNamed("nobody", &ex));
    for (int way = 0; way < WAYS; way++)
        proxies[way] = connect_cohort();
    MUST_BE_INTERRUPTED(life_Worker_gate(waited_on = proxies[CALL], "never", &ex));
    MUST(ticket = life_Worker_nod_send(waited_on = proxies[TICKET], &ex));
    MUST_BE_INTERRUPTED(life_Worker_nod_recv(waited_on, ticket, &ex));
    sidl_release(ticket);
    ticket = NULL;
    MUST(life_Worker_put(waited_on = proxies[FLUSH], ones(1), &ex));
    MUST_BE_INTERRUPTED(prmi_flush(waited_on, &ex));
    waited_on = proxies[WINDOW];
    MUST_BE_INTERRUPTED(fill_window());
    _exit(0);
}

/* Rank 1 connects, and then comes to nothing else. */
PART(check_in_exchanges)
{
    start();
    life_Worker proxy = connect_cohort(), worker = life_Worker__create(&ex);
    if (rank > 0)
        await_file("never");
    MUST_BE_INTERRUPTED(prmi_set_part(proxy, "u", NULL, &ex));
    MUST_BE_INTERRUPTED(prmi_publish(worker, "other", &ex));
    touch("raised");
    await_file("never");
    return 5;
}

PART(check_in_the_start)
{
    start();
    if (rank == 0) {
        MUST_BE_INTERRUPTED(prmi_init(MPI_COMM_SELF, &ex));
        touch("raised");
    }
    await_file("never");
    return 5;
}

PART(check_on_a_socket)
{
    MUST(sidl_rmi_ProtocolFactory_addProtocol("simhandle", "sidlx.rmi.SimHandle", &ex));
    sidlx_rmi_SimpleOrb orb = sidlx_rmi_SimpleOrb__create(&ex);
    MUST(REQUIRE(sidlx_rmi_SimpleOrb_requestLocalPort(orb, 0, &ex)));
    MUST(sidlx_rmi_SimpleOrb_run(orb, &ex));
    char *url = sidlx_rmi_SimpleOrb_getServerURL(orb, "", &ex);
    MUST(waited_on = life_Worker__createRemote(url, &ex));
    MUST_BE_INTERRUPTED(life_Worker_hold(waited_on, "never", &ex));
    _exit(0);
}

static bool never(SIDL_UNUSED void *context)
{
    return false;
}

/* Long enough for a check. */
static int checks_in_a_wait(void)
{
    const int before = checks;
    sidl_loop_lock();
    sidl_loop_wait(never, NULL, 0.15);
    sidl_loop_unlock();
    return checks - before;
}

static void *wait_unchecked_and_take_over(SIDL_UNUSED void *unused)
{
    int status;
    const pid_t child = fork();
    if (child == 0)
        _exit(checks_in_a_wait());
    REQUIRE(checks_in_a_wait() == 0 && waitpid(child, &status, 0) == child && status == 0);
    check_with(count);
    return NULL;
}

PART(check_on_one_thread)
{
    check_with(count);
    on_thread(wait_unchecked_and_take_over, NULL);
    REQUIRE(checks_in_a_wait() == 0);
    return 0;
}

PART(check_in_serve_loops)
{
    start();
    life_Worker worker = life_Worker__create(&ex);
    MUST(prmi_publish(worker, "worker", &ex));
    sidl_release(worker);
    MUST_BE_INTERRUPTED(prmi_serve_clients(1, &ex));
    check_with(stop);
    MUST(prmi_serve(&ex));
    check_with(NULL);
    touch("idle");

    /* All of these calls are there before the loop begins, and together they take many periods. */
    MUST(prmi_serve_calls(worker, 1, &ex));
    await_file("sent");
    check_with(stop);
    MUST(prmi_serve(&ex));
    MUST(REQUIRE(life_Worker_notes(worker, &ex) < BUSY_CALLS));
    _exit(0);
}

PART(keep_busy)
{
    start();
    await_file("idle");
    life_Worker worker = connect_cohort();
    MUST(life_Worker_nod(worker, &ex));
    for (int i = 0; i < BUSY_CALLS; i++)
        MUST(life_Worker_doze(worker, &ex));
    touch("sent");
    await_file("never");
    return 5;
}
