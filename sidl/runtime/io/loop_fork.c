/* What a fork does to the loop. It may come from a signal handler, in the middle of anything. */
#include "sidl/runtime/io/loop_state.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "sidl/runtime/io/block.h"
#include "sidl/runtime/io/blocks.h"

enum { WORD_BITS = 64, MOST_DESCRIPTORS = 1 << 20 };

/* Unlike a list, it can be read whatever was interrupted. */
static struct {
    uint64_t bits[MOST_DESCRIPTORS / WORD_BITS];
    int end;
} watched;

/* How many forks this thread is in for which it did not take the lock. */
static _Thread_local unsigned lockless_forks __attribute__((tls_model("initial-exec")));
static bool is_torn;

void sidl_loop_note_watched(int descriptor, bool is_watched)
{
    if (descriptor < 0 || descriptor >= MOST_DESCRIPTORS)
        return;
    uint64_t *word = &watched.bits[descriptor / WORD_BITS];
    const uint64_t bit = UINT64_C(1) << descriptor % WORD_BITS;
    *word = is_watched ? *word | bit : *word & ~bit;
    if (descriptor >= watched.end)
        watched.end = descriptor + 1;
}

bool sidl_loop_is_torn(void)
{
    return is_torn;
}

/* Their owners cannot be told, so the numbers stay taken, by a socket that leads nowhere. */
static void sever_watched(void)
{
    const int dead = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    for (int descriptor = 0; descriptor < watched.end; descriptor++)
        if (watched.bits[descriptor / WORD_BITS] >> descriptor % WORD_BITS & 1 &&
            dup3(dead, descriptor, O_CLOEXEC) < 0)
            close(descriptor);
    if (dead >= 0)
        close(dead);
}

/* The holder may be this thread, or be waiting for another lock that this thread has. */
static void before_fork(void)
{
    if (!sidl_loop_lock_at_exit())
        lockless_forks++;
    else
        sidl_blocks_before_fork();
}

static void go_on_in_parent(void)
{
    if (lockless_forks > 0)
        lockless_forks--;
    else
        sidl_loop_unlock();
}

/* A child has none of its parent's threads, and must not share its epoll set. It starts its own at need. */
static void start_afresh_in_child(void)
{
    is_torn |= lockless_forks > 0;
    lockless_forks = 0;
    sidl_loop_close_descriptors();
    sidl_loop.helper_state = LOOP_HELPER_ABSENT;
    sidl_loop.armed = false;
    sidl_loop.drivers = 0;
    sidl_loop.sleepers = NULL;
    sidl_loop.watcher = NULL;
    if (is_torn)
        sever_watched();
    else
        sidl_blocks_unshare(true);
    while (!is_torn && sidl_loop.timers)
        sidl_timer_stop(sidl_loop.timers);
    sidl_loop_reset_lock();
}

__attribute__((constructor(101))) static void prepare_for_forks(void)
{
    pthread_atfork(before_fork, go_on_in_parent, start_afresh_in_child);
}
