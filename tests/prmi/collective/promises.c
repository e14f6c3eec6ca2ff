/* Scenes of order, equal results, exceptions and mismatches. */
#include "tests/prmi/collective/scene.h"

enum { TICKETS = 8 };

SCENE(calls_of_all_modes_run_in_the_order_made)
{
    struct random random = {(uint64_t)setting("TEST_SEED", 1)};
    struct sidl_long__array *a =
        sidl_long__array_createCol(1, (int32_t[]){5 * rank}, (int32_t[]){5 * rank + 4});
    sidl_rmi_Ticket tickets[TICKETS] = {0};
    int64_t sent[TICKETS] = {0}, result;
    const int64_t calls = setting("SUITE_CALLS", 300);
    for (int64_t n = 1; n <= calls + TICKETS; n++) {
        const size_t mode = n > calls ? 0 : random_below(&random, 8), slot = (size_t)n % TICKETS;
        if (tickets[slot]) {
            MUST(result = suite_Subject_stepLater_recv(subject, tickets[slot], &ex));
            REQUIRE(result == sent[slot] + callees - 1);
            release(tickets[slot]);
            tickets[slot] = NULL;
        }
        for (int32_t i = 5 * rank; i < 5 * rank + 5; i++)
            sidlArrayElem1(a, i) = 1000 * n + i;
        if (mode == 0)
            MUST(suite_Subject_step(subject, n, a, &ex));
        else if (mode <= 2)
            MUST(tickets[slot] = suite_Subject_stepLater_send(subject, sent[slot] = n, a, &ex));
        else
            MUST(suite_Subject_stepOneway(subject, n, a, &ex));
        memset(sidl_long__array_first(a), 0xff, 5 * sizeof(int64_t));
        /* An independent call of one rank comes after the earlier calls, and shifts no numbers. */
        if (n % 50 == rank) {
            MUST(result = suite_Subject_steps(subject, &ex));
            REQUIRE(result == n);
        }
    }
    sidl_long__array_deleteRef(a);
}

SCENE(an_independent_call_goes_to_the_home_rank)
{
    REQUIRE(suite_Subject_rank(subject, &ex) == rank * callees / size);
    REQUIRE(suite_Subject_size(subject, &ex) == callees);
    REQUIRE(suite_Subject__isRemote(subject, &ex) && suite_Subject_isType(subject, "suite.Subject", &ex));
    REQUIRE(!suite_Subject_isType(subject, "suite.Crowd", &ex) &&
            suite_Subject_isSame(subject, (sidl_BaseInterface)subject, &ex));
}

SCENE(reduce_first_gives_the_value_of_callee_rank_0)
{
    struct suite_Point__data point = {7, "label", sidl_double__array_create1dInit(2, (double[]){1.5, 2.5})};
    struct sidl_int__array *list = sidl_int__array_create1dInit(2, (int32_t[]){1, 2});
    char *text = strdup("text"), *result;
    enum suite_Colour__enum colour;
    int32_t its_rank;
    MUST(result = suite_Subject_mingle(subject, &point, &text, &colour, &list, &its_rank, &ex));
    REQUIRE(strcmp(result, "text") == 0 && strcmp(text, "label") == 0 && colour == suite_Colour_blue &&
            its_rank == 0);
    REQUIRE(sidl_int__array_get1(list, 0) == 100 && sidl_int__array_get1(list, 1) == 2);
    free(result);
    free(text);
    sidl_int__array_deleteRef(list);
    sidl_double__array_deleteRef(point.place);
}

SCENE(reductions_are_equal_bit_for_bit)
{
    double expected = 0;
    int64_t factorial = 1;
    for (int callee = 0; callee < callees; callee++) {
        expected += 1.0 / (callee + 3);
        factorial *= callee + 2;
    }
    for (int round = 0; round < 10; round++) {
        double sum;
        int64_t product;
        int32_t least;
        sidl_bool all;
        struct sidl_float__array *most;
        struct sidl_bool__array *any;
        MUST(suite_Subject_fold(subject, &sum, &product, &least, &most, &all, &any, &ex));
        REQUIRE(sum == expected && product == factorial && least == 11 - callees && all == (callees == 1));
        REQUIRE(sidl_float__array_get1(most, 0) == (float)(callees - 1) &&
                sidl_float__array_get1(most, 1) == 0);
        REQUIRE(sidl_bool__array_get1(any, 0) && !sidl_bool__array_get1(any, 1));
        sidl_float__array_deleteRef(most);
        sidl_bool__array_deleteRef(any);
    }
}

SCENE(every_caller_gets_the_lowest_exception_and_all_causes)
{
    const int lowest = callees / 2;
    suite_Subject_fail(subject, ~0U << lowest & INT32_MAX, &ex);
    REQUIRE(prmi_cause_count(ex) == callees - lowest);
    for (int i = 0, its_rank; i < callees - lowest; i++)
        REQUIRE(SIDL_CATCH(prmi_cause(ex, i, &its_rank), "suite.Oops") && its_rank == lowest + i);
    char note[32];
    snprintf(note, sizeof note, "rank %d objects", lowest);
    THROWS("suite.Oops", note, (void)0);
    MUST(suite_Subject_fail(subject, 0, &ex));
}

SCENE(a_flush_raises_what_oneway_calls_threw)
{
    MUST(suite_Subject_failOneway(subject, 1 << (callees - 1), &ex));
    MUST(suite_Subject_mark(subject, 1, &ex));
    THROWS("suite.Oops", "objects", prmi_flush(subject, &ex));
    MUST(prmi_flush(subject, &ex));
    REQUIRE(suite_Subject_tick(subject, 2, &ex) == 2);
}

SCENE(ranks_that_disagree_all_get_a_mismatch)
{
    if (size == 1)
        return;
    const bool is_odd_one = rank == size - 1;
    struct sidl_double__array *a = my_block(50000);
    MUST(suite_Subject_count(subject, a, &ex));
    THROWS("sidl.prmi.MismatchException", "stamp", suite_Subject_tick(subject, is_odd_one, &ex));
    THROWS("sidl.prmi.MismatchException", "count",
           is_odd_one ? suite_Subject_tick(subject, 0, &ex) : suite_Subject_count(subject, a, &ex));
    MUST(suite_Subject_mark(subject, is_odd_one, &ex));
    THROWS("sidl.prmi.MismatchException", "rank", prmi_flush(subject, &ex));
    REQUIRE(suite_Subject_tick(subject, 0, &ex) == 1 && suite_Subject_steps(subject, &ex) == 1);
    sidl_double__array_deleteRef(a);
}

SCENE(a_check_that_fails_on_one_rank_raises_on_all)
{
    struct sidl_double__array *a = my_block(20), *flat = sidl_double__array_create2dCol(2, 2);
    THROWS("sidl.prmi.LayoutException", "dimensions",
           suite_Subject_count(subject, rank == size - 1 ? flat : a, &ex));
    REQUIRE(suite_Subject_count(subject, a, &ex) == 20 && suite_Subject_steps(subject, &ex) == 1);
    sidl_double__array_deleteRef(a);
    sidl_double__array_deleteRef(flat);
}

SCENE(relaxed_calls_keep_their_order_and_throw_by_the_flush)
{
    for (int64_t n = 1; n <= 50; n++)
        MUST(suite_Subject_tickAlone(subject, n, &ex));
    suite_Subject_tickAlone(subject, -1, &ex);
    sidl_BaseInterface early = ex;
    prmi_flush(subject, &ex);
    REQUIRE(SIDL_CATCH(early, "suite.Oops") || SIDL_CATCH(ex, "suite.Oops"));
    SIDL_CLEAR(early);
    SIDL_CLEAR(ex);
    REQUIRE(suite_Subject_steps(subject, &ex) == 50);
}

SCENE(derivatives_cross_with_their_values)
{
    struct sidl_double__array *x = my_block(10), *x_tl = my_block(10);
    double norm, norm_tl;
    MUST(norm = suite_Subject_norm_tl(subject, x, x_tl, &norm_tl, &ex));
    REQUIRE(norm == 285 && norm_tl == 570);
    sidl_rmi_Ticket ticket = suite_Subject_norm_tl_send(subject, x, x_tl, &ex);
    MUST(norm = suite_Subject_norm_tl_recv(subject, ticket, &norm_tl, &ex));
    REQUIRE(norm == 285 && norm_tl == 570);
    release(ticket);
    MUST(suite_Subject_square_tl(subject, &x, &x_tl, &ex));
    for (int32_t i = sidlLower(x, 0); i <= sidlUpper(x, 0); i++)
        REQUIRE(sidlArrayElem1(x, i) == i * i && sidlArrayElem1(x_tl, i) == 2 * i * i);
    sidl_double__array_deleteRef(x);
    sidl_double__array_deleteRef(x_tl);
}

SCENE(derivatives_of_combined_elements_add_up)
{
    sidl_prmi_ParallelArrayPart part = sidl_prmi_ParallelArrayPart__create(&ex);
    sidl_prmi_ParallelArrayPart_setPart(part, 0, 0, 1, 1, &ex);
    sidl_prmi_ParallelArrayPart_setCombine(part, sidl_prmi_Combine_sum, &ex);
    MUST(prmi_set_part(subject, "x", part, &ex));
    struct sidl_double__array *x = sidl_double__array_create1dInit(2, (double[]){1, 2}),
                              *x_tl = sidl_double__array_create1dInit(2, (double[]){3, 0});
    double norm, norm_tl;
    MUST(norm = suite_Subject_norm_tl(subject, x, x_tl, &norm_tl, &ex));
    REQUIRE(norm == 5.0 * size * size && norm_tl == 6.0 * size * size);
    sidl_double__array_deleteRef(x);
    sidl_double__array_deleteRef(x_tl);
    release(part);
}

SCENE(solo_a_protocol_that_is_not_asynchronous_refuses_two_modes)
{
    struct sidl_double__array *a = my_block(100);
    THROWS("sidl.prmi.ThreadSupportException", "oneway", suite_Subject_mark(subject, 1, &ex));
    THROWS("sidl.prmi.ThreadSupportException", "nonblocking", suite_Subject_pause_send(subject, 0, 0, &ex));
    REQUIRE(suite_Subject_count(subject, a, &ex) == 100);
    sidl_double__array_deleteRef(a);
}

SCENE(solo_a_stream_from_each_of_several_clients)
{
    enum { CALLS = 1000 };
    suite_Subject own = suite_Subject__create(&ex);
    for (int64_t n = 0; n < CALLS; n++) {
        MUST(suite_Subject_mark(subject, setting("SUITE_STAMP", 0) * CALLS + n, &ex));
        if (n % 100 == 0)
            MUST(suite_Subject_relay(subject, own, 1, &ex));
    }
    REQUIRE(suite_Subject_tick(subject, 0, &ex) > CALLS);
    release(own);
}

SCENE(solo_a_flood_does_not_starve_another_client)
{
    if (setting("SUITE_FLOODS", 0)) {
        for (int n = 0; !is_announced("served"); n++) {
            MUST(suite_Subject_mark(subject, 0, &ex));
            if (n == 2000)
                announce("flooding");
        }
        return;
    }
    await_announcement("flooding");
    for (int n = 0; n < 20; n++)
        MUST(suite_Subject_tick(subject, 1, &ex));
    announce("served");
}

static void serve_late(suite_Subject subject)
{
    await_announcement("sent");
    MUST(prmi_serve_calls(subject, 1, &ex));
    announce("ran");
    MUST(prmi_serve_clients(1, &ex));
}

/* The plan is made while the callee is in no serve loop, and the pieces move while the caller is outside the
 * library. */
SCENE_SERVED_BY(solo_the_helper_thread_plans_and_moves_data, serve_late)
{
    struct sidl_double__array *a = my_block(6 << 20);
    MUST(suite_Subject_countOneway(subject, a, &ex));
    sidl_double__array_deleteRef(a);
    MPI_Barrier(prmi_comm());
    announce("sent");
    await_announcement("ran");
}

SCENE(a_result_is_as_it_was_when_the_method_returned)
{
    sidl_rmi_Ticket tickets[3];
    for (int i = 0; i < 3; i++)
        MUST(tickets[i] = suite_Subject_state_send(subject, &ex));
    for (int i = 3; i-- > 0;) {
        struct sidl_double__array *a;
        MUST(suite_Subject_state_recv(subject, tickets[i], &a, &ex));
        REQUIRE(sidlLength(a, 0) == 1 << 20);
        require_multiple(a, i + 1);
        release(tickets[i]);
    }
}

SCENE(arrays_of_unequal_lengths_cannot_be_reduced)
{
    if (callees > 1)
        THROWS("sidl.RuntimeException", "rank", suite_Subject_ragged(subject, &ex));
    REQUIRE(suite_Subject_size(subject, &ex) == callees);
}

SCENE(a_twin_can_be_oneway)
{
    struct sidl_double__array *x = my_block(50);
    MUST(suite_Subject_drift_tl(subject, x, x, &ex));
    REQUIRE(suite_Subject_tick(subject, 0, &ex) == 2);
    sidl_double__array_deleteRef(x);
}
