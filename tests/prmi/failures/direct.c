/* Direct copies between real processes, in every way that the system may allow or forbid. */
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "tests/prmi/failures/depot.h"
#include "tests/support/random.h"
#include "tests/support/require.h"
#include "tests/support/runner.h"

enum { CALLS = 24, SIDE = 1024, BYTES = SIDE * SIDE * sizeof(int64_t) };
enum ban {
    BANS_NOTHING,
    BANS_CALLERS_KERNEL,
    BANS_CALLEES_KERNEL,
    BANS_KERNEL,
    BANS_MAPPINGS,
    BANS_ALL,
    BANS
};

static const struct deal WHOLE = {0, SIDE};
static sidl_BaseInterface ex;
static enum ban ban;
static atomic_bool is_sending;

static void obey_ban(enum ban own_kernel)
{
    if (ban == own_kernel || ban == BANS_KERNEL || ban == BANS_ALL)
        forbid_kernel_copies();
    if (ban >= BANS_MAPPINGS)
        REQUIRE(setrlimit(RLIMIT_AS, &(struct rlimit){RLIM_INFINITY / 2, RLIM_INFINITY}) == 0);
}

static void serve(void)
{
    obey_ban(BANS_CALLEES_KERNEL);
    depot_serve("depot", 1);
}

static bool run(int callers, int callees, void (*call)(void))
{
    forks_start(&yard->callees, callees, serve);
    forks_start(&yard->callers, callers, call);
    return forks_finish(&yard->callers) + forks_finish(&yard->callees) == 0;
}

static struct deal draw_deal(struct random *random)
{
    return (struct deal){(int32_t)random_below(random, 2),
                         random_one_in(random, 4) ? 1 : (int32_t)random_between(random, 2, 60)};
}

/* The array changes as soon as a nonblocking call has been sent. */
static void call_once(chaos_Depot depot, struct deal deal, matrix a, int64_t stamp, size_t way)
{
    const int ranks = yard->callers.size;
    sidl_rmi_Ticket ticket = NULL;
    matrix given = NULL;
    deal_fill(deal, ranks, a, way < 4 ? stamp : -1);
    is_sending = way == 1;
    if (way < 2)
        depot_take(depot, stamp, a, way == 1 ? &ticket : NULL, &ex);
    else if (way == 2)
        chaos_Depot_turn(depot, stamp, &a, &ex);
    else if (way == 3)
        ticket = chaos_Depot_turn_send(depot, stamp, a, &ex);
    else if (way == 4)
        prmi_receive_into(depot, "give.a", (struct sidl__array *)a, &ex);
    is_sending = false;
    must(ex);
    if (ticket)
        deal_fill(deal, ranks, a, -1);
    if (way == 1)
        chaos_Depot_take_recv(depot, ticket, &ex);
    else if (way == 3)
        chaos_Depot_turn_recv(depot, ticket, &a, &ex);
    else if (way >= 4)
        chaos_Depot_give(depot, stamp + 1, &given, &ex);
    must(ex);
    REQUIRE(way < 2 || deal_holds(deal, ranks, given ? given : a, stamp + 1));
    sidl_long__array_deleteRef(given);
    if (ticket)
        sidl_rmi_Ticket_deleteRef(ticket, &ex);
}

static void call_at_random(void)
{
    struct random random = {yard->seed};
    obey_ban(BANS_CALLERS_KERNEL);
    chaos_Depot depot = depot_connect("depot");
    const struct deal deal = draw_deal(&random);
    matrix a = deal_create(deal, yard->callers.size, (int)((random_next(&random) >> 8 * rank) % 3));
    deal_set(depot, deal);
    for (int64_t stamp = 0; stamp < CALLS; stamp++) {
        if (random_one_in(&random, 6)) {
            const struct deal theirs = draw_deal(&random);
            chaos_Depot_deal(depot, theirs.dim, theirs.block, &ex);
        }
        call_once(depot, deal, a, stamp, random_below(&random, 6));
    }
    sidl_long__array_deleteRef(a);
    chaos_Depot_deleteRef(depot, &ex);
    must(ex);
}

TEST_WITH_TIMEOUT(every_element_arrives_by_direct_copies_in_random_layouts_and_modes, 240)
{
    static const char *const chunks[] = {"4112", "16K", "100000"};
    struct random random = random_start();
    const long rounds = getenv("CHAOS_ROUNDS") ? strtol(getenv("CHAOS_ROUNDS"), NULL, 10) : 36;
    for (long round = 0; round < rounds; round++) {
        yard_open((int32_t)random_between(&random, 200, 1200), (int32_t)random_between(&random, 200, 300));
        yard->seed = random_next(&random);
        yard->keeps_every = (int)random_below(&random, 3) * 4;
        ban = random_one_in(&random, 2) ? BANS_NOTHING : (enum ban)random_below(&random, BANS);
        setenv("PRMI_CHUNK_BYTES", chunks[random_below(&random, 3)], 1);
        const bool is_sound =
            run((int)random_between(&random, 1, 3), (int)random_between(&random, 1, 3), call_at_random);
        if (!is_sound)
            printf("round %ld: ban %d, %d by %d\n", round, ban, yard->callers.size, yard->callees.size);
        CU_ASSERT_FATAL(is_sound);
    }
}

static int64_t shared_bytes(void)
{
    char line[256];
    int64_t kibibytes = 0;
    FILE *status = fopen("/proc/self/status", "r");
    while (fgets(line, sizeof line, status))
        if (strncmp(line, "RssShmem:", 9) == 0)
            kibibytes = strtol(line + 9, NULL, 10);
    fclose(status);
    return kibibytes << 10;
}

static int64_t *mapped_bytes;

/* The third call makes its array anew in shared memory, and the fourth can map it. */
static void take_six_times(void)
{
    obey_ban(BANS_CALLERS_KERNEL);
    chaos_Depot depot = depot_connect("depot");
    matrix a = deal_create(WHOLE, 1, 0);
    for (int64_t stamp = 0; stamp < 6; stamp++)
        call_once(depot, WHOLE, a, stamp, 0);
    *mapped_bytes = shared_bytes();
    sidl_long__array_deleteRef(a);
    chaos_Depot_deleteRef(depot, &ex);
}

static bool run_large(enum ban banned, int keeps_every)
{
    mapped_bytes = mapped_bytes ? mapped_bytes : forks_share(sizeof *mapped_bytes);
    yard_open(SIDE, SIDE);
    yard->keeps_every = keeps_every;
    ban = banned;
    return run(1, 1, take_six_times);
}

TEST(where_the_kernel_may_not_copy_a_giver_still_writes_into_its_takers_array)
{
    CU_ASSERT(run_large(BANS_KERNEL, 0));
    CU_ASSERT(*mapped_bytes > BYTES / 2);
    CU_ASSERT(yard->kernel_calls > 0 && yard->kernel_calls <= 2);
}

TEST(where_nothing_may_be_shared_the_ring_carries_it_all)
{
    CU_ASSERT(run_large(BANS_ALL, 0));
    CU_ASSERT(*mapped_bytes < BYTES / 2 && yard->read_bytes + yard->written_bytes == 0);
}

TEST(arrays_that_the_method_keeps_stay_private_and_are_filled_by_the_kernel)
{
    need_kernel_copies();
    CU_ASSERT(run_large(BANS_NOTHING, 1));
    CU_ASSERT(*mapped_bytes < BYTES / 2 && yard->read_bytes + yard->written_bytes > 3 * (int64_t)BYTES);
}

TEST(a_limit_on_files_leaves_arrays_private)
{
    CU_ASSERT_FATAL(setrlimit(RLIMIT_FSIZE, &(struct rlimit){BYTES - 1, BYTES - 1}) == 0);
    CU_ASSERT(run_large(BANS_NOTHING, 0));
    CU_ASSERT(*mapped_bytes < BYTES / 2);
}

TEST(arrays_that_fit_into_the_cache_take_the_ring)
{
    mapped_bytes = forks_share(sizeof *mapped_bytes);
    yard_open(SIDE, SIDE);
    unsetenv("PRMI_DIRECT_BYTES");
    CU_ASSERT(run(1, 1, take_six_times));
    CU_ASSERT(*mapped_bytes < BYTES / 2 && yard->kernel_calls == 0);
}

static bool read_slowly_on_rank_1(void)
{
    return rank == 0 || usleep(1000) == 0;
}

/* It writes nothing while a nonblocking call is being sent, which would finish the copy at once. */
static bool write_slowly(const struct iovec **targets, size_t count)
{
    static const struct iovec nowhere[256];
    *targets = is_sending && count < 256 ? nowhere : *targets;
    return usleep(1000) == 0;
}

/* Caller rank 1 has new bounds in each call, and rank 0 sends by the old plan. The planning passes through
 * callee rank 0, which has its elements while callee rank 1 is in mid-copy. */
static void call_with_new_bounds(void)
{
    const struct deal halves = {1, SIDE / 2};
    obey_ban(BANS_CALLERS_KERNEL);
    chaos_Depot depot = depot_connect("depot");
    deal_set(depot, halves);
    for (int32_t stamp = 0; stamp < 3; stamp++) {
        const int32_t first = rank * stamp;
        matrix a = sidl_long__array_createCol(2, (int32_t[]){0, first},
                                              (int32_t[]){4 * SIDE - 1, first + SIDE / 2 - 1});
        call_once(depot, halves, a, stamp, stamp % 2 != 0);
        sidl_long__array_deleteRef(a);
    }
    chaos_Depot_deleteRef(depot, &ex);
}

TEST(a_new_plan_in_mid_copy_loses_no_element)
{
    yard_open(4 * SIDE, SIDE);
    setenv("PRMI_CHUNK_BYTES", "32K", 1);
    ban = BANS_MAPPINGS;
    hooks = (struct hooks){read_slowly_on_rank_1, .before_write = write_slowly};
    CU_ASSERT(run(2, 2, call_with_new_bounds));
}

static int to_child[2];
static pid_t child;

/* The child looks at the fourth call's array once the parent has changed it, and has had two more calls. */
static void fork_with_array(matrix a, int64_t stamp)
{
    int status;
    if (stamp == 3) {
        REQUIRE(shared_bytes() > BYTES && pipe(to_child) == 0 && (child = fork()) >= 0);
        if (child == 0)
            _exit(read(to_child[0], &status, 1) != 1 || !deal_holds(WHOLE, 1, a, stamp));
        deal_fill(WHOLE, 1, a, -1);
    } else if (stamp == 5) {
        REQUIRE(write(to_child[1], "", 1) == 1 && waitpid(child, &status, 0) == child && status == 0);
    }
}

TEST(a_forked_child_has_its_own_copy_of_an_array_that_was_shared)
{
    hooks.on_taking = fork_with_array;
    CU_ASSERT(run_large(BANS_KERNEL, 0));
}

static void require_private(SIDL_UNUSED matrix a, SIDL_UNUSED int64_t stamp)
{
    REQUIRE(shared_bytes() < BYTES / 2);
}

TEST(a_process_with_a_limited_address_space_shares_no_array)
{
    hooks.on_taking = require_private;
    CU_ASSERT(run_large(BANS_MAPPINGS, 0));
}

static void require_one_shared(SIDL_UNUSED matrix a, SIDL_UNUSED int64_t stamp)
{
    REQUIRE(shared_bytes() < 2 * (int64_t)BYTES);
}

static int calls;

static void take_often(void)
{
    chaos_Depot depot = depot_connect("depot");
    matrix a = deal_create(WHOLE, 1, 0);
    for (int64_t stamp = 0; stamp < calls; stamp++) {
        call_once(depot, WHOLE, a, stamp, 0);
        require_one_shared(a, stamp);
    }
    sidl_long__array_deleteRef(a);
    chaos_Depot_deleteRef(depot, &ex);
}

TEST(a_method_that_keeps_every_third_array_has_only_the_first_made_anew)
{
    yard_open(SIDE, SIDE);
    yard->keeps_every = 3;
    hooks.on_taking = require_one_shared;
    calls = 12;
    CU_ASSERT(run(1, 1, take_often));
}

/* The second block is shared after four uses. */
static void fork_twice(SIDL_UNUSED matrix a, int64_t stamp)
{
    if ((stamp == 4 || stamp == 11) && (child = fork()) == 0)
        _exit(0);
    REQUIRE((stamp != 4 && stamp != 11) || waitpid(child, NULL, 0) == child);
}

TEST(a_giver_lets_go_of_arrays_that_a_fork_has_made_private)
{
    yard_open(SIDE, SIDE);
    hooks.on_taking = fork_twice;
    calls = 13;
    CU_ASSERT(run(1, 1, take_often));
}
