/* Waits that leave the core to others, and trials. */
#include "bench/timing.h"

#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LATER_CALLS = 5 };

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

/* A rank that has finished sleeps, so that it takes no time from those that have not. */
static void take_greatest(double pair[2])
{
    MPI_Request request;
    MPI_Iallreduce(MPI_IN_PLACE, pair, 2, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD, &request);
    for (int done; MPI_Test(&request, &done, MPI_STATUS_IGNORE), !done;)
        usleep(500);
}

double span(double start, double finish)
{
    double latest[] = {-start, finish};
    take_greatest(latest);
    return latest[1] + latest[0];
}

/* A figure of this process's memory, in bytes. */
static double memory(const char *field)
{
    char line[256];
    double kibibytes = 0;
    FILE *status = fopen("/proc/self/status", "r");
    require(status, "cannot open /proc/self/status");
    while (fgets(line, sizeof line, status))
        if (strncmp(line, field, strlen(field)) == 0)
            kibibytes = strtod(line + strlen(field), NULL);
    fclose(status);
    require(kibibytes > 0, "/proc/self/status lacks a figure");
    return 1024 * kibibytes;
}

double resident_peak(void)
{
    return memory("VmHWM:");
}

void resident_peak_reset(void)
{
    FILE *file = fopen("/proc/self/clear_refs", "w");
    require(file && fputs("5", file) >= 0 && fclose(file) == 0, "the peak of memory cannot be reset");
}

static void report(const struct trial *trial, const char *what, double value)
{
    int rank;
    char way[128];
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    snprintf(way, sizeof way, "%s-%s", trial->way, what);
    if (rank == 0)
        print_sample(trial->work, way, value);
}

static double time_call(const struct trial *trial, bool is_first)
{
    barrier_yielding();
    const double start = now();
    if (is_first)
        trial->set_up(trial->state);
    trial->call(trial->state);
    return span(start, now());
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
    resident_peak_reset();
}

void trial_run(const struct trial *trial)
{
    trial->refill(trial->state, 0);
    touch_free_memory();
    const double before = memory("VmRSS:");
    report(trial, "setup", time_call(trial, true));
    const double growth = resident_peak() - before - (double)trial->created;
    double worst[] = {growth, trial->is_caller ? growth : 0};
    take_greatest(worst);
    report(trial, "memory", worst[0]);
    report(trial, "caller-memory", worst[1]);
    trial->check(trial->state, 0);

    /* The second call only warms up. */
    for (int stamp = 1; stamp <= 1 + LATER_CALLS; stamp++) {
        trial->refill(trial->state, stamp);
        const double seconds = time_call(trial, false);
        trial->check(trial->state, stamp);
        if (stamp > 1)
            report(trial, "call", seconds);
    }
}
