/* Parts whose signal handlers fork, exit and interrupt. */
#include <math.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "sidl/runtime/io/interrupt.h"
#include "tests/bos/life.h"

enum { LENGTH = 1 << 15, WAITERS = 4 };

static atomic_int forks;

/* MPI's threads may not block the signal, so it is aimed at the one that is under test. */
struct ticker {
    pthread_t thread, target;
    void (*handler)(int number);
    useconds_t period;
    atomic_bool is_stopped;
};

static void *tick(void *context)
{
    struct ticker *ticker = context;
    for (usleep(ticker->period); !ticker->is_stopped; usleep(ticker->period))
        pthread_kill(ticker->target, SIGUSR1);
    return NULL;
}

static void start_ticking(struct ticker *ticker)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = ticker->handler, .sa_flags = SA_RESTART}, NULL);
    ticker->target = pthread_self();
    REQUIRE(pthread_create(&ticker->thread, NULL, tick, ticker) == 0);
}

static void stop_ticking(struct ticker *ticker)
{
    ticker->is_stopped = true;
    pthread_join(ticker->thread, NULL);
}

static void fork_in_handler(SIDL_UNUSED int number)
{
    int status;
    const pid_t child = fork();
    if (child == 0)
        _exit(0);
    forks += waitpid(child, &status, 0) == child && status == 0;
}

/* A fault in the middle of packing has the lock, and a half-written message. The page is then given back. */
static char *trap;

static void fork_at_fault(SIDL_UNUSED int number)
{
    const pid_t child = fork();
    mprotect(trap, (size_t)getpagesize(), PROT_READ | PROT_WRITE);
    if (child == 0) {
        /* It goes on with other values, which must not reach the server. */
        memset(trap, 0, (size_t)getpagesize());
        signal(SIGSEGV, _exit);
        alarm(1);
        return;
    }
    waitpid(child, NULL, 0);
    forks++;
}

PART(fork_in_a_call)
{
    start();
    life_Worker worker = connect_cohort();
    struct sidl_double__array *u = ones(LENGTH);
    double sum;
    MUST(life_Worker_sum(worker, u, &ex));
    trap = (char *)(u->d_firstElement + LENGTH / 2);
    trap -= (uintptr_t)trap % (uintptr_t)getpagesize();
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = fork_at_fault, .sa_flags = SA_NODEFER}, NULL);
    mprotect(trap, (size_t)getpagesize(), PROT_NONE);
    const pid_t parent = getpid();
    sum = life_Worker_sum(worker, u, &ex);
    if (getpid() != parent)
        _exit(0);
    MUST(REQUIRE(forks == 1 && sum == LENGTH));
    MUST(REQUIRE(life_Worker_sum(worker, u, &ex) == LENGTH));
    return 0;
}

static pthread_mutex_t other_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool has_loop_lock;

static void *want_both_locks(void *unused)
{
    sidl_loop_lock();
    has_loop_lock = true;
    pthread_mutex_lock(&other_lock);
    pthread_mutex_unlock(&other_lock);
    sidl_loop_unlock();
    return unused;
}

PART(fork_under_another_lock)
{
    pthread_t thread;
    start();
    life_Worker worker = connect_cohort();
    pthread_mutex_lock(&other_lock);
    REQUIRE(pthread_create(&thread, NULL, want_both_locks, NULL) == 0);
    while (!has_loop_lock)
        usleep(1000);
    signal(SIGUSR1, fork_in_handler);
    raise(SIGUSR1);
    REQUIRE(forks == 1);
    pthread_mutex_unlock(&other_lock);
    pthread_join(thread, NULL);
    MUST(life_Worker_ping(worker, &ex));
    return 0;
}

PART(exit_with_the_lock)
{
    start();
    connect_cohort();
    sidl_loop_lock();
    exit(0);
}

static void interrupt(SIDL_UNUSED int number)
{
    prmi_interrupt(); /* NOLINT(bugprone-signal-handler): it is made for handlers */
}

static atomic_int waiting;

static bool is_interrupted(void *mark)
{
    return sidl_is_interrupted(*(unsigned *)mark);
}

static void *wait_for_interrupt(void *unused)
{
    unsigned mark = sidl_interrupt_mark();
    sidl_loop_lock();
    waiting++;
    sidl_loop_wait(is_interrupted, &mark, INFINITY);
    sidl_loop_unlock();
    return unused;
}

PART(interrupt_many_threads)
{
    pthread_t threads[WAITERS];
    for (useconds_t delay = 0; delay < 20000; delay = 2 * delay + 10) {
        waiting = 0;
        for (int i = 0; i < WAITERS; i++)
            REQUIRE(pthread_create(&threads[i], NULL, wait_for_interrupt, NULL) == 0);
        while (waiting < WAITERS)
            usleep(10);
        usleep(delay);
        prmi_interrupt();
        for (int i = 0; i < WAITERS; i++)
            pthread_join(threads[i], NULL);
    }
    return 0;
}

/* Rank 1 comes late or, for "never", not at all. */
PART(interrupt_an_exchange)
{
    struct ticker ticker = {.handler = interrupt, .period = 20000};
    start();
    life_Worker worker = life_Worker__create(&ex);
    if (rank == 0)
        start_ticking(&ticker);
    else
        await_file(is("never") ? "never" : "given up");
    MUST_RAISE(SIDL_INTERRUPTED_EXCEPTION, prmi_publish(worker, "worker", &ex));
    if (rank == 0)
        stop_ticking(&ticker);
    touch("given up");
    MUST_RAISE(SIDL_INTERRUPTED_EXCEPTION, prmi_publish(worker, "worker", &ex));
    life_Worker_deleteRef(worker, &ex);
    return end_plainly();
}

PART(interrupt_the_start)
{
    struct ticker ticker = {.handler = interrupt, .period = 20000};
    MPI_Comm cohort = is("self") ? MPI_COMM_SELF : MPI_COMM_WORLD;
    start();
    if (rank > 0)
        await_file("never");
    start_ticking(&ticker);
    MUST_RAISE(SIDL_INTERRUPTED_EXCEPTION, prmi_init(cohort, &ex));
    stop_ticking(&ticker);
    MUST_RAISE(SIDL_INTERRUPTED_EXCEPTION, prmi_init(cohort, &ex));
    touch("raised");
    return 5;
}
