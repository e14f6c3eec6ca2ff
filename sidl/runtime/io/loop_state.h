/* What the files of the loop share.
 *
 * At most one thread at a time sleeps on the loop's descriptors, with the pollers armed: the watcher. Any
 * thread that takes a turn relieves it. Other waiting threads sleep on words of their own. */
#ifndef SIDL_RUNTIME_IO_LOOP_STATE_H
#define SIDL_RUNTIME_IO_LOOP_STATE_H

#include "sidl/runtime/io/loop.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/epoll.h>
#include <time.h>

enum loop_helper_state {
    LOOP_HELPER_ABSENT,
    LOOP_HELPER_NAPPING, /* users have taken turns lately */
    LOOP_HELPER_PARKED,  /* a user sleeps in the loop */
    LOOP_HELPER_WATCHER,
    LOOP_HELPER_ENDED
};

enum { LOOP_EVENT_BATCH = 64, LOOP_TURNS_PER_CLOCK = 512 };

/* How often a busy thread looks at the descriptors and timers, and does its periodic work. */
static const double LOOP_TICK_SECONDS = 1e-3;

struct loop_sleeper;

struct loop {
    struct sidl_task *tasks, *caller_tasks;
    struct sidl_timer *timers; /* by due time */
    struct sidl_poller *pollers, *next_poller;
    unsigned unarmable_pollers;

    int epoll;
    unsigned eager_watches;
    struct sidl_watch *last_eager; /* to have been ready; or NULL */
    unsigned eager_turns;          /* how many more turns look at the descriptors */
    struct epoll_event events[LOOP_EVENT_BATCH];
    int event_count;

    bool armed;
    double armed_until;
    bool is_woken; /* the watcher has been told to wake */

    double tick_due;
    unsigned drivers; /* user threads that are in the loop and awake */
    struct loop_sleeper *sleepers, *watcher;
    atomic_int watcher_wakeup; /* an eventfd that wakes a user who is the watcher */

    pthread_t helper;
    int helper_wakeup;
    _Atomic enum loop_helper_state helper_state;
    atomic_bool handed_over;

    /* The helper thread reads and writes these without the lock, once a nap. */
    atomic_uint user_turns;
    atomic_bool look_due;
};

/* -fvisibility=hidden does not reach declarations, so each use would go through the offset table. */
extern struct loop sidl_loop __attribute__((visibility("hidden")));

/* loop_lock.c */

/* How many threads want the lock. */
extern atomic_uint sidl_loop_contenders __attribute__((visibility("hidden")));
void sidl_loop_give_way(void);
/* For a child process, where the other threads are gone. */
void sidl_loop_reset_lock(void);
/* Sleeps while the word is `value`, for at most `seconds`; may return early. */
void sidl_futex_wait(atomic_uint *word, unsigned value, double seconds);
void sidl_futex_wake(atomic_uint *word);
/* NULL for an endless time, else `storage`, filled. */
const struct timespec *sidl_timeout_of(double seconds, struct timespec *storage);

/* Lets the threads that want the lock have it first. */
static inline void sidl_loop_share(void)
{
    if (atomic_load_explicit(&sidl_loop_contenders, memory_order_relaxed))
        sidl_loop_give_way();
}

/* One step of a busy wait. */
static inline void sidl_relax(void)
{
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

/* loop.c */

/* One turn, with the descriptors and timers if `look`. While the pollers have no work it tries them `retries`
 * more times. True if a poller or a watch had work. */
bool sidl_loop_step(bool user, bool look, unsigned retries);
/* Arms the pollers for a sleep, and shortens `seconds` to the next timer. False if there is work already. */
bool sidl_loop_arm(double *seconds);
/* Signals an eventfd; safe in a signal handler. */
void sidl_wakeup_send(int wakeup);
/* Sleeps until the eventfd is signalled, `other` (unless -1) is readable, or `seconds` pass. True in the
 * first case. */
bool sidl_wakeup_wait(int wakeup, int other, double seconds);

/* loop_helper.c */

/* Opens the loop's descriptors and starts the helper thread, unless that is done. False, with errno, if it
 * cannot. */
bool sidl_loop_start(void);
/* Sends a helper thread that is parked, or the watcher, back to its naps. */
void sidl_loop_recall_helper(void);
void sidl_loop_close_descriptors(void);

/* loop_fork.c */

void sidl_loop_note_watched(int descriptor, bool is_watched);

#endif
