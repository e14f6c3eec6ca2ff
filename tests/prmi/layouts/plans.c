/* Scenes about plans: their sharing, their time and their limits. */
#include <dlfcn.h>
#include <unistd.h>

#include "prmi/planning/job.h"
#include "tests/prmi/layouts/regrid.h"

/* The elements of a scattered array lie on the ranks in turn, each rank's in an order that has no runs. */
static sidl_prmi_ParallelArrayPart scattered_part(int32_t each)
{
    struct sidl_long__array *indices = sidl_long__array_create1d(each);
    for (int32_t i = 0; i < each; i++)
        sidlArrayElem1(indices, i) = (int64_t)i * size + rank;
    random_shuffle(&(struct random){(uint64_t)rank}, sidl_long__array_first(indices), (size_t)each,
                   sizeof(int64_t));
    sidl_prmi_ParallelArrayPart part = new_part();
    PART(setPartToIndices, part, 0, indices);
    sidl_long__array_deleteRef(indices);
    return part;
}

static void copy_b(struct sidl__array *arrays[])
{
    sidl__array_addRef(arrays[2] = arrays[1]);
}

static void do_nothing(SIDL_UNUSED struct sidl__array *arrays[])
{
}

static void call_twice(const char *name, enum mode mode, int arrays, method_body *its_body)
{
    for (int time = 0; time < 2; time++) {
        struct call call = {0};
        for (int i = 0; i < arrays; i++)
            call.arrays[i] = new_vector(100);
        MUST(make_call(&call, name, mode, its_body));
        clear_call(&call);
    }
}

/* plans.sh reads its trace. Each caller rank has 100 elements. */
SCENE(solo_methods_and_arguments_have_the_same_layouts)
{
    if (is_caller)
        set_part("a", scattered_part(100));
    call_twice("put1", SYNCHRONOUS, 1, do_nothing);
    call_twice("put1", ONEWAY, 1, do_nothing);
    call_twice("put1_tl", NONBLOCKING, 2, do_nothing);
    call_twice("turn1", SYNCHRONOUS, 1, do_nothing);
    call_twice("alike1", SYNCHRONOUS, 2, copy_b);
}

enum { PINGS_IN_A_STEP = 30 };

/* While it is on, a step of planning on a thread lasts until this rank has run so many calls, however the
 * cores are shared out. One that held up the calls would never end. */
static struct {
    atomic_bool is_on;
    atomic_int steps;
    void (*work)(struct prmi_job *job);
} brake;

static void work_slowly(struct prmi_job *job)
{
    for (const int end = calls_run + PINGS_IN_A_STEP; calls_run < end;)
        usleep(1000);
    brake.steps++;
    brake.work(job);
}

/* Stands in for libsidl's. With addresses that are numbers, libprmi starts no threads but those of jobs. */
int sidl_thread_start(pthread_t *thread, void *(*run)(void *argument), void *argument)
{
    if (brake.is_on) {
        struct prmi_job *job = argument;
        brake.work = job->work;
        job->work = work_slowly;
    }
    return ((__typeof__(sidl_thread_start) *)dlsym(RTLD_NEXT, "sidl_thread_start"))(thread, run, argument);
}

SCENE(solo_calls_of_another_proxy_go_on_while_a_large_plan_is_made)
{
    enum { LENGTH = 2000000 };
    if (!is_caller) {
        set_part("log.a", scattered_part(LENGTH / size));
        body = do_nothing;
        meet();
        brake.is_on = true;
        MUST(prmi_serve_clients(1, &ex));
        brake.is_on = false;
        REQUIRE(brake.steps > 0);
        return;
    }
    struct call call = {.arrays = {new_vector(LENGTH)}};
    field_Model other;
    int pings = 0;
    meet();
    MUST(other = field_Model__connectNamed(scene_name, &ex));
    MUST(begin_call(&call, "log", NONBLOCKING));
    for (; !sidl_rmi_Ticket_test(call.ticket, &ex); pings++)
        MUST(field_Model_ping(other, &ex));
    MUST(end_call(&call));
    REQUIRE(pings >= PINGS_IN_A_STEP);
    release(other);
    clear_call(&call);
}

/* The script makes PRMI_MAX_ARRAY_BYTES 1M for the side that it names in SCENES_TIGHT. Each array fits that,
 * but not what the links take. */
SCENE(solo_links_that_have_no_room_fail_only_their_call)
{
    enum { LENGTH = 1000, LINKS = 400000 };
    const bool is_back = strcmp(getenv("SCENES_TIGHT"), "caller") == 0;
    const struct way way = ways[is_back];
    struct link *links = calloc(LINKS, sizeof *links);
    for (int64_t i = 0; i < LINKS; i++)
        links[i] = (struct link){i % LENGTH, i / LENGTH, 1};
    for (size_t count = LINKS; count >= LENGTH; count = count == LINKS ? LENGTH : 0) {
        const struct side side = {{1, .lengths = {LENGTH}}, is_caller, .kind = DEFAULT};
        struct holding own = holding_of(&side, rank);
        sidl_prmi_Weights weights = weights_of(links, count);
        set_shapes(weights, &side.grid, &side.grid);
        PART(setWeights, own.part, 0, 1, weights);
        MUST(prmi_set_part(model, "a", is_caller ? own.part : NULL, &ex));
        struct sidl__array *array = move(way, 1, gives(way) ? array_of(&own, NULL, 1) : NULL);
        RAISES(count == LINKS ? "sidl.RuntimeException" : NULL, "more than PRMI_MAX_ARRAY_BYTES", (void)0);
        REQUIRE(gives(way) || (array != NULL) == (count == LENGTH));
        for (int64_t i = 0; i < count_of(array); i++)
            require_element(array, i, 1, 0);
        sidl__array_deleteRef(array);
        release(weights);
        clear_holding(&own);
    }
    free(links);
}

static void give_one(struct sidl__array *arrays[])
{
    arrays[0] = new_vector(1);
}

/* The callers come later than a serve loop would wait for them on another transport. */
SCENE(solo_a_server_goes_into_mpi_before_its_results_are_asked_for)
{
    struct call call = {0};
    body = give_one;
    meet();
    if (is_caller) {
        MUST(begin_call(&call, "drain", NONBLOCKING));
        usleep(400000);
        MUST(end_call(&call));
        REQUIRE(count_of(call.arrays[0]) == 1);
    } else {
        MUST(prmi_serve_method(model, "drain", 1, &ex));
    }
    MPI_Barrier(MPI_COMM_WORLD);
    clear_call(&call);
}
