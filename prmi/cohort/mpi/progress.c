/* Makes MPI progress by testing a request that never completes, which moves all communicators' operations.
 *
 * MPI tells neither whether anything is under way nor whether a test has moved it. But a test that moves data
 * takes longer than one that finds none, so the processor time that the tests take sets their pace. */
#include "prmi/cohort/mpi/progress.h"

#include <math.h>
#include <mpi.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <time.h>

#include "sidl/runtime/io/loop.h"
#include "sidl_glue.h"

/* Open MPI looks at some of its work only in every eighth test. */
enum { TESTS_PER_BATCH = 8 };
enum { LINGERING_TESTS = 128, SLOW_TESTS_OF_WORK = 2 };

static const double SHORTEST_PAUSE_SECONDS = 20e-6;
static const double USUAL_PAUSE_SECONDS = 1e-3;
static const double LONGEST_PAUSE_SECONDS = 25e-3;
static const double LONGEST_VISIT_SECONDS = 500e-6; /* the loop stands still meanwhile */
static const double LINGERING_SECONDS = 15e-6;
static const double COLD_AFTER_SECONDS = 500e-6; /* the caches have forgotten MPI by then */
static const double COLD_WORK_SECONDS = 60e-6;
static const double WARM_WORK_SECONDS = 2e-6;
static const double SWITCH_SECONDS = 10e-6;
static const double SMALL_WORK_SECONDS = 150e-9;
static const double FADING = 1.25;

static struct {
    atomic_bool is_on;
    pthread_mutex_t mutex; /* guards what follows, and is held during the tests */
    MPI_Request request;
    bool is_for_any_thread;
    pthread_t thread;
    double visited;
    double pause;                 /* that the work seen of late calls for */
    double idle_batch, idle_test; /* the least that they have taken */
} progress = {.mutex = PTHREAD_MUTEX_INITIALIZER};

static int query_nothing(SIDL_UNUSED void *state, MPI_Status *status)
{
    MPI_Status_set_cancelled(status, 0);
    return MPI_Status_set_elements(status, MPI_BYTE, 0);
}

static int free_nothing(SIDL_UNUSED void *state)
{
    return MPI_SUCCESS;
}

static int cancel_nothing(SIDL_UNUSED void *state, SIDL_UNUSED int is_complete)
{
    return MPI_SUCCESS;
}

void prmi_progress_begin(void)
{
    int level = MPI_THREAD_SINGLE;
    pthread_mutex_lock(&progress.mutex);
    MPI_Query_thread(&level);
    progress.is_for_any_thread = level == MPI_THREAD_MULTIPLE;
    progress.thread = pthread_self();
    progress.pause = LONGEST_PAUSE_SECONDS;
    progress.idle_batch = INFINITY;
    progress.idle_test = INFINITY;
    if (!progress.is_on)
        progress.is_on = MPI_Grequest_start(query_nothing, free_nothing, cancel_nothing, NULL,
                                            &progress.request) == MPI_SUCCESS;
    pthread_mutex_unlock(&progress.mutex);
}

void prmi_progress_end(void)
{
    pthread_mutex_lock(&progress.mutex);
    if (atomic_exchange(&progress.is_on, false)) {
        MPI_Grequest_complete(progress.request);
        MPI_Wait(&progress.request, MPI_STATUS_IGNORE);
    }
    pthread_mutex_unlock(&progress.mutex);
}

void prmi_progress_disown(void)
{
    progress.is_on = false;
}

static double processor_seconds(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (double)used.tv_sec + 1e-9 * (double)used.tv_nsec;
}

static long preemptions(void)
{
    struct rusage usage;
    return getrusage(RUSAGE_THREAD, &usage) == 0 ? usage.ru_nivcsw : 0;
}

/* True if the tests seem to have moved something. An MPI that yields in them may be slow to come back, and
 * on a crowded core each of its switches to another thread takes processor time too. */
static bool test_batch(bool is_cold, double deadline)
{
    const long before = preemptions();
    const double start = processor_seconds();
    int tests = 0;
    for (int done; tests < TESTS_PER_BATCH && (tests == 0 || sidl_now() < deadline); tests++)
        MPI_Test(&progress.request, &done, MPI_STATUS_IGNORE);
    const double took = processor_seconds() - start;
    if (tests == TESTS_PER_BATCH)
        progress.idle_batch = fmin(progress.idle_batch, took);
    const double switching = SWITCH_SECONDS * (double)(preemptions() - before);
    return took > 3 * progress.idle_batch + switching + (is_cold ? COLD_WORK_SECONDS : WARM_WORK_SECONDS);
}

/* A peer that sends small messages one by one needs a moment for the next, and each shows only in the time of
 * a single test. That is too short for the processor's clock, so it counts only if no other thread ran. */
static bool linger(double deadline)
{
    const long before = preemptions();
    /* An MPI that yields when idle is quickest in a test that has found something, so a record must fade. */
    progress.idle_test *= FADING;
    const double slow = 2 * progress.idle_test + SMALL_WORK_SECONDS;
    int slow_tests = 0;
    double now = sidl_now();
    for (int tests = 0, done; tests < LINGERING_TESTS && now < deadline; tests++) {
        const double start = now;
        MPI_Test(&progress.request, &done, MPI_STATUS_IGNORE);
        now = sidl_now();
        progress.idle_test = fmin(progress.idle_test, now - start);
        slow_tests += now - start > slow;
    }
    return slow_tests >= SLOW_TESTS_OF_WORK && preemptions() == before;
}

/* The pause grows back slowly enough to bridge a peer's turn, and fast enough that a false alarm is cheap. */
static void visit(double now, bool may_linger)
{
    const double deadline = now + LONGEST_VISIT_SECONDS;
    bool has_moved = test_batch(now - progress.visited > COLD_AFTER_SECONDS, deadline);
    while (sidl_now() < deadline && test_batch(false, deadline))
        has_moved = true;
    while (may_linger && linger(fmin(deadline, sidl_now() + LINGERING_SECONDS)))
        has_moved = true;
    progress.pause = has_moved ? fmax(progress.pause / 4, SHORTEST_PAUSE_SECONDS)
                               : fmin(progress.pause * 1.5, LONGEST_PAUSE_SECONDS);
    progress.visited = sidl_now();
}

double prmi_progress_idle(double idle)
{
    if (!atomic_load_explicit(&progress.is_on, memory_order_relaxed))
        return INFINITY;
    if (pthread_mutex_trylock(&progress.mutex) != 0)
        return USUAL_PAUSE_SECONDS;
    double pause = INFINITY;
    if (progress.is_on && (progress.is_for_any_thread || pthread_equal(progress.thread, pthread_self()))) {
        const double usual = fmax(idle / 8, USUAL_PAUSE_SECONDS);
        const double now = sidl_now();
        if (now - progress.visited >= fmin(progress.pause, usual) / 2)
            visit(now, idle >= USUAL_PAUSE_SECONDS);
        pause = fmin(progress.pause, usual);
    }
    pthread_mutex_unlock(&progress.mutex);
    return pause;
}
