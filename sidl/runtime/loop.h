/* The process's one event loop. Whoever waits drives it; a helper thread does when nobody has for a while.
 *
 * One lock guards the loop, the channels and all the state that their callbacks touch. Unless it says
 * otherwise, a function here needs the lock, and a callback runs with it, on any thread: it must not block,
 * or run MPI or user code. */
#ifndef SIDL_RUNTIME_LOOP_H
#define SIDL_RUNTIME_LOOP_H

#include <stdbool.h>
#include <stdint.h>

void sidl_loop_lock(void);
void sidl_loop_unlock(void);

/* Monotonic seconds. Needs no lock. */
double sidl_now(void);

/* Drives the loop until done(context) holds, or for `seconds` (INFINITY for ever); true if it holds. It
 * spins briefly, yields while that is quick, then sleeps, and lets other threads take the lock meanwhile.
 * A wait that ends within its first spins reads no clock. */
bool sidl_loop_wait(bool (*done)(void *context), void *context, double seconds);
/* Looks once at everything that is watched, sockets too, without waiting. */
void sidl_loop_turn(void);
/* Has the waiting threads test their conditions again, after a change made outside a callback. */
void sidl_loop_notify(void);
/* The same from a signal handler: needs no lock. */
void sidl_loop_wake(void);
/* Has the helper thread take over at once, for a caller that leaves much data on its way. */
void sidl_loop_hand_over(void);

/* Work for the end of the present turn, or for the start of the next one, and always before a sleep. */
struct sidl_task {
    void (*run)(struct sidl_task *task);
    struct sidl_task *prev, *next;
    bool queued;
};
void sidl_task_defer(struct sidl_task *task);
void sidl_task_cancel(struct sidl_task *task);

/* Fires once. Starting it again moves it. */
struct sidl_timer {
    void (*fire)(struct sidl_timer *timer);
    double due;
    struct sidl_timer *prev, *next;
    bool started;
};
void sidl_timer_start(struct sidl_timer *timer, double seconds);
void sidl_timer_stop(struct sidl_timer *timer);

#endif
