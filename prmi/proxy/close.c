/* The open proxies, and their ends: flushing, closing, and what prmi_finalize does to all. */
#include "prmi/proxy/proxy.h"

#include "prmi/cohort/mpi/world.h"
#include "sidl/runtime/object/orphans.h"
#include "sidl/runtime/object/raise.h"
#include "sidl/runtime/object/text.h"
#include "sidl/runtime/object/waiting.h"
#include "sidl_BaseException.h"
#include "sidl_Exception.h"

/* How long a release, or the library's end, waits for clients while none of them answers. */
static const double PATIENCE_SECONDS = 2;

static struct prmi_proxy *open_proxies;
static struct prmi_proxy *next_to_flush; /* for prmi_proxies_flush */

void prmi_proxy_release(struct prmi_proxy *proxy)
{
    if (--proxy->users > 0)
        return;
    prmi_caller_free(&proxy->caller);
    prmi_entries_free(proxy->entries);
    prmi_parts_free(&proxy->parts);
    prmi_intos_free(proxy->intos);
    prmi_urls_free(&proxy->urls);
    free(proxy);
}

static struct sidl_failures collect(struct prmi_caller *caller)
{
    caller->echoes = 0;
    return sidl_failures_collect(&caller->failures);
}

/* Only a flush repeats what this rank has raised before. */
static void drop_echoes(struct prmi_caller *caller)
{
    if (caller->echoes > 0 && caller->echoes == caller->failures.count) {
        struct sidl_failures echoes = collect(caller);
        sidl_failures_tell(&echoes, NULL, false);
    }
}

/* A client that is lost after passing an object is no failure of its server's. */
static void forget_closed(struct prmi_caller *caller)
{
    struct prmi_proxy *proxy = SIDL_OWNER_OF(caller, struct prmi_proxy, caller);
    if (proxy->is_clients && !caller->has_thrown) {
        struct sidl_failures lost = collect(caller);
        sidl_failures_tell(&lost, NULL, false);
    }
    drop_echoes(caller);
    sidl_failures_bequeath(&caller->failures);
    sidl_origin_close(&caller->origin);
    for (struct prmi_caller_lane *lane = caller->lanes; lane; lane = lane->next)
        prmi_kept_abandon(prmi_kept_take(lane, UINT64_MAX));
    next_to_flush = next_to_flush == proxy ? proxy->next : next_to_flush;
    DL_DELETE(open_proxies, proxy);
    prmi_proxy_release(proxy);
}

static bool entrust(struct sidl_origin *origin, uint64_t call, void *object)
{
    return prmi_kept_entrust(SIDL_OWNER_OF(origin, struct prmi_caller, origin), call, object);
}

void *prmi_proxy_open(struct prmi_proxy *proxy, const struct sidl_type *type)
{
    void *object = sidl_proxy_create(type, &prmi_proxy_remote, proxy);
    proxy->users = 1;
    if (!object) {
        prmi_proxy_release(proxy);
        return NULL;
    }
    proxy->users++;
    proxy->caller.closed = forget_closed;
    proxy->caller.origin.entrust = prmi_caller_is_ordinary(&proxy->caller) ? NULL : entrust;
    sidl_origin_open(&proxy->caller.origin, prmi_origin_id(proxy->caller.opening.uuid));
    DL_APPEND(open_proxies, proxy);
    return object;
}

static bool concerns_server(struct sidl_reader faults)
{
    const unsigned kind = sidl_get_u8(&faults);
    return kind == PRMI_FAULT_LOST || kind == PRMI_FAULT_TIMEOUT || kind == PRMI_FAULT_PROTOCOL ||
           kind == PRMI_FAULT_NO_OBJECT || kind == PRMI_FAULT_WRONG_TYPE || kind == PRMI_FAULT_RANK ||
           kind >= PRMI_FAULT_CHANNEL;
}

void prmi_proxy_raise(const struct prmi_proxy *proxy, struct sidl_reader faults, const char *method,
                      sidl_BaseInterface *ex)
{
    if (*ex)
        return;
    prmi_fault_raise(faults.at, faults.left, proxy->caller.name, method, ex);
    if (!proxy->caller.server || !concerns_server(faults) || SIDL_CATCH(*ex, "sidl.MemAllocException"))
        return;
    sidl_BaseInterface failure = NULL;
    char *note = sidl_BaseException_getNote((sidl_BaseException)*ex, &failure);
    char *named =
        note ? sidl_format(&failure, "%s The server's name is '%s'.", note, proxy->caller.server) : NULL;
    if (named)
        sidl_BaseException_setNote((sidl_BaseException)*ex, named, &failure);
    sidl_release(failure);
    free(named);
    free(note);
}

void prmi_proxy_raise_loss(struct prmi_proxy *proxy, const char *method, sidl_BaseInterface *ex)
{
    struct prmi_caller *caller = &proxy->caller;
    sidl_loop_lock();
    caller->is_loss_told = true;
    prmi_caller_write_off(caller);
    struct sidl_failures earlier = collect(caller);
    sidl_loop_unlock();
    /* A caller's faults never change once they are set. */
    prmi_proxy_raise(proxy, prmi_bytes_of(&caller->faults), method, ex);
    sidl_failures_tell(&earlier, *ex, false);
}

/* An ordinary proxy's flush covers the calls of all its lanes, and none that other threads wait in. */
static bool is_flushed(void *context)
{
    const struct prmi_caller_lane *lane = ((const struct prmi_awaited *)context)->lane;
    return prmi_caller_is_ordinary(lane->caller) ? prmi_caller_unanswered(lane->caller) == 0
                                                 : prmi_caller_lane_is_quiet(lane);
}

static bool is_closed(void *context)
{
    return ((const struct prmi_awaited *)context)->lane->caller->is_closed;
}

/* Gives the lane that it has waited on; NULL if it has raised. */
static struct prmi_caller_lane *await(struct prmi_proxy *proxy, bool (*done)(void *awaited), const char *what,
                                      sidl_BaseInterface *ex)
{
    bool is_caused;
    if (!prmi_world_check_transport(ex))
        return NULL;
    sidl_loop_lock();
    struct prmi_caller_lane *lane = prmi_proxy_lane(proxy, PRMI_SYNCHRONOUS, &is_caused, ex);
    const bool has_given_up =
        lane && !prmi_proxy_await(proxy, &(struct prmi_awaited){done, lane, .method = what});
    sidl_loop_unlock();
    if (has_given_up)
        prmi_proxy_raise_loss(proxy, NULL, ex);
    return has_given_up ? NULL : lane;
}

/* Lets go of the objects that the lane keeps, if it is not NULL, and raises what has failed. */
static void raise_failures(struct prmi_proxy *proxy, struct prmi_caller_lane *lane, bool is_last,
                           sidl_BaseInterface *ex)
{
    struct prmi_caller *caller = &proxy->caller;
    sidl_loop_lock();
    if (is_last)
        drop_echoes(caller);
    struct sidl_failures failures = collect(caller);
    struct prmi_kept *due = lane ? prmi_kept_take(lane, UINT64_MAX) : NULL;
    sidl_orphans_destroy();
    sidl_loop_unlock();
    prmi_kept_release(due);
    const bool is_first = !*ex;
    if (failures.count > 0)
        prmi_proxy_raise(proxy, prmi_bytes_of(&failures.report), failures.method, ex);
    sidl_failures_tell(&failures, *ex, is_first);
}

static void flush(struct prmi_proxy *proxy, bool is_last, sidl_BaseInterface *ex)
{
    struct prmi_caller_lane *lane = await(proxy, is_flushed, "(flush)", ex);
    if (lane)
        raise_failures(proxy, lane, is_last, ex);
}

void prmi_proxy_flush(struct prmi_proxy *proxy, sidl_BaseInterface *ex)
{
    flush(proxy, false, ex);
}

/* This process does not depend on a client, who may stop or go. */
static bool is_ordinary_to_client(const struct prmi_proxy *proxy)
{
    return proxy->is_clients && prmi_caller_is_ordinary(&proxy->caller);
}

struct progress {
    const struct prmi_caller *caller;
    size_t unanswered;
};

static bool has_progressed(void *context)
{
    const struct progress *progress = context;
    return prmi_caller_unanswered(progress->caller) < progress->unanswered;
}

/* Needs the lock. Each answer puts the deadline off. */
static void await_client(const struct prmi_proxy *proxy, double *deadline)
{
    struct progress progress = {.caller = &proxy->caller};
    while ((progress.unanswered = prmi_caller_unanswered(&proxy->caller)) > 0 &&
           sidl_wait_quietly(has_progressed, &progress, *deadline - sidl_now()))
        *deadline = sidl_now() + PATIENCE_SECONDS;
}

void prmi_proxy_drain(struct prmi_proxy *proxy, sidl_BaseInterface *ex)
{
    if (!is_ordinary_to_client(proxy)) {
        await(proxy, is_flushed, "(flush)", ex);
        return;
    }
    sidl_loop_lock();
    await_client(proxy, &(double){sidl_now() + PATIENCE_SECONDS});
    sidl_loop_unlock();
}

void prmi_proxy_let_go(struct prmi_proxy *proxy)
{
    struct prmi_caller *caller = &proxy->caller;
    sidl_BaseInterface ignored = NULL;
    struct prmi_kept *due = NULL;
    bool is_caused;
    sidl_loop_lock();
    if (!caller->is_closing) {
        struct prmi_caller_lane *lane = prmi_proxy_lane(proxy, PRMI_CLOSE, &is_caused, &ignored);
        due = lane && prmi_caller_lane_is_quiet(lane) ? prmi_kept_take(lane, UINT64_MAX) : NULL;
        prmi_caller_close(caller, lane);
        sidl_channel_settle();
    }
    sidl_loop_unlock();
    prmi_kept_release(due);
    sidl_release(ignored);
}

static bool has_news(struct prmi_proxy *proxy)
{
    sidl_loop_lock();
    const bool has = !proxy->caller.is_closing && (!proxy->is_clients || proxy->caller.has_thrown);
    sidl_loop_unlock();
    return has;
}

/* When this returns the server has let go of the object, unless it is a client's, or a method has released
 * one that was passed to it: the outcome of its call waits instead. */
static void close_ordinary(struct prmi_proxy *proxy, sidl_BaseInterface *ex)
{
    const bool waits = !(proxy->is_argument && sidl_cause_current()) && !proxy->caller.is_impatient;
    if (waits)
        prmi_proxy_drain(proxy, ex);
    if (has_news(proxy))
        raise_failures(proxy, NULL, true, ex);
    prmi_proxy_let_go(proxy);
    if (waits && !proxy->is_clients && !proxy->caller.is_impatient && proxy->caller.owed_objects == 0)
        await(proxy, is_closed, "deleteRef", ex);
}

void prmi_proxy_close(struct prmi_proxy *proxy, sidl_BaseInterface *ex)
{
    if (prmi_caller_is_ordinary(&proxy->caller)) {
        close_ordinary(proxy, ex);
        return;
    }
    flush(proxy, true, ex);
    prmi_proxy_let_go(proxy);
}

static bool has_no_calls(void *context)
{
    return !prmi_caller_has_calls(((const struct prmi_awaited *)context)->lane->caller);
}

/* Needs the lock. Waits for its calls and their callbacks, even if its owner has let go of it. Raises nothing
 * if `ex` is NULL. */
static void flush_wholly(struct prmi_proxy *proxy, sidl_BaseInterface *ex)
{
    struct prmi_caller_lane *lane = proxy->caller.lanes;
    const bool is_owned = !proxy->caller.is_closing;
    const bool has_ended =
        !lane || prmi_proxy_await(proxy, &(struct prmi_awaited){has_no_calls, lane, .method = "(flush)"});
    if (!ex)
        return;
    sidl_loop_unlock();
    if (!has_ended)
        prmi_proxy_raise_loss(proxy, NULL, ex);
    else if (is_owned && !proxy->is_clients)
        flush(proxy, true, ex);
    sidl_loop_lock();
}

/* After a fork, a proxy's calls and failures are the parent's to answer for. */
static void disown(struct prmi_caller *caller)
{
    sidl_loop_lock();
    struct sidl_failures failures = collect(caller);
    caller->is_loss_told = caller->is_impatient = caller->is_closing = true;
    sidl_loop_unlock();
    sidl_failures_tell(&failures, NULL, false);
}

static void close_at_once(struct prmi_proxy *proxy, sidl_BaseInterface *ex)
{
    if (!prmi_proxy_is_own(proxy))
        disown(&proxy->caller);
    else if (has_news(proxy) && (is_ordinary_to_client(proxy) || proxy->caller.is_impatient))
        raise_failures(proxy, NULL, true, ex);
    else if (has_news(proxy))
        flush(proxy, true, ex);
    prmi_proxy_let_go(proxy);
    sidl_loop_lock();
    if (!proxy->caller.is_closed) {
        prmi_caller_hang_up(&proxy->caller);
        prmi_caller_tidy(&proxy->caller);
    }
    sidl_loop_unlock();
}

static void flush_each(sidl_BaseInterface *ex)
{
    double deadline = 0;
    for (struct prmi_proxy *proxy = open_proxies; proxy; proxy = next_to_flush) {
        const bool waits = prmi_proxy_is_own(proxy) && !proxy->caller.is_impatient;
        next_to_flush = proxy;
        proxy->users++;
        if (waits && is_ordinary_to_client(proxy)) {
            deadline = deadline > 0 ? deadline : sidl_now() + PATIENCE_SECONDS;
            await_client(proxy, &deadline);
        } else if (waits) {
            flush_wholly(proxy, ex);
        }
        next_to_flush = next_to_flush == proxy ? proxy->next : next_to_flush;
        prmi_proxy_release(proxy);
    }
}

void prmi_proxies_settle(void)
{
    flush_each(NULL);
}

void prmi_proxies_flush(sidl_BaseInterface *ex)
{
    sidl_loop_lock();
    flush_each(ex);
    prmi_tickets_write_off();
    sidl_loop_unlock();
}

void prmi_proxies_drop_arguments(void)
{
    struct prmi_proxy *proxy, *next;
    DL_FOREACH_SAFE (open_proxies, proxy, next) {
        if (proxy->is_argument && (proxy->caller.is_closing || !proxy->caller.is_connected)) {
            prmi_caller_hang_up(&proxy->caller);
            prmi_caller_tidy(&proxy->caller);
        }
    }
}

void prmi_proxies_close(sidl_BaseInterface *ex)
{
    sidl_loop_lock();
    while (open_proxies) {
        struct prmi_proxy *proxy = open_proxies->prev;
        proxy->users++;
        sidl_loop_unlock();
        close_at_once(proxy, ex);
        sidl_loop_lock();
        prmi_proxy_release(proxy);
    }
    sidl_loop_unlock();
}
