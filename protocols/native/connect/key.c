/* Finds, makes and checks the key file. */
#include "protocols/native/connect/key.h"

#include "sidl/runtime/base/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pwd.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SHORTEST_FILE = 16, LONGEST_FILE = 4096, MOST_LOOKS = 500, LOOK_MICROSECONDS = 10000 };

static struct {
    bool loaded;
    unsigned char bytes[KEY_BYTES];
    char path[PATH_MAX];
} key;

static bool set_path(const char *start, const char *rest)
{
    return snprintf(key.path, sizeof key.path, "%s%s", start, rest) < (int)sizeof key.path;
}

static bool find_path(void)
{
    if (sidl_settings()->key_file)
        return set_path(sidl_settings()->key_file, "");
    const char *folder = getenv("XDG_CONFIG_HOME");
    if (folder && *folder == '/')
        return set_path(folder, "/prmi/key");
    folder = getenv("HOME");
    char strings[4096];
    struct passwd entry;
    struct passwd *user = NULL;
    if (!folder || !*folder)
        folder =
            getpwuid_r(geteuid(), &entry, strings, sizeof strings, &user) == 0 && user ? user->pw_dir : NULL;
    return folder && set_path(folder, "/.config/prmi/key");
}

/* A failure shows when the file is made. */
static void make_folders(void)
{
    char folder[PATH_MAX];
    for (const char *slash = strchr(key.path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        snprintf(folder, sizeof folder, "%.*s", (int)(slash - key.path), key.path);
        mkdir(folder, S_IRWXU);
    }
}

/* Gives 0 or an error. Of many who try at once one wins, also where there are no hard links; the others may
 * find the file still empty. */
static int make_file(void)
{
    unsigned char random[KEY_BYTES];
    char text[2 * KEY_BYTES + 1];
    randombytes_buf(random, sizeof random);
    sodium_bin2hex(text, sizeof text, random, sizeof random);
    text[sizeof text - 1] = '\n';
    make_folders();
    const int file = open(key.path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    int error = file >= 0 || errno == EEXIST ? 0 : errno;
    if (file >= 0) {
        errno = ENOSPC;
        if (write(file, text, sizeof text) != sizeof text || fsync(file) != 0) {
            error = errno;
            unlink(key.path);
        }
        close(file);
    }
    sodium_memzero(random, sizeof random);
    sodium_memzero(text, sizeof text);
    return error;
}

/* Waits for a file that another process is making. NFS shows what that has written only to a new open. */
static int open_file(void)
{
    for (int looks = 1;; looks++) {
        const int file = open(key.path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
        struct stat status;
        const bool is_unready =
            file < 0 ? errno == ESTALE
                     : fstat(file, &status) == 0 && S_ISREG(status.st_mode) && status.st_size == 0;
        if (!is_unready || looks == MOST_LOOKS)
            return file;
        if (file >= 0)
            close(file);
        usleep(LOOK_MICROSECONDS);
    }
}

static bool read_file(int file, struct native_failure *failure)
{
    struct stat status;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode))
        return failure_set(failure, SIDL_LOSS_UNTRUSTED, "the key file %s is not a regular file", key.path);
    if (status.st_uid != geteuid())
        return failure_set(failure, SIDL_LOSS_UNTRUSTED,
                           "the key file %s belongs to another user. Set PRMI_KEY_FILE to one of your own",
                           key.path);
    if (status.st_mode & (S_IRWXG | S_IRWXO))
        return failure_set(
            failure, SIDL_LOSS_UNTRUSTED,
            "the key file %s is open to other users (mode %04o). Run chmod 600 on it, or remove "
            "it to have a new key made",
            key.path, status.st_mode & ALLPERMS);
    unsigned char text[LONGEST_FILE + 1];
    const ssize_t size = read(file, text, sizeof text);
    const bool usable = size >= SHORTEST_FILE && size <= LONGEST_FILE;
    if (usable)
        crypto_generichash(key.bytes, sizeof key.bytes, text, (size_t)size, NULL, 0);
    sodium_memzero(text, sizeof text);
    return usable || failure_set(failure, SIDL_LOSS_UNTRUSTED,
                                 "the key file %s must hold %d to %d bytes. Remove it to have a new key made",
                                 key.path, SHORTEST_FILE, LONGEST_FILE);
}

static bool load(struct native_failure *failure)
{
    if (sodium_init() < 0)
        return failure_set(failure, SIDL_LOSS_RESOURCE, "libsodium cannot start");
    if (!find_path())
        return failure_set(failure, SIDL_LOSS_UNTRUSTED, "there is no place for the key. Set PRMI_KEY_FILE");
    int file = open_file();
    if (file < 0 && errno == ENOENT) {
        const int error = make_file();
        if (error)
            return failure_from_system(failure, SIDL_LOSS_UNTRUSTED, error,
                                       "cannot make the key file %s (PRMI_KEY_FILE)", key.path);
        file = open_file();
    }
    if (file < 0)
        return failure_from_system(failure, SIDL_LOSS_UNTRUSTED, errno,
                                   "cannot read the key file %s (PRMI_KEY_FILE)", key.path);
    const bool loaded = read_file(file, failure);
    close(file);
    return loaded;
}

const unsigned char *key_get(struct native_failure *failure)
{
    key.loaded = key.loaded || load(failure);
    return key.loaded ? key.bytes : NULL;
}

const char *key_file(void)
{
    return key.path;
}

void key_forget(void)
{
    sodium_memzero(key.bytes, sizeof key.bytes);
    key.loaded = false;
}
