/* The functions with which a program serves, on its own thread or on one in the background. */
#include "bos/server/serve.h"

#include <errno.h>
#include <math.h>
#include <prmi.h>
#include <stdio.h>

#include "bos/server/factory.h"
#include "bos/server/serve_loop.h"
#include "bos/thread/exit.h"
#include "bos/thread/wait.h"
#include "prmi/callee/dispatch/orders.h"
#include "prmi/cohort/activity.h"
#include "prmi/cohort/mpi/world.h"
#include "sidl/runtime/object/object.h"
#include "sidl/runtime/object/raise.h"

static struct {
    bool is_in_loop; /* on any thread */
    bool has_thread;
    pthread_t thread;
    struct bos_loop background;
    sidl_BaseInterface thrown; /* by the background loop */
} server;

static void run_loop(struct bos_loop *loop, sidl_BaseInterface *ex)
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
    run_loop(&server.background, &server.thrown);
    sidl_library_leave();
    return NULL;
}

/* Runs a copy of the loop on a new thread. Collective. */
static void start_in_background(const struct bos_loop *loop, sidl_BaseInterface *ex)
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

static bool is_out_of_loop(SIDL_UNUSED void *context)
{
    return !server.is_in_loop;
}

static void report_stall(SIDL_UNUSED void *context, double seconds)
{
    if (prmi_cohort_started() && prmi_cohort_started()->rank == 0)
        fprintf(
            stderr,
            "prmi: %s has waited %g s for its serve loop on another thread to end, as prmi_stop has it do\n",
            program_invocation_short_name, seconds);
}

/* Waits for the loop that another thread runs, and raises what one in the background has raised. An interrupt
 * ends that one, on all ranks. */
static void await_loop(sidl_BaseInterface *ex)
{
    const struct sidl_wait wait = {is_out_of_loop, report_stall, .seconds = INFINITY};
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

/* A loop in the background must have ended first. */
static bool prepare(struct bos_loop *loop, int count, sidl_BaseInterface *ex)
{
    *ex = NULL;
    loop->mark = sidl_interrupt_mark();
    if (bos_is_in_method())
        sidl_raise(ex, PRMI_USAGE_EXCEPTION,
                   "%s cannot be called from a method: each rank runs one method at a time.", loop->function);
    else if (count < 0)
        sidl_raise(ex, PRMI_USAGE_EXCEPTION, "%s was given the count %d.", loop->function, count);
    else if (prmi_world_check_transport(ex) && server.has_thread)
        await_loop(ex);
    loop->count = (size_t)count;
    loop->order = *ex ? NULL : prmi_orders_open(ex);
    return loop->order && bos_factory_open(false, ex);
}

static bool find_counted(struct bos_loop *loop, const char *method, sidl_BaseInterface *ex)
{
    void *object = loop->object;
    sidl_loop_lock();
    loop->target = object && !sidl_proxy_remote(object) ? prmi_target_of(object) : NULL;
    sidl_loop_unlock();
    if (!loop->target || (loop->order->tree.size > 1 && !loop->target->urls)) {
        sidl_raise(ex, PRMI_USAGE_EXCEPTION, "%s needs a local object that has been published or handed out.",
                   loop->function);
        return false;
    }
    loop->method = method ? sidl_type_method(sidl_object_type(object), method) : NULL;
    if (method && !(loop->method && (loop->method->flags & SIDL_METHOD_COLLECTIVE)))
        sidl_raise(ex, PRMI_USAGE_EXCEPTION, "%s: %s has no collective method '%s'.", loop->function,
                   sidl_object_type(object)->name, method);
    return !*ex;
}

static int serve(struct bos_loop loop, int count, const char *method, sidl_BaseInterface *ex)
{
    sidl_library_enter();
    if (prepare(&loop, count, ex) && (loop.kind != BOS_LOOP_CALLS || find_counted(&loop, method, ex))) {
        sidl_retain(loop.object);
        run_loop(&loop, ex);
        bos_exit_give_way();
        sidl_release(loop.object);
    }
    sidl_library_leave();
    return loop.ran;
}

void prmi_serve(sidl_BaseInterface *ex)
{
    serve((struct bos_loop){"prmi_serve", .kind = BOS_LOOP_UNTIL_STOPPED}, 0, NULL, ex);
}

void prmi_serve_clients(int n, sidl_BaseInterface *ex)
{
    serve((struct bos_loop){"prmi_serve_clients", .kind = BOS_LOOP_CLIENTS}, n, NULL, ex);
}

void prmi_serve_calls(void *object, int n, sidl_BaseInterface *ex)
{
    serve((struct bos_loop){"prmi_serve_calls", BOS_LOOP_CALLS, .object = object}, n, NULL, ex);
}

void prmi_serve_method(void *object, const char *method, int n, sidl_BaseInterface *ex)
{
    serve((struct bos_loop){"prmi_serve_method", BOS_LOOP_CALLS, .object = object}, n, method ? method : "",
          ex);
}

int prmi_poll(sidl_BaseInterface *ex)
{
    return serve((struct bos_loop){"prmi_poll", .kind = BOS_LOOP_POLL}, 0, NULL, ex);
}

/* Whether there is a loop in the background, which no rank has stopped. Collective. */
static bool goes_on_in_background(sidl_BaseInterface *ex)
{
    *ex = NULL;
    const struct prmi_cohort *cohort = server.has_thread && !bos_is_in_method() ? prmi_cohort(ex) : NULL;
    if (!cohort)
        return false;
    sidl_loop_lock();
    const bool ends = !server.is_in_loop || bos_loop_has_stop(&server.background);
    sidl_loop_unlock();
    return !prmi_cohort_any(cohort, ends, ex);
}

void prmi_serve_in_background(sidl_BaseInterface *ex)
{
    struct bos_loop loop = {"prmi_serve_in_background", BOS_LOOP_UNTIL_STOPPED, .is_in_background = true};
    sidl_library_enter();
    if (!goes_on_in_background(ex) && !*ex && prepare(&loop, 0, ex))
        start_in_background(&loop, ex);
    sidl_library_leave();
}

bool bos_serve_finish(sidl_BaseInterface *ex)
{
    prmi_stop();
    await_loop(ex);
    return bos_loops_finish();
}
