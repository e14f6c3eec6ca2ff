/* Waits that leave the core to others, and trials. */
#include "bench/timing.h"

#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "bench/memory.h"

enum { LATER_CALLS = 5, ARRAY_ROUNDS = 9 };

void wait_yielding(MPI_Request *request)
{
    for (int done; MPI_Test(request, &done, MPI_STATUS_IGNORE), !done;)
        sched_yield();
}

void barrier_yielding(void)
{
    MPI_Request request;
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    wait_yielding(&request);
}

bool is_wanted(const char *way)
{
    const char *ways = getenv("BENCH_WAYS");
    const size_t length = strlen(way);
    for (const char *at = ways; at && (at = strstr(at, way)); at++)
        if ((at == ways || at[-1] == ',') && (at[length] == ',' || !at[length]))
            return true;
    return !ways;
}

int array_rounds(void)
{
    const char *rounds = getenv("BENCH_ROUNDS");
    return rounds ? (int)strtol(rounds, NULL, 10) : ARRAY_ROUNDS;
}

/* A rank that has finished sleeps, so that it takes no time from those that have not. */
static void combine(double *values, int count, MPI_Op operation)
{
    MPI_Request request;
    MPI_Iallreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, operation, MPI_COMM_WORLD, &request);
    for (int done; MPI_Test(&request, &done, MPI_STATUS_IGNORE), !done;)
        usleep(500);
}

static double processor_time(void)
{
    struct timespec time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

struct clocks clocks_start(void)
{
    barrier_yielding();
    const double processor = processor_time();
    return (struct clocks){now(), processor};
}

struct clocks clocks_stop(struct clocks start)
{
    double latest[] = {-start.wall, now()};
    double processor = processor_time() - start.processor;
    combine(latest, 2, MPI_MAX);
    combine(&processor, 1, MPI_SUM);
    return (struct clocks){latest[1] + latest[0], processor};
}

static bool is_first_rank(void)
{
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank == 0;
}

void clocks_print(const char *work, const char *way, struct clocks spent, int repeats)
{
    if (!is_first_rank())
        return;
    printf("%s %s %.6g %.6g\n", work, way, spent.wall / repeats, spent.processor / repeats);
    fflush(stdout);
}

struct name {
    char text[128];
};

static struct name name_way(const struct trial *trial, const char *what)
{
    struct name name;
    snprintf(name.text, sizeof name.text, "%s-%s", trial->way, what);
    return name;
}

static struct clocks time_call(const struct trial *trial, bool is_first)
{
    const struct clocks start = clocks_start();
    if (is_first)
        trial->set_up(trial->state);
    trial->call(trial->state);
    return clocks_stop(start);
}

/* A virtual machine may give its free memory back to its host, and then the first touch of a huge page takes
 * a hundred times as long. So pages of both sizes are touched and freed just before a set-up. */
static void touch_free_memory(void)
{
    const size_t half = (size_t)192 << 20;
    char *pages = mmap(NULL, 2 * half, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require(pages != MAP_FAILED, "out of memory");
    madvise(pages, half, MADV_HUGEPAGE);
    memset(pages, 1, 2 * half);
    barrier_yielding();
    munmap(pages, 2 * half);
}

static void weigh_trial(const struct trial *trial)
{
    struct weighing weighing;
    weighing_start(&weighing);
    time_call(trial, true);
    trial->check(trial->state, 0);
    const double growth =
        weighing_end(&weighing, trial->received ? *trial->received : NULL) - (double)trial->created;
    double worst[] = {growth, trial->is_caller ? growth : 0};
    combine(worst, 2, MPI_MAX);
    if (!is_first_rank())
        return;
    print_sample(trial->work, name_way(trial, "memory").text, worst[0]);
    print_sample(trial->work, name_way(trial, "caller-memory").text, worst[1]);
}

static void time_trial(const struct trial *trial)
{
    clocks_print(trial->work, name_way(trial, "setup").text, time_call(trial, true), 1);
    trial->check(trial->state, 0);

    /* The second call only warms up. */
    for (int stamp = 1; stamp <= 1 + LATER_CALLS; stamp++) {
        trial->refill(trial->state, stamp);
        const struct clocks spent = time_call(trial, false);
        trial->check(trial->state, stamp);
        if (stamp > 1)
            clocks_print(trial->work, name_way(trial, "call").text, spent, 1);
    }
}

void trial_run(const struct trial *trial)
{
    trial->refill(trial->state, 0);
    touch_free_memory();
    if (getenv("BENCH_WEIGH"))
        weigh_trial(trial);
    else
        time_trial(trial);
}
