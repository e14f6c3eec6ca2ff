/* Scenes in which a rank stops or dies while a plan is made. failures.sh plays the other half. */
#include <signal.h>
#include <time.h>

#include "tests/prmi/layouts/holding.h"

static void write_process_id(void)
{
    char name[32];
    snprintf(name, sizeof name, "%s%d.pid", is_caller ? "caller" : "callee", rank);
    FILE *file = fopen(name, "we");
    REQUIRE(file && fprintf(file, "%d\n", getpid()) > 0 && fclose(file) == 0);
}

enum { RECORDS = 10 };

static struct sidl__array *make_ones(void)
{
    struct sidl__array *array = new_vector(RECORDS);
    for (int64_t i = 0; i < RECORDS; i++)
        *at(array, i) = 1;
    return array;
}

static void do_nothing(SIDL_UNUSED struct sidl__array *arrays[])
{
}

static void return_when_told(struct sidl__array *arrays[])
{
    announce("running");
    await_announcement("held");
    arrays[0] = make_ones();
    body = do_nothing;
    if (setting("SCENES_BEHIND", 0))
        await_announcement("returning");
}

static void serve_held_call(bool is_back)
{
    body = is_back ? return_when_told : do_nothing;
    if (setting("SCENES_BEHIND", 0)) {
        MUST(prmi_serve_method(model, "drain", 1, &ex));
        announce("leaving");
    }
    if (!setting("SCENES_LEAVES", 0))
        return;
    MUST(prmi_serve_calls(model, 1, &ex));
    announce("leaving");
    release(model);
    MUST(prmi_finalize(&ex));
    MPI_Finalize();
    exit(0);
}

/* Its planning begins once the last rank is stopped, and before the earlier call's method returns. */
static void send_next_call(void)
{
    struct call call = {.arrays = {make_ones()}};
    if (rank < size - 1)
        await_announcement("held");
    MUST(begin_call(&call, "log", ONEWAY));
    clear_call(&call);
    if (rank == size - 1)
        return;
    usleep(200000);
    announce("returning");
}

/* The script stops the last caller rank once that has "sent" its call, or the method is "running". Then it
 * says "held", and a planning begins that cannot end. The callers wait for their call once it says "go", and
 * print what they meet. */
static void hold_planning(bool is_back)
{
    struct call call = {0};
    write_process_id();
    meet();
    if (!is_caller) {
        serve_held_call(is_back);
        return;
    }
    if (!is_back && rank < size - 1)
        await_announcement("held");
    call.arrays[0] = is_back ? NULL : make_ones();
    MUST(begin_call(&call, is_back ? "drain" : "log", NONBLOCKING));
    if (setting("SCENES_BEHIND", 0))
        send_next_call();
    if (rank == size - 1)
        announce("sent");
    await_announcement("go");
    prmi_set_timeout(model, (double)setting("SCENES_SECONDS", 0));
    end_call(&call);
    if (ex)
        sidl_report_exception(ex);
    const struct range block = block_of((int64_t)RECORDS * callees, rank, size);
    REQUIRE(ex || !is_back || count_of(call.arrays[0]) == block.end - block.first);
    for (int64_t i = 0; i < count_of(call.arrays[0]); i++)
        require_element(call.arrays[0], i, 1, 0);
    if (!ex)
        puts("answered");
    const bool is_lost = ex != NULL;
    SIDL_CLEAR(ex);
    /* As a rank does that has had its answer before the loss, and the others not. */
    if (is_lost && rank == 0)
        set_part("a", new_part());
    clear_call(&call);
}

SCENE(solo_a_planning_is_held_there)
{
    hold_planning(false);
}

SCENE(solo_a_planning_is_held_back)
{
    hold_planning(true);
}

/* Rank 1 comes late to each, once the script has seen rank 0's stall line. */
SCENE(solo_a_rank_is_late_for_its_cohort)
{
    if (!is_caller)
        return;
    struct sidl_long__array *none = longs(0, NULL);
    struct sidl_double__array *values = sidl_double__array_create1d(0);
    sidl_prmi_Weights weights;
    if (rank == 1)
        await_announcement("weights");
    MUST(weights = sidl_prmi_Weights_fromLinks(none, none, values, &ex));
    if (rank == 1)
        await_announcement("part");
    set_part("a", new_part());
    release(weights);
    sidl_long__array_deleteRef(none);
    sidl_double__array_deleteRef(values);
}

static void die_soon(void)
{
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL};
    const struct itimerspec soon = {.it_value.tv_nsec = (long)random_between(&shared, 1, 300) * 1000000};
    REQUIRE(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0 && timer_settime(timer, 0, &soon, NULL) == 0);
}

/* Each call has new lists, so that nearly all the time goes into plans. The last rank of the side in
 * SCENES_VICTIM dies. */
SCENE(solo_a_rank_dies_among_large_plans)
{
    enum { LAYOUTS = 10 };
    struct holding holdings[LAYOUTS];
    for (uint64_t i = 0; i < LAYOUTS; i++) {
        holdings[i] = holding_of(&(struct side){{1, .lengths = {100000}}, is_caller, CELLS, .seed = i}, rank);
        set_bounds(holdings[i].part, &(struct grid){1, .lengths = {100000}});
    }
    MUST(prmi_set_part(model, "a", holdings->part, &ex));
    body = do_nothing;
    meet();
    if (rank == size - 1 && strcmp(getenv("SCENES_VICTIM"), is_caller ? "caller" : "callee") == 0)
        die_soon();
    for (size_t i = 0; is_caller && !ex; i++) {
        struct call call = {.arrays = {new_vector(holdings[i % LAYOUTS].count)}};
        prmi_set_part(model, "a", holdings[i % LAYOUTS].part, &ex);
        if (!ex)
            begin_call(&call, "turn1", SYNCHRONOUS);
        clear_call(&call);
    }
    RAISES("sidl.prmi.PeerLostException", "field.Model", (void)0);
    for (size_t i = 0; i < LAYOUTS; i++)
        clear_holding(&holdings[i]);
}
