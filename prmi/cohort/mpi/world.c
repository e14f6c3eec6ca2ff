/* Starts MPI, knows which threads may call it, and finds this program's ranks. */
#include "prmi/cohort/mpi/world.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "prmi/cohort/fault.h"
#include "prmi/cohort/mpi/neighbours.h"
#include "sidl/runtime/base/settings.h"
#include "sidl/runtime/io/interrupt.h"
#include "sidl/runtime/object/raise.h"
#include "sidl/runtime/object/upcalls.h"
#include "sidl/runtime/object/waiting.h"

static struct {
    atomic_bool is_ours, is_half_started;
    atomic_bool confines_transport; /* to `transport_thread` */
    _Atomic pthread_t transport_thread;
} world;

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
    if (flag)
        return prmi_world_check_thread(ex);
    if (!prmi_mpi_check(MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &flag), ex))
        return false;
    world.is_ours = true;
    sidl_upcalls_loaded()->watch_exit();
    return true;
}

bool prmi_world_is_ours(void)
{
    return world.is_ours;
}

void prmi_world_leave_half_started(void)
{
    world.is_half_started = true;
}

bool prmi_world_is_half_started(void)
{
    return world.is_half_started;
}

/* Any thread may ask this and MPI_Is_thread_main, at any level. */
static int thread_level(void)
{
    int level = MPI_THREAD_SINGLE;
    MPI_Query_thread(&level);
    return level;
}

bool prmi_world_may_call(void)
{
    if (!prmi_world_is_running())
        return false;
    int is_allowed = thread_level() >= MPI_THREAD_SERIALIZED;
    if (!is_allowed)
        MPI_Is_thread_main(&is_allowed);
    return is_allowed;
}

bool prmi_world_may_call_unasked(void)
{
    return prmi_world_may_call() && thread_level() != MPI_THREAD_SERIALIZED;
}

bool prmi_world_check_thread(sidl_BaseInterface *ex)
{
    if (prmi_world_may_call() || !prmi_world_is_running())
        return true;
    sidl_raise(
        ex, PRMI_THREAD_EXCEPTION,
        "this needs MPI, which runs at MPI_THREAD_%s and so allows only the thread that started it. Do "
        "it on that thread, or start MPI with MPI_Init_thread and MPI_THREAD_MULTIPLE.",
        thread_level() == MPI_THREAD_SINGLE ? "SINGLE" : "FUNNELED");
    return false;
}

void prmi_world_claim(void)
{
    world.transport_thread = pthread_self();
    world.confines_transport =
        sidl_settings()->transport == SIDL_TRANSPORT_MPI && thread_level() != MPI_THREAD_MULTIPLE;
}

bool prmi_world_check_transport(sidl_BaseInterface *ex)
{
    if (!sidl_may_wait(ex))
        return false;
    if (!world.confines_transport || pthread_equal(world.transport_thread, pthread_self()))
        return true;
    sidl_raise(
        ex, PRMI_THREAD_EXCEPTION,
        "PRMI_TRANSPORT is mpi and MPI runs below MPI_THREAD_MULTIPLE, so only the thread that started "
        "the library can make calls and wait. Use that thread, another transport, or "
        "MPI_THREAD_MULTIPLE.");
    return false;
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

/* Whether the launch has several programs. */
static bool has_others(struct prmi_series *series, int program, sidl_BaseInterface *ex)
{
    int *extremes = prmi_series_allocate(series, 2 * sizeof *extremes, ex);
    if (!extremes)
        return false;
    extremes[0] = program;
    extremes[1] = -program;
    const unsigned mark = sidl_interrupt_mark();
    MPI_Request request;
    int code = MPI_Iallreduce(MPI_IN_PLACE, extremes, 2, MPI_INT, MPI_MAX, MPI_COMM_WORLD, &request);
    if (code == MPI_SUCCESS &&
        (code = prmi_mpi_wait(series, &request, sidl_settings()->stall_seconds)) == MPI_ERR_PENDING) {
        if (!sidl_is_interrupted(mark))
            report_stall(program);
        code = MPI_SUCCESS;
    }
    const bool differ = prmi_mpi_complete(series, code, &request, ex) && extremes[0] != -extremes[1];
    prmi_series_free(series, extremes);
    return differ;
}

MPI_Comm prmi_world_program(struct prmi_series *series, sidl_BaseInterface *ex)
{
    int *attribute;
    int found;
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_APPNUM, (void *)&attribute, &found);
    const int program = found && *attribute > 0 ? *attribute : 0;
    const bool must_split = has_others(series, program, ex);
    /* Splitting has no nonblocking form. Coming second, this shows that no rank has given up the first. */
    if (!*ex)
        prmi_neighbours_find(series, MPI_COMM_WORLD, ex);
    if (*ex)
        return MPI_COMM_NULL;
    if (!must_split)
        return prmi_mpi_duplicate(series, MPI_COMM_WORLD, ex);
    MPI_Comm comm;
    return prmi_mpi_check(MPI_Comm_split(MPI_COMM_WORLD, program, 0, &comm), ex) ? comm : MPI_COMM_NULL;
}
