/* One turn of the loop: tasks, pollers, watches and timers. */
#include "sidl/runtime/io/loop_state.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <unistd.h>
#include <utlist.h>

enum {
    TASKS_PER_TURN = 4096, /* so that a task which defers itself starves nothing */
    EAGER_TURNS = 256
};

struct loop sidl_loop = {.epoll = -1, .watcher_wakeup = -1, .helper_wakeup = -1};

double sidl_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void sidl_wakeup_send(int wakeup)
{
    const int saved = errno;
    const uint64_t one = 1;
    /* It can fail only where a wake-up is pending already. */
    const ssize_t written = write(wakeup, &one, sizeof one);
    (void)written;
    errno = saved;
}

bool sidl_wakeup_wait(int wakeup, int other, double seconds)
{
    struct pollfd watched[] = {{.fd = wakeup, .events = POLLIN}, {.fd = other, .events = POLLIN}};
    struct timespec timeout;
    uint64_t count;
    return ppoll(watched, 2, sidl_timeout_of(seconds, &timeout), NULL) > 0 && watched[0].revents &&
           read(wakeup, &count, sizeof count) > 0;
}

void sidl_loop_rearm(void)
{
    if (!sidl_loop.armed || sidl_loop.is_woken)
        return;
    sidl_loop.is_woken = true;
    sidl_wakeup_send(sidl_loop.watcher ? sidl_loop.watcher_wakeup : sidl_loop.helper_wakeup);
}

static struct sidl_task **list_of(const struct sidl_task *task)
{
    return task->for_caller ? &sidl_loop.caller_tasks : &sidl_loop.tasks;
}

static void defer(struct sidl_task *task, bool for_caller)
{
    if (task->queued)
        return;
    task->queued = true;
    task->for_caller = for_caller;
    struct sidl_task **list = list_of(task);
    DL_APPEND(*list, task);
    sidl_loop_start();
    if (!for_caller || sidl_loop.watcher)
        sidl_loop_rearm();
}

void sidl_task_defer(struct sidl_task *task)
{
    defer(task, false);
}

void sidl_task_defer_to_caller(struct sidl_task *task)
{
    defer(task, true);
}

void sidl_task_cancel(struct sidl_task *task)
{
    if (!task->queued)
        return;
    task->queued = false;
    struct sidl_task **list = list_of(task);
    DL_DELETE(*list, task);
}

static void run_tasks(void)
{
    for (int count = 0; sidl_loop.tasks && count < TASKS_PER_TURN; count++) {
        struct sidl_task *task = sidl_loop.tasks;
        sidl_task_cancel(task);
        task->run(task);
    }
}

void sidl_timer_start(struct sidl_timer *timer, double seconds)
{
    sidl_timer_stop(timer);
    timer->due = sidl_now() + seconds;
    timer->started = true;
    struct sidl_timer *earlier = sidl_loop.timers ? sidl_loop.timers->prev : NULL;
    while (earlier && earlier->due > timer->due)
        earlier = earlier == sidl_loop.timers ? NULL : earlier->prev;
    DL_APPEND_ELEM(sidl_loop.timers, earlier, timer);
    sidl_loop_start();
    if (timer->due < sidl_loop.armed_until)
        sidl_loop_rearm();
}

void sidl_timer_stop(struct sidl_timer *timer)
{
    if (!timer->started)
        return;
    timer->started = false;
    DL_DELETE(sidl_loop.timers, timer);
}

static void fire_timers(void)
{
    const double now = sidl_now();
    while (sidl_loop.timers && sidl_loop.timers->due < now) {
        struct sidl_timer *timer = sidl_loop.timers;
        sidl_timer_stop(timer);
        timer->fire(timer);
    }
}

bool sidl_watch_start(struct sidl_watch *watch, uint32_t events)
{
    if (watch->started && watch->events == events)
        return true;
    struct epoll_event event = {.events = events, .data.ptr = watch};
    if (!sidl_loop_start() ||
        epoll_ctl(sidl_loop.epoll, watch->started ? EPOLL_CTL_MOD : EPOLL_CTL_ADD, watch->descriptor, &event))
        return false;
    sidl_loop.eager_watches += watch->eager && !watch->started;
    sidl_loop_note_watched(watch->descriptor, true);
    watch->events = events;
    watch->started = true;
    return true;
}

void sidl_watch_stop(struct sidl_watch *watch)
{
    if (!watch->started)
        return;
    watch->started = false;
    sidl_loop_note_watched(watch->descriptor, false);
    sidl_loop.eager_watches -= watch->eager != NULL;
    if (sidl_loop.last_eager == watch)
        sidl_loop.last_eager = NULL;
    if (sidl_loop.epoll >= 0)
        epoll_ctl(sidl_loop.epoll, EPOLL_CTL_DEL, watch->descriptor, NULL);
    for (int i = 0; i < sidl_loop.event_count; i++)
        if (sidl_loop.events[i].data.ptr == watch)
            sidl_loop.events[i].data.ptr = NULL;
}

void sidl_watch_expect(void)
{
    sidl_loop.eager_turns = EAGER_TURNS;
}

static bool run_watches(void)
{
    const int count = epoll_wait(sidl_loop.epoll, sidl_loop.events, LOOP_EVENT_BATCH, 0);
    sidl_loop.event_count = count;
    for (int i = 0; i < count; i++) {
        struct sidl_watch *watch = sidl_loop.events[i].data.ptr;
        if (!watch)
            continue;
        if (watch->eager) {
            sidl_loop.last_eager = watch;
            sidl_watch_expect();
        }
        watch->ready(watch, sidl_loop.events[i].events);
    }
    sidl_loop.event_count = 0;
    return count > 0;
}

/* Where there is only one, asking epoll first would be a system call more for each message. */
static bool run_eager_watches(void)
{
    struct sidl_watch *watch = sidl_loop.last_eager;
    if (sidl_loop.eager_watches > 1 || !watch || watch->events != EPOLLIN)
        return run_watches();
    if (!watch->eager(watch))
        return false;
    sidl_watch_expect();
    return true;
}

void sidl_poller_start(struct sidl_poller *poller)
{
    if (poller->started)
        return;
    poller->started = true;
    DL_APPEND(sidl_loop.pollers, poller);
    sidl_loop.unarmable_pollers += !poller->arm;
    sidl_loop_start();
    sidl_loop_rearm();
}

void sidl_poller_stop(struct sidl_poller *poller)
{
    if (!poller->started)
        return;
    poller->started = false;
    if (sidl_loop.next_poller == poller)
        sidl_loop.next_poller = poller->next;
    DL_DELETE(sidl_loop.pollers, poller);
    sidl_loop.unarmable_pollers -= !poller->arm;
}

static bool run_pollers(bool user)
{
    bool worked = false;
    for (struct sidl_poller *poller = sidl_loop.pollers; poller; poller = sidl_loop.next_poller) {
        sidl_loop.next_poller = poller->next;
        if (user || poller->arm)
            worked |= poller->poll(poller);
    }
    return worked;
}

static void disarm(void)
{
    sidl_loop.armed = false;
    for (struct sidl_poller *poller = sidl_loop.pollers; poller; poller = poller->next)
        if (poller->arm)
            poller->arm(poller, false);
}

bool sidl_loop_arm(double *seconds)
{
    if (sidl_loop.tasks)
        return false;
    for (struct sidl_poller *poller = sidl_loop.pollers; poller; poller = poller->next) {
        if (poller->arm && !poller->arm(poller, true)) {
            disarm();
            return false;
        }
    }
    const double now = sidl_now();
    if (sidl_loop.timers)
        *seconds = fmin(*seconds, sidl_loop.timers->due - now);
    sidl_loop.armed = true;
    sidl_loop.armed_until = now + *seconds;
    sidl_loop.is_woken = false;
    return true;
}

/* A watcher that slept on would miss what follows the wake-ups that this turn answers. */
__attribute__((noinline)) static void relieve_watcher(void)
{
    if (sidl_loop.watcher)
        sidl_loop_rearm();
    else if (sidl_loop.helper_state == LOOP_HELPER_WATCHER)
        sidl_loop_recall_helper();
    disarm();
}

bool sidl_loop_step(bool user, bool look, unsigned retries)
{
    if (sidl_loop.armed)
        relieve_watcher();
    if (sidl_loop.tasks)
        run_tasks();
    bool worked;
    while (!(worked = run_pollers(user)) && retries-- > 0)
        sidl_relax();
    if (look || sidl_loop.eager_turns) {
        sidl_loop.eager_turns -= sidl_loop.eager_turns > 0;
        worked |= sidl_loop.epoll >= 0 && (look ? run_watches() : run_eager_watches());
    }
    if (look && sidl_loop.timers)
        fire_timers();
    if (sidl_loop.tasks)
        run_tasks();
    return worked;
}
