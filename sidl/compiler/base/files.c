/* Reads and replaces whole files. */
#include "sidl/compiler/base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int file_read(const char *path, size_t limit, struct text *text)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return errno;
    struct stat status;
    int error = fstat(file, &status) == 0 && (size_t)status.st_size > limit ? EFBIG : 0;
    text_add(text, "");
    while (!error) {
        char chunk[16384];
        ssize_t count = read(file, chunk, sizeof chunk);
        if (count == 0)
            break;
        if (count < 0)
            error = errno;
        else if (text->length + (size_t)count > limit)
            error = EFBIG;
        else
            text_add_bytes(text, chunk, (size_t)count);
    }
    close(file);
    return error;
}

bool file_is_regular(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool file_is_same(const char *path, const char *other)
{
    struct stat a, b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

bool file_holds(const char *path, const char *bytes, size_t length)
{
    struct text old = {0};
    bool same = file_is_regular(path) && file_read(path, length, &old) == 0 && old.length == length &&
                !memcmp(old.data, bytes, length);
    text_free(&old);
    return same;
}

static int make_folders(const char *path)
{
    struct text copy = {0};
    text_add(&copy, path);
    int error = 0;
    for (char *slash = strchr(copy.data + (*path == '/'), '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        error = mkdir(copy.data, 0777) == 0 || errno == EEXIST ? 0 : errno;
        *slash = '/';
    }
    text_free(&copy);
    return error;
}

/* Opens a file for writing, with its folders. Returns the descriptor, or a negated errno value. */
static int create(const char *path, int flags)
{
    flags |= O_WRONLY | O_CREAT | O_CLOEXEC;
    int file = open(path, flags, 0666);
    if (file < 0 && errno == ENOENT) {
        int error = make_folders(path);
        if (error)
            return -error;
        file = open(path, flags, 0666);
    }
    return file < 0 ? -errno : file;
}

/* Creates a hidden file beside `path`, and leaves its path in `temporary`. Returns as `create` does. */
static int create_beside(const char *path, struct text *temporary)
{
    const char *slash = strrchr(path, '/');
    int folder_length = slash ? (int)(slash + 1 - path) : 0;
    int file = -EEXIST;
    for (unsigned attempt = 0; file == -EEXIST; attempt++) {
        temporary->length = 0;
        text_format(temporary, "%.*s.sidlc-%ld-%u.tmp", folder_length, path, (long)getpid(), attempt);
        file = create(temporary->data, O_EXCL);
    }
    return file;
}

static int write_all(int file, const char *bytes, size_t length)
{
    while (length) {
        ssize_t count = write(file, bytes, length);
        if (count < 0)
            return errno;
        bytes += count;
        length -= (size_t)count;
    }
    return 0;
}

/* Also closes the file. `old` has the permissions to give it, or is NULL. */
static int fill(int file, const char *bytes, size_t length, const struct stat *old, bool is_precious)
{
    if (old)
        (void)fchmod(file, old->st_mode & 0777); /* some file systems have no permissions */
    int error = write_all(file, bytes, length);
    if (!error && is_precious && fsync(file) != 0 && errno != EINVAL)
        error = errno;
    if (close(file) != 0 && !error)
        error = errno;
    return error;
}

static int write_and_rename(const char *path, const char *bytes, size_t length, const struct stat *old,
                            bool is_precious)
{
    struct text temporary = {0};
    int file = create_beside(path, &temporary);
    if (file < 0) {
        text_free(&temporary);
        return -file;
    }
    int error = fill(file, bytes, length, old, is_precious);
    if (!error && rename(temporary.data, path) != 0)
        error = errno;
    if (error)
        unlink(temporary.data);
    text_free(&temporary);
    return error;
}

/* A device or a pipe must not be renamed over. */
static int write_in_place(const char *path, const char *bytes, size_t length)
{
    int file = create(path, O_NONBLOCK);
    if (file < 0)
        return -file;
    int error = write_all(file, bytes, length);
    close(file);
    return error;
}

int file_replace(const char *path, const char *bytes, size_t length, bool is_precious)
{
    struct stat old;
    char resolved[PATH_MAX];
    bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode))
        return write_in_place(path, bytes, length);
    if (exists && !realpath(path, resolved))
        return errno;

    /* An interrupt waits until the temporary file is gone. */
    sigset_t interrupts, before;
    sigemptyset(&interrupts);
    sigaddset(&interrupts, SIGINT);
    sigaddset(&interrupts, SIGTERM);
    sigaddset(&interrupts, SIGHUP);
    sigprocmask(SIG_BLOCK, &interrupts, &before);
    int error = write_and_rename(exists ? resolved : path, bytes, length, exists ? &old : NULL, is_precious);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return error;
}

/* EEXIST if the name is taken by anything else. */
static int write_copy(const char *path, const struct text *content, const struct stat *original)
{
    int file = create(path, O_EXCL);
    if (file < 0)
        return file == -EEXIST && file_holds(path, content->data, content->length) ? 0 : -file;
    int error = fill(file, content->data, content->length, original, true);
    if (error)
        unlink(path);
    return error;
}

int file_keep(const char *path, size_t limit, struct text *copy)
{
    struct stat original;
    struct text content = {0};
    int error = stat(path, &original) == 0 ? file_read(path, limit, &content) : errno;
    for (unsigned number = 1; number == 1 ? !error : error == EEXIST; number++) {
        copy->length = 0;
        text_format(copy, "%s.old", path);
        if (number > 1)
            text_format(copy, ".%u", number);
        error = file_is_same(copy->data, path) ? EEXIST : write_copy(copy->data, &content, &original);
    }
    text_free(&content);
    return error;
}
