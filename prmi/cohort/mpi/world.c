/* Starts MPI, and knows which threads may call it. */
#include "prmi/cohort/mpi/world.h"

#include <pthread.h>
#include <stdatomic.h>

#include "prmi/cohort/fault.h"
#include "sidl/runtime/base/settings.h"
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
