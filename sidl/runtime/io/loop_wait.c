/* How users' threads wait in the loop: they spin, yield, then sleep. */
#include "sidl/runtime/io/loop_state.h"

#include <math.h>
#include <sched.h>
#include <utlist.h>

#include "sidl/runtime/io/check.h"
#include "sidl/runtime/io/loop_cores.h"

enum {
    SPINS_PER_TURN = 16, /* a message is seen sooner if little is done between two polls */
    SPINS_PER_SYSTEM_CALL = 32,
    BUSY_TURNS_PER_CLOCK = 8
};

static const double YIELDING_SECONDS = 200e-6;
static const double SHORTEST_NAP_SECONDS = 20e-6;
static const double LONGEST_NAP_SECONDS = 10e-3;

static struct loop_cores cores;

static double (*_Atomic idle_work)(double idle);

struct loop_sleeper {
    bool (*done)(void *context);
    void *context;
    atomic_uint woken;
    struct loop_sleeper *prev, *next;
};

/* One wait. Its times are 0 until the clock is first read. */
struct wait {
    struct loop_sleeper sleeper;
    double seconds, deadline, idle_since;
    unsigned busy_turns;
    bool is_idle;        /* its last turn had no work */
    unsigned spins_left; /* before it yields */
};

static void wake(struct loop_sleeper *sleeper)
{
    if (atomic_exchange(&sleeper->woken, 1))
        return;
    if (sleeper == sidl_loop.watcher)
        sidl_wakeup_send(sidl_loop.watcher_wakeup);
    else
        sidl_futex_wake(&sleeper->woken);
}

static void wake_finished_sleepers(void)
{
    struct loop_sleeper *sleeper;
    DL_FOREACH (sidl_loop.sleepers, sleeper)
        if (!sleeper->woken && sleeper->done(sleeper->context))
            wake(sleeper);
}

void sidl_loop_notify(void)
{
    struct loop_sleeper *sleeper;
    DL_FOREACH (sidl_loop.sleepers, sleeper)
        wake(sleeper);
}

void sidl_loop_wake(void)
{
    const int wakeup = sidl_loop.watcher_wakeup;
    if (wakeup >= 0)
        sidl_wakeup_send(wakeup);
}

void sidl_loop_on_idle(double (*work)(double idle))
{
    idle_work = work;
}

double sidl_loop_idle(double idle)
{
    double (*const work)(double) = idle_work;
    return work ? work(idle) : INFINITY;
}

/* Somebody else must drive from now on: a sleeper, or in time the helper thread. */
static void leave(void)
{
    if (--sidl_loop.drivers > 0)
        return;
    if (sidl_loop.sleepers) {
        if (!sidl_loop.watcher)
            wake(sidl_loop.sleepers);
    } else if (atomic_load_explicit(&sidl_loop.helper_state, memory_order_relaxed) == LOOP_HELPER_PARKED) {
        sidl_loop_recall_helper();
    }
}

static void run_caller_task(void)
{
    struct sidl_task *task = sidl_loop.caller_tasks;
    sidl_task_cancel(task);
    leave();
    task->run(task);
    sidl_loop.drivers++;
    sidl_loop_step(true, false, 0);
}

static void run_check(void)
{
    leave();
    sidl_loop_unlock();
    sidl_check_run();
    sidl_loop_lock();
    sidl_loop.drivers++;
}

/* A thread that always finds work, or only polls, never gets as far as a sleep. True if a tick has passed. */
__attribute__((noinline)) static bool do_periodic_work(void)
{
    const double now = sidl_now();
    const bool is_due = atomic_exchange_explicit(&sidl_loop.look_due, false, memory_order_relaxed) ||
                        now >= sidl_loop.tick_due;
    if (sidl_loop.helper_state == LOOP_HELPER_PARKED)
        sidl_loop_recall_helper();
    if (!is_due)
        return false;
    sidl_loop.tick_due = now + LOOP_TICK_SECONDS;
    if (sidl_check_is_due())
        run_check();
    if (idle_work) {
        sidl_loop_unlock();
        sidl_loop_idle(0);
        sidl_loop_lock();
    }
    return true;
}

/* True if the next turn should look at the descriptors and timers. A thread whose turns are far apart hears
 * of a tick from the helper thread. */
static bool is_time_to_look(void)
{
    if (!atomic_load_explicit(&sidl_loop.look_due, memory_order_relaxed) &&
        atomic_load_explicit(&sidl_loop.user_turns, memory_order_relaxed) % LOOP_TURNS_PER_CLOCK != 0)
        return false;
    return do_periodic_work() || sidl_loop.eager_watches > 0;
}

static inline bool take_turn(bool look, unsigned retries)
{
    const unsigned turns = atomic_load_explicit(&sidl_loop.user_turns, memory_order_relaxed) + 1;
    atomic_store_explicit(&sidl_loop.user_turns, turns, memory_order_relaxed);
    const bool worked = sidl_loop_step(true, look, retries);
    if (sidl_loop.caller_tasks)
        run_caller_task();
    if (sidl_loop.sleepers)
        wake_finished_sleepers();
    return worked;
}

void sidl_loop_turn(void)
{
    unsigned caller_tasks = 0;
    const struct sidl_task *task;
    DL_COUNT(sidl_loop.caller_tasks, task, caller_tasks);
    sidl_loop.drivers++;
    is_time_to_look();
    take_turn(true, 0);
    for (; caller_tasks > 1 && sidl_loop.caller_tasks; caller_tasks--)
        take_turn(false, 0);
    leave();
}

static void yield(double now)
{
    sidl_loop_unlock();
    sched_yield();
    const double end = sidl_now();
    sidl_loop_lock();
    cores_note_yield(&cores, now, end);
}

static void sleep_for(struct loop_sleeper *sleeper, double seconds, double idle)
{
    const bool watcher = sidl_loop.drivers == 1 && !sidl_loop.watcher;
    if (sidl_loop.caller_tasks || (watcher && !sidl_loop_arm(&seconds)))
        return;
    const int wakeup = sidl_loop.watcher_wakeup;
    const int epoll = sidl_loop.epoll;
    if (watcher)
        sidl_loop.watcher = sleeper;
    sleeper->woken = 0;
    DL_APPEND(sidl_loop.sleepers, sleeper);
    sidl_loop.drivers--;
    sidl_loop_unlock();
    seconds = fmin(seconds, sidl_loop_idle(idle));
    if (watcher)
        sidl_wakeup_wait(wakeup, epoll, seconds);
    else
        sidl_futex_wait(&sleeper->woken, 0, seconds);
    sidl_loop_lock();
    sidl_loop.drivers++;
    DL_DELETE(sidl_loop.sleepers, sleeper);
    if (watcher)
        sidl_loop.watcher = NULL;
}

/* Yields or sleeps once. True if the next turn should look at the descriptors and timers. */
static bool rest(struct wait *wait, double now)
{
    if (wait->idle_since == 0)
        wait->idle_since = now;
    const double idle = now - wait->idle_since;
    if (idle < YIELDING_SECONDS && now >= cores.banned_until) {
        yield(now);
        return sidl_loop.eager_watches > 0 && sidl_loop.eager_turns == 0;
    }
    /* A signal handler may have come before there was an eventfd to signal, so a new one means another look.
     */
    const bool had_wakeup = sidl_loop.watcher_wakeup >= 0;
    if (sidl_loop_start() && !had_wakeup)
        return true;
    double seconds = fmin(wait->deadline, sidl_check_due()) - now;
    if (sidl_loop.unarmable_pollers || !had_wakeup)
        seconds = fmin(seconds, fmin(fmax(idle / 8, SHORTEST_NAP_SECONDS), LONGEST_NAP_SECONDS));
    sleep_for(&wait->sleeper, seconds, idle);
    return true;
}

/* Takes a turn, which is some of the wait's spins if it has any left. It has those once each time that it
 * runs out of work. */
static bool spin(struct wait *wait, bool look)
{
    const bool is_spinning = wait->spins_left > 0;
    const bool is_cheap = sidl_loop.eager_turns == 0;
    const bool worked = take_turn(look, is_spinning && is_cheap ? SPINS_PER_TURN - 1 : 0);
    const unsigned spent = is_cheap ? SPINS_PER_TURN : SPINS_PER_SYSTEM_CALL;
    wait->spins_left = worked || wait->spins_left <= spent ? 0 : wait->spins_left - spent;
    if (is_spinning && wait->spins_left == 0)
        cores_note_spins(&cores, worked);
    if (!worked && !wait->is_idle)
        wait->spins_left = cores_allow_spins(&cores);
    wait->is_idle = !worked;
    return worked;
}

static bool drive(struct wait *wait)
{
    bool look = false;
    for (;;) {
        /* A turn between two naps leaves the helper thread parked. */
        const bool worked = spin(wait, look || is_time_to_look());
        if (wait->sleeper.done(wait->sleeper.context))
            return true;
        look = false;
        if (worked)
            wait->idle_since = 0;
        if (worked ? ++wait->busy_turns % BUSY_TURNS_PER_CLOCK != 0 : wait->spins_left > 0) {
            sidl_loop_share();
            continue;
        }
        const double now = sidl_now();
        if (wait->deadline == 0)
            wait->deadline = now + wait->seconds;
        if (now >= wait->deadline)
            return false;
        if (now >= sidl_check_due())
            run_check();
        else if (!worked)
            look = rest(wait, now);
    }
}

bool sidl_loop_wait(bool (*done)(void *context), void *context, double seconds)
{
    if (done(context))
        return true;
    if (seconds <= 0) {
        sidl_loop_turn();
        return done(context);
    }
    struct wait wait = {.sleeper = {.done = done, .context = context}, .seconds = seconds};
    sidl_loop.drivers++;
    const bool holds = drive(&wait);
    leave();
    return holds;
}
