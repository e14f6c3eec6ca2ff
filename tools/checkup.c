/* Two ranks call two others, through the launcher, the names folder and the key. */
#include "tools/checkup.h"

#include <fcntl.h>
#include <prmi.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "prmicheck_Adder_Impl.h"
#include "tools/tool.h"

enum { SHARE = 1000 };

int64_t impl_prmicheck_Adder_add(SIDL_UNUSED prmicheck_Adder self, struct sidl_long__array *values,
                                 sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    int64_t sum = 0;
    for (int32_t i = sidlLower(values, 0); i <= sidlUpper(values, 0); i++)
        sum += sidlArrayElem1(values, i);
    return sum;
}

static void serve(const char *name, sidl_BaseInterface *ex)
{
    prmicheck_Adder adder = prmicheck_Adder__create(ex);
    if (!*ex)
        prmi_publish(adder, name, ex);
    if (!*ex)
        prmi_serve_clients(1, ex);
    if (!*ex)
        prmicheck_Adder_deleteRef(adder, ex);
}

static bool call(const char *name, int32_t rank, sidl_BaseInterface *ex)
{
    struct sidl_long__array *values =
        sidl_long__array_createCol(1, (int32_t[]){rank * SHARE}, (int32_t[]){(rank + 1) * SHARE - 1});
    for (int32_t i = rank * SHARE; i < (rank + 1) * SHARE; i++)
        sidl_long__array_set1(values, i, i);
    prmicheck_Adder adder = prmicheck_Adder__connectNamed(name, ex);
    const int64_t sum = *ex ? 0 : prmicheck_Adder_add(adder, values, ex);
    if (!*ex)
        prmicheck_Adder_deleteRef(adder, ex);
    sidl_long__array_deleteRef(values);
    return sum == SHARE * (2 * SHARE - 1);
}

int checkup_run(void)
{
    int rank, size;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (size != 4) {
        MPI_Finalize();
        return tool_fail(TOOL_FAILED, "the ranks do not see each other: the launcher belongs to another MPI");
    }
    char name[32];
    snprintf(name, sizeof name, "doctor-%ld", (long)getpid());
    MPI_Bcast(name, sizeof name, MPI_CHAR, 0, MPI_COMM_WORLD);
    MPI_Comm cohort;
    MPI_Comm_split(MPI_COMM_WORLD, rank / 2, 0, &cohort);
    sidl_BaseInterface ex;
    prmi_init(cohort, &ex);
    bool is_right = true;
    if (!ex && rank < 2)
        is_right = call(name, rank, &ex);
    else if (!ex)
        serve(name, &ex);
    if (!ex)
        prmi_finalize(&ex);
    if (ex)
        return tool_report(ex, TOOL_FAILED);
    MPI_Comm_free(&cohort);
    MPI_Finalize();
    return is_right ? TOOL_OK : tool_fail(TOOL_FAILED, "the sum is wrong");
}

bool checkup_launch(const char *launcher, struct sidl_buffer *output)
{
    char *self = realpath("/proc/self/exe", NULL);
    char *const words[] = {"timeout", "--verbose", "30",     (char *)launcher, "-n",
                           "4",       self,        "doctor", CHECKUP_OPTION,   NULL};
    FILE *log = tmpfile();
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    for (int to = STDOUT_FILENO; log && to <= STDERR_FILENO; to++)
        posix_spawn_file_actions_adddup2(&actions, fileno(log), to);
    setenv("OMPI_MCA_rmaps_base_oversubscribe", "1", 0);
    pid_t child;
    int status = 1;
    if (self && posix_spawnp(&child, words[0], &actions, NULL, words, environ) == 0)
        waitpid(child, &status, 0);
    posix_spawn_file_actions_destroy(&actions);
    free(self);
    char line[1024];
    if (log) {
        rewind(log);
        if (fgets(line, sizeof line, log))
            sidl_buffer_printf(output, "%.*s", (int)strcspn(line, "\n"), line);
        fclose(log);
    }
    return status == 0;
}
