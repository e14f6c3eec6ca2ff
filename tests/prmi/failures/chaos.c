/* Real processes that are killed, stopped and interrupted; and a long run. CHAOS_ROUNDS sets the number of
 * rounds, and CHAOS_TRANSPORT what carries them. */
#include <dirent.h>
#include <fcntl.h>
#include <malloc.h>
#include <prmi.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>

#include "chaos_Ledger_Impl.h"
#include "tests/prmi/failures/forks.h"
#include "tests/support/random.h"
#include "tests/support/require.h"
#include "tests/support/runner.h"

#define SELF SIDL_UNUSED chaos_Ledger self

enum harm { KILL_CALLER, KILL_CALLEE, STOP_CALLER, STOP_CALLEE, NO_HARM };

static struct stage {
    struct cohort callers, callees, closer;
    uint64_t seed;
    enum harm harm;
    int32_t length;
    atomic_int connected;
    atomic_bool is_enough;
    _Atomic int64_t ran[FORKS_RANKS];
} * stage;

static sidl_BaseInterface ex;

static void enter(int64_t n, struct sidl_long__array *a, sidl_BaseInterface *_ex)
{
    sidl_prmi_ParallelArrayPart part = prmi_get_part("a", _ex);
    REQUIRE(n == ++stage->ran[rank]);
    for (int32_t i = 0; i < sidlLength(a, 0); i += 61)
        REQUIRE(sidlArrayElem1(a, sidlLower(a, 0) + i) ==
                n + sidl_prmi_ParallelArrayPart_getGlobalIndex(part, 0, i, _ex));
    sidl_prmi_ParallelArrayPart_deleteRef(part, _ex);
}

void impl_chaos_Ledger_post(SELF, int64_t n, struct sidl_long__array *a, sidl_BaseInterface *_ex)
{
    enter(n, a, _ex);
}

sidl_bool impl_chaos_Ledger_turn(SELF, int64_t n, struct sidl_long__array **a, sidl_BaseInterface *_ex)
{
    enter(n, *a, _ex);
    for (int32_t i = sidlLower(*a, 0); i <= sidlUpper(*a, 0); i++)
        sidlArrayElem1(*a, i)++;
    return stage->is_enough;
}

void impl_chaos_Ledger_idle(SELF, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    stage->ran[rank]++;
}

/* Also requires that all but the first three are closed on exec. */
static int count_descriptors(void)
{
    DIR *folder = opendir("/proc/self/fd");
    int count = 0;
    REQUIRE(folder);
    for (const struct dirent *entry; (entry = readdir(folder)); count++) {
        const int descriptor = (int)strtol(entry->d_name, NULL, 10);
        REQUIRE(descriptor <= STDERR_FILENO || fcntl(descriptor, F_GETFD) != 0);
    }
    closedir(folder);
    return count;
}

void impl_chaos_Ledger_weigh(SELF, int64_t *bytes, int32_t *descriptors, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    *bytes = (int64_t)(mallinfo2().uordblks + mallinfo2().hblkhd);
    *descriptors = count_descriptors();
}

void impl_chaos_Ledger_quit(SELF, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    prmi_stop();
}

static void expect_loss_if(bool is_harmed)
{
    if (!is_harmed || !SIDL_CATCH(ex, "sidl.prmi.PeerLostException"))
        must(ex);
    SIDL_CLEAR(ex);
}

static chaos_Ledger publish_ledger(void)
{
    chaos_Ledger ledger = chaos_Ledger__create(&ex);
    prmi_publish(ledger, "ledger", &ex);
    must(ex);
    stage->connected++;
    return ledger;
}

static void serve(void)
{
    chaos_Ledger ledger = publish_ledger();
    prmi_serve(&ex);
    expect_loss_if(stage->harm == KILL_CALLEE);
    chaos_Ledger_deleteRef(ledger, &ex);
}

static chaos_Ledger connect_to_ledger(void)
{
    chaos_Ledger ledger = chaos_Ledger__connectNamed("ledger", &ex);
    must(ex);
    return ledger;
}

static bool make_call(chaos_Ledger ledger, int64_t n, struct sidl_long__array *a, size_t mode)
{
    sidl_bool is_enough = FALSE;
    for (int32_t i = sidlLower(a, 0); i <= sidlUpper(a, 0); i++)
        sidlArrayElem1(a, i) = n + i;
    if (mode == 0) {
        is_enough = chaos_Ledger_turn(ledger, n, &a, &ex);
    } else if (mode == 1) {
        sidl_BaseInterface ignored;
        sidl_rmi_Ticket ticket = chaos_Ledger_turn_send(ledger, n, a, &ex);
        if (ex)
            return true;
        is_enough = chaos_Ledger_turn_recv(ledger, ticket, &a, &ex);
        sidl_rmi_Ticket_deleteRef(ticket, &ignored);
    } else {
        chaos_Ledger_post(ledger, n, a, &ex);
    }
    for (int32_t i = sidlLower(a, 0); !ex && mode < 2 && i <= sidlUpper(a, 0); i++)
        REQUIRE(sidlArrayElem1(a, i) == n + i + 1);
    return is_enough || ex;
}

static void call(void)
{
    const bool is_harmed = stage->harm == KILL_CALLER || stage->harm == KILL_CALLEE;
    const int32_t lower = stage->length * rank, upper = lower + stage->length - 1;
    struct sidl_long__array *a = sidl_long__array_createCol(1, &lower, &upper);
    struct random random = {stage->seed};
    chaos_Ledger ledger = connect_to_ledger();
    stage->connected++;
    for (int64_t n = 1; !make_call(ledger, n, a, random_below(&random, 4)); n++)
        continue;
    REQUIRE(!is_harmed || ex);
    expect_loss_if(is_harmed);
    chaos_Ledger_deleteRef(ledger, &ex);
    expect_loss_if(is_harmed);
    sidl_long__array_deleteRef(a);
}

static void close_shop(void)
{
    chaos_Ledger ledger = connect_to_ledger();
    chaos_Ledger_quit(ledger, &ex);
    must(ex);
    chaos_Ledger_deleteRef(ledger, &ex);
    must(ex);
}

static void start(int callers, int callees, void (*body)(void))
{
    forks_start(&stage->callees, callees, serve);
    forks_start(&stage->callers, callers, body);
    while (stage->connected < callers + callees)
        usleep(200);
}

static bool finish(void)
{
    int failed = forks_finish(&stage->callers);
    if (stage->harm != KILL_CALLEE) {
        forks_start(&stage->closer, 1, close_shop);
        failed += forks_finish(&stage->closer);
    }
    failed += forks_finish(&stage->callees);
    for (int i = 0; i < stage->callees.size && stage->harm != KILL_CALLEE; i++)
        failed += stage->ran[i] != stage->ran[0];
    return failed == 0;
}

static void do_harm(struct random *random)
{
    struct cohort *cohort =
        stage->harm == KILL_CALLER || stage->harm == STOP_CALLER ? &stage->callers : &stage->callees;
    for (int blow = 0; blow < (stage->harm >= STOP_CALLER ? 3 : 1); blow++) {
        const pid_t victim = cohort->pids[random_below(random, (size_t)cohort->size)];
        usleep((useconds_t)random_below(random, 4000));
        if (stage->harm < STOP_CALLER) {
            forks_kill(cohort, victim);
        } else {
            kill(victim, SIGSTOP);
            usleep((useconds_t)random_below(random, 8000));
            kill(victim, SIGCONT);
        }
    }
    stage->is_enough = stage->harm >= STOP_CALLER;
}

TEST_WITH_TIMEOUT(killed_and_stopped_ranks_leave_no_hang_no_wrong_value_and_no_half_run_call, 240)
{
    struct random random = random_start();
    const long rounds = getenv("CHAOS_ROUNDS") ? strtol(getenv("CHAOS_ROUNDS"), NULL, 10) : 60;
    const char *transport = getenv("CHAOS_TRANSPORT");
    stage = forks_share(sizeof *stage);
    for (long round = 0; round < rounds; round++) {
        *stage = (struct stage){.seed = random_next(&random),
                                .harm = (enum harm)random_below(&random, NO_HARM),
                                .length = 1 << random_between(&random, 0, 18)};
        setenv("PRMI_TRANSPORT", transport ? transport : round % 2 ? "tcp" : "shm", 1);
        setenv("PRMI_ENCRYPT", transport || round % 3 ? "auto" : "always", 1);
        setenv("PRMI_FAN_OUT", round % 4 < 2 ? "2" : "32", 1);
        setenv("PRMI_DIRECT_BYTES", round % 8 < 4 ? "16M" : "1", 1);
        setenv("PRMI_CHUNK_BYTES", round % 8 < 4 ? "256K" : "32K", 1);
        start((int)random_between(&random, 1, 4), (int)random_between(&random, 1, FORKS_RANKS), call);
        /* A carrier that is slow to start would always be harmed before its first call. */
        while (transport && round % 3 && stage->ran[0] == 0)
            usleep(200);
        do_harm(&random);
        const bool is_sound = finish();
        if (!is_sound)
            printf("round %ld: harm %d, %d by %d\n", round, stage->harm, stage->callers.size,
                   stage->callees.size);
        CU_ASSERT_FATAL(is_sound);
    }
}

static void serve_but_for_the_last(void)
{
    chaos_Ledger ledger = publish_ledger();
    while (rank == stage->callees.size - 1)
        pause();
    prmi_serve(&ex);
    REQUIRE(ex);
    expect_loss_if(true);
    chaos_Ledger_deleteRef(ledger, &ex);
}

TEST(a_rank_that_is_killed_before_its_loop_ends_the_loops_of_the_others)
{
    stage = forks_share(sizeof *stage);
    forks_start(&stage->callees, 3, serve_but_for_the_last);
    while (stage->connected < 3)
        usleep(200);
    forks_kill(&stage->callees, stage->callees.pids[2]);
    CU_ASSERT_EQUAL(forks_finish(&stage->callees), 0);
}

static void count_signal(SIDL_UNUSED int number)
{
    if (stage->ran[0] >= 300)
        stage->is_enough = true;
}

static void call_under_signals(void)
{
    struct sigaction before[NSIG] = {0}, after;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = count_signal}, NULL);
    for (int number = 1; number < SIGRTMIN; number++)
        sigaction(number, NULL, &before[number]);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    call();
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    for (int number = 1; number < SIGRTMIN; number++)
        REQUIRE(sigaction(number, NULL, &after) != 0 || after.sa_handler == before[number].sa_handler);
    count_descriptors();
}

TEST(the_programs_signals_do_no_harm_and_it_gets_no_handler)
{
    stage = forks_share(sizeof *stage);
    for (int way = 0; way < 3; way++) {
        *stage = (struct stage){.harm = NO_HARM, .length = 30000};
        setenv("PRMI_TRANSPORT", way > 0 ? "tcp" : "shm", 1);
        setenv("PRMI_ENCRYPT", way == 2 ? "always" : "auto", 1);
        start(2, 2, call_under_signals);
        CU_ASSERT(finish());
    }
}

enum { VISITS = 200, WARM_VISITS = 20, CALLS_A_VISIT = 5000, HEAP_SLACK = 256 << 10 };

/* A proxy of its own, so that what the server keeps for a stream does not count. */
static void weigh(int64_t *bytes, int32_t *descriptors)
{
    chaos_Ledger ledger = connect_to_ledger();
    chaos_Ledger_weigh(ledger, bytes, descriptors, &ex);
    must(ex);
    chaos_Ledger_deleteRef(ledger, &ex);
}

static void come_and_go(void)
{
    int64_t warm_bytes = 0, bytes = INT64_MAX;
    int32_t warm_descriptors = 0, descriptors = INT32_MAX;
    stage->connected++;
    for (int visit = 1; visit <= VISITS; visit++) {
        chaos_Ledger ledger = connect_to_ledger();
        for (int i = 0; i < CALLS_A_VISIT && !ex; i++)
            chaos_Ledger_idle(ledger, &ex);
        must(ex);
        chaos_Ledger_deleteRef(ledger, &ex);
        must(ex);
        if (visit == WARM_VISITS)
            weigh(&warm_bytes, &warm_descriptors);
    }
    /* The server may not yet have let go of the last visit. */
    for (int tries = 0; descriptors > warm_descriptors || bytes > warm_bytes + HEAP_SLACK; tries++) {
        REQUIRE(tries < 100);
        weigh(&bytes, &descriptors);
    }
}

TEST(a_million_calls_of_changing_clients_leave_nothing_behind)
{
    stage = forks_share(sizeof *stage);
    stage->harm = NO_HARM;
    start(1, 2, come_and_go);
    CU_ASSERT(finish());
    CU_ASSERT_EQUAL(stage->ran[1], VISITS * CALLS_A_VISIT);
}
