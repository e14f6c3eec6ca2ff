/* Lists, reads and writes the files of a names folder, with no more than any network file system has: no
 * locks, no links, no modes, and only a plain rename within the folder. */
#include "bos/names/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sidl/runtime/object/raise.h"

#define PREFIX ".prmi-"

enum { PATH_SIZE = PATH_MAX + NAME_MAX + 2, TOKEN_DIGITS = 16, LARGEST_FILE = 64 * 1024 * 1024 };
enum { STALE_TRIES = 10, STALE_PAUSE_MICROSECONDS = 1000 };

static const char *const KINDS[BOS_FILE_KINDS] = {[BOS_FILE_MARK] = PREFIX "mark-",
                                                  [BOS_FILE_BID] = PREFIX "bid-",
                                                  [BOS_FILE_SPARE] = PREFIX "spare-",
                                                  [BOS_FILE_MEMBER] = PREFIX "member-"};

struct bos_file bos_file_of(const char *folder, enum bos_file_kind kind, uint64_t token, const char *name)
{
    struct bos_file file = {folder, kind, token, ""};
    snprintf(file.name, sizeof file.name, "%s", name);
    return file;
}

static char *path_of(const struct bos_file *file, char path[PATH_SIZE])
{
    if (file->kind == BOS_FILE_NAME)
        snprintf(path, PATH_SIZE, "%s/%s", file->folder, file->name);
    else
        snprintf(path, PATH_SIZE, "%s/%s%016" PRIx64 "-%s", file->folder, KINDS[file->kind], file->token,
                 file->name);
    return path;
}

/* NFS says ESTALE if another host has replaced what a path led to, and then looks the path up afresh. */
static bool should_retry(int error, int *tries)
{
    if (error != ESTALE || ++*tries >= STALE_TRIES)
        return false;
    usleep((useconds_t)*tries * STALE_PAUSE_MICROSECONDS);
    return true;
}

static bool raise_failure(sidl_BaseInterface *ex, const char *action, const char *path, int error)
{
    const char *advice = error == EMFILE
                             ? "Raise the limit on descriptors (ulimit -n)"
                             : "Set PRMI_NAMES to a folder of yours, or to the URL of `prmi names`";
    sidl_raise(ex, "sidl.io.IOException", "cannot %s %s: %s. %s.", action, path, strerror(error), advice);
    return false;
}

static bool recognize(const char *folder, const char *text, struct bos_file *file)
{
    for (enum bos_file_kind kind = BOS_FILE_MARK; kind < BOS_FILE_KINDS; kind++) {
        if (strncmp(text, KINDS[kind], strlen(KINDS[kind])) != 0)
            continue;
        const char *token = text + strlen(KINDS[kind]);
        if (strspn(token, "0123456789abcdef") != TOKEN_DIGITS || token[TOKEN_DIGITS] != '-' ||
            !bos_is_name(token + TOKEN_DIGITS + 1))
            return false;
        *file = bos_file_of(folder, kind, strtoull(token, NULL, 16), token + TOKEN_DIGITS + 1);
        return true;
    }
    return false;
}

/* Gives 0 or an error, as do all that try. */
static int try_listing(const char *folder, const char *name, struct sidl_buffer *files)
{
    sidl_buffer_clear(files);
    DIR *directory = opendir(folder);
    if (!directory)
        return errno;
    for (const struct dirent *each; errno = 0, (each = readdir(directory));) {
        struct bos_file file;
        if (recognize(folder, each->d_name, &file) && (!name || strcmp(name, file.name) == 0))
            sidl_put(files, &file, sizeof file);
    }
    const int error = files->failed ? ENOMEM : errno;
    closedir(directory);
    return error;
}

struct bos_files bos_files_list(const char *folder, const char *name, sidl_BaseInterface *ex)
{
    struct sidl_buffer files = {0};
    int error, tries = 0;
    do
        error = try_listing(folder, name, &files);
    while (should_retry(error, &tries));
    if (error && error != ENOENT)
        raise_failure(ex, "list", folder, error);
    return (struct bos_files){(void *)files.data, error ? 0 : files.size / sizeof(struct bos_file)};
}

static int look_at(const char *path, struct stat *status)
{
    int error, tries = 0;
    do
        error = lstat(path, status) == 0 ? 0 : errno;
    while (should_retry(error, &tries));
    return error;
}

bool bos_file_exists(const struct bos_file *file)
{
    char path[PATH_SIZE];
    struct stat status;
    return look_at(path_of(file, path), &status) != ENOENT;
}

/* The size that was seen before the opening may be one that NFS has kept. */
static int try_reading(const char *path, struct sidl_buffer *text)
{
    sidl_buffer_clear(text);
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (descriptor < 0)
        return errno;
    char chunk[BUFSIZ];
    ssize_t size;
    while ((size = TEMP_FAILURE_RETRY(read(descriptor, chunk, sizeof chunk))) > 0 &&
           text->size < LARGEST_FILE)
        sidl_put(text, chunk, (size_t)size);
    const int error = size < 0 ? errno : 0;
    close(descriptor);
    return text->failed ? ENOMEM : error;
}

/* With 0, `fault` is NULL or says why the file is no entry of this user's. */
static int read_entry(const char *path, struct bos_name *entry, const char **fault)
{
    struct stat status;
    struct sidl_buffer text = {0};
    *fault = NULL;
    *entry = (struct bos_name){0};
    int error = look_at(path, &status), tries = 0;
    if (!error && status.st_uid != geteuid())
        *fault = "it belongs to another user";
    else if (!error && !S_ISREG(status.st_mode))
        *fault = "it is no plain file";
    while (!error && !*fault && should_retry(error = try_reading(path, &text), &tries))
        error = 0;
    if (!error && !*fault)
        *fault = bos_name_parse(text.data, text.size, entry);
    sidl_buffer_free(&text);
    return error;
}

bool bos_file_read(const struct bos_file *file, struct bos_name *entry, sidl_BaseInterface *ex)
{
    char path[PATH_SIZE];
    const char *fault;
    const int error = read_entry(path_of(file, path), entry, &fault);
    if (error && error != ENOENT)
        raise_failure(ex, "read", path, error);
    else if (fault && file->kind == BOS_FILE_NAME)
        sidl_raise(ex, "sidl.io.IOException",
                   "%s is not a name file of yours: %s. Move it, or choose another name or PRMI_NAMES.", path,
                   fault);
    return !error && !fault;
}

/* Makes the folders that lead to a path. What fails here shows when the file is made. */
static void make_folders(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
}

/* A bid becomes the name's file, which must be whole also after the machine has crashed. */
static int try_writing(const struct bos_file *file, char *path, const struct sidl_buffer *text)
{
    const int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
    int descriptor = open(path, flags, S_IRUSR | S_IWUSR);
    if (descriptor < 0 && errno == ENOENT) {
        make_folders(path);
        descriptor = open(path, flags, S_IRUSR | S_IWUSR);
    }
    if (descriptor < 0)
        return errno;
    const bool is_written = dprintf(descriptor, "%s", sidl_buffer_text(text)) >= 0 &&
                            (file->kind != BOS_FILE_BID || fdatasync(descriptor) == 0);
    int error = is_written ? 0 : errno;
    if (close(descriptor) != 0 && !error)
        error = errno;
    if (error)
        bos_file_remove(file);
    return error;
}

bool bos_file_write(const struct bos_file *file, const struct sidl_buffer *text, sidl_BaseInterface *ex)
{
    char path[PATH_SIZE];
    int error, tries = 0;
    do
        error = try_writing(file, path_of(file, path), text);
    while (should_retry(error, &tries));
    return !error || raise_failure(ex, "write in", file->folder, error);
}

/* Whether the file's text has the token. Gives 0 if so, ENOENT if not, or what keeps it from being read. */
static int find_token(const struct bos_file *file, uint64_t token)
{
    char path[PATH_SIZE];
    struct bos_name entry;
    const char *fault;
    const int error = read_entry(path_of(file, path), &entry, &fault);
    const bool has = !error && !fault && entry.token == token;
    bos_name_free(&entry);
    return has ? 0 : error ? error : ENOENT;
}

/* NFS reports a failure if its server has done the renaming, and then gets the request again. */
bool bos_file_move(const struct bos_file *from, const struct bos_file *to, sidl_BaseInterface *ex)
{
    char old[PATH_SIZE], new[PATH_SIZE];
    int error, tries = 0;
    do
        error = rename(path_of(from, old), path_of(to, new)) == 0 ? 0 : errno;
    while (should_retry(error, &tries));
    return !error || find_token(to, from->token) == 0 || raise_failure(ex, "write", new, error);
}

bool bos_file_remove(const struct bos_file *file)
{
    char path[PATH_SIZE];
    int error, tries = 0;
    do
        error = unlink(path_of(file, path)) == 0 ? 0 : errno;
    while (should_retry(error, &tries));
    return !error || error == ENOENT;
}

bool bos_file_remove_with_token(const struct bos_file *file)
{
    const int error = find_token(file, file->token);
    return error ? error == ENOENT : bos_file_remove(file);
}
