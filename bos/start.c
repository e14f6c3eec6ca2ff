/* The library's start, and the table through which the floors below reach it. */
#include <errno.h>
#include <prmi.h>
#include <prmi_binding.h>
#include <stdio.h>

#include "bos/client/connect.h"
#include "bos/client/parts.h"
#include "bos/names/listening.h"
#include "bos/names/names.h"
#include "bos/server/factory.h"
#include "bos/server/greeting.h"
#include "bos/server/publish.h"
#include "bos/thread/executor.h"
#include "bos/thread/exit.h"
#include "bos/thread/wait.h"
#include "prmi/cohort/mpi/context.h"
#include "prmi/cohort/mpi/end.h"
#include "prmi/cohort/mpi/launch.h"
#include "prmi/cohort/mpi/world.h"
#include "prmi/cohort/settings.h"
#include "prmi/cohort/trace.h"
#include "prmi/proxy/proxy.h"
#include "prmi/proxy/reference.h"
#include "protocols/native/native.h"
#include "sidl/runtime/base/settings.h"
#include "sidl/runtime/io/blocks.h"
#include "sidl/runtime/io/interrupt.h"
#include "sidl/runtime/object/raise.h"
#include "sidl/runtime/object/text.h"
#include "sidl/runtime/object/waiting.h"
#include "sidl/runtime/rmi/instances.h"
#include "sidlx_rmi_SimHandle.h"

/* Programs name that class only in a string, so without this the linker would drop libsidlx. */
__attribute__((used)) static const struct sidl_type *const keeps_libsidlx = &sidlx_rmi_SimHandle__type;

static void raise_failure(const struct native_failure *failure, sidl_BaseInterface *ex)
{
    sidl_raise(ex, sidl_loss_class(failure->loss), "%s", failure->text);
}

static void note_link(void)
{
    sidl_loop_lock();
    bos_exit_note_channel();
    sidl_loop_unlock();
}

static void *connect_ordinary(const struct sidl_type *type, const char *url, bool was_given,
                              struct sidl_arrival arrival, sidl_BaseInterface *ex)
{
    note_link();
    return prmi_proxy_connect_ordinary(type, url, was_given, arrival, ex);
}

static void *connect_companion(void *direct, double time_limit, sidl_BaseInterface *ex)
{
    note_link();
    return bos_connect_companion(direct, time_limit, ex);
}

static char *native_url(const char *id, sidl_BaseInterface *ex)
{
    note_link();
    const char *server = bos_listen(false, ex);
    if (server)
        sidl_instance_expose(id);
    return *ex ? NULL : sidl_format(ex, "%s/%s", server, id);
}

static char *native_id(const char *url)
{
    const char *id = native_own_id(url);
    return id ? strdup(id) : NULL;
}

static void start_mpi_transport(const struct prmi_cohort *cohort, sidl_BaseInterface *ex)
{
    static bool has_joined;
    struct native_failure failure;
    if (!prmi_world_is_running() && sidl_settings()->error)
        sidl_raise(ex, PRMI_USAGE_EXCEPTION, "%s", sidl_settings()->error);
    else if (!prmi_world_is_running())
        sidl_raise(
            ex, PRMI_USAGE_EXCEPTION,
            "PRMI_TRANSPORT is mpi, but MPI is not running. Call MPI_Init before prmi_init_context, or "
            "choose another transport.");
    if (!*ex)
        prmi_world_check_thread(ex);
    if (!prmi_cohort_agree(cohort, ex) || (!has_joined && !prmi_launch_await_transport(cohort->size, ex)))
        return;
    if (native_mpi_start(&failure)) {
        prmi_world_claim();
        /* In MPI_Finalize the last calls need the transport, which has just hung its own end there. */
        if (!has_joined)
            prmi_end_come_first();
        has_joined = true;
    } else if (failure.loss == SIDL_LOSS_TIMEOUT) {
        prmi_world_leave_half_started();
        sidl_raise(ex, SIDL_INTERRUPTED_EXCEPTION, "%s", failure.text);
    } else {
        raise_failure(&failure, ex);
    }
}

static void survey_cohort(const struct prmi_cohort *cohort, sidl_BaseInterface *ex)
{
    const struct sidl_settings *settings = sidl_settings();
    /* Other programs of the launch wait for this one to join that transport, whatever else is wrong. */
    if (prmi_cohort_compare_settings(cohort, ex) && settings->transport == SIDL_TRANSPORT_MPI)
        start_mpi_transport(cohort, ex);
    if (settings->error)
        sidl_raise(ex, PRMI_USAGE_EXCEPTION, "%s", settings->error);
    prmi_trace_start(cohort->rank, cohort->size);
    if (settings->trace && !prmi_tracing)
        sidl_raise_errno(ex, "sidl.io.IOException", errno, "PRMI_TRACE: cannot write a trace in %s",
                         settings->trace);
    bos_survey_hosts(cohort, ex);
}

/* Takes the reference to an initialized context. */
static void start_with(sidl_prmi_ParallelContext context, sidl_BaseInterface *ex)
{
    if (!*ex)
        prmi_cohort_adopt(context, prmi_collectives_for(context), ex);
    sidl_release(context);
    if (*ex)
        return;
    prmi_end_watch_as_starter();
    survey_cohort(prmi_cohort_started(), ex);
    if (*ex)
        prmi_cohort_forget();
    else
        bos_exit_watch();
}

static bool may_start(const char *function, sidl_BaseInterface *ex)
{
    *ex = NULL;
    if (sidl_may_wait(ex) && prmi_cohort_started())
        sidl_raise(ex, PRMI_USAGE_EXCEPTION,
                   "%s: the library has started already. Call it once, before anything that is collective.",
                   function);
    return !*ex;
}

static void start_on(MPI_Comm cohort, sidl_BaseInterface *ex)
{
    sidl_library_enter();
    start_with(prmi_mpi_context_create(cohort, ex), ex);
    sidl_library_leave();
}

static void start(sidl_BaseInterface *ex)
{
    start_on(MPI_COMM_NULL, ex);
}

void prmi_init(MPI_Comm cohort, sidl_BaseInterface *ex)
{
    if (may_start("prmi_init", ex))
        start_on(cohort, ex);
}

void prmi_init_f(MPI_Fint cohort, sidl_BaseInterface *ex)
{
    sidl_library_enter();
    if (may_start("prmi_init_f", ex) && prmi_world_start(ex))
        start_on(MPI_Comm_f2c(cohort), ex);
    sidl_library_leave();
}

void prmi_init_context(sidl_prmi_ParallelContext context, sidl_BaseInterface *ex)
{
    if (may_start("prmi_init_context", ex) && !context)
        sidl_raise(ex, PRMI_USAGE_EXCEPTION, "prmi_init_context was given NULL.");
    if (*ex)
        return;
    sidl_library_enter();
    sidl_prmi_ParallelContext_initialize(context, ex);
    start_with(sidl_retain(context), ex);
    sidl_library_leave();
}

/* Unlike prmi_cohort, it serves a signal handler too, once the library has started. */
static const struct prmi_cohort *cohort_to_read(sidl_BaseInterface *ex)
{
    return prmi_cohort_started() ? prmi_cohort_started() : prmi_cohort(ex);
}

/* The caller has no way to get the exception, and MPI will soon abort on the null communicator. */
static struct prmi_users_comm users_comm(const char *function)
{
    /* An exit handler of the program's does not start the library again. */
    if (!prmi_cohort_started() && prmi_end_is_announced())
        return prmi_mpi_context_last_comm();
    sidl_BaseInterface ex = NULL;
    const struct prmi_cohort *cohort = cohort_to_read(&ex);
    if (ex) {
        flockfile(stderr);
        fprintf(stderr, "prmi: %s: %s cannot start the library: ", program_invocation_short_name, function);
        sidl_report_exception(ex);
        funlockfile(stderr);
        sidl_release(ex);
    }
    return prmi_mpi_context_comm(cohort ? cohort->context : NULL);
}

void prmi_rank_and_size(int *rank, int *size, sidl_BaseInterface *ex)
{
    *ex = NULL;
    const struct prmi_cohort *cohort = cohort_to_read(ex);
    *rank = cohort ? cohort->rank : 0;
    *size = cohort ? cohort->size : 0;
}

MPI_Comm prmi_comm(void)
{
    return users_comm("prmi_comm").comm;
}

MPI_Fint prmi_comm_f(void)
{
    return users_comm("prmi_comm_f").handle;
}

__attribute__((constructor)) static void fill_upcalls(void)
{
    static const struct sidl_upcalls upcalls = {.submit = bos_submit,
                                                .wait = bos_wait,
                                                .abandon_wait = bos_abandon_wait,
                                                .open_channel = native_open,
                                                .native_url = native_url,
                                                .native_id = native_id,
                                                .start = start,
                                                .watch_exit = bos_exit_watch,
                                                .note_link = note_link,
                                                .connect_named = bos_connect_named,
                                                .connect_parallel = bos_connect_parallel,
                                                .create_parallel = bos_create_parallel,
                                                .parallel_urls = bos_parallel_urls,
                                                .set_parts = bos_set_parts,
                                                .connect_ordinary = connect_ordinary,
                                                .create_ordinary = bos_create_ordinary,
                                                .connect_companion = connect_companion,
                                                .parallel_instance = bos_parallel_instance,
                                                .independent_instance = bos_independent_instance,
                                                .register_parallel = bos_register_parallel};
    sidl_upcalls_fill(&upcalls);
    sidl_loop_lock();
    native_on_link(bos_exit_note_channel);
    sidl_channel_serve(SIDL_SERVICE_CALLS, bos_greeting_accept);
    sidl_loop_unlock();
}
