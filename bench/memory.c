/* Page sizes, and resident memory as /proc tells it. */
#include "bench/memory.h"

#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "bench/timing.h"

enum { HUGE_PAGE = 2 << 20, WATCH_MICROSECONDS = 200 };

void pages_choose(void)
{
    const char *pages = getenv("BENCH_PAGES");
    if (pages && strcmp(pages, "small") == 0)
        require(prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0) == 0, "huge pages cannot be turned off");
}

void *allocate_huge(size_t size)
{
    size = roundup(size + 1, (size_t)HUGE_PAGE);
    void *memory = aligned_alloc(HUGE_PAGE, size);
    require(memory, "out of memory");
    madvise(memory, size, MADV_HUGEPAGE);
    return memory;
}

/* In bytes. */
struct resident {
    double now, peak, shared;
};

static double find_figure(const char *status, const char *field)
{
    const char *line = strstr(status, field);
    require(line, "/proc/self/status lacks a figure");
    return 1024 * strtod(line + strlen(field), NULL);
}

/* Without stdio, whose buffers would be weighed too. */
static struct resident read_resident(void)
{
    char status[4096] = "";
    const int file = open("/proc/self/status", O_RDONLY);
    require(file >= 0 && read(file, status, sizeof status - 1) > 0, "cannot read /proc/self/status");
    close(file);
    return (struct resident){find_figure(status, "VmRSS:"), find_figure(status, "VmHWM:"),
                             find_figure(status, "RssShmem:")};
}

double resident_peak(void)
{
    return read_resident().peak;
}

void resident_peak_reset(void)
{
    FILE *file = fopen("/proc/self/clear_refs", "w");
    require(file && fputs("5", file) >= 0 && fclose(file) == 0, "the peak of memory cannot be reset");
}

double resident_shared(void)
{
    return read_resident().shared;
}

/* The kernel keeps the peak of all pages only. Taking the shared ones from it at the end would hide a peak
 * that was over before they came, so that is done all along. */
static struct resident look(struct weighing *weighing)
{
    const struct resident resident = read_resident();
    weighing->private_peak = MAX(weighing->private_peak, resident.peak - resident.shared);
    return resident;
}

static void *watch(void *weighing)
{
    for (struct weighing *self = weighing; !self->has_ended; usleep(WATCH_MICROSECONDS))
        look(self);
    return NULL;
}

void weighing_start(struct weighing *weighing)
{
    resident_peak_reset();
    *weighing = (struct weighing){.before = read_resident().now};
    require(pthread_create(&weighing->watcher, NULL, watch, weighing) == 0, "cannot start a thread");
}

struct mapping {
    uintptr_t start, end;
    uint64_t file; /* the inode of a shared mapping, or 0 */
    double resident;
};

/* An entry of smaps is a line "START-END rw-s OFFSET DEVICE INODE PATH", and then figures. */
static bool read_mapping(FILE *smaps, struct mapping *mapping)
{
    char line[512];
    while (fgets(line, sizeof line, smaps)) {
        if (strncmp(line, "Rss:", 4) == 0) {
            mapping->resident = 1024 * strtod(line + 4, NULL);
            return true;
        }
        char *rest;
        const uintptr_t start = strtoull(line, &rest, 16);
        if (*rest != '-')
            continue;
        mapping->start = start;
        mapping->end = strtoull(rest + 1, &rest, 16);
        mapping->file = rest[4] == 's' ? strtoull(strchr(strchr(rest, ':'), ' '), NULL, 10) : 0;
    }
    return false;
}

static FILE *open_smaps(void)
{
    FILE *smaps = fopen("/proc/self/smaps", "r");
    require(smaps, "cannot open /proc/self/smaps");
    return smaps;
}

static uint64_t find_shared_file(const void *address)
{
    uint64_t file = 0;
    FILE *smaps = open_smaps();
    for (struct mapping mapping = {0}; read_mapping(smaps, &mapping);)
        if (mapping.start <= (uintptr_t)address && (uintptr_t)address < mapping.end)
            file = mapping.file;
    fclose(smaps);
    return file;
}

/* Collective: the bytes of the other ranks' arrays that are resident here. */
static double weigh_others_arrays(const void *received)
{
    int size;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    const uint64_t own = find_shared_file(received);
    uint64_t *files = allocate((size_t)size, sizeof *files);
    MPI_Allgather(&own, 1, MPI_UINT64_T, files, 1, MPI_UINT64_T, MPI_COMM_WORLD);
    double bytes = 0;
    FILE *smaps = open_smaps();
    for (struct mapping mapping = {0}; read_mapping(smaps, &mapping);) {
        bool is_array = false;
        for (int rank = 0; rank < size; rank++)
            is_array = is_array || files[rank] == mapping.file;
        if (is_array && mapping.file && mapping.file != own)
            bytes += mapping.resident;
    }
    fclose(smaps);
    free(files);
    return bytes;
}

double weighing_end(struct weighing *weighing, const void *received)
{
    weighing->has_ended = true;
    pthread_join(weighing->watcher, NULL);
    const struct resident resident = look(weighing);
    const double peak = weighing->private_peak + resident.shared - weigh_others_arrays(received);
    /* Neither is less than the true peak. */
    return MIN(peak, resident.peak) - weighing->before;
}
