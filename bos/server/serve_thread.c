/* Runs a serve loop on the program's thread or on one in the background, and waits for another thread's. */
#include "bos/server/serve_thread.h"

#include <math.h>

#include "bos/thread/wait.h"
#include "prmi/cohort/activity.h"
#include "prmi/cohort/cohort.h"
#include "sidl/runtime/object/raise.h"

static struct {
    bool is_in_loop; /* on any thread */
    bool has_thread;
    pthread_t thread;
    struct bos_loop background;
    sidl_BaseInterface thrown; /* by the background loop */
} server;

void bos_loop_run(struct bos_loop *loop, sidl_BaseInterface *ex)
{
    const struct prmi_activity before = prmi_activity_swap((struct prmi_activity){.kind = PRMI_SERVING});
    sidl_loop_lock();
    server.is_in_loop = true;
    bos_loop_run_locked(loop, ex);
    server.is_in_loop = false;
    sidl_loop_notify();
    sidl_loop_unlock();
    prmi_activity_swap(before);
}

static void *serve_on_thread(SIDL_UNUSED void *unused)
{
    sidl_library_enter();
    bos_loop_run(&server.background, &server.thrown);
    sidl_library_leave();
    return NULL;
}

void bos_loop_start_in_background(const struct bos_loop *loop, sidl_BaseInterface *ex)
{
    const struct prmi_cohort *cohort = prmi_cohort_started();
    if (!sidl_prmi_ParallelContext_isThreadSafe(cohort->context, ex))
        sidl_raise(ex, PRMI_THREAD_EXCEPTION,
                   "prmi_serve_in_background needs a thread-safe context. Start MPI with MPI_Init_thread and "
                   "MPI_THREAD_MULTIPLE, or call prmi_poll from your own loop.");
    if (!prmi_cohort_agree(cohort, ex))
        return;
    sidl_loop_lock();
    server.background = *loop;
    const int error = sidl_thread_start_for_methods(&server.thread, serve_on_thread, NULL);
    server.is_in_loop = server.has_thread = error == 0;
    sidl_loop_unlock();
    if (error)
        sidl_raise_errno(ex, PRMI_THREAD_EXCEPTION, error,
                         "prmi_serve_in_background cannot start its thread");
}

bool bos_loop_is_in_background(void)
{
    return server.has_thread;
}

static bool is_out_of_loop(SIDL_UNUSED void *context)
{
    return !server.is_in_loop;
}

void bos_loop_await(sidl_BaseInterface *ex)
{
    const struct sidl_wait wait = {is_out_of_loop, .seconds = INFINITY};
    sidl_loop_lock();
    /* A stop wakes only the thread that polls the descriptors, which may not be the one that serves. */
    sidl_loop_notify();
    if (server.is_in_loop && !bos_wait(&wait)) {
        server.background.is_interrupt_wanted = true;
        sidl_loop_notify();
        sidl_loop_wait(is_out_of_loop, NULL, INFINITY);
    }
    sidl_loop_unlock();
    if (!server.has_thread)
        return;
    pthread_join(server.thread, NULL);
    server.has_thread = false;
    *ex = server.thrown;
    server.thrown = NULL;
}
