/* Scenes of references, callbacks, serve loops and connecting. */
#include <pthread.h>

#include "tests/prmi/collective/scene.h"

SCENE(a_returned_object_is_parallel_and_lives_until_released)
{
    suite_Subject child;
    const int32_t before = suite_Subject_alive(subject, &ex);
    MUST(child = suite_Subject_spawn(subject, &ex));
    REQUIRE(suite_Subject_size(child, &ex) == callees && suite_Subject_alive(child, &ex) > 1);
    REQUIRE(!suite_Subject_isSame(child, (sidl_BaseInterface)subject, &ex));
    /* At home again it is the local object. */
    REQUIRE(suite_Subject_relay(subject, child, 1, &ex) == callees);
    release(child);
    while (suite_Subject_alive(subject, &ex) > before)
        MUST((void)0);
}

SCENE(a_failed_call_leaves_its_objects_usable)
{
    suite_Subject member, own = suite_Subject__create(&ex);
    THROWS("suite.Oops", "objects", suite_Subject_member(subject, 1 << (callees - 1), &ex));
    MUST(member = suite_Subject_member(subject, 0, &ex));
    REQUIRE(suite_Subject_size(member, &ex) == callees);
    if (size > 1)
        THROWS("sidl.prmi.MismatchException", "rank",
               suite_Subject_relay(subject, rank ? NULL : own, 1, &ex));
    REQUIRE(suite_Subject_relay(subject, own, 1, &ex) == size);
    release(member);
    release(own);
}

SCENE(an_array_of_objects_holds_parallel_references)
{
    struct suite_Subject__array *given =
                                    suite_Subject__array_create1dInit(2, (suite_Subject[]){NULL, subject}),
                                *all;
    MUST(all = suite_Subject_extend(subject, given, &ex));
    suite_Subject first = suite_Subject__array_get1(all, -1), last = suite_Subject__array_get1(all, 1);
    REQUIRE(suite_Subject_size(first, &ex) == callees && !suite_Subject__array_get1(all, 0));
    REQUIRE(suite_Subject_isSame(last, (sidl_BaseInterface)subject, &ex) &&
            !suite_Subject_isSame(first, (sidl_BaseInterface)subject, &ex));
    release(first);
    release(last);
    suite_Subject__array_deleteRef(all);
    suite_Subject__array_deleteRef(given);
}

static void serve_five_marks(SIDL_UNUSED suite_Subject subject)
{
    MUST(prmi_serve_clients(1, &ex));
    REQUIRE(counts.ticks == 5);
}

SCENE_SERVED_BY(solo_finalize_flushes_every_proxy_before_it_closes_any, serve_five_marks)
{
    suite_Subject child;
    MUST(child = suite_Subject_spawn(subject, &ex));
    release(suite_Subject_pause_send(child, 0, 100, &ex));
    for (int n = 0; n < 5; n++)
        MUST(suite_Subject_mark(child, n, &ex));
    MUST(prmi_finalize(&ex));
    release(child);
}

SCENE(callbacks_run_on_the_waiting_thread)
{
    suite_Subject own = suite_Subject__create(&ex);
    int32_t result;
    for (int32_t depth = 0; depth < 5; depth++) {
        MUST(result = suite_Subject_relay(subject, own, depth, &ex));
        REQUIRE(result == (depth % 2 ? size : callees));
    }
    struct sidl_double__array *a = my_block(1000);
    int64_t count;
    MUST(count = suite_Subject_forward(subject, own, a, &ex));
    REQUIRE(count == 1000);
    sidl_double__array_deleteRef(a);
    release(own);
}

SCENE(solo_a_callee_passes_an_array_to_a_third_cohort)
{
    suite_Subject third;
    MUST(third = suite_Subject__connectNamed("an_independent_call_goes_to_the_home_rank", &ex));
    struct sidl_double__array *a = my_block(1000);
    int64_t count;
    MUST(count = suite_Subject_forward(subject, third, a, &ex));
    REQUIRE(count == 1000 && suite_Subject_steps(third, &ex) == 1 && suite_Subject_steps(subject, &ex) == 0);
    sidl_double__array_deleteRef(a);
    release(third);
}

static void serve_counted(suite_Subject subject)
{
    for (int n = 1; n <= 4; n++) {
        const int64_t before = counts.ticks;
        MUST(prmi_serve_calls(subject, n, &ex));
        REQUIRE(counts.ticks == before + n);
        /* A loop that had not forwarded its last go, or answered, would hang here. */
        MPI_Barrier(prmi_comm());
    }
    THROWS("sidl.prmi.PeerLostException", "last proxy", prmi_serve_calls(subject, 1, &ex));
    MUST(prmi_serve_clients(1, &ex));
}

SCENE_SERVED_BY(serve_calls_runs_just_that_many, serve_counted)
{
    for (int64_t n = 1; n < 10; n++)
        MUST(suite_Subject_mark(subject, n, &ex));
    REQUIRE(suite_Subject_tick(subject, 10, &ex) == 10);
}

static void serve_by_polling(SIDL_UNUSED suite_Subject subject)
{
    for (int ran = 0; ran < 200;) {
        MUST(ran += prmi_poll(&ex));
        REQUIRE(ran == counts.ticks);
        require_equal_everywhere(ran);
    }
    MUST(prmi_serve_clients(1, &ex));
}

SCENE_SERVED_BY(all_ranks_leave_a_poll_at_the_same_call, serve_by_polling)
{
    for (int64_t n = 1; n <= 200; n++)
        MUST(n % 20 ? suite_Subject_mark(subject, n, &ex) : (void)suite_Subject_tick(subject, n, &ex));
}

static void serve_until_stopped(SIDL_UNUSED suite_Subject subject)
{
    MUST(prmi_serve(&ex));
    REQUIRE(counts.ticks >= 1);
    /* The stop was for that loop alone. */
    MUST(prmi_serve_clients(1, &ex));
    REQUIRE(counts.ticks == 2);
}

SCENE_SERVED_BY(one_rank_can_stop_the_loop, serve_until_stopped)
{
    MUST(suite_Subject_mark(subject, 1, &ex));
    MUST(suite_Subject_quit(subject, &ex));
    MUST(prmi_flush(subject, &ex));
    usleep(30000);
    MUST(suite_Subject_tick(subject, 2, &ex));
}

static void serve_more_classes(SIDL_UNUSED suite_Subject subject)
{
    suite_Crowd crowd = suite_Crowd__create(&ex);
    THROWS("sidl.prmi.RankException", "100..200", prmi_publish(crowd, "crowd", &ex));
    THROWS("sidl.RuntimeException", "name", prmi_publish(subject, "../outside", &ex));
    THROWS("sidl.RuntimeException", scene_name, prmi_publish(subject, scene_name, &ex));
    THROWS("sidl.prmi.ThreadSupportException", "MPI_THREAD_MULTIPLE", prmi_serve_in_background(&ex));
    suite_Spelled spelled = suite_Spelled__create(&ex);
    MUST(prmi_publish(spelled, "spelled", &ex));
    MUST(prmi_serve_clients(3, &ex));
    release(spelled);
    release(crowd);
}

SCENE_SERVED_BY(solo_attributes_and_urls_are_checked, serve_more_classes)
{
    suite_Spelled spelled;
    MUST(spelled = suite_Spelled__connectNamed("spelled", &ex));
    struct sidl_int__array *a =
        sidl_int__array_createCol(2, (int32_t[]){4 * rank, 0}, (int32_t[]){4 * rank + 3, 7});
    memset(sidl_int__array_first(a), 0, 32 * sizeof(int32_t));
    REQUIRE(suite_Spelled_rows(spelled, a, &ex) == 4 * size);
    sidl_int__array_deleteRef(a);
    release(spelled);
    THROWS("sidl.RuntimeException", "suite.Subject", suite_Spelled__connectNamed(scene_name, &ex));

    struct sidl_string__array *urls = suite_Subject__getParallelURLs(subject, &ex);
    struct sidl_string__array *fewer =
        sidl_string__array_slice(urls, 1, (int32_t[]){callees - 1}, NULL, NULL, NULL);
    THROWS("sidl.prmi.RankException", "URLs", suite_Subject__connectParallel(fewer, &ex));
    suite_Subject again;
    char *one = sidl_string__array_get1(urls, callees - 1);
    MUST(again = suite_Subject__connectNamed(one, &ex));
    REQUIRE(suite_Subject_size(again, &ex) == callees &&
            suite_Subject_isSame(again, (sidl_BaseInterface)subject, &ex));
    release(again);

    /* One rank alone, through an ordinary proxy. */
    if (rank == 0) {
        MUST(again = suite_Subject__connect(one, &ex));
        REQUIRE(suite_Subject_rank(again, &ex) == callees - 1 && suite_Subject_size(again, &ex) == callees);
        release(again);
    }
    free(one);
    sidl_string__array_deleteRef(fewer);
    sidl_string__array_deleteRef(urls);
}

static void serve_in_the_background(SIDL_UNUSED suite_Subject subject)
{
    MUST(prmi_serve_in_background(&ex));
    /* It waits for the loop in the background to end. */
    MUST(prmi_serve_clients(1, &ex));
}

static void *call_from_a_thread(void *proxy)
{
    for (int32_t length = 1000; length < 1100; length++) {
        struct sidl_double__array *a = my_block(length);
        MUST(suite_Subject_negate(proxy, &a, &ex));
        require_multiple(a, -1);
        REQUIRE(suite_Subject_rank(proxy, &ex) == rank * callees / size);
    }
    return NULL;
}

SCENE_SERVED_BY(solo_threads_call_and_serve, serve_in_the_background)
{
    suite_Subject proxies[3];
    pthread_t threads[3];
    for (int i = 0; i < 3; i++)
        MUST(proxies[i] = suite_Subject_spawn(subject, &ex));
    for (int i = 0; i < 3; i++)
        pthread_create(&threads[i], NULL, call_from_a_thread, proxies[i]);
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < 3; i++)
        release(proxies[i]);
    REQUIRE(suite_Subject_steps(subject, &ex) == 300);
    MPI_Barrier(prmi_comm());
    MUST(suite_Subject_quit(subject, &ex));
    MUST(prmi_flush(subject, &ex));
}
