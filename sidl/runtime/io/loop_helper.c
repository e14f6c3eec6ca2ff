/* The thread that drives the loop while no user does, and the loop's start and end. */
#include "sidl/runtime/io/loop_state.h"

#include <errno.h>
#include <math.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum { IDLE_TURNS_BEFORE_SLEEP = 32, TURNS_PER_LOOK = 16 };

/* Each waking may take a user's core for a moment. A thread that takes very many turns is in a burst of
 * small calls, and reads the clock for itself, so the naps are longer then. */
enum { TURNS_OF_A_BURST = 4 * LOOP_TURNS_PER_CLOCK, TICKS_PER_LONG_NAP = 4 };

static unsigned user_turns(void)
{
    return atomic_load_explicit(&sidl_loop.user_turns, memory_order_relaxed);
}

/* Takes turns until they find no work; false if a user came back first. It never yields: its neighbour is
 * likely the user's computation, which would keep the core for a whole time slice. */
static bool drive(unsigned seen)
{
    for (unsigned turn = 0, idle = 0; idle < IDLE_TURNS_BEFORE_SLEEP; turn++) {
        idle = sidl_loop_step(false, turn % TURNS_PER_LOOK == 0, 0) ? 0 : idle + 1;
        sidl_relax();
        sidl_loop_share();
        if (user_turns() != seen || sidl_loop.helper_state == LOOP_HELPER_ENDED)
            return false;
    }
    return true;
}

/* Drives the loop and sleeps as its watcher until a user takes a turn. Gives up the lock. */
static void drive_until_a_user_returns(void)
{
    const unsigned seen = user_turns();
    while (drive(seen)) {
        double seconds = INFINITY;
        if (!sidl_loop_arm(&seconds))
            continue;
        sidl_loop.helper_state = LOOP_HELPER_WATCHER;
        sidl_loop_unlock();
        sidl_wakeup_wait(sidl_loop.helper_wakeup, sidl_loop.epoll, seconds);
        if (sidl_loop.helper_state != LOOP_HELPER_WATCHER)
            return;
        sidl_loop_lock();
        if (sidl_loop.helper_state != LOOP_HELPER_WATCHER)
            break;
        sidl_loop.helper_state = LOOP_HELPER_NAPPING;
        sidl_loop.handed_over = false;
    }
    sidl_loop_unlock();
}

static void take_over(void)
{
    sidl_loop_lock();
    if (sidl_loop.helper_state == LOOP_HELPER_NAPPING && sidl_loop.drivers == 0) {
        if (!sidl_loop.sleepers) {
            drive_until_a_user_returns();
            return;
        }
        sidl_loop.helper_state = LOOP_HELPER_PARKED;
    }
    sidl_loop_unlock();
}

/* While users take turns it touches neither the lock nor the pollers, and so costs them nothing. */
static void *help(void *unused)
{
    for (unsigned ticks = 1; sidl_loop.helper_state != LOOP_HELPER_ENDED;) {
        const unsigned seen = user_turns();
        const bool parked = sidl_loop.helper_state == LOOP_HELPER_PARKED;
        const bool woken =
            sidl_wakeup_wait(sidl_loop.helper_wakeup, -1, parked ? INFINITY : ticks * LOOP_TICK_SECONDS);
        ticks = user_turns() - seen >= ticks * TURNS_OF_A_BURST ? TICKS_PER_LONG_NAP : 1;
        atomic_store_explicit(&sidl_loop.look_due, true, memory_order_relaxed);
        if (atomic_exchange(&sidl_loop.handed_over, false) || (!woken && user_turns() == seen))
            take_over();
    }
    return unused;
}

void sidl_loop_recall_helper(void)
{
    sidl_loop.helper_state = LOOP_HELPER_NAPPING;
    sidl_wakeup_send(sidl_loop.helper_wakeup);
}

void sidl_loop_hand_over(void)
{
    if (sidl_loop.armed)
        sidl_loop_rearm();
    else if (sidl_loop.helper_state == LOOP_HELPER_NAPPING && !atomic_exchange(&sidl_loop.handed_over, true))
        sidl_wakeup_send(sidl_loop.helper_wakeup);
}

void sidl_loop_close_descriptors(void)
{
    const int descriptors[] = {sidl_loop.epoll, sidl_loop.helper_wakeup, sidl_loop.watcher_wakeup};
    sidl_loop.epoll = -1;
    sidl_loop.helper_wakeup = -1;
    sidl_loop.watcher_wakeup = -1;
    for (size_t i = 0; i < sizeof descriptors / sizeof *descriptors; i++)
        if (descriptors[i] >= 0)
            close(descriptors[i]);
}

bool sidl_loop_start(void)
{
    if (atomic_load_explicit(&sidl_loop.helper_state, memory_order_relaxed) != LOOP_HELPER_ABSENT)
        return true;
    sidl_loop.epoll = epoll_create1(EPOLL_CLOEXEC);
    if (sidl_loop.epoll >= 0)
        sidl_loop.helper_wakeup = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (sidl_loop.helper_wakeup >= 0)
        sidl_loop.watcher_wakeup = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    const int error = sidl_loop.watcher_wakeup < 0 ? errno : sidl_thread_start(&sidl_loop.helper, help, NULL);
    if (error) {
        sidl_loop_close_descriptors();
        errno = error;
        return false;
    }
    pthread_setname_np(sidl_loop.helper, "prmi-loop");
    sidl_loop.helper_state = LOOP_HELPER_NAPPING;
    return true;
}

__attribute__((destructor(101))) static void end_helper(void)
{
    if (sidl_loop.helper_state == LOOP_HELPER_ABSENT || !sidl_loop_lock_at_exit())
        return;
    sidl_loop.helper_state = LOOP_HELPER_ENDED;
    sidl_wakeup_send(sidl_loop.helper_wakeup);
    sidl_loop_unlock();
    pthread_join(sidl_loop.helper, NULL);
}
