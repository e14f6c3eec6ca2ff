/* The open proxies, and their ends: flushing, closing, and what prmi_finalize does to all. */
#include "prmi/proxy/proxy.h"

#include "prmi/cohort/mpi/world.h"
#include "sidl/runtime/marshal/description.h"
#include "sidl/runtime/object/orphans.h"
#include "sidl/runtime/object/raise.h"

static struct prmi_proxy *open_proxies;

void prmi_proxy_release(struct prmi_proxy *proxy)
{
    if (--proxy->users > 0)
        return;
    prmi_caller_free(&proxy->caller);
    prmi_entries_free(proxy->entries);
    prmi_parts_free(&proxy->parts);
    prmi_urls_free(&proxy->urls);
    sidl_description_free(proxy->description);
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
    proxy->caller.origin.entrust = entrust;
    sidl_origin_open(&proxy->caller.origin, prmi_origin_id(proxy->caller.opening.uuid));
    DL_APPEND(open_proxies, proxy);
    return object;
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
    prmi_fault_raise(caller->faults.data, caller->faults.size, caller->name, method, ex);
    sidl_failures_tell(&earlier, *ex, false);
}

static bool is_quiet(void *context)
{
    return prmi_caller_lane_is_quiet(((const struct prmi_awaited *)context)->lane);
}

static void flush(struct prmi_proxy *proxy, bool is_last, sidl_BaseInterface *ex)
{
    struct prmi_caller *caller = &proxy->caller;
    bool is_caused;
    if (!prmi_world_check_transport(ex))
        return;
    sidl_loop_lock();
    struct prmi_caller_lane *lane = prmi_proxy_lane(proxy, PRMI_SYNCHRONOUS, &is_caused, ex);
    if (lane && !prmi_proxy_await(proxy, &(struct prmi_awaited){is_quiet, lane, .method = "(flush)"})) {
        sidl_loop_unlock();
        prmi_proxy_raise_loss(proxy, NULL, ex);
        return;
    }
    if (is_last)
        drop_echoes(caller);
    struct sidl_failures failures = collect(caller);
    struct prmi_kept *due = lane ? prmi_kept_take(lane, UINT64_MAX) : NULL;
    sidl_orphans_destroy();
    sidl_loop_unlock();
    prmi_kept_release(due);
    const bool is_first = !*ex;
    if (failures.count > 0)
        prmi_fault_raise(failures.report.data, failures.report.size, caller->name, failures.method, ex);
    sidl_failures_tell(&failures, *ex, is_first);
}

void prmi_proxy_flush(struct prmi_proxy *proxy, sidl_BaseInterface *ex)
{
    flush(proxy, false, ex);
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

void prmi_proxy_close(struct prmi_proxy *proxy, sidl_BaseInterface *ex)
{
    flush(proxy, true, ex);
    prmi_proxy_let_go(proxy);
}

static bool has_no_calls(void *context)
{
    return !prmi_caller_has_calls(((const struct prmi_awaited *)context)->lane->caller);
}

/* Its callbacks too, and even if its owner has let go of it. */
static void flush_wholly(struct prmi_proxy *proxy, sidl_BaseInterface *ex)
{
    sidl_loop_lock();
    struct prmi_caller_lane *lane = proxy->caller.lanes;
    const bool is_owned = !proxy->caller.is_closing;
    const bool has_ended =
        !lane || prmi_proxy_await(proxy, &(struct prmi_awaited){has_no_calls, lane, .method = "(flush)"});
    sidl_loop_unlock();
    if (!has_ended)
        prmi_proxy_raise_loss(proxy, NULL, ex);
    else if (is_owned && !proxy->is_clients)
        flush(proxy, true, ex);
}

static void close_at_once(struct prmi_proxy *proxy, sidl_BaseInterface *ex)
{
    sidl_loop_lock();
    const bool has_news = !proxy->caller.is_closing && (!proxy->is_clients || proxy->caller.has_thrown);
    sidl_loop_unlock();
    if (has_news)
        flush(proxy, true, ex);
    prmi_proxy_let_go(proxy);
    sidl_loop_lock();
    if (!proxy->caller.is_closed) {
        prmi_caller_hang_up(&proxy->caller);
        prmi_caller_tidy(&proxy->caller);
    }
    sidl_loop_unlock();
}

/* Needs the lock, and gives it up meanwhile. */
static void visit(struct prmi_proxy *proxy, void (*action)(struct prmi_proxy *proxy, sidl_BaseInterface *ex),
                  sidl_BaseInterface *ex)
{
    proxy->users++;
    sidl_loop_unlock();
    action(proxy, ex);
    sidl_loop_lock();
    prmi_proxy_release(proxy);
}

static struct prmi_proxy *find_unflushed(void)
{
    struct prmi_proxy *proxy = open_proxies;
    while (proxy && proxy->is_flushed)
        proxy = proxy->next;
    return proxy;
}

void prmi_proxies_flush(sidl_BaseInterface *ex)
{
    sidl_loop_lock();
    for (struct prmi_proxy *proxy = open_proxies; proxy; proxy = proxy->next)
        proxy->is_flushed = proxy->caller.opening.process != sidl_process_id(); /* after a fork */
    for (struct prmi_proxy *proxy; (proxy = find_unflushed());) {
        proxy->is_flushed = true;
        visit(proxy, flush_wholly, ex);
    }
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
    while (open_proxies)
        visit(open_proxies->prev, close_at_once, ex);
    sidl_loop_unlock();
}
