/* A burst of turns, in which the helper thread naps for longer, holds up nothing else. */
#include <math.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

#include "sidl/runtime/io/loop.h"
#include "tests/support/runner.h"

static const double BURST_SECONDS = 0.1;

static unsigned ticks;
static atomic_bool has_run;

static double count_tick(double idle)
{
    ticks += idle == 0;
    return INFINITY;
}

static bool work_always(struct sidl_poller *poller)
{
    return poller != NULL;
}

static bool hold_never(void *context)
{
    return context != NULL;
}

static void note_run(struct sidl_task *task)
{
    has_run = task != NULL;
}

/* Other programs may have the core for most of the time. */
static double processor_seconds(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (double)used.tv_sec + 1e-9 * (double)used.tv_nsec;
}

TEST(periodic_work_goes_on_in_a_burst_and_the_helper_takes_over_after_it)
{
    struct sidl_poller poller = {.poll = work_always};
    static struct sidl_task task = {.run = note_run};
    sidl_loop_on_idle(count_tick);
    sidl_loop_lock();
    sidl_poller_start(&poller);
    test_keep_descriptors();
    for (const double end = processor_seconds() + BURST_SECONDS; processor_seconds() < end;)
        sidl_loop_wait(hold_never, NULL, BURST_SECONDS / 10);
    sidl_poller_stop(&poller);
    sidl_task_defer(&task);
    sidl_loop_unlock();
    sidl_loop_on_idle(NULL);
    CU_ASSERT(ticks >= BURST_SECONDS / 2e-3);
    for (int naps = 0; !has_run && naps < 5000; naps++)
        usleep(1000);
    CU_ASSERT(has_run);
}
