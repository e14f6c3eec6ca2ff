/* Keeps the check, its thread and its time. */
#include "sidl/runtime/io/check.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>

#include "sidl/runtime/io/interrupt.h"
#include "sidl/runtime/io/loop.h"

static const double PERIOD_SECONDS = 0.1;

/* A forked child has this of the thread that forked it, and a new thread has nothing. */
static _Thread_local struct {
    void (*function)(void);
    double due;
    unsigned turn;
    bool is_running;
} own __attribute__((tls_model("initial-exec")));
/* Only the thread that has had the latest turn calls its function. */
static atomic_uint turns;

void sidl_check_set(void (*check)(void))
{
    own.function = check;
    own.due = sidl_now() + PERIOD_SECONDS;
    own.turn = atomic_fetch_add(&turns, 1) + 1;
}

double sidl_check_due(void)
{
    const bool has_one = own.function && own.turn == atomic_load_explicit(&turns, memory_order_relaxed);
    return has_one && !own.is_running ? own.due : INFINITY;
}

bool sidl_check_is_due(void)
{
    const double due = sidl_check_due();
    return due < INFINITY && sidl_now() >= due;
}

void sidl_check_run(void)
{
    if (!sidl_check_is_due())
        return;
    const struct sidl_entry entry = sidl_library_suspend();
    own.is_running = true;
    own.function();
    own.is_running = false;
    sidl_library_resume(entry);
    own.due = sidl_now() + PERIOD_SECONDS;
}

bool sidl_check_is_running(void)
{
    return own.is_running;
}

/* A child that a check has forked may never return from it. */
static void leave_check_in_child(void)
{
    own.is_running = false;
}

__attribute__((constructor)) static void prepare_for_forks(void)
{
    pthread_atfork(NULL, NULL, leave_check_in_child);
}
