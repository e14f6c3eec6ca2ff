/* The library's end: prmi_finalize. */
#include <prmi.h>

#include "bos/executor.h"
#include "bos/factory.h"
#include "bos/names.h"
#include "bos/publish.h"
#include "bos/serve.h"
#include "prmi/pool.h"
#include "prmi/proxy.h"
#include "prmi/reference.h"
#include "prmi/site.h"
#include "protocols/native/calls.h"
#include "protocols/native/native.h"
#include "sidl/runtime/failures.h"
#include "sidl/runtime/raise.h"

/* How long the end waits for a peer that takes nothing of what is queued for it. */
static const double PATIENCE_SECONDS = 2;

static void keep_first(sidl_BaseInterface *ex, sidl_BaseInterface thrown)
{
    if (*ex)
        sidl_release(thrown);
    else
        *ex = thrown;
}

static bool is_linked(SIDL_UNUSED void *context)
{
    return prmi_site_solo()->unlinked == 0 && (!prmi_site_shared() || prmi_site_shared()->unlinked == 0);
}

static int compare_ids(const void *first, const void *second)
{
    return strcmp(prmi_target_find(*(void *const *)first)->id, prmi_target_find(*(void *const *)second)->id);
}

/* Ends the sessions. Parallel objects are released last, and in one order, since destructors may communicate.
 */
static void stop_serving(const struct prmi_cohort *cohort, sidl_BaseInterface *ex)
{
    struct sidl_buffer objects = {0};
    sidl_loop_lock();
    struct prmi_order *shared = prmi_site_shared();
    const bool must_meet = shared && !prmi_faulty(&shared->broken);
    if (shared)
        shared->is_ending = true;
    sidl_loop_wait(is_linked, NULL, PATIENCE_SECONDS);
    sidl_loop_unlock();
    if (must_meet)
        sidl_prmi_ParallelContext_barrier(cohort->context, ex);
    sidl_loop_lock();
    for (const struct prmi_session *session = shared ? shared->sessions : NULL; session;
         session = session->hh.next)
        if (sidl_buffer_reserve(&objects, sizeof(void *)))
            sidl_put(&objects, &(void *){sidl_retain(session->object)}, sizeof(void *));
    prmi_site_close();
    bos_cancel_jobs();
    sidl_loop_unlock();
    if (objects.size > 0)
        qsort(objects.data, objects.size / sizeof(void *), sizeof(void *), compare_ids);
    prmi_release_all(&objects);
    bos_release_published();
    bos_factory_close();
    bos_naming_finish();
}

/* Clients are sent away first: two cohorts that call each other would otherwise wait for each other's flush.
 */
void prmi_finalize(sidl_BaseInterface *ex)
{
    *ex = NULL;
    if (bos_is_in_method()) {
        sidl_raise(ex, PRMI_USAGE_EXCEPTION,
                   "prmi_finalize cannot be called from a method. Call prmi_stop there.");
        return;
    }
    const struct prmi_cohort *cohort = prmi_cohort_started();
    bos_withdraw_names();
    bos_serve_finish();
    stop_serving(cohort, ex);
    prmi_proxies_close(ex);
    native_calls_flush(ex);
    native_calls_finish();
    sidl_failures_raise_bequeathed(ex);
    sidl_loop_lock();
    prmi_site_close();
    bos_cancel_jobs();
    sidl_channel_drain(PATIENCE_SECONDS);
    sidl_loop_unlock();
    native_shutdown(0);
    sidl_loop_lock();
    prmi_pool_empty();
    sidl_loop_unlock();
    sidl_BaseInterface thrown = NULL;
    if (cohort)
        prmi_cohort_leave(&thrown);
    keep_first(ex, thrown);
}
