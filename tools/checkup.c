/* Tries names, the launcher and calls. The calls go by URL, so that they do not depend on names. */
#include "tools/checkup.h"

#include <errno.h>
#include <fcntl.h>
#include <prmi.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "prmicheck_Adder_Impl.h"
#include "sidl_prmi_SerialParallelContext.h"
#include "tools/tool.h"

/* A caller's share is large enough for a carrier's way with long messages. */
enum { SHARE = 200000, URL_BYTES = 4096, TIMED_OUT = 124 };
#define LIMIT_SECONDS "30"

int64_t impl_prmicheck_Adder_add(SIDL_UNUSED prmicheck_Adder self, struct sidl_long__array *values,
                                 sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    int64_t sum = 0;
    for (int32_t i = sidlLower(values, 0); i <= sidlUpper(values, 0); i++)
        sum += sidlArrayElem1(values, i);
    return sum;
}

/* Gives the object, and its first rank's URL, which stays empty after an exception. */
static prmicheck_Adder offer(char url[URL_BYTES], sidl_BaseInterface *ex)
{
    prmicheck_Adder adder = *ex ? NULL : prmicheck_Adder__create(ex);
    struct sidl_string__array *urls = *ex ? NULL : prmicheck_Adder__getParallelURLs(adder, ex);
    char *first = *ex ? NULL : sidl_string__array_get1(urls, 0);
    snprintf(url, URL_BYTES, "%s", first ? first : "");
    free(first);
    sidl_string__array_deleteRef(urls);
    return adder;
}

static int serve(prmicheck_Adder adder, sidl_BaseInterface ex)
{
    if (!ex)
        prmi_serve_clients(1, &ex);
    if (!ex)
        prmicheck_Adder_deleteRef(adder, &ex);
    if (!ex)
        prmi_finalize(&ex);
    return ex ? tool_report(ex, TOOL_FAILED) : TOOL_OK;
}

static int call(const char *url, int32_t rank, int32_t size, sidl_BaseInterface ex)
{
    struct sidl_long__array *values =
        sidl_long__array_createCol(1, (int32_t[]){rank * SHARE}, (int32_t[]){(rank + 1) * SHARE - 1});
    for (int32_t i = rank * SHARE; i < (rank + 1) * SHARE; i++)
        sidl_long__array_set1(values, i, i);
    prmicheck_Adder adder = ex ? NULL : prmicheck_Adder__connectNamed(url, &ex);
    const int64_t sum = ex ? 0 : prmicheck_Adder_add(adder, values, &ex);
    sidl_long__array_deleteRef(values);
    if (!ex)
        prmicheck_Adder_deleteRef(adder, &ex);
    if (!ex)
        prmi_finalize(&ex);
    if (ex)
        return tool_report(ex, TOOL_FAILED);
    const int64_t count = (int64_t)size * SHARE;
    return sum == count * (count - 1) / 2 ? TOOL_OK : tool_fail(TOOL_FAILED, "the sum is wrong");
}

static sidl_BaseInterface start_alone(void)
{
    sidl_BaseInterface ex;
    sidl_prmi_SerialParallelContext context = sidl_prmi_SerialParallelContext__create(&ex);
    if (!ex)
        prmi_init_context((sidl_prmi_ParallelContext)context, &ex);
    if (!ex)
        sidl_prmi_SerialParallelContext_deleteRef(context, &ex);
    return ex;
}

/* This process calls a child, without MPI. */
static int try_pair(void)
{
    char url[URL_BYTES] = "";
    int ends[2];
    const pid_t child = pipe(ends) == 0 ? fork() : -1;
    if (child < 0)
        return tool_fail(TOOL_FAILED, "cannot start a second process: %m");
    sidl_BaseInterface ex = start_alone();
    if (child == 0) {
        prmicheck_Adder adder = offer(url, &ex);
        return ex || write(ends[1], url, sizeof url) > 0 ? serve(adder, ex) : TOOL_FAILED;
    }
    close(ends[1]);
    const int status = read(ends[0], url, sizeof url) > 0 ? call(url, 0, 1, ex) : TOOL_FAILED;
    if (status)
        kill(child, SIGKILL);
    int fate = 0;
    waitpid(child, &fate, 0);
    return status || fate ? TOOL_FAILED : TOOL_OK;
}

/* The second half of a launch's ranks call the first. */
static int try_halves(void)
{
    int rank, size;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    const int half = size / 2;
    MPI_Comm cohort;
    MPI_Comm_split(MPI_COMM_WORLD, rank < half, 0, &cohort);
    sidl_BaseInterface ex;
    prmi_init(cohort, &ex);
    MPI_Comm_free(&cohort);
    char url[URL_BYTES] = "";
    prmicheck_Adder adder = rank < half ? offer(url, &ex) : NULL;
    if (ex)
        return tool_report(ex, TOOL_FAILED);
    MPI_Bcast(url, sizeof url, MPI_CHAR, 0, MPI_COMM_WORLD);
    const int status = rank < half ? serve(adder, NULL) : call(url, rank - half, half, NULL);
    if (!status)
        MPI_Finalize();
    return status;
}

static int try_cohort(void)
{
    sidl_BaseInterface ex;
    int size = 0;
    prmi_init(MPI_COMM_NULL, &ex);
    if (!ex) {
        MPI_Comm_size(prmi_comm(), &size);
        prmi_finalize(&ex);
    }
    if (ex)
        return tool_report(ex, TOOL_FAILED);
    return size == 2 ? TOOL_OK : tool_fail(TOOL_FAILED, "the ranks do not see each other");
}

static int try_names(void)
{
    sidl_BaseInterface ex = NULL;
    const bool had_folder = access(bos_names_place(), F_OK) == 0;
    bos_names_try(&ex);
    if (!had_folder)
        rmdir(bos_names_place());
    return ex ? tool_report(ex, TOOL_FAILED) : TOOL_OK;
}

int checkup_run(const char *trial)
{
    static const struct {
        const char *name;
        int (*run)(void);
    } trials[] = {{"names", try_names}, {"pair", try_pair}, {"cohort", try_cohort}, {"halves", try_halves}};
    for (size_t i = 0; i < sizeof trials / sizeof *trials; i++)
        if (strcmp(trial, trials[i].name) == 0)
            return trials[i].run();
    return tool_usage("there is no trial '%s'", trial);
}

/* Gives what `wait` tells, or -1 with errno. */
static int run_into(const char *const words[], FILE *log)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    for (int to = STDOUT_FILENO; to <= STDERR_FILENO; to++)
        posix_spawn_file_actions_adddup2(&actions, fileno(log), to);
    pid_t child;
    int fate = -1;
    errno = posix_spawnp(&child, words[0], &actions, NULL, (char *const *)words, environ);
    if (errno == 0)
        waitpid(child, &fate, 0);
    posix_spawn_file_actions_destroy(&actions);
    return fate;
}

static int run_checkup(const struct checkup *checkup, const char *self, FILE *log)
{
    const char *words[24] = {"env", "PRMI_TRACE="};
    const char **next = words + 2;
    if (checkup->transport)
        *next++ = checkup->transport;
    if (checkup->encrypt)
        *next++ = checkup->encrypt;
    const char *const limit[] = {"timeout", "--kill-after=10", LIMIT_SECONDS};
    const char *const launch[] = {self, "run", "-n", checkup->ranks, "--"};
    const char *const trial[] = {self, "doctor", CHECKUP_OPTION, checkup->trial};
    next = mempcpy((void *)next, (const void *)limit, sizeof limit);
    if (checkup->ranks)
        next = mempcpy((void *)next, (const void *)launch, sizeof launch);
    memcpy((void *)next, (const void *)trial, sizeof trial);
    return run_into(words, log);
}

/* The first line that tells of a fault: Open MPI frames its messages, and a run begins with its names. */
static void quote_log(FILE *log, struct sidl_buffer *reason)
{
    static const char own[] = "prmi doctor: ";
    char line[1024];
    rewind(log);
    while (fgets(line, sizeof line, log)) {
        const char *message = strstr(line, own);
        message = message ? message + sizeof own - 1 : line;
        int length = (int)strcspn(message, "\n");
        if (length == 0 || strstr(message, "-----") || strstr(message, "find this run"))
            continue;
        length -= message[length - 1] == '.';
        sidl_buffer_printf(reason, "%.*s", length, message);
        return;
    }
    sidl_buffer_printf(reason, "it failed without a word");
}

bool checkup_launch(const struct checkup *checkup, struct sidl_buffer *reason)
{
    setenv("OMPI_MCA_rmaps_base_oversubscribe", "1", 0);
    char *self = realpath("/proc/self/exe", NULL);
    FILE *log = self ? tmpfile() : NULL;
    const int fate = log ? run_checkup(checkup, self, log) : -1;
    if (fate < 0)
        sidl_buffer_printf(reason, "the trial cannot be started: %m");
    else if (WIFEXITED(fate) && WEXITSTATUS(fate) == TIMED_OUT)
        sidl_buffer_printf(reason, "it had not ended after " LIMIT_SECONDS " s");
    else if (fate)
        quote_log(log, reason);
    if (log)
        fclose(log);
    free(self);
    return fate == 0;
}
