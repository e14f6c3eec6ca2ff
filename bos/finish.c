/* The library's end: prmi_finalize, and prmi_settle before it. */
#include <math.h>
#include <prmi.h>
#include <prmi_binding.h>

#include "bos/job/launch.h"
#include "bos/names/names.h"
#include "bos/server/factory.h"
#include "bos/server/publish.h"
#include "bos/server/serve.h"
#include "bos/thread/exit.h"
#include "bos/thread/wait.h"
#include "prmi/callee/departure.h"
#include "prmi/callee/dispatch/orders.h"
#include "prmi/planning/job.h"
#include "prmi/proxy/proxy.h"
#include "prmi/proxy/reference.h"
#include "protocols/native/native.h"
#include "sidl/runtime/io/blocks.h"
#include "sidl/runtime/io/check.h"
#include "sidl/runtime/object/orphans.h"
#include "sidl/runtime/object/raise.h"
#include "sidl/runtime/object/waiting.h"
#include "sidl/runtime/rmi/call_log.h"
#include "sidl/runtime/rmi/failures.h"

/* How long the end waits for a peer that takes nothing of what is queued for it. */
static const double PATIENCE_SECONDS = 2;

static pthread_mutex_t one_at_a_time = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

/* The cohort's ranks meet when all have flushed, and when all have closed. */
enum meeting { FLUSHED, CLOSED };

static void let_neighbours_go(SIDL_UNUSED struct prmi_ballot *ballot)
{
    prmi_cohort_tree->is_ending = true;
}

/* Needs the lock. Callbacks run meanwhile, since other ranks may need them to get here. */
static void meet(enum meeting meeting, bool stays, sidl_BaseInterface *ex)
{
    static const unsigned char nobody[PRMI_UUID_SIZE];
    struct prmi_order *order = prmi_cohort_order();
    if (!order)
        return;
    const struct prmi_vote_id id = prmi_vote_id_of(PRMI_ON_ENDING, nobody, 0, meeting);
    struct prmi_ballot ballot = {.decided = meeting == CLOSED ? let_neighbours_go : NULL};
    prmi_vote_cast(&order->tree, &id, (struct sidl_reader){0}, stays ? &ballot : NULL);
    const bool have_met = bos_wait(&(struct sidl_wait){
        prmi_ballot_is_decided, .context = &ballot, .seconds = stays ? INFINITY : 0, .place = meeting + 1});
    prmi_ballot_clear(&ballot);
    prmi_tree_flush(&order->tree);
    sidl_channel_settle();
    if (!have_met)
        sidl_raise(ex, SIDL_INTERRUPTED_EXCEPTION,
                   "prmi_finalize: prmi_interrupt has ended the wait for other ranks.");
}

static bool has_answered(const struct prmi_order *order)
{
    for (const struct prmi_session *session = order->sessions; session; session = session->hh.next)
        for (const struct prmi_lane *lane = session->lanes; lane && !session->is_dropped;
             lane = lane->sibling)
            if (lane->ring.head < lane->ran)
                return false;
    return order->unsent == 0;
}

static bool have_answered(SIDL_UNUSED void *context)
{
    return has_answered(prmi_solo_order()) && (!prmi_cohort_order() || has_answered(prmi_cohort_order()));
}

static bool plans_results(const struct prmi_order *order)
{
    for (const struct prmi_session *session = order ? order->sessions : NULL; session;
         session = session->hh.next)
        if (prmi_session_plans_results(session))
            return true;
    return false;
}

static bool have_planned(SIDL_UNUSED void *context)
{
    return !plans_results(prmi_solo_order()) && !plans_results(prmi_cohort_order());
}

/* Needs the lock. Planning the way back may take long, and may not have begun. An outcome may also wait for
 * its client to take back an object that it passed. */
static void answer_what_has_run(void)
{
    const double deadline = sidl_now() + sidl_settings()->connect_seconds;
    while (!sidl_loop_wait(have_answered, NULL, PATIENCE_SECONDS)) {
        if (have_planned(NULL) || !sidl_loop_wait(have_planned, NULL, deadline - sidl_now()))
            break;
    }
    if (have_answered(NULL))
        return;
    prmi_proxies_drop_arguments();
    sidl_loop_turn();
}

static int compare_ids(const void *first, const void *second)
{
    return strcmp(prmi_target_find(*(void *const *)first)->id, prmi_target_find(*(void *const *)second)->id);
}

/* Ends the sessions. Parallel objects are released last, and in one order, since destructors may communicate.
 */
static void send_clients_away(bool has_served, sidl_BaseInterface *ex)
{
    struct sidl_buffer objects = {0};
    sidl_loop_lock();
    answer_what_has_run();
    meet(FLUSHED, has_served, ex);
    struct prmi_order *shared = prmi_cohort_order();
    for (const struct prmi_session *session = shared ? shared->sessions : NULL; session;
         session = session->hh.next)
        if (prmi_target_find(session->object)->id && sidl_buffer_reserve(&objects, sizeof(void *)))
            sidl_put(&objects, &(void *){sidl_retain(session->object)}, sizeof(void *));
    if (shared)
        prmi_order_dismiss(shared);
    prmi_order_dismiss(prmi_solo_order());
    bos_cancel_jobs();
    sidl_orphans_destroy();
    sidl_loop_unlock();
    if (objects.size > 0)
        qsort(objects.data, objects.size / sizeof(void *), sizeof(void *), compare_ids);
    sidl_release_all(&objects);
    bos_release_published();
    bos_factory_close();
    bos_naming_finish();
}

static void flush_all(sidl_BaseInterface *ex)
{
    prmi_proxies_flush(ex);
    sidl_call_logs_flush(ex);
}

static void close_all(sidl_BaseInterface *ex)
{
    prmi_proxies_close(ex);
    sidl_loop_lock();
    sidl_loop_turn();
    meet(CLOSED, true, ex);
    bos_set_ending(false);
    prmi_orders_close();
    bos_cancel_jobs();
    sidl_orphans_destroy();
    prmi_jobs_wait();
    sidl_channel_drain(PATIENCE_SECONDS);
    sidl_loop_unlock();
    native_shutdown();
    sidl_loop_lock();
    sidl_blocks_free();
    bos_launches_finish(ex);
    sidl_loop_unlock();
    sidl_failures_raise_bequeathed(ex);
}

/* Calls that come meanwhile are turned away: two cohorts that call each other would otherwise wait for each
 * other's flush. Proxies are closed last, since destructors may use them. */
void prmi_finalize(sidl_BaseInterface *ex)
{
    *ex = NULL;
    if (!sidl_may_wait(ex))
        return;
    if (bos_is_in_method()) {
        sidl_raise(ex, PRMI_USAGE_EXCEPTION,
                   "prmi_finalize cannot be called from a method. Call prmi_stop there.");
        return;
    }
    sidl_library_enter();
    pthread_mutex_lock(&one_at_a_time);
    const bool has_published = bos_withdraw_names();
    const bool has_served = bos_serve_finish(ex) || has_published;
    sidl_loop_lock();
    bos_set_ending(true);
    sidl_loop_unlock();
    flush_all(ex);
    send_clients_away(has_served, ex);
    flush_all(ex);
    close_all(ex);
    sidl_BaseInterface thrown = NULL;
    if (prmi_cohort_started())
        prmi_cohort_leave(&thrown);
    if (*ex)
        sidl_release(thrown);
    else
        *ex = thrown;
    pthread_mutex_unlock(&one_at_a_time);
    sidl_library_leave();
    bos_exit_give_way();
}

/* Like the end, it turns away the calls that no serve loop is there for, and goes round a second time for the
 * calls that callbacks and destructors have made. */
void prmi_settle(void)
{
    if (bos_is_in_method() || sidl_check_is_running() || sidl_loop_is_torn())
        return;
    sidl_library_enter();
    pthread_mutex_lock(&one_at_a_time);
    sidl_loop_lock();
    bos_set_ending(!bos_is_serving());
    for (int round = 0; round < 2; round++) {
        prmi_proxies_settle();
        sidl_call_logs_settle();
        sidl_orphans_destroy();
    }
    bos_set_ending(false);
    sidl_loop_unlock();
    pthread_mutex_unlock(&one_at_a_time);
    sidl_library_leave();
}
