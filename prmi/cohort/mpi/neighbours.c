/* Knows the other ranks on this host by their processes. One that waits to exit says so by its name. */
#include "prmi/cohort/mpi/neighbours.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "sidl/runtime/base/process.h"

static const char WAITING_NAME[] = "prmi-exit";
static const struct timespec PAUSE = {.tv_nsec = 20000000};

struct process {
    uint64_t place, id, birth;
};

static struct {
    struct process *all;
    size_t count;
} neighbours;

/* Takes the list. A later cohort may be a part of an earlier one, so the longest list stays. */
static void keep_near(struct process *all, int size, const struct process *own)
{
    size_t count = 0;
    for (int i = 0; i < size; i++)
        if (own->place && all[i].place == own->place && all[i].id != own->id &&
            all[i].birth != SIDL_BIRTH_UNKNOWN)
            all[count++] = all[i];
    struct process *near = count > neighbours.count ? malloc(count * sizeof *near) : NULL;
    if (near) {
        free(neighbours.all);
        neighbours.all = memcpy(near, all, count * sizeof *near);
        neighbours.count = count;
    }
    free(all);
}

void prmi_neighbours_find(struct prmi_series *series, MPI_Comm comm, sidl_BaseInterface *ex)
{
    int rank;
    int size;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    struct process *all = prmi_series_allocate(series, (size_t)size * sizeof *all, ex);
    if (!all)
        return;
    const struct process own = {sidl_place("pid"), (uint64_t)getpid(), sidl_process_birth(getpid())};
    all[rank] = own;
    MPI_Request request;
    const int code = MPI_Iallgather(MPI_IN_PLACE, 0, MPI_BYTE, all, sizeof own, MPI_BYTE, comm, &request);
    if (prmi_mpi_complete(series, code, &request, ex))
        keep_near(all, size, &own);
    else
        prmi_series_free(series, all);
}

static int open_name(uint64_t id, int mode)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%" PRIu64 "/comm", id);
    return open(path, mode | O_CLOEXEC);
}

static bool is_at_work(const struct process *process)
{
    if (sidl_process_birth((long)process->id) != process->birth)
        return false;
    const int file = open_name(process->id, O_RDONLY);
    if (file < 0)
        return false;
    char name[sizeof WAITING_NAME] = "";
    const bool is_read = read(file, name, sizeof name - 1) > 0;
    close(file);
    return is_read && strcmp(name, WAITING_NAME) != 0;
}

void prmi_neighbours_await(void)
{
    const int file = open_name((uint64_t)getpid(), O_WRONLY);
    if (file < 0)
        return;
    /* Two that could not say that they wait would wait for each other. */
    const bool has_said = write(file, WAITING_NAME, strlen(WAITING_NAME)) > 0;
    close(file);
    for (size_t i = 0; has_said && i < neighbours.count; i++)
        while (is_at_work(&neighbours.all[i]))
            nanosleep(&PAUSE, NULL);
}
