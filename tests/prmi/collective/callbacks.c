/* Scenes of callbacks from calls that nobody waits in and of the objects passed to them, and their methods.
 */
#include <pthread.h>

#include "suite_Subject_Impl.h"
#include "tests/prmi/collective/scene.h"

#define SELF SIDL_UNUSED suite_Subject self

enum { BURST = 10 };

void impl_suite_Subject_notify(SELF, suite_Subject other, int32_t way, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    counts.steps++;
    other = other ? other : (void *)suite_Subject__get_data(self);
    if (way == SYNCHRONOUSLY)
        suite_Subject_tick(other, way, _ex);
    else if (way == INDEPENDENTLY)
        suite_Subject_steps(other, _ex);
    for (int left = way == ONEWAY ? 1 : way == IN_A_BURST ? BURST : 0; left > 0 && !*_ex; left--)
        suite_Subject_mark(other, left, _ex);
}

void impl_suite_Subject_notifyOneway(SELF, suite_Subject other, int32_t way, sidl_BaseInterface *_ex)
{
    impl_suite_Subject_notify(self, other, way, _ex);
}

void impl_suite_Subject_notifyAlone(SELF, suite_Subject other, int32_t way, sidl_BaseInterface *_ex)
{
    impl_suite_Subject_notify(self, other, way, _ex);
}

static int64_t ticks_of(enum way way)
{
    return way == IN_A_BURST ? BURST : way == SYNCHRONOUSLY || way == ONEWAY;
}

enum wait { IN_RECEIVE, IN_BLOCK, IN_TESTS, IN_FLUSH, IN_A_CALL, IN_RELEASE, WAITS };

static void wait_for_callbacks(suite_Subject subject, suite_Subject own, enum way way, enum wait wait)
{
    suite_Subject child = wait == IN_RELEASE ? suite_Subject_spawn(subject, &ex) : NULL;
    sidl_rmi_Ticket ticket = NULL;
    if (wait <= IN_TESTS)
        MUST(ticket = suite_Subject_notify_send(subject, own, (int32_t)way, &ex));
    else
        MUST(suite_Subject_notifyOneway(child ? child : subject, own, (int32_t)way, &ex));
    if (wait == IN_BLOCK)
        MUST(sidl_rmi_Ticket_block(ticket, &ex));
    while (wait == IN_TESTS && !sidl_rmi_Ticket_test(ticket, &ex))
        MUST((void)0);
    if (ticket)
        MUST(suite_Subject_notify_recv(subject, ticket, &ex));
    else if (wait == IN_FLUSH)
        MUST(prmi_flush(subject, &ex));
    else if (wait == IN_A_CALL)
        MUST(suite_Subject_size(subject, &ex));
    release(ticket);
    release(child);
}

SCENE(callbacks_run_in_any_wait_and_before_their_calls_outcome)
{
    suite_Subject own = suite_Subject__create(&ex);
    for (enum wait wait = 0; wait < WAITS; wait++) {
        for (enum way way = 0; way < NOT_AT_ALL; way++) {
            counts.ticks = 0;
            wait_for_callbacks(subject, own, way, wait);
            REQUIRE(counts.ticks == ticks_of(way));
        }
    }
    release(own);
}

SCENE(callbacks_on_a_kept_object_finish_before_their_calls_outcome)
{
    suite_Subject own = suite_Subject__create(&ex);
    MUST(suite_Subject_rally(subject, own, 0, &ex));
    for (enum wait wait = 0; wait < IN_RELEASE; wait++) {
        counts.ticks = 0;
        wait_for_callbacks(subject, NULL, IN_A_BURST, wait);
        REQUIRE(counts.ticks == BURST);
    }
    release(own);
}

SCENE(callbacks_run_in_an_independent_call)
{
    suite_Subject own = suite_Subject__create(&ex);
    MUST(suite_Subject_notifyOneway(subject, own, SYNCHRONOUSLY, &ex));
    REQUIRE(suite_Subject_steps(subject, &ex) == 1 && counts.ticks == 1);
    MPI_Barrier(prmi_comm());
    MUST(suite_Subject_notifyAlone(subject, own, INDEPENDENTLY, &ex));
    MUST(prmi_flush(subject, &ex));
    release(own);
}

SCENE(callbacks_run_while_the_window_is_full)
{
    suite_Subject own = suite_Subject__create(&ex);
    const int64_t calls = setting("PRMI_WINDOW_CALLS", 0) + 10;
    for (int64_t call = 0; call < calls; call++)
        MUST(suite_Subject_notifyOneway(subject, own, call % 2 ? ONEWAY : SYNCHRONOUSLY, &ex));
    MUST(prmi_flush(subject, &ex));
    REQUIRE(counts.ticks == calls);
    release(own);
}

SCENE(solo_an_independent_call_leaves_the_window_alike_on_all_ranks)
{
    suite_Subject own = suite_Subject__create(&ex);
    for (int64_t call = 0; call <= setting("PRMI_WINDOW_CALLS", 0); call++) {
        MUST(suite_Subject_notifyOneway(subject, own, SYNCHRONOUSLY, &ex));
        if (call == 0 && rank == 0)
            MUST(suite_Subject_notifyAlone(subject, NULL, NOT_AT_ALL, &ex));
        if (call < setting("PRMI_WINDOW_CALLS", 0))
            MPI_Barrier(prmi_comm());
    }
    MUST(prmi_flush(subject, &ex));
    release(own);
}

/* Until a refusal has reached this rank, without collecting it. */
static void hear_of(sidl_rmi_Ticket ticket)
{
    MUST(sidl_rmi_Ticket_block(ticket, &ex));
}

SCENE(a_new_object_that_ranks_pass_to_proxies_in_different_orders_is_a_mismatch)
{
    for (int hears = 0; hears < 2; hears++) {
        suite_Subject proxies[2], own = suite_Subject__create(&ex);
        sidl_rmi_Ticket tickets[2];
        for (int i = 0; i < 2; i++)
            MUST(proxies[i] = suite_Subject_spawn(subject, &ex));
        for (int i = 0; i < 2; i++) {
            const int which = (i + rank) % 2;
            MUST(tickets[which] = suite_Subject_notify_send(proxies[which], own, NOT_AT_ALL, &ex));
            if (hears && rank % 2 == 0)
                hear_of(tickets[which]);
        }
        for (int i = 0; i < 2; i++) {
            release(tickets[i]);
            THROWS(size > 1 ? "sidl.prmi.MismatchException" : NULL, "other",
                   suite_Subject_deleteRef(proxies[i], &ex));
        }
        MUST(suite_Subject_notify(subject, own, SYNCHRONOUSLY, &ex));
        release(own);
    }
}

/* The refusal is for another argument, and reaches none, one or all of the ranks before the next call. */
SCENE(a_refused_call_does_not_cost_another_proxy_the_new_object)
{
    for (int hearers = 0; hearers <= size; hearers++) {
        for (int is_synchronous = 0; is_synchronous < 2; is_synchronous++) {
            suite_Subject own = suite_Subject__create(&ex), first, second;
            sidl_rmi_Ticket ticket;
            MUST(first = suite_Subject_spawn(subject, &ex));
            MUST(second = suite_Subject_spawn(subject, &ex));
            MUST(ticket = suite_Subject_notify_send(first, own, NOT_AT_ALL + rank, &ex));
            if (rank < hearers)
                hear_of(ticket);
            MUST(suite_Subject_rally(second, own, 0, &ex));
            if (is_synchronous)
                MUST(suite_Subject_notify(second, own, NOT_AT_ALL, &ex));
            release(ticket);
            THROWS(size > 1 ? "sidl.prmi.MismatchException" : NULL, "way",
                   suite_Subject_deleteRef(first, &ex));
            counts.ticks = 0;
            MUST(suite_Subject_notify(second, NULL, SYNCHRONOUSLY, &ex));
            REQUIRE(counts.ticks == 1);
            release(second);
            release(own);
        }
    }
}

SCENE(ranks_receive_a_refused_call_when_they_like)
{
    const char *mismatch = size > 1 ? "sidl.prmi.MismatchException" : NULL;
    suite_Subject own = suite_Subject__create(&ex), first;
    sidl_rmi_Ticket ticket;
    MUST(first = suite_Subject_spawn(subject, &ex));
    MUST(ticket = suite_Subject_notify_send(first, own, NOT_AT_ALL + rank, &ex));
    if (rank == 0)
        THROWS(mismatch, "way", suite_Subject_notify_recv(first, ticket, &ex));
    MUST(suite_Subject_notify(subject, own, SYNCHRONOUSLY, &ex));
    if (rank > 0)
        THROWS(mismatch, "way", suite_Subject_notify_recv(first, ticket, &ex));
    release(ticket);
    release(first);
    release(own);
}

/* The script allows far fewer connections than there are calls. */
SCENE(solo_a_burst_of_passed_objects_needs_few_links)
{
    enum { CALLS = 150 };
    for (int call = 0; call < CALLS; call++) {
        suite_Subject own = suite_Subject__create(&ex);
        MUST(suite_Subject_notifyOneway(subject, own, ONEWAY, &ex));
        release(own);
    }
    usleep(500000);
    MUST(prmi_flush(subject, &ex));
    REQUIRE(counts.ticks == CALLS && counts.subjects == 0);
}

SCENE(objects_passed_in_asynchronous_calls_go_without_a_serve_loop)
{
    const int before = counts.subjects;
    for (int call = 0; call < 12; call++) {
        suite_Subject own = suite_Subject__create(&ex);
        if (call % 3 == 0)
            MUST(suite_Subject_notifyOneway(subject, own, NOT_AT_ALL, &ex));
        else if (call % 3 == 1)
            release(suite_Subject_notify_send(subject, own, NOT_AT_ALL, &ex));
        else
            MUST(suite_Subject_notifyAlone(subject, own, NOT_AT_ALL, &ex));
        release(own);
    }
    MUST(prmi_flush(subject, &ex));
    REQUIRE(counts.subjects == before);
}

SCENE(an_object_can_be_passed_again_after_an_asynchronous_mismatch)
{
    enum { FLUSHED, RECEIVED, UNCOLLECTED, WAYS };
    const char *mismatch = size > 1 ? "sidl.prmi.MismatchException" : NULL;
    suite_Subject another;
    MUST(another = suite_Subject_spawn(subject, &ex));
    for (int way = 0; way < WAYS; way++) {
        suite_Subject own = suite_Subject__create(&ex), given = rank == 0 ? own : NULL;
        suite_Subject next = way == UNCOLLECTED ? subject : another;
        sidl_rmi_Ticket ticket = NULL;
        if (way == RECEIVED)
            MUST(ticket = suite_Subject_notify_send(subject, given, NOT_AT_ALL, &ex));
        else
            MUST(suite_Subject_notifyOneway(subject, given, NOT_AT_ALL, &ex));
        if (way == RECEIVED)
            THROWS(mismatch, "other", suite_Subject_notify_recv(subject, ticket, &ex));
        else if (way == FLUSHED)
            THROWS(mismatch, "other", prmi_flush(subject, &ex));
        counts.ticks = 0;
        MUST(suite_Subject_notifyOneway(next, own, SYNCHRONOUSLY, &ex));
        THROWS(way == UNCOLLECTED ? mismatch : NULL, "other", prmi_flush(next, &ex));
        REQUIRE(counts.ticks == 1);
        release(ticket);
        release(own);
    }
    release(another);
}

void impl_suite_Subject_rally(SELF, suite_Subject other, int32_t left, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    counts.ticks++;
    if (!suite_Subject__get_data(self))
        suite_Subject__set_data(self, (void *)suite_Subject__cast(other, _ex));
    if (left > 0)
        suite_Subject_rally((void *)suite_Subject__get_data(self), NULL, left - 1, _ex);
}

/* The client's answers need room in the window that its own calls have filled. */
SCENE(oneway_calls_can_go_back_and_forth_for_long)
{
    const int64_t balls = setting("PRMI_WINDOW_CALLS", 1) + 1, strokes = 100;
    suite_Subject own = suite_Subject__create(&ex);
    MUST(suite_Subject_rally(own, subject, 0, &ex));
    for (int64_t ball = 0; ball < balls; ball++)
        MUST(suite_Subject_rally(subject, own, (int32_t)(2 * strokes), &ex));
    MUST(prmi_flush(subject, &ex));
    REQUIRE(counts.ticks == 1 + balls * strokes);
    release(suite_Subject__get_data(own));
    suite_Subject__set_data(own, NULL);
    release(own);
}

static void *spawn_and_pass(void *proxy)
{
    for (int round = 0; round < 20; round++) {
        suite_Subject child, own = suite_Subject__create(&ex);
        MUST(child = suite_Subject_spawn(proxy, &ex));
        REQUIRE(suite_Subject_size(child, &ex) == callees);
        MUST(suite_Subject_notify(child, own, INDEPENDENTLY, &ex));
        release(child);
        release(own);
    }
    return NULL;
}

/* The program's own collectives go on beside the loop, whose methods make objects. */
static void serve_beside_barriers(SIDL_UNUSED suite_Subject subject)
{
    MUST(prmi_serve_in_background(&ex));
    for (int is_over = 0; !is_over; usleep(200)) {
        is_over = is_announced("threads-joined");
        MPI_Bcast(&is_over, 1, MPI_INT, 0, prmi_comm());
    }
    prmi_stop();
    MUST(prmi_serve_clients(1, &ex));
}

SCENE_SERVED_BY(solo_threads_get_and_pass_objects_in_any_order, serve_beside_barriers)
{
    suite_Subject proxies[3];
    pthread_t threads[3];
    for (int i = 0; i < 3; i++)
        MUST(proxies[i] = suite_Subject_spawn(subject, &ex));
    for (int i = 0; i < 3; i++)
        pthread_create(&threads[i], NULL, spawn_and_pass, proxies[(i + rank) % 3]);
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < 3; i++)
        release(proxies[i]);
    MPI_Barrier(prmi_comm());
    announce("threads-joined");
}
