/* Scenes of calls that fail while nobody waits for them. */
#include <signal.h>

#include "tests/prmi/collective/scene.h"

static void require_note(const char *text)
{
    sidl_BaseInterface ignored;
    char *note = ex ? sidl_BaseException_getNote((sidl_BaseException)ex, &ignored) : NULL;
    if (note && !strstr(note, text))
        sidl_report_exception(ex);
    REQUIRE(note && strstr(note, text));
    free(note);
}

SCENE(a_flush_tells_how_many_calls_failed_and_which)
{
    for (int call = 1; call <= 5; call++)
        MUST(suite_Subject_failOneway(subject, call % 2, &ex));
    prmi_flush(subject, &ex);
    require_note("3 calls");
    require_note("call 3");
    require_note("call 5");
    THROWS("suite.Oops", "rank 0 objects", (void)0);
    MUST(prmi_flush(subject, &ex));
}

SCENE(a_dropped_tickets_failure_is_for_the_flush)
{
    struct sidl_double__array *flat = sidl_double__array_create2dCol(1, 1), *a = my_block(10);
    for (int is_over = 0; is_over < 2; is_over++) {
        sidl_rmi_Ticket ticket;
        MUST(ticket = suite_Subject_negate_send(subject, rank == size - 1 ? flat : a, &ex));
        if (is_over)
            MUST(sidl_rmi_Ticket_block(ticket, &ex));
        release(ticket);
        THROWS("sidl.prmi.LayoutException", "negate", prmi_flush(subject, &ex));
    }
    sidl_double__array_deleteRef(flat);
    sidl_double__array_deleteRef(a);
}

SCENE(one_ranks_bad_oneway_argument_is_raised_on_all_at_the_flush)
{
    struct sidl_double__array *flat = sidl_double__array_create2dCol(1, 1), *a = my_block(10);
    for (int call = 0; call < 10; call++) {
        MUST(suite_Subject_countOneway(subject, call == 4 && rank == size - 1 ? flat : a, &ex));
        MPI_Barrier(prmi_comm());
    }
    THROWS("sidl.prmi.LayoutException", "dimensions", prmi_flush(subject, &ex));
    REQUIRE(suite_Subject_steps(subject, &ex) == 9);
    sidl_double__array_deleteRef(flat);
    sidl_double__array_deleteRef(a);
}

SCENE(a_release_collects_failures)
{
    suite_Subject child;
    MUST(child = suite_Subject_spawn(subject, &ex));
    MUST(suite_Subject_failOneway(child, 1, &ex));
    THROWS("suite.Oops", "objects", suite_Subject_deleteRef(child, &ex));
}

SCENE(oneway_calls_that_only_some_ranks_make_are_not_lost_in_silence)
{
    suite_Subject child;
    MUST(child = suite_Subject_spawn(subject, &ex));
    for (int call = 0; call < (rank == 0 ? 2 : 1); call++)
        MUST(suite_Subject_mark(child, call, &ex));
    if (rank == 0 && size > 1)
        THROWS("sidl.prmi.MismatchException", "mark", suite_Subject_deleteRef(child, &ex));
    else
        release(child);
}

/* The ranks keep in step with a barrier of their own, which those that had not raised would never leave. */
SCENE(solo_all_ranks_raise_a_lost_server_at_the_same_call)
{
    int64_t calls = 0;
    sidl_rmi_Ticket ticket = suite_Subject_pause_send(subject, callees - 1, -SIGKILL, &ex);
    for (; !ex; calls++) {
        MPI_Barrier(prmi_comm());
        usleep(rank == calls % size ? 2000 : 0);
        suite_Subject_mark(subject, calls, &ex);
    }
    THROWS("sidl.prmi.PeerLostException", "callee", (void)0);
    require_equal_everywhere(calls);
    REQUIRE(calls <= setting("PRMI_WINDOW_CALLS", 0) + 1);
    release(ticket);
}
