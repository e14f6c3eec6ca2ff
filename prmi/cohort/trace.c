/* Writes spans into a mapped file, so that a killed process leaves all that it recorded.
 *
 * The file grows a segment at a time, and its unused end is zero bytes. The next segment is taken while
 * there is still room for the last line, which says that there was none. */
#include "prmi/cohort/trace.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "sidl/runtime/base/settings.h"
#include "sidl/runtime/io/loop.h"

enum { SEGMENT_SIZE = 256 * 1024, LINE_SIZE = 1024, NAME_LIMIT = 400, COUNTS_SIZE = 48, CUT_SIZE = 128 };

bool prmi_tracing;

const char *const prmi_phase_names[PRMI_PHASE_COUNT] = {"call", "transfer", "wait", "run"};

static struct {
    pthread_mutex_t mutex;
    int descriptor;
    pid_t owner;
    char *path;
    char *segment; /* NULL once the file can take no more */
    char *next;    /* the segment after that, or NULL */
    size_t used;
    off_t offset;
} file = {.mutex = PTHREAD_MUTEX_INITIALIZER};

/* The disk's blocks are taken first, since writing to a mapping on a full disk is a SIGBUS. NULL with errno.
 */
static char *map_segment(off_t offset)
{
    /* Growing beyond `ulimit -f` is a SIGXFSZ. */
    struct rlimit limit;
    const bool is_too_large =
        getrlimit(RLIMIT_FSIZE, &limit) == 0 && (rlim_t)offset + SEGMENT_SIZE > limit.rlim_cur;
    do
        errno = is_too_large ? EFBIG : posix_fallocate(file.descriptor, offset, SEGMENT_SIZE);
    while (errno == EINTR);
    if (errno != 0)
        return NULL;
    char *segment = mmap(NULL, SEGMENT_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, file.descriptor, offset);
    return segment == MAP_FAILED ? NULL : segment;
}

static void trim(void)
{
    if (ftruncate(file.descriptor, file.offset + (off_t)file.used) != 0)
        errno = 0; /* the zero bytes do no harm */
    munmap(file.segment, SEGMENT_SIZE);
    file.segment = NULL;
}

static void cut_short(int error)
{
    char buffer[CUT_SIZE];
    const char *reason = strerror_r(error, buffer, sizeof buffer);
    file.used += (size_t)snprintf(file.segment + file.used, CUT_SIZE, PRMI_TRACE_CUT " %.100s\n", reason);
    trim();
    fprintf(stderr,
            "prmi: %s: PRMI_TRACE: %s cannot grow: %s. The program goes on, and its trace ends here.\n",
            program_invocation_short_name, file.path, reason);
}

static void append(const char *line, size_t size)
{
    if (!file.segment)
        return;
    if (!file.next && file.used + size + CUT_SIZE > SEGMENT_SIZE) {
        file.next = map_segment(file.offset + SEGMENT_SIZE);
        if (!file.next) {
            cut_short(errno);
            return;
        }
    }
    const size_t part = size < SEGMENT_SIZE - file.used ? size : SEGMENT_SIZE - file.used;
    memcpy(file.segment + file.used, line, part);
    file.used += part;
    if (part == size)
        return;
    munmap(file.segment, SEGMENT_SIZE);
    file.segment = memcpy(file.next, line + part, size - part);
    file.next = NULL;
    file.offset += SEGMENT_SIZE;
    file.used = size - part;
}

static void trim_at_exit(void)
{
    if (file.owner != getpid())
        return;
    pthread_mutex_lock(&file.mutex);
    if (file.segment)
        trim();
    pthread_mutex_unlock(&file.mutex);
}

static int64_t nanoseconds(double seconds)
{
    return (int64_t)(seconds * 1e9);
}

static void write_first_line(int32_t rank, int32_t size, const char *host)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    const int64_t clock_offset = now.tv_sec * INT64_C(1000000000) + now.tv_nsec - nanoseconds(sidl_now());
    char line[LINE_SIZE];
    const int length = snprintf(line, sizeof line, "%s %d %" PRId32 " %" PRId32 " %ld %" PRId64 " %s %.*s\n",
                                PRMI_TRACE_MAGIC, PRMI_TRACE_VERSION, rank, size, (long)file.owner,
                                clock_offset, host, NAME_LIMIT, program_invocation_short_name);
    append(line, (size_t)length);
}

void prmi_trace_start(int32_t rank, int32_t size)
{
    const char *folder = sidl_settings()->trace;
    if (!folder || prmi_tracing)
        return;
    if (mkdir(folder, S_IRWXU | S_IRWXG | S_IRWXO) != 0 && errno != EEXIST)
        return;
    char host[HOST_NAME_MAX + 1] = "host";
    gethostname(host, sizeof host - 1);
    char *path = NULL;
    file.owner = getpid();
    if (asprintf(&path, "%s/%ld-XXXXXX%s", folder, (long)file.owner, PRMI_TRACE_SUFFIX) < 0)
        return;
    file.descriptor = mkostemps(path, sizeof PRMI_TRACE_SUFFIX - 1, O_CLOEXEC);
    file.segment = file.descriptor < 0 ? NULL : map_segment(0);
    if (!file.segment) {
        const int error = errno;
        if (file.descriptor >= 0) {
            close(file.descriptor);
            unlink(path);
        }
        free(path);
        errno = error;
        return;
    }
    file.path = path;
    write_first_line(rank, size, host);
    atexit(trim_at_exit);
    prmi_tracing = true;
}

/* `counts` is empty, or ends in a space. */
static void write_line(const char *kind, bool callee, const char *type, const char *method, uint64_t proxy,
                       uint64_t sequence, double start, double end, const char *counts)
{
    char line[LINE_SIZE];
    const int length =
        snprintf(line, sizeof line, "%s %s %" PRId64 " %" PRId64 " %" PRIx64 " %" PRIu64 " %s%.*s.%.*s\n",
                 callee ? "callee" : "caller", kind, nanoseconds(start), nanoseconds(end), proxy, sequence,
                 counts, NAME_LIMIT, type, NAME_LIMIT, method);
    pthread_mutex_lock(&file.mutex);
    append(line, (size_t)length);
    pthread_mutex_unlock(&file.mutex);
}

void prmi_trace(enum prmi_phase phase, bool callee, const char *type, const char *method, uint64_t proxy,
                uint64_t sequence, double start, double end)
{
    if (prmi_tracing)
        write_line(prmi_phase_names[phase], callee, type, method, proxy, sequence, start, end, "");
}

void prmi_trace_bytes(bool callee, const char *type, const char *method, uint64_t proxy, uint64_t sequence,
                      uint64_t sent, uint64_t received)
{
    if (!prmi_tracing)
        return;
    char counts[COUNTS_SIZE];
    snprintf(counts, sizeof counts, "%" PRIu64 " %" PRIu64 " ", sent, received);
    const double now = sidl_now();
    write_line(PRMI_TRACE_BYTES, callee, type, method, proxy, sequence, now, now, counts);
}

void prmi_trace_plan(bool callee, const char *type, const char *method, uint64_t proxy, uint64_t sequence,
                     double start, double end, uint32_t made, uint32_t shared)
{
    if (!prmi_tracing)
        return;
    char counts[COUNTS_SIZE];
    snprintf(counts, sizeof counts, "%" PRIu32 " %" PRIu32 " ", made, shared);
    write_line(PRMI_TRACE_PLAN, callee, type, method, proxy, sequence, start, end, counts);
}
