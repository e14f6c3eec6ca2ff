/* The process's one event loop. Whoever waits drives it; a helper thread does when nobody has for a while.
 *
 * One lock guards the loop, the channels and all the state that their callbacks touch. Unless it says
 * otherwise, a function here needs the lock, and a callback runs with it, on any thread: it must not block,
 * or run MPI or user code. */
#ifndef SIDL_RUNTIME_IO_LOOP_H
#define SIDL_RUNTIME_IO_LOOP_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "sidl/runtime/base/shared.h"

/* The struct that has `pointer` as its `member`: how a callback finds its state. */
#define SIDL_OWNER_OF(pointer, type, member) ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

SIDL_SHARED void sidl_loop_lock(void);
SIDL_SHARED void sidl_loop_unlock(void);
/* Whether this thread has the lock, as code that a signal handler has interrupted may. */
SIDL_SHARED bool sidl_loop_is_mine(void);

/* Monotonic seconds. Needs no lock. */
SIDL_SHARED double sidl_now(void);

/* As pthread_create, for a thread that blocks all signals, so that the program's own go to the program's
 * threads. Needs no lock. */
SIDL_SHARED int sidl_thread_start(pthread_t *thread, void *(*run)(void *argument), void *argument);
/* The same for a thread that runs a user's methods. It has its creator's signal mask and floating-point
 * environment, and as much stack as the main thread may have or, if that is unlimited, up to 1 GiB. */
SIDL_SHARED int sidl_thread_start_for_methods(pthread_t *thread, void *(*run)(void *argument),
                                              void *argument);

/* Drives the loop until done(context) holds, or for `seconds` (INFINITY for ever); true if it holds. It
 * spins briefly, yields while that is quick, then sleeps, and lets other threads take the lock meanwhile.
 * It runs this thread's check (check.h), without the lock. A wait that ends within its first spins reads no
 * clock. While this thread sleeps, others test `done` for it, so that must change nothing and read nothing
 * thread-local. */
SIDL_SHARED bool sidl_loop_wait(bool (*done)(void *context), void *context, double seconds);
/* Looks once at everything that is watched, sockets too, without waiting. */
SIDL_SHARED void sidl_loop_turn(void);
/* Has the waiting threads test their conditions again, after a change made outside a callback. */
SIDL_SHARED void sidl_loop_notify(void);
/* The same from a signal handler: needs no lock. */
SIDL_SHARED void sidl_loop_wake(void);
/* Has the helper thread take over at once, for a caller that leaves much data on its way. */
SIDL_SHARED void sidl_loop_hand_over(void);

/* Does what a waiting thread owes to the rest of the program, which is MPI's progress. `idle` is how long its
 * wait has had nothing to do. Gives the seconds after which it should come again, or INFINITY. The loop's own
 * waits call it before they sleep, and about once a millisecond while they are busy. Without the lock. */
SIDL_SHARED double sidl_loop_idle(double idle);
/* Sets what that does. Needs no lock. */
SIDL_SHARED void sidl_loop_on_idle(double (*work)(double idle));

/* Work for the end of the present turn, or for the start of the next one, and always before a sleep. */
struct sidl_task {
    void (*run)(struct sidl_task *task);
    struct sidl_task *prev, *next;
    bool queued, for_caller;
};
SIDL_SHARED void sidl_task_defer(struct sidl_task *task);
/* The same for work that the helper thread must not do: it waits for a thread in sidl_loop_wait or
 * sidl_loop_turn. `run` starts and ends with the lock, but may give it up, block, wait and run user code. */
SIDL_SHARED void sidl_task_defer_to_caller(struct sidl_task *task);
SIDL_SHARED void sidl_task_cancel(struct sidl_task *task);

/* Fires once. Starting it again moves it. */
struct sidl_timer {
    void (*fire)(struct sidl_timer *timer);
    double due;
    struct sidl_timer *prev, *next;
    bool started;
};
SIDL_SHARED void sidl_timer_start(struct sidl_timer *timer, double seconds);
SIDL_SHARED void sidl_timer_stop(struct sidl_timer *timer);

/* Reports, for as long as it holds, that a descriptor is ready. Events are epoll's. */
struct sidl_watch {
    void (*ready)(struct sidl_watch *watch, uint32_t events);
    int descriptor;
    /* Set if it carries messages, and so is worth a system call in every turn; others are seen within a
     * millisecond. Reads what there is, without being told of any, and is true if there was some. */
    bool (*eager)(struct sidl_watch *watch);
    uint32_t events;
    bool started;
};
/* Starts the watch, or changes its events. False, with errno, if the system refuses. */
SIDL_SHARED bool sidl_watch_start(struct sidl_watch *watch, uint32_t events);
/* Comes before the descriptor is closed. */
SIDL_SHARED void sidl_watch_stop(struct sidl_watch *watch);
/* Says that an eager watch will soon be ready, as after sending a request. */
SIDL_SHARED void sidl_watch_expect(void);

/* Something without a descriptor that every turn looks at. */
struct sidl_poller {
    /* Does a bounded amount of work; true if there was any. */
    bool (*poll)(struct sidl_poller *poller);
    /* Before a sleep, with true: sees to it that new work makes some watch ready, and is false if there is
     * work already. After it, with false. If NULL, the helper thread leaves the poller alone, so that it may
     * run MPI, and waiting threads only nap. */
    bool (*arm)(struct sidl_poller *poller, bool armed);
    struct sidl_poller *prev, *next;
    bool started;
};
SIDL_SHARED void sidl_poller_start(struct sidl_poller *poller);
SIDL_SHARED void sidl_poller_stop(struct sidl_poller *poller);
/* Has the pollers looked at and armed anew, after one was given work outside a turn. */
SIDL_SHARED void sidl_loop_rearm(void);

/* For an exit or a fork, which may come from a signal handler: takes the lock, or gives up, at once if this
 * very thread has it and else after a moment. */
SIDL_SHARED bool sidl_loop_lock_at_exit(void);
/* True in a child that was forked without the lock, so that all which it guards may be half changed. The
 * watched descriptors have been cut off from their peers there. Needs no lock. */
SIDL_SHARED bool sidl_loop_is_torn(void);

#endif
