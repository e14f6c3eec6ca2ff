/* Scenes of loss and time, for the scripts of this folder. */
#include <signal.h>
#include <sys/resource.h>

#include "tests/prmi/collective/scene.h"

#define LOST "sidl.prmi.PeerLostException"

SCENE(solo_a_callee_rank_dies_with_three_tickets_open)
{
    sidl_rmi_Ticket tickets[3];
    for (int i = 0; i < 3; i++)
        MUST(tickets[i] = suite_Subject_pause_send(subject, callees - 1, -SIGKILL, &ex));
    THROWS(LOST, "callee", suite_Subject_pause_recv(subject, tickets[0], &ex));
    release(tickets[0]);
    THROWS(LOST, "suite.Subject.pause", suite_Subject_pause_recv(subject, tickets[1], &ex));
    THROWS(LOST, "rank", suite_Subject_pause_recv(subject, tickets[2], &ex));
    THROWS("sidl.PreViolation", "already", suite_Subject_pause_recv(subject, tickets[2], &ex));
    THROWS(LOST, "size", suite_Subject_size(subject, &ex));
    release(tickets[1]);
    release(tickets[2]);
}

SCENE(solo_a_reply_after_its_timeout_is_dropped)
{
    prmi_set_timeout(subject, 0.05);
    THROWS("sidl.rmi.TimeOutException", "time limit", suite_Subject_pause(subject, 0, 700, &ex));
    usleep(900000);
    THROWS("sidl.rmi.TimeOutException", "broken", suite_Subject_size(subject, &ex));
}

/* Rank 0 passes it again before rank 1 has passed it at all. */
SCENE(solo_the_time_limit_ends_the_wait_to_pass_a_new_object_again)
{
    suite_Subject own = suite_Subject__create(&ex);
    if (rank == 0) {
        prmi_set_timeout(subject, 0.05);
        MUST(suite_Subject_notifyOneway(subject, own, NOT_AT_ALL, &ex));
        THROWS("sidl.rmi.TimeOutException", "notifyOneway",
               suite_Subject_notifyOneway(subject, own, NOT_AT_ALL, &ex));
    }
    MPI_Barrier(prmi_comm());
    release(own);
}

SCENE(solo_a_method_is_slow)
{
    struct rusage before, after;
    getrusage(RUSAGE_SELF, &before);
    MUST(suite_Subject_pause(subject, callees - 1, 1500, &ex));
    getrusage(RUSAGE_SELF, &after);
    /* A rank that polled, or napped in turns, would have woken thousands of times. */
    REQUIRE(after.ru_nvcsw - before.ru_nvcsw < 300);
}

SCENE(solo_a_caller_rank_is_late)
{
    if (rank == 1)
        usleep(1500000);
    MUST(suite_Subject_tick(subject, 0, &ex));
}

SCENE(solo_a_callee_rank_is_stopped)
{
    MUST(suite_Subject_pause(subject, 1, -SIGSTOP, &ex));
}

SCENE(solo_a_client_is_stopped_with_a_reply_on_its_way)
{
    struct sidl_double__array *a = my_block(4 << 20);
    if (setting("SUITE_STOPS", 0)) {
        sidl_rmi_Ticket pause = suite_Subject_pause_send(subject, 0, 500, &ex), ticket;
        MUST(ticket = suite_Subject_negate_send(subject, a, &ex));
        usleep(300000);
        raise(SIGSTOP);
        MUST(suite_Subject_negate_recv(subject, ticket, &a, &ex));
        release(pause);
        release(ticket);
    } else {
        MUST(suite_Subject_negate(subject, &a, &ex));
    }
    require_multiple(a, -1);
}

SCENE(solo_a_client_is_stopped_after_passing_objects)
{
    if (!setting("SUITE_STOPS", 0)) {
        while (suite_Subject_steps(subject, &ex) < 3)
            MUST(suite_Subject_size(subject, &ex));
        return;
    }
    suite_Subject own = suite_Subject__create(&ex);
    release(suite_Subject_pause_send(subject, 0, 300, &ex));
    MUST(suite_Subject_notifyOneway(subject, own, NOT_AT_ALL, &ex));
    MUST(suite_Subject_notifyAlone(subject, own, NOT_AT_ALL, &ex));
    release(suite_Subject_notify_send(subject, own, NOT_AT_ALL, &ex));
    usleep(100000);
    raise(SIGSTOP);
    release(own);
}

SCENE(solo_a_client_fails_with_its_proxies_open)
{
    static suite_Subject volatile kept;
    MUST(kept = suite_Subject_spawn(subject, &ex));
    MUST(suite_Subject_mark(kept, 0, &ex));
    puts("played it");
    MPI_Barrier(prmi_comm());
    _exit(3);
}

SCENE(solo_two_thousand_parallel_objects_need_few_descriptors)
{
    enum { COUNT = 2000 };
    static suite_Subject spawned[COUNT];
    for (int i = 0; i < COUNT; i++)
        MUST(spawned[i] = suite_Subject_spawn(subject, &ex));
    for (int i = 0; i < COUNT; i++)
        REQUIRE(suite_Subject_size(spawned[i], &ex) == callees);
    for (int i = 0; i < COUNT; i++)
        release(spawned[i]);
}

static long peak_kib(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

/* The script makes the window 4 MiB; the calls come to hundreds of times that. */
enum { FLAT_KIB = 100 << 10 };

static void serve_slowly(SIDL_UNUSED suite_Subject subject)
{
    const long before = peak_kib();
    MUST(prmi_serve_clients(1, &ex));
    REQUIRE(peak_kib() - before < FLAT_KIB || setting("TEST_SLOWDOWN", 1) > 1);
}

SCENE_SERVED_BY(solo_a_flood_of_oneway_calls_meets_a_slow_server, serve_slowly)
{
    struct sidl_double__array *a = my_block(1 << 17);
    const long before = peak_kib(), calls = setting("SUITE_CALLS", 1000);
    for (long i = 0; i < calls; i++)
        MUST(suite_Subject_countOneway(subject, a, &ex));
    REQUIRE(suite_Subject_steps(subject, &ex) == calls);
    REQUIRE(peak_kib() - before < FLAT_KIB || setting("TEST_SLOWDOWN", 1) > 1);
    sidl_double__array_deleteRef(a);
}

SCENE(solo_calls_go_on_until_the_link_is_cut)
{
    struct sidl_double__array *a = my_block((int32_t)setting("SUITE_LENGTH", 1 << 20));
    MUST(suite_Subject_count(subject, a, &ex));
    puts("calling");
    while (!ex)
        suite_Subject_count(subject, a, &ex);
    THROWS(LOST, "PRMI_VANISH_SECONDS", (void)0);
    sidl_double__array_deleteRef(a);
}

SCENE(solo_a_limit_refuses_the_call_and_the_server_goes_on)
{
    struct suite_Point__data point = {7, "label", sidl_double__array_create1dInit(2, (double[]){1.5, 2.5})};
    struct sidl_int__array *list = sidl_int__array_create1d(1000);
    char *text = memset(calloc(5001, 1), 'x', 5000);
    enum suite_Colour__enum colour;
    int32_t its_rank;
    memset(sidl_int__array_first(list), 0, 1000 * sizeof(int32_t));
    THROWS("sidl.RuntimeException", getenv("SUITE_LIMIT"),
           suite_Subject_mingle(subject, &point, &text, &colour, &list, &its_rank, &ex));
    free(text);
    sidl_int__array_deleteRef(list);
    sidl_double__array_deleteRef(point.place);
}
