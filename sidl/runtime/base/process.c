/* What /proc tells of processes. */
#include "sidl/runtime/base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Fields of /proc/PID/stat, counted from 1 as proc(5) does. */
enum { FIELD_STATE = 3, FIELD_THREADS = 20, FIELD_START = 22 };

static bool read_text(const char *path, char *text, size_t capacity)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    const ssize_t size = read(file, text, capacity - 1);
    close(file);
    if (size <= 0)
        return false;
    text[size] = '\0';
    return true;
}

uint64_t sidl_boot(void)
{
    char boot[64];
    if (!read_text("/proc/sys/kernel/random/boot_id", boot, sizeof boot))
        return 0;
    /* The boot id is a random UUID, so its two ends are as good as a digest. */
    const char *tail = strrchr(boot, '-');
    return (strtoull(boot, NULL, 16) << 32) ^ strtoull(tail ? tail + 1 : boot, NULL, 16);
}

uint64_t sidl_machine(void)
{
    char digits[2 * sizeof(uint64_t) + 1];
    return read_text("/etc/machine-id", digits, sizeof digits) ? strtoull(digits, NULL, 16) : 0;
}

uint64_t sidl_place(const char *kind)
{
    char path[64];
    struct stat space;
    snprintf(path, sizeof path, "/proc/self/ns/%s", kind);
    const uint64_t boot = sidl_boot();
    return boot && stat(path, &space) == 0 ? boot ^ space.st_ino : 0;
}

bool sidl_proc_is_own(void)
{
    char number[32] = "";
    return readlink("/proc/self", number, sizeof number - 1) > 0 && strtol(number, NULL, 10) == getpid();
}

bool sidl_thread_rests(long pid, long thread)
{
    char path[96];
    char text[1024];
    snprintf(path, sizeof path, "/proc/%ld/task/%ld/stat", pid, thread);
    if (!read_text(path, text, sizeof text))
        return tgkill((pid_t)pid, (pid_t)thread, 0) != 0 && errno == ESRCH;
    const char *name_end = strrchr(text, ')');
    return name_end && name_end[1] && strchr("STtZX", name_end[2]);
}

uint64_t sidl_process_birth(long pid)
{
    char path[64];
    char text[1024];
    snprintf(path, sizeof path, "/proc/%ld/stat", pid);
    if (!read_text(path, text, sizeof text))
        return kill((pid_t)pid, 0) != 0 && errno == ESRCH ? 0 : SIDL_BIRTH_UNKNOWN;

    /* The second field is the program's name in parentheses, and may hold anything. */
    const char *fields[FIELD_START + 1] = {0};
    const char *at = strrchr(text, ')');
    for (int field = FIELD_STATE; at && field <= FIELD_START; field++) {
        at = strchr(at, ' ');
        fields[field] = at ? ++at : NULL;
    }
    if (!fields[FIELD_START])
        return SIDL_BIRTH_UNKNOWN;
    /* A process whose first thread has left shows as a zombie while its other threads run. */
    const bool zombie = *fields[FIELD_STATE] == 'Z' || *fields[FIELD_STATE] == 'X';
    if (zombie && strtol(fields[FIELD_THREADS], NULL, 10) <= 1)
        return 0;
    return strtoull(fields[FIELD_START], NULL, 10) + 1;
}
