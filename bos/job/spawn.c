/* Finds the prmi command beside this library, and starts it apart from all else that this process has. */
#include "bos/job/spawn.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "sidl/runtime/object/raise.h"
#include "sidl/runtime/object/text.h"
#include "sidl_String.h"

/* Where the command is, from the library's folder. */
static const char BUILT_COMMAND[] = "../tools/prmi";
static const char INSTALLED_COMMAND[] =
#include "bos/job/installed_command.inc"
    ;

enum { CONTROL_DESCRIPTOR = 3 };
static const char *const FIRST_ARGUMENTS[] = {"run", "--control", "3"};

/* The loader's origin holds after a change of directory, which the path that it was given may not. */
static bool find_library(char path[PATH_MAX])
{
    Dl_info symbol;
    void *library;
    char origin[PATH_MAX + NAME_MAX + 1];
    if (!dladdr1(BUILT_COMMAND, &symbol, &library, RTLD_DL_LINKMAP) ||
        dlinfo(library, RTLD_DI_ORIGIN, origin))
        return false;
    const size_t length = strlen(origin);
    snprintf(origin + length, sizeof origin - length, "/%s", basename(symbol.dli_fname));
    return realpath(origin, path) != NULL;
}

/* The PATH is not searched, since it may lead to another version's, or to another MPI's. */
static char *find_command(sidl_BaseInterface *ex)
{
    char folder[PATH_MAX];
    if (!find_library(folder)) {
        sidl_raise(ex, BOS_JOB_EXCEPTION,
                   "Job.start: libprmi is no longer where it was loaded from, so its prmi command cannot be "
                   "found. Start this program again.");
        return NULL;
    }
    *strrchr(folder, '/') = '\0';
    return sidl_format(ex, "%s/%s", folder,
                       sidl_String_endsWith(folder, "/.libs") ? BUILT_COMMAND : INSTALLED_COMMAND);
}

/* MPI and the program leave descriptors open across exec. A job that held them would hide their closing. */
static int close_inherited(posix_spawn_file_actions_t *actions)
{
    DIR *list = opendir("/proc/self/fd");
    if (!list)
        return errno;
    int error = 0;
    for (const struct dirent *entry; !error && (entry = readdir(list));) {
        const int descriptor = (int)strtol(entry->d_name, NULL, 10);
        if (descriptor > CONTROL_DESCRIPTOR && fcntl(descriptor, F_GETFD) == 0)
            error = posix_spawn_file_actions_addclose(actions, descriptor);
    }
    closedir(list);
    return error;
}

static int arrange_descriptors(posix_spawn_file_actions_t *actions, int control)
{
    int error = posix_spawn_file_actions_adddup2(actions, control, CONTROL_DESCRIPTOR);
    if (!error)
        error = posix_spawn_file_actions_addopen(actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    return error ? error : close_inherited(actions);
}

/* Launchers kill a rank's whole process group, and `prmi run` must survive that to end the job. Nor does a
 * terminal's Ctrl-C, which the program may catch, concern it. */
static void detach(posix_spawnattr_t *attributes)
{
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(attributes, &signals);
    posix_spawnattr_setflags(attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
}

/* Gives 0 or an errno. */
static int spawn(char *const words[], char *const variables[], struct bos_child *child)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    detach(&attributes);
    int error = fcntl(ends[0], F_SETFL, O_NONBLOCK) == 0 ? arrange_descriptors(&actions, ends[1]) : errno;
    if (!error)
        error = posix_spawn(&child->process, words[0], &actions, &attributes, words, variables);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (error)
        close(ends[0]);
    else
        child->control = ends[0];
    return error;
}

static void add_word(struct sidl_buffer *list, const char *word)
{
    sidl_put(list, (const void *)&word, sizeof word);
}

static void list_variables(struct sidl_buffer *list, const char *setting)
{
    for (char **entry = environ; entry && *entry; entry++)
        if (!setting || strncmp(*entry, setting, strcspn(setting, "=") + 1) != 0)
            add_word(list, *entry);
    if (setting)
        add_word(list, setting);
    add_word(list, NULL);
}

bool bos_spawn_run(struct sidl_reader arguments, const char *setting, struct bos_child *child,
                   sidl_BaseInterface *ex)
{
    char *command = find_command(ex);
    if (!command)
        return false;
    struct sidl_buffer words = {0}, variables = {0};
    add_word(&words, command);
    sidl_put(&words, (const void *)FIRST_ARGUMENTS, sizeof FIRST_ARGUMENTS);
    while (arguments.left > 0)
        add_word(&words, sidl_get_text(&arguments));
    add_word(&words, NULL);
    list_variables(&variables, setting);
    const int error = words.failed || variables.failed
                          ? ENOMEM
                          : spawn((char *const *)words.data, (char *const *)variables.data, child);
    if (error)
        sidl_raise_errno(ex, BOS_JOB_EXCEPTION, error, "Job.start cannot run %s, which launches jobs",
                         command);
    sidl_buffer_free(&words);
    sidl_buffer_free(&variables);
    free(command);
    return !error;
}
