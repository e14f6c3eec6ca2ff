/* Starts and ends MPI, finds this program's ranks, and waits for MPI inside the loop. */
#include "prmi/context_world.h"

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "prmi/fault.h"
#include "sidl/runtime/loop.h"
#include "sidl/runtime/raise.h"
#include "sidl/runtime/settings.h"

/* A rank that exits alone must soon be seen as lost. */
static const double EXIT_PATIENCE_SECONDS = 1;

/* Who started MPI, if the library did. */
static struct {
    MPI_Comm cohort;
    pid_t process;
    pthread_t thread;
} starter;

struct completion {
    struct sidl_poller poller;
    pthread_t thread; /* no other one may enter MPI */
    MPI_Request *request;
    int code, finished;
};

static bool test_request(struct sidl_poller *poller)
{
    struct completion *completion = SIDL_OWNER_OF(poller, struct completion, poller);
    if (completion->finished || !pthread_equal(completion->thread, pthread_self()))
        return false;
    completion->code = MPI_Test(completion->request, &completion->finished, MPI_STATUS_IGNORE);
    completion->finished |= completion->code != MPI_SUCCESS;
    return completion->finished;
}

static bool is_finished(void *context)
{
    return ((const struct completion *)context)->finished;
}

/* MPI's own waits spin, which takes milliseconds where ranks share a core. MPI_ERR_PENDING if time ran out.
 */
static int wait_for(MPI_Request *request, double seconds)
{
    struct completion completion = {
        .poller.poll = test_request, .thread = pthread_self(), .request = request};
    sidl_loop_lock();
    if (!test_request(&completion.poller)) {
        sidl_poller_start(&completion.poller);
        sidl_loop_wait(is_finished, &completion, seconds);
        sidl_poller_stop(&completion.poller);
    }
    sidl_loop_unlock();
    return completion.finished ? completion.code : MPI_ERR_PENDING;
}

bool prmi_mpi_check(int code, sidl_BaseInterface *ex)
{
    if (code == MPI_SUCCESS)
        return true;
    char text[MPI_MAX_ERROR_STRING] = "";
    int length;
    MPI_Error_string(code, text, &length);
    sidl_raise(ex, "sidl.rmi.NetworkException", "MPI failed within the cohort: %s", text);
    return false;
}

bool prmi_mpi_complete(int code, MPI_Request *request, sidl_BaseInterface *ex)
{
    return prmi_mpi_check(code == MPI_SUCCESS ? wait_for(request, INFINITY) : code, ex);
}

MPI_Comm prmi_mpi_duplicate(MPI_Comm comm, sidl_BaseInterface *ex)
{
    MPI_Comm copy;
    MPI_Request request;
    return prmi_mpi_complete(MPI_Comm_idup(comm, &copy, &request), &request, ex) ? copy : MPI_COMM_NULL;
}

bool prmi_world_is_running(void)
{
    int started;
    int ended;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    return started && !ended;
}

bool prmi_world_start(sidl_BaseInterface *ex)
{
    int flag;
    MPI_Finalized(&flag);
    if (flag) {
        sidl_raise(ex, PRMI_USAGE_EXCEPTION,
                   "MPI has been finalized, and cannot start again. Use prmi before MPI_Finalize or "
                   "prmi_finalize, or give prmi_init_context a SerialParallelContext.");
        return false;
    }
    MPI_Initialized(&flag);
    return !flag && prmi_mpi_check(MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &flag), ex);
}

bool prmi_world_check_launcher(sidl_BaseInterface *ex)
{
    static const struct launcher {
        const char *variable, *name;
    } launchers[] = {{"SLURM_STEP_NUM_TASKS", "Slurm's srun"},
                     {"PMI_SIZE", "a PMI launcher, such as MPICH's mpiexec,"},
                     {"OMPI_COMM_WORLD_SIZE", "Open MPI's mpiexec"}};
    int size;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    const struct launcher *wrong = NULL;
    for (size_t i = 0; size == 1 && i < sizeof launchers / sizeof *launchers; i++) {
        const char *value = getenv(launchers[i].variable);
        const long ranks = value ? strtol(value, NULL, 10) : 0;
        if (ranks == 1)
            return true; /* launchers can be nested, and this one agrees with MPI */
        if (ranks > 1)
            wrong = &launchers[i];
    }
    if (!wrong)
        return true;
    char library[MPI_MAX_LIBRARY_VERSION_STRING];
    MPI_Get_library_version(library, &size);
    sidl_raise(
        ex, PRMI_RANK_EXCEPTION,
        "%s started %s ranks (%s), but each of them is alone in its MPI_COMM_WORLD: the launcher does not "
        "belong to this program's MPI (%.*s). Start it with that MPI's own mpiexec; `prmi doctor` names "
        "it. If each rank is meant to work alone, give MPI_COMM_SELF to prmi_init.",
        wrong->name, getenv(wrong->variable), wrong->variable, (int)strcspn(library, ",\n"), library);
    return false;
}

/* Nobody knows yet where a program begins, so the world's first rank speaks for one and its last for another.
 */
static void report_stall(int program)
{
    int rank;
    int size;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (rank == 0 || (rank == size - 1 && program > 0))
        fprintf(
            stderr,
            "prmi: %s has waited %g s for all %d ranks of MPI_COMM_WORLD to start the library. If a program "
            "of this launch does not use prmi, the others must give their communicators to prmi_init.\n",
            program_invocation_short_name, sidl_settings()->stall_seconds, size);
}

MPI_Comm prmi_world_program(sidl_BaseInterface *ex)
{
    int *attribute;
    int found;
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_APPNUM, (void *)&attribute, &found);
    const int program = found && *attribute > 0 ? *attribute : 0;
    int extremes[] = {program, -program};
    MPI_Request request;
    int code = MPI_Iallreduce(MPI_IN_PLACE, extremes, 2, MPI_INT, MPI_MAX, MPI_COMM_WORLD, &request);
    if (code == MPI_SUCCESS &&
        (code = wait_for(&request, sidl_settings()->stall_seconds)) == MPI_ERR_PENDING) {
        report_stall(program);
        code = wait_for(&request, INFINITY);
    }
    if (!prmi_mpi_check(code, ex))
        return MPI_COMM_NULL;
    if (extremes[0] == -extremes[1])
        return prmi_mpi_duplicate(MPI_COMM_WORLD, ex);
    /* Splitting has no nonblocking form, but all ranks are known to be here. */
    MPI_Comm comm;
    return prmi_mpi_check(MPI_Comm_split(MPI_COMM_WORLD, program, 0, &comm), ex) ? comm : MPI_COMM_NULL;
}

static int meet(double seconds)
{
    MPI_Request request;
    const int code = MPI_Ibarrier(starter.cohort, &request);
    return code == MPI_SUCCESS ? wait_for(&request, seconds) : code;
}

static int finalize(void)
{
    MPI_Comm_free(&starter.cohort);
    return MPI_Finalize();
}

/* A launcher takes an exit without MPI_Finalize for a failure, and kills the ranks that are slower. */
static void end_at_exit(int status, SIDL_UNUSED void *unused)
{
    if (status != 0 || starter.process != getpid() || !pthread_equal(starter.thread, pthread_self()) ||
        !prmi_world_is_running() || !sidl_loop_lock_at_exit())
        return;
    sidl_loop_unlock();
    /* MPI_Finalize waits for the launch's other programs, which may be waiting to see this one go. */
    int cohort_size;
    int world_size;
    MPI_Comm_size(starter.cohort, &cohort_size);
    MPI_Comm_size(MPI_COMM_WORLD, &world_size);
    if (cohort_size == world_size && meet(EXIT_PATIENCE_SECONDS) == MPI_SUCCESS)
        finalize();
}

void prmi_world_end_at_exit(MPI_Comm cohort)
{
    starter.cohort = cohort;
    starter.process = getpid();
    starter.thread = pthread_self();
    on_exit(end_at_exit, NULL);
}

void prmi_world_end(sidl_BaseInterface *ex)
{
    if (prmi_mpi_check(meet(INFINITY), ex) && finalize() != MPI_SUCCESS)
        sidl_raise(ex, "sidl.rmi.NetworkException", "MPI_Finalize failed.");
}
