/* Finds this step's srun in /proc, by the port on which it listens, and reads its command line. */
#include "prmi/cohort/mpi/srun.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <xxhash.h>

#include "prmi/cohort/mpi/launcher.h"
#include "prmi/cohort/mpi/multi_prog.h"
#include "sidl/runtime/base/buffer.h"
#include "sidl/runtime/base/process.h"

/* How far a file server's clock may be ahead. */
static const double CLOCK_SLACK_SECONDS = 2;

/* A file of terminated words in a process's folder, such as "cmdline". An empty buffer if it is unreadable.
 */
static struct sidl_buffer read_words(long process, const char *name)
{
    char text[4096];
    snprintf(text, sizeof text, "/proc/%ld/%s", process, name);
    struct sidl_buffer words = {0};
    const int file = open(text, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return words;
    for (ssize_t size; (size = read(file, text, sizeof text)) > 0;)
        sidl_put(&words, text, (size_t)size);
    close(file);
    if (words.size > 0 && words.data[words.size - 1])
        sidl_put_u8(&words, 0);
    if (words.failed)
        sidl_buffer_free(&words);
    return words;
}

/* The first word if `word` is NULL, and NULL after the last. */
static const char *next_word(const struct sidl_buffer *words, const char *word)
{
    const char *first = (const char *)words->data;
    const size_t offset = word ? (size_t)(word - first) + strlen(word) + 1 : 0;
    return offset < words->size ? first + offset : NULL;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* The script, module or code on Python's command line. */
static const char *script_of(const struct sidl_buffer *command)
{
    const char *word = next_word(command, NULL);
    while (word && (word = next_word(command, word)) && word[0] == '-') {
        const char *valued = word[1] == '-' ? NULL : strpbrk(word, "cmWX");
        if (valued && strchr("cm", *valued))
            return valued[1] ? valued + 1 : next_word(command, word);
        if (valued && !valued[1])
            word = next_word(command, word);
    }
    return word;
}

static uint64_t digest_program(const struct sidl_buffer *command)
{
    char path[PATH_MAX] = "";
    /* `srun --bcast` gives the copy on each node a name of its own. */
    if (readlink("/proc/self/exe", path, sizeof path - 1) < 0 || starts_with(basename(path), "slurm_bcast_"))
        return 0;
    const char *script = starts_with(basename(path), "python") ? script_of(command) : NULL;
    const char *name = script ? script : path;
    return XXH3_64bits(name, strlen(name));
}

bool prmi_srun_describe_task(int rank, struct prmi_srun_task *task)
{
    if (prmi_launcher_number("SLURM_PROCID") != rank)
        return false;
    struct sidl_buffer command = read_words(getpid(), "cmdline");
    /* srun listens on another port for each component. */
    task->component = prmi_launcher_number("SLURM_STEP_LAUNCHER_PORT") & INT_MAX;
    task->program = (int)(digest_program(&command) & INT_MAX);
    task->command = (int)(XXH3_64bits(command.data, command.size) & INT_MAX);
    sidl_buffer_free(&command);
    return true;
}

/* Writes the socket that listens on a port as /proc/PID/fd shows it. The table has the listeners first. */
static bool find_listener(const char *table, int port, char *name, size_t size)
{
    FILE *file = fopen(table, "re");
    if (!file)
        return false;
    bool is_found = false;
    char line[512];
    while (!is_found && fgets(line, sizeof line, file)) {
        char local[8];
        char state[4];
        char inode[24];
        if (sscanf(line, "%*s %*[0-9A-F]:%7s %*s %3s %*s %*s %*s %*s %*s %23s", local, state, inode) != 3)
            continue;
        if (strtol(state, NULL, 16) != TCP_LISTEN)
            break;
        is_found = strtol(local, NULL, 16) == port;
        snprintf(name, size, "socket:[%s]", inode);
    }
    fclose(file);
    return is_found;
}

static bool has_open(long process, const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%ld/fd", process);
    DIR *descriptors = opendir(path);
    if (!descriptors)
        return false;
    bool has = false;
    for (const struct dirent *each; !has && (each = readdir(descriptors));) {
        char target[64] = "";
        has = readlinkat(dirfd(descriptors), each->d_name, target, sizeof target - 1) > 0 &&
              strcmp(target, name) == 0;
    }
    closedir(descriptors);
    return has;
}

static bool is_srun(long process)
{
    struct sidl_buffer name = read_words(process, "comm");
    const bool is = name.size > 0 && starts_with((const char *)name.data, "srun");
    sidl_buffer_free(&name);
    return is;
}

/* If this step's srun is elsewhere, another job's may have the same port here. */
static bool is_of_another_job(long process)
{
    static const char name[] = "SLURM_JOB_ID";
    struct sidl_buffer variables = read_words(process, "environ");
    const char *each = next_word(&variables, NULL);
    while (each && !(starts_with(each, name) && each[sizeof name - 1] == '='))
        each = next_word(&variables, each);
    const bool is = each && strtol(each + sizeof name, NULL, 10) != prmi_launcher_number(name);
    sidl_buffer_free(&variables);
    return is;
}

/* 0 if it is not to be seen. */
static long find_srun(void)
{
    const int port = prmi_launcher_number("SLURM_STEP_LAUNCHER_PORT");
    char listener[64];
    if (!find_listener("/proc/net/tcp", port, listener, sizeof listener) &&
        !find_listener("/proc/net/tcp6", port, listener, sizeof listener))
        return 0;
    DIR *processes = opendir("/proc");
    if (!processes)
        return 0;
    long found = 0;
    for (const struct dirent *each; !found && (each = readdir(processes));) {
        const long process = strtol(each->d_name, NULL, 10);
        if (process > 0 && is_srun(process) && has_open(process, listener) && !is_of_another_job(process))
            found = process;
    }
    closedir(processes);
    return found;
}

static double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* srun reads its file as it starts, and may then wait long for its step. */
static bool is_as_srun_read_it(const struct stat *file, long srun)
{
    const double boot = seconds_on(CLOCK_REALTIME) - seconds_on(CLOCK_BOOTTIME);
    const double start = boot + (double)sidl_process_birth(srun) / (double)sysconf(_SC_CLK_TCK);
    return (double)file->st_mtime <= start + CLOCK_SLACK_SECONDS;
}

static bool read_file(long srun, const char *name, int size, int lines[])
{
    char path[PATH_MAX + 64];
    snprintf(path, sizeof path, "/proc/%ld/%s/%s", srun, name[0] == '/' ? "root" : "cwd", name);
    struct stat about;
    if (stat(path, &about) != 0 || !S_ISREG(about.st_mode) || !is_as_srun_read_it(&about, srun))
        return false;
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    const bool is_read = prmi_multi_prog_read(file, size, lines);
    fclose(file);
    return is_read;
}

/* Which options take a value depends on Slurm's version. So the file is the first later word that names one
 * of the right form, and is not the tasks' input. */
static int *read_lines(long srun, const struct sidl_buffer *command, const char *option, int size)
{
    int *lines = malloc((size_t)size * sizeof *lines);
    for (const char *before = option, *word; lines && (word = next_word(command, before)); before = word)
        if (strcmp(before, "-i") != 0 && strcmp(before, "--input") != 0 && read_file(srun, word, size, lines))
            return lines;
    free(lines);
    return NULL;
}

/* In `srun ./model --mu 0.3 table` the option is the program's, and this task has got those words. */
static bool is_passed_on(const struct sidl_buffer *command, const char *option)
{
    struct sidl_buffer own = read_words(getpid(), "cmdline");
    const size_t size = command->size - (size_t)(option - (const char *)command->data);
    const bool is = own.size > 0 && memmem(own.data, own.size, option, size);
    sidl_buffer_free(&own);
    return is;
}

enum prmi_srun_form prmi_srun_look(int size, int **lines)
{
    const long srun = prmi_launcher_number("SLURM_LOCALID") == 0 ? find_srun() : 0;
    if (!srun)
        return PRMI_SRUN_UNSEEN;
    struct sidl_buffer command = read_words(srun, "cmdline");
    enum prmi_srun_form form = command.size > 0 ? PRMI_SRUN_PLAIN : PRMI_SRUN_UNSEEN;
    const char *option = NULL;
    for (const char *word = NULL; (word = next_word(&command, word));) {
        if (strcmp(word, ":") == 0)
            form = PRMI_SRUN_COMPONENTS;
        /* An option may be cut short. */
        if (!option && starts_with(word, "--mu") && starts_with("--multi-prog", word))
            option = word;
    }
    if (option && form == PRMI_SRUN_PLAIN && !is_passed_on(&command, option)) {
        *lines = read_lines(srun, &command, option, size);
        form = *lines ? PRMI_SRUN_LINES : PRMI_SRUN_UNSEEN;
    }
    sidl_buffer_free(&command);
    return form;
}
