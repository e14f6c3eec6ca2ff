/* The loop's lock: one atomic operation each way, and a count that tells a spinning holder to give way. */
#include "sidl/runtime/io/loop_state.h"

#include <linux/futex.h>
#include <math.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { FREE = 0, HAS_SLEEPERS = 1 };
enum { SPINS_BEFORE_SLEEP = 100, YIELDS_TO_GIVE_WAY = 100 };

static const double SECONDS_AT_EXIT = 0.5;

/* FREE, or the address of its holder's `token`, plus HAS_SLEEPERS. So the one operation that takes the lock
 * also says who has it, and a signal handler never finds that in doubt. */
static atomic_uintptr_t lock_word;
static _Thread_local int token __attribute__((tls_model("initial-exec")));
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

/* A futex has 32 bits. These are the ones with HAS_SLEEPERS. */
static atomic_uint *lock_futex(void)
{
    const size_t last = sizeof lock_word / sizeof(atomic_uint) - 1;
    return (atomic_uint *)(void *)&lock_word + (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? last : 0);
}

static bool try_lock(void)
{
    uintptr_t expected = FREE;
    return atomic_compare_exchange_strong_explicit(&lock_word, &expected, (uintptr_t)&token,
                                                   memory_order_acquire, memory_order_relaxed);
}

/* True if it took the lock. Others may be asleep still, so it takes it with the mark. */
static bool lock_or_sleep(double seconds)
{
    uintptr_t seen = atomic_load(&lock_word);
    const uintptr_t marked = (seen == FREE ? (uintptr_t)&token : seen) | HAS_SLEEPERS;
    if (!atomic_compare_exchange_strong(&lock_word, &seen, marked))
        return false;
    if (seen != FREE)
        sidl_futex_wait(lock_futex(), (unsigned)marked, seconds);
    return seen == FREE;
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
    while (!taken)
        taken = lock_or_sleep(INFINITY);
    atomic_fetch_sub(&sidl_loop_contenders, 1);
}

void sidl_loop_lock(void)
{
    if (!try_lock())
        contend();
}

void sidl_loop_unlock(void)
{
    if (atomic_exchange_explicit(&lock_word, FREE, memory_order_release) & HAS_SLEEPERS)
        sidl_futex_wake(lock_futex());
}

bool sidl_loop_is_mine(void)
{
    return (atomic_load_explicit(&lock_word, memory_order_relaxed) & ~(uintptr_t)HAS_SLEEPERS) ==
           (uintptr_t)&token;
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
    if (sidl_loop_is_mine())
        return false;
    atomic_fetch_add(&sidl_loop_contenders, 1);
    bool taken = try_lock();
    for (const double deadline = sidl_now() + SECONDS_AT_EXIT; !taken && sidl_now() < deadline;)
        taken = lock_or_sleep(deadline - sidl_now());
    /* It may have used up a wake-up that another sleeper needs. */
    if (!taken)
        sidl_futex_wake(lock_futex());
    atomic_fetch_sub(&sidl_loop_contenders, 1);
    return taken;
}

void sidl_loop_reset_lock(void)
{
    atomic_store(&sidl_loop_contenders, 0);
    atomic_store(&lock_word, FREE);
}
