/* Keeps the check, its thread and its time. */
#include "sidl/runtime/io/check.h"

#include <math.h>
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
} own;
/* Whose turn it is to have a check; 0 until somebody has had one. */
static atomic_uint turns;

void sidl_check_set(void (*check)(void))
{
    own.function = check;
    own.due = sidl_now() + PERIOD_SECONDS;
    own.turn = atomic_fetch_add(&turns, 1) + 1;
}

double sidl_check_due(void)
{
    const unsigned turn = atomic_load_explicit(&turns, memory_order_relaxed);
    return turn && turn == own.turn && own.function && !own.is_running ? own.due : INFINITY;
}

void sidl_check_run(void)
{
    const double due = sidl_check_due();
    if (due == INFINITY || sidl_now() < due)
        return;
    const struct sidl_entry entry = sidl_library_suspend();
    own.is_running = true;
    own.function();
    own.is_running = false;
    sidl_library_resume(entry);
    own.due = sidl_now() + PERIOD_SECONDS;
}
