/* Scenes of what serve loops count, of stops, and of interrupts. */
#include <signal.h>
#include <sys/time.h>

#include "tests/prmi/collective/scene.h"

#define INTERRUPTED "sidl.prmi.InterruptedException"

static void serve_by_method(suite_Subject subject)
{
    THROWS("sidl.PreViolation", "no collective method 'steps'", prmi_serve_method(subject, "steps", 1, &ex));
    for (int round = 1; round <= 3; round++) {
        MUST(prmi_serve_method(subject, "mark", 2, &ex));
        REQUIRE(counts.ticks == 4L * round);
    }
    MUST(prmi_serve_clients(1, &ex));
}

SCENE_SERVED_BY(serve_method_counts_only_that_method, serve_by_method)
{
    REQUIRE(prmi_peer_size(subject) == callees);
    for (int64_t n = 0; n < 6; n++) {
        MUST(suite_Subject_tick(subject, n, &ex));
        MUST(suite_Subject_mark(subject, n, &ex));
    }
}

static void poll_until_stopped(SIDL_UNUSED suite_Subject subject)
{
    int64_t polls = 0;
    for (; !prmi_take_stop(); polls++)
        MUST(prmi_poll(&ex));
    require_equal_everywhere(polls);
    MUST(prmi_poll(&ex));
    REQUIRE(!prmi_take_stop());
    /* This stop is left by the polls, for the next other loop. */
    if (rank == size - 1)
        prmi_stop();
    for (int i = 0; i < 20; i++)
        MUST(prmi_poll(&ex));
    MUST(prmi_serve(&ex));
    MUST(prmi_serve_clients(1, &ex));
}

SCENE_SERVED_BY(a_poll_leaves_a_stop, poll_until_stopped)
{
    MUST(suite_Subject_quit(subject, &ex));
}

static void interrupt(SIDL_UNUSED int number)
{
    prmi_interrupt();
}

/* Again and again, since one that comes outside the library does nothing. */
static void set_alarm(bool is_on)
{
    const struct timeval period = {.tv_usec = is_on ? 50000 : 0};
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = interrupt, .sa_flags = SA_RESTART}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){period, period}, NULL);
}

static void serve_after_an_interrupt(SIDL_UNUSED suite_Subject subject)
{
    set_alarm(rank == size - 1);
    THROWS(INTERRUPTED, "entered again", prmi_serve(&ex));
    set_alarm(false);
    prmi_interrupt();
    announce("interrupted");
    MUST(prmi_serve_clients(1, &ex));
    REQUIRE(counts.ticks == 1);
}

SCENE_SERVED_BY(solo_an_interrupt_ends_a_loop_on_all_ranks, serve_after_an_interrupt)
{
    await_announcement("interrupted");
    MUST(suite_Subject_tick(subject, 0, &ex));
}

static void serve_between_spawns(suite_Subject subject)
{
    MUST(prmi_serve_method(subject, "spawn", 4, &ex));
    await_announcement("gave-up");
    MUST(prmi_serve_clients(1, &ex));
}

SCENE_SERVED_BY(solo_an_interrupt_ends_any_wait_and_breaks_its_proxy, serve_between_spawns)
{
    suite_Subject proxies[4];
    for (int i = 0; i < 4; i++)
        MUST(proxies[i] = suite_Subject_spawn(subject, &ex));
    sidl_rmi_Ticket ticket = suite_Subject_pause_send(proxies[1], 0, 0, &ex);
    MUST(suite_Subject_mark(proxies[2], 0, &ex));
    /* One rank's giving up breaks the proxy on the others. */
    set_alarm(rank == 0);
    THROWS(INTERRUPTED, "size", suite_Subject_size(proxies[0], &ex));
    THROWS(INTERRUPTED, "pause", suite_Subject_pause_recv(proxies[1], ticket, &ex));
    THROWS(INTERRUPTED, "flush", prmi_flush(proxies[2], &ex));
    THROWS(INTERRUPTED, "rank", suite_Subject_rank(proxies[3], &ex));
    set_alarm(false);
    THROWS(INTERRUPTED, "broken", suite_Subject_size(proxies[0], &ex));
    MPI_Barrier(prmi_comm());
    announce("gave-up");
    release(ticket);
    for (int i = 0; i < 4; i++)
        release(proxies[i]);
    REQUIRE(suite_Subject_size(subject, &ex) == callees);
}

static void serve_one_call(suite_Subject subject)
{
    MUST(prmi_serve_calls(subject, 1, &ex));
    REQUIRE(counts.ticks == 1);
    MUST(prmi_serve_clients(1, &ex));
    REQUIRE(counts.ticks == 2);
}

/* The script has the prmi command call first. */
SCENE_SERVED_BY(solo_commands_and_failed_connections_count_for_no_loop, serve_one_call)
{
    THROWS("sidl.RuntimeException", "suite.Subject", suite_Spelled__connectNamed(scene_name, &ex));
    for (int64_t n = 1; n <= 2; n++)
        REQUIRE(suite_Subject_tick(subject, n, &ex) == n);
}

static void serve_and_go_away(suite_Subject subject)
{
    MUST(prmi_serve_calls(subject, 1, &ex));
    await_announcement("answered");
    MUST(prmi_serve_clients(1, &ex));
}

/* On the mpi transport nothing moves outside the library. */
SCENE_SERVED_BY(solo_a_loop_returns_only_once_its_calls_are_answered, serve_and_go_away)
{
    MUST(suite_Subject_pause(subject, callees - 1, 200, &ex));
    announce("answered");
}
