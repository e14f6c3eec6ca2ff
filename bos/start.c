/* The library's start, and the table through which the floors below reach it. */
#include <errno.h>
#include <prmi.h>

#include "bos/connect.h"
#include "bos/control.h"
#include "bos/door.h"
#include "bos/executor.h"
#include "bos/factory.h"
#include "bos/names.h"
#include "bos/publish.h"
#include "bos/wait.h"
#include "prmi/context.h"
#include "prmi/pool.h"
#include "prmi/proxy.h"
#include "prmi/reference.h"
#include "prmi/site.h"
#include "prmi/trace.h"
#include "protocols/native/calls.h"
#include "protocols/native/native.h"
#include "sidl/runtime/raise.h"
#include "sidl/runtime/settings.h"
#include "sidl/runtime/text.h"
#include "sidlx_rmi_SimHandle.h"

/* Programs name that class only in a string, so without this the linker would drop libsidlx. */
__attribute__((used)) static const struct sidl_type *const keeps_libsidlx = &sidlx_rmi_SimHandle__type;

static bool spans_hosts;

static void raise_failure(const struct native_failure *failure, sidl_BaseInterface *ex)
{
    sidl_raise(ex, sidl_loss_class(failure->loss), "%s", failure->text);
}

static char *native_url(const char *id, sidl_BaseInterface *ex)
{
    struct native_failure failure;
    const char *server = sidl_settings()->error ? NULL : native_listen(spans_hosts, &failure);
    if (sidl_settings()->error)
        sidl_raise(ex, PRMI_USAGE_EXCEPTION, "%s", sidl_settings()->error);
    else if (!server)
        raise_failure(&failure, ex);
    else if (!native_expose(id))
        sidl_raise_memory(ex, "an object's id");
    return *ex ? NULL : sidl_format(ex, "%s/%s", server, id);
}

static char *native_id(const char *url)
{
    const char *id = native_own_id(url);
    return id ? strdup(id) : NULL;
}

static void survey_cohort(const struct prmi_cohort *cohort, sidl_BaseInterface *ex)
{
    const struct sidl_settings *settings = sidl_settings();
    struct native_failure failure;
    struct sidl_buffer hosts = {0};
    if (settings->error)
        sidl_raise(ex, PRMI_USAGE_EXCEPTION, "%s", settings->error);
    else if (settings->transport == SIDL_TRANSPORT_MPI && !native_mpi_start(&failure))
        raise_failure(&failure, ex);
    prmi_trace_start(cohort->rank, cohort->size);
    if (settings->trace && !prmi_tracing)
        sidl_raise_errno(ex, "sidl.io.IOException", errno, "PRMI_TRACE: cannot write a trace in %s",
                         settings->trace);
    spans_hosts = false;
    prmi_cohort_gather(cohort, native_host(), NATIVE_HOST_SIZE, &hosts, ex);
    for (struct sidl_reader each = prmi_bytes_of(&hosts); !*ex && each.left > 0;)
        spans_hosts |= memcmp(sidl_get_block(&each).at, native_host(), NATIVE_HOST_SIZE) != 0;
    sidl_buffer_free(&hosts);
}

/* Takes the reference to an initialized context. */
static void start_with(sidl_prmi_ParallelContext context, sidl_BaseInterface *ex)
{
    if (!*ex)
        prmi_cohort_adopt(context, ex);
    sidl_release(context);
    if (*ex)
        return;
    survey_cohort(prmi_cohort_started(), ex);
    if (*ex)
        prmi_cohort_forget();
}

static bool may_start(const char *function, sidl_BaseInterface *ex)
{
    *ex = NULL;
    if (prmi_cohort_started())
        sidl_raise(ex, PRMI_USAGE_EXCEPTION,
                   "%s: the library has started already. Call it once, before anything that is collective.",
                   function);
    return !*ex;
}

static void start(sidl_BaseInterface *ex)
{
    start_with(prmi_mpi_context_create(MPI_COMM_NULL, ex), ex);
}

void prmi_init(MPI_Comm cohort, sidl_BaseInterface *ex)
{
    if (may_start("prmi_init", ex))
        start_with(prmi_mpi_context_create(cohort, ex), ex);
}

void prmi_init_context(sidl_prmi_ParallelContext context, sidl_BaseInterface *ex)
{
    if (may_start("prmi_init_context", ex) && !context)
        sidl_raise(ex, PRMI_USAGE_EXCEPTION, "prmi_init_context was given NULL.");
    if (*ex)
        return;
    sidl_prmi_ParallelContext_initialize(context, ex);
    start_with(sidl_retain(context), ex);
}

MPI_Comm prmi_comm(void)
{
    sidl_BaseInterface ex = NULL;
    const struct prmi_cohort *cohort = prmi_cohort(&ex);
    sidl_release(ex);
    return cohort ? prmi_mpi_context_comm(cohort->context) : MPI_COMM_NULL;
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
                                                .connect_named = bos_connect_named,
                                                .connect_parallel = bos_connect_parallel,
                                                .create_parallel = bos_create_parallel,
                                                .parallel_urls = bos_parallel_urls,
                                                .set_parts = bos_set_parts,
                                                .connect_alone = bos_connect_alone,
                                                .parallel_instance = bos_parallel_instance,
                                                .independent_instance = bos_independent_instance,
                                                .register_parallel = bos_register_parallel};
    sidl_upcalls_fill(&upcalls);
    native_calls_start();
    sidl_loop_lock();
    sidl_channel_serve(SIDL_SERVICE_COLLECTIVE, bos_door_accept);
    sidl_loop_unlock();
}
