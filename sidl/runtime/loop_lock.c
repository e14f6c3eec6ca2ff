/* The loop's lock: one atomic operation each way, and a count that tells a spinning holder to give way. */
#include "sidl/runtime/loop_state.h"

#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { FREE, HELD, HELD_WITH_SLEEPERS };
enum { SPINS_BEFORE_SLEEP = 100, YIELDS_TO_GIVE_WAY = 100, TRIES_AT_EXIT = 500 };

static atomic_uint lock_word;
atomic_uint sidl_loop_contenders;

const struct timespec *sidl_timeout_of(double seconds, struct timespec *storage)
{
    if (seconds > INT32_MAX)
        return NULL;
    *storage = (struct timespec){0};
    if (seconds > 0) {
        storage->tv_sec = (time_t)seconds;
        storage->tv_nsec = (long)((seconds - (double)storage->tv_sec) * 1e9);
    }
    return storage;
}

void sidl_futex_wait(atomic_uint *word, unsigned value, double seconds)
{
    struct timespec timeout;
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, value, sidl_timeout_of(seconds, &timeout), NULL, 0);
}

void sidl_futex_wake(atomic_uint *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}

static bool try_lock(void)
{
    unsigned expected = FREE;
    return atomic_compare_exchange_strong_explicit(&lock_word, &expected, HELD, memory_order_acquire,
                                                   memory_order_relaxed);
}

static bool is_free(void)
{
    return atomic_load_explicit(&lock_word, memory_order_relaxed) == FREE;
}

__attribute__((noinline)) static void contend(void)
{
    atomic_fetch_add(&sidl_loop_contenders, 1);
    bool taken = false;
    for (int spin = 0; spin < SPINS_BEFORE_SLEEP && !taken; spin++) {
        sidl_relax();
        taken = is_free() && try_lock();
    }
    while (!taken && atomic_exchange(&lock_word, HELD_WITH_SLEEPERS) != FREE) {
        syscall(SYS_futex, &lock_word, FUTEX_WAIT_PRIVATE, HELD_WITH_SLEEPERS, NULL, NULL, 0);
    }
    atomic_fetch_sub(&sidl_loop_contenders, 1);
}

void sidl_loop_lock(void)
{
    if (!try_lock())
        contend();
}

void sidl_loop_unlock(void)
{
    if (atomic_exchange_explicit(&lock_word, FREE, memory_order_release) == HELD_WITH_SLEEPERS)
        sidl_futex_wake(&lock_word);
}

void sidl_loop_give_way(void)
{
    sidl_loop_unlock();
    for (int tries = 0; tries < YIELDS_TO_GIVE_WAY && is_free() && atomic_load(&sidl_loop_contenders);
         tries++)
        sched_yield();
    sidl_loop_lock();
}

bool sidl_loop_lock_at_exit(void)
{
    atomic_fetch_add(&sidl_loop_contenders, 1);
    bool taken = try_lock();
    for (int tries = 0; tries < TRIES_AT_EXIT && !taken; tries++) {
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
        taken = try_lock();
    }
    atomic_fetch_sub(&sidl_loop_contenders, 1);
    return taken;
}

void sidl_loop_reset_lock(void)
{
    atomic_store(&sidl_loop_contenders, 0);
    atomic_store(&lock_word, FREE);
}
