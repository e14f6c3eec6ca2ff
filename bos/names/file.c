/* Claims, reads and clears the files of the names folder.
 *
 * A writer locks its file before it links it into place, so a file without that lock is dead for good. The
 * locks are fcntl's, which children do not inherit. A process loses such a lock when it closes any descriptor
 * of the file, so it never opens a file that it holds. */
#include "bos/names/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utlist.h>

#include "bos/names/format.h"
#include "sidl/runtime/base/process.h"
#include "sidl/runtime/base/settings.h"
#include "sidl/runtime/object/raise.h"

#define DRAFT_PREFIX ".prmi-draft-"
#define ASIDE_PREFIX ".damaged-"

/* The bytes whose locks mean that the writer lives, and that somebody is removing the file. */
enum { LIFE_BYTE, REMOVAL_BYTE };
enum { PATH_SIZE = PATH_MAX + NAME_MAX + 2, CLAIM_ATTEMPTS = 2000, CLAIM_PAUSE_MICROSECONDS = 1000 };

struct bos_claim {
    char path[PATH_SIZE];
    int descriptor;
    pid_t holder;
    struct stat status;
    struct bos_claim *prev, *next;
};

static struct {
    pthread_once_t once;
    char folder[PATH_MAX];
    pthread_mutex_t mutex; /* held while a file is open, since threads share their locks */
    struct bos_claim *claims;
} files = {.once = PTHREAD_ONCE_INIT, .mutex = PTHREAD_MUTEX_INITIALIZER};

static void find_folder(void)
{
    const char *names = sidl_settings()->names;
    char *directory = names[0] == '/' ? NULL : getcwd(NULL, 0);
    snprintf(files.folder, sizeof files.folder, "%s%s%s", directory ? directory : "",
             directory && directory[1] ? "/" : "", names);
    free(directory);
}

const char *bos_names_folder(void)
{
    pthread_once(&files.once, find_folder);
    return files.folder;
}

static void join_path(char path[PATH_SIZE], const char *prefix, const char *file)
{
    snprintf(path, PATH_SIZE, "%s/%s%s", bos_names_folder(), prefix, file);
}

static void raise_failure(sidl_BaseInterface *ex, const char *action, const char *path, int error)
{
    sidl_raise(ex, "sidl.io.IOException",
               "cannot %s %s: %s. PRMI_NAMES must name a folder of yours that supports file locks.", action,
               path, strerror(error));
}

static bool make_folder(sidl_BaseInterface *ex)
{
    char path[PATH_SIZE];
    struct stat status;
    join_path(path, "", "");
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (stat(path, &status) != 0 && mkdir(path, S_IRWXU) != 0 && errno != EEXIST) {
            raise_failure(ex, "make the folder", path, errno);
            return false;
        }
        *slash = '/';
    }
    return true;
}

static bool lock_byte(int descriptor, off_t byte)
{
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
    return fcntl(descriptor, F_SETLK, &lock) == 0;
}

static bool is_same_file(const struct stat *one, const struct stat *other)
{
    return one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

static bool is_still_at(const char *path, const struct stat *status)
{
    struct stat now;
    return lstat(path, &now) == 0 && is_same_file(&now, status);
}

struct open_file {
    int descriptor;
    bool ours, alive;
    struct stat status;
};

static bool is_usable(const char *path, const struct stat *status, sidl_BaseInterface *ex)
{
    if (status->st_uid != geteuid())
        sidl_raise(ex, "sidl.io.IOException",
                   "the name file %s belongs to another user (%ld). Set PRMI_NAMES to a folder of your own.",
                   path, (long)status->st_uid);
    else if (!S_ISREG(status->st_mode) || (status->st_mode & S_IXUSR) ||
             status->st_size > BOS_NAME_FILE_LIMIT)
        sidl_raise(ex, "sidl.io.IOException", "%s is not a name file. Move it, or choose another name.",
                   path);
    else
        return true;
    return false;
}

/* False with no exception if the file is missing. Needs the mutex until close_file. */
static bool open_file(const char *path, int access, struct open_file *opened, sidl_BaseInterface *ex)
{
    if (lstat(path, &opened->status) != 0) {
        if (errno != ENOENT)
            raise_failure(ex, "read", path, errno);
        return false;
    }
    const struct bos_claim *claim;
    DL_FOREACH (files.claims, claim) {
        if (claim->holder == getpid() && is_same_file(&claim->status, &opened->status)) {
            opened->descriptor = claim->descriptor;
            opened->ours = opened->alive = true;
            return true;
        }
    }
    if (!is_usable(path, &opened->status, ex))
        return false;
    opened->descriptor = open(path, access | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = LIFE_BYTE, .l_len = 1};
    if (opened->descriptor < 0 || fstat(opened->descriptor, &opened->status) != 0 ||
        fcntl(opened->descriptor, F_GETLK, &lock) != 0) {
        if (errno != ENOENT)
            raise_failure(ex, "read", path, errno);
    } else if (is_usable(path, &opened->status, ex)) {
        opened->ours = false;
        opened->alive = lock.l_type != F_UNLCK;
        return true;
    }
    if (opened->descriptor >= 0)
        close(opened->descriptor);
    return false;
}

static void close_file(const struct open_file *opened)
{
    if (!opened->ours)
        close(opened->descriptor);
}

/* NULL, or what is wrong with the file. */
static const char *parse_file(const struct open_file *opened, struct bos_name *entry)
{
    const size_t size = (size_t)opened->status.st_size;
    char *bytes = malloc(size + 1);
    const ssize_t got = bytes ? pread(opened->descriptor, bytes, size, 0) : -1;
    const char *fault = got < 0 ? strerror(errno) : bos_name_parse(bytes, (size_t)got, entry);
    free(bytes);
    entry->alive = !fault && opened->alive;
    return fault;
}

bool bos_file_read(const char *file, struct bos_name *entry, sidl_BaseInterface *ex)
{
    char path[PATH_SIZE];
    struct open_file opened;
    join_path(path, "", file);
    *entry = (struct bos_name){0};
    pthread_mutex_lock(&files.mutex);
    const bool found = open_file(path, O_RDONLY, &opened, ex);
    const char *fault = found ? parse_file(&opened, entry) : NULL;
    if (found)
        close_file(&opened);
    pthread_mutex_unlock(&files.mutex);
    if (fault)
        sidl_raise(ex, "sidl.io.IOException", "the name file %s is damaged: %s. Remove it, or publish again.",
                   path, fault);
    return found && !fault;
}

/* Tries to remove a file, and is false if its writer lives. A file that prmi may not have written is kept:
 * under another name if `move_damaged`. Needs the mutex. */
static bool clear_if_dead(const char *file, bool move_damaged, sidl_BaseInterface *ex)
{
    char path[PATH_SIZE];
    struct open_file opened;
    join_path(path, "", file);
    if (!open_file(path, O_RDWR, &opened, ex))
        return true;
    if (!opened.alive && lock_byte(opened.descriptor, REMOVAL_BYTE) && is_still_at(path, &opened.status)) {
        struct bos_name entry = {0};
        char aside[PATH_SIZE];
        join_path(aside, ASIDE_PREFIX, file);
        if (strncmp(file, DRAFT_PREFIX, strlen(DRAFT_PREFIX)) == 0 || !parse_file(&opened, &entry))
            unlink(path);
        else if (move_damaged && rename(path, aside) != 0)
            raise_failure(ex, "move the damaged file", path, errno);
        bos_name_free(&entry);
    }
    close_file(&opened);
    return !opened.alive;
}

/* 0, or the error. Once the file is in place the claim has its descriptor. */
static int link_draft(struct bos_claim *claim, const struct sidl_buffer *text)
{
    char draft[PATH_SIZE];
    join_path(draft, DRAFT_PREFIX, "XXXXXX");
    claim->descriptor = mkostemp(draft, O_CLOEXEC);
    if (claim->descriptor < 0)
        return errno;
    const bool linked = lock_byte(claim->descriptor, LIFE_BYTE) &&
                        dprintf(claim->descriptor, "%s", sidl_buffer_text(text)) >= 0 &&
                        fdatasync(claim->descriptor) == 0 && fstat(claim->descriptor, &claim->status) == 0 &&
                        link(draft, claim->path) == 0;
    const int error = linked ? 0 : errno;
    unlink(draft);
    if (!linked)
        close(claim->descriptor);
    return error;
}

static bool take_place(struct bos_claim *claim, const char *file, const struct sidl_buffer *text,
                       sidl_BaseInterface *ex)
{
    int error = 0;
    for (int attempt = 0; attempt < CLAIM_ATTEMPTS; attempt++) {
        if (!clear_if_dead(file, true, ex) || *ex)
            return false;
        error = link_draft(claim, text);
        if (error == 0)
            return true;
        /* A rival came first or is removing the old file, or it swept our draft before we locked that. */
        if (error != EEXIST && error != ENOENT)
            break;
        usleep(CLAIM_PAUSE_MICROSECONDS);
    }
    raise_failure(ex, "write", claim->path, error);
    return false;
}

struct bos_claim *bos_file_claim(const char *file, const struct bos_name *entry, sidl_BaseInterface *ex)
{
    struct bos_name stamped = *entry;
    stamped.pid = getpid();
    stamped.network = sidl_place("net");
    struct sidl_buffer text = {0};
    struct bos_claim *claim = calloc(1, sizeof *claim);
    bool claimed = false;
    if (!bos_name_format(&stamped, &text)) {
        sidl_raise(ex, "sidl.rmi.MalformedURLException",
                   "cannot publish '%s': a type, host or URL is empty or holds a control character.",
                   entry->name);
    } else if (!claim || text.failed) {
        sidl_raise_memory(ex, "a name");
    } else if (make_folder(ex)) {
        join_path(claim->path, "", file);
        claim->holder = getpid();
        pthread_mutex_lock(&files.mutex);
        claimed = take_place(claim, file, &text, ex);
        if (claimed)
            DL_APPEND(files.claims, claim);
        pthread_mutex_unlock(&files.mutex);
    }
    sidl_buffer_free(&text);
    if (claimed)
        return claim;
    free(claim);
    return NULL;
}

void bos_name_withdraw(struct bos_claim *claim)
{
    if (!claim)
        return;
    pthread_mutex_lock(&files.mutex);
    if (claim->holder == getpid() && is_still_at(claim->path, &claim->status))
        unlink(claim->path);
    close(claim->descriptor);
    DL_DELETE(files.claims, claim);
    pthread_mutex_unlock(&files.mutex);
    free(claim);
}

void bos_file_remove(const char *file)
{
    char path[PATH_SIZE];
    join_path(path, "", file);
    unlink(path);
}

static int compare_files(const struct dirent **one, const struct dirent **other)
{
    return strcmp((*one)->d_name, (*other)->d_name);
}

void bos_files_list(bool (*is_wanted)(const char *file), void (*visit)(const char *file, void *context),
                    void *context, sidl_BaseInterface *ex)
{
    struct dirent **found = NULL;
    const int count = scandir(bos_names_folder(), &found, NULL, compare_files);
    if (count < 0 && errno != ENOENT)
        raise_failure(ex, "list", bos_names_folder(), errno);
    for (int i = 0; i < count; i++) {
        if (found[i]->d_type != DT_DIR && (!is_wanted || is_wanted(found[i]->d_name)))
            visit(found[i]->d_name, context);
        free(found[i]);
    }
    free(found);
}

static void sweep_file(const char *file, SIDL_UNUSED void *context)
{
    sidl_BaseInterface ignored = NULL;
    pthread_mutex_lock(&files.mutex);
    clear_if_dead(file, false, &ignored);
    pthread_mutex_unlock(&files.mutex);
    sidl_release(ignored);
}

void bos_files_sweep(void)
{
    sidl_BaseInterface ignored = NULL;
    bos_files_list(NULL, sweep_file, NULL, &ignored);
    sidl_release(ignored);
}
