/* A library to preload, which puts a process on a cluster's node. It cannot see other nodes' processes, and
 * PRMI_NAMES is on a file system with the faults of NFS, Lustre and BeeGFS together:
 *
 *   - locks are the node's own, there are no links and no flags for renaming, and every mode is 777;
 *   - a file that was missing stays so until the folder is opened;
 *   - every third call is refused with ESTALE, and a rename is slow, and done though it reports a failure.
 *
 * NODE_LOG names a file for the paths that are opened, replaced or removed there. While the file NODE_FAULT
 * exists, nothing can be opened there. NODE_HOST is the host's name, and NODE_BOOT and NODE_MACHINE name
 * files with its ids. */
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

static char missing[PATH_MAX];

static int fail(int error)
{
    errno = error;
    return -1;
}

static bool is_shared(const char *path)
{
    const char *folder = getenv("PRMI_NAMES");
    return folder && strncmp(path, folder, strlen(folder)) == 0;
}

static bool is_stale(const char *path)
{
    static unsigned calls;
    return is_shared(path) && ++calls % 3 == 0;
}

static void note(const char *path)
{
    const char *log = getenv("NODE_LOG");
    if (!log || !is_shared(path))
        return;
    const int file = REAL(open)(log, O_WRONLY | O_APPEND | O_CREAT, 0600);
    dprintf(file, "%s\n", path);
    close(file);
}

int lstat(const char *path, struct stat *status)
{
    if (!is_shared(path))
        return REAL(lstat)(path, status);
    if (is_stale(path))
        return fail(ESTALE);
    if (strcmp(path, missing) != 0 && REAL(lstat)(path, status) == 0) {
        status->st_mode |= ACCESSPERMS;
        return 0;
    }
    snprintf(missing, sizeof missing, "%s", path);
    return fail(ENOENT);
}

DIR *opendir(const char *path)
{
    if (is_stale(path)) {
        errno = ESTALE;
        return NULL;
    }
    if (is_shared(path))
        *missing = '\0';
    return REAL(opendir)(path);
}

int open(const char *path, int flags, ...)
{
    va_list values;
    va_start(values, flags);
    const mode_t mode = flags & O_CREAT ? va_arg(values, mode_t) : 0;
    va_end(values);
    if (getenv("NODE_BOOT") && strcmp(path, "/proc/sys/kernel/random/boot_id") == 0)
        path = getenv("NODE_BOOT");
    if (getenv("NODE_MACHINE") && strcmp(path, "/etc/machine-id") == 0)
        path = getenv("NODE_MACHINE");
    if (getenv("NODE_FAULT") && is_shared(path) && access(getenv("NODE_FAULT"), F_OK) == 0)
        return fail(EIO);
    note(path);
    return is_stale(path) ? fail(ESTALE) : REAL(open)(path, flags, mode);
}

int unlink(const char *path)
{
    note(path);
    return is_stale(path) ? fail(ESTALE) : REAL(unlink)(path);
}

int rename(const char *from, const char *to)
{
    if (!is_shared(to))
        return REAL(rename)(from, to);
    note(to);
    if (is_stale(to))
        return fail(ESTALE);
    usleep(30000);
    *missing = '\0';
    return REAL(rename)(from, to) == 0 ? fail(ENOENT) : -1;
}

int renameat2(int from_folder, const char *from, int to_folder, const char *to, unsigned flags)
{
    return flags && is_shared(to) ? fail(EINVAL) : REAL(renameat2)(from_folder, from, to_folder, to, flags);
}

int link(const char *from, const char *to)
{
    return is_shared(to) ? fail(EPERM) : REAL(link)(from, to);
}

int fcntl(int descriptor, int command, ...)
{
    va_list values;
    va_start(values, command);
    void *argument = va_arg(values, void *);
    va_end(values);
    if (command == F_GETLK || command == F_OFD_GETLK)
        ((struct flock *)argument)->l_type = F_UNLCK;
    else if (command != F_SETLK && command != F_OFD_SETLK)
        return REAL(fcntl)(descriptor, command, argument);
    return 0;
}

ssize_t readlink(const char *path, char *text, size_t size)
{
    return strcmp(path, "/proc/self") == 0 ? fail(ENOENT) : REAL(readlink)(path, text, size);
}

int gethostname(char *name, size_t size)
{
    if (!getenv("NODE_HOST"))
        return REAL(gethostname)(name, size);
    snprintf(name, size, "%s", getenv("NODE_HOST"));
    return 0;
}
