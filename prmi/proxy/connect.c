/* Makes proxies, and sees them connected. */
#include "prmi/proxy/proxy.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <uuid/uuid.h>
#include <xxhash.h>

#include "prmi/callee/dispatch/orders.h"
#include "prmi/cohort/mpi/world.h"
#include "prmi/export/export.h"
#include "sidl/runtime/base/settings.h"
#include "sidl/runtime/object/object.h"
#include "sidl/runtime/object/raise.h"
#include "sidl/runtime/object/text.h"
#include "sidl/runtime/object/upcalls.h"
#include "sidl/runtime/rmi/described.h"
#include "sidl/runtime/rmi/references.h"

void *prmi_proxy_prepare(const struct prmi_connection *connection, const unsigned char uuid[],
                         sidl_BaseInterface *ex)
{
    const struct prmi_cohort *cohort = connection->cohort;
    char *text = prmi_urls_join(connection->urls, ex);
    struct prmi_proxy *proxy = text ? sidl_allocate(sizeof *proxy, "a proxy", ex) : NULL;
    if (proxy && !prmi_urls_split(&proxy->urls, text, ex)) {
        free(proxy);
        proxy = NULL;
    }
    free(text);
    if (!proxy)
        return NULL;
    proxy->caller = (struct prmi_caller){{.cohort = cohort->id,
                                          .process = sidl_process_id(),
                                          cohort->size,
                                          cohort->rank,
                                          proxy->urls.count,
                                          .role = connection->role},
                                         proxy->urls.items,
                                         connection->type->name,
                                         connection->type->name,
                                         sidl_channel_open,
                                         .remotes = NULL};
    memcpy(proxy->caller.opening.uuid, uuid, PRMI_UUID_SIZE);
    proxy->caller.server = connection->server ? strdup(connection->server) : NULL;
    proxy->cohort = cohort;
    proxy->seconds = INFINITY;
    prmi_exchanges_start(&proxy->exchanges, prmi_vote_id_of(PRMI_ON_PARTS, uuid, 0, 0));
    proxy->exchanges.is_moot = &proxy->caller.is_broken;
    sidl_loop_lock();
    proxy->caller.tree = cohort->size > 1 ? prmi_cohort_tree : NULL;
    void *object = prmi_proxy_open(proxy, connection->type);
    sidl_loop_unlock();
    if (!object)
        sidl_raise_memory(ex, "a proxy");
    return object;
}

static bool is_welcome(void *context)
{
    return ((const struct prmi_caller *)context)->has_voted_on_connecting;
}

static bool is_decided(void *context)
{
    const struct prmi_caller *caller = context;
    return caller->is_connected || prmi_faulty(&caller->refusal) || caller->is_closed;
}

static void report_stall(void *context, double seconds)
{
    const struct prmi_caller *caller = context;
    if (caller->opening.caller == 0)
        fprintf(stderr, "prmi: %s has waited %g s to connect to the %s at %s\n",
                program_invocation_short_name, seconds, caller->type, caller->urls[0]);
}

/* Needs the lock. A rank whose time runs out says so to the others, and all raise that. */
static void await_connection(struct prmi_proxy *proxy, double seconds)
{
    struct prmi_caller *caller = &proxy->caller;
    const unsigned mark = sidl_interrupt_mark();
    struct sidl_wait wait = {is_welcome, report_stall, caller, .seconds = seconds,
                             .place = caller->origin.id};
    if (!sidl_upcalls_loaded()->wait(&wait) && !sidl_is_interrupted(mark)) {
        struct sidl_buffer faults = {0};
        prmi_fault_say(&faults, PRMI_FAULT_TIMEOUT, "the server at %s did not answer within %g s (%s).",
                       caller->urls[caller->partners.first],
                       proxy->is_argument ? seconds : sidl_settings()->connect_seconds,
                       proxy->is_argument ? "the proxy's time limit" : "PRMI_CONNECT_SECONDS");
        prmi_caller_break(caller, prmi_bytes_of(&faults));
        sidl_buffer_free(&faults);
    }
    wait.done = is_decided;
    wait.seconds = INFINITY;
    if (!sidl_upcalls_loaded()->wait(&wait))
        prmi_caller_fail(caller, PRMI_FAULT_INTERRUPTED, "prmi_interrupt has ended the wait to connect.");
    if (caller->tree)
        prmi_tree_flush(caller->tree);
    sidl_channel_settle();
}

static bool is_ordinary_decided(void *awaited)
{
    return is_decided(((const struct prmi_awaited *)awaited)->lane->caller);
}

static bool get_ready(struct prmi_proxy *proxy, double seconds, sidl_BaseInterface *ex)
{
    struct prmi_caller *caller = &proxy->caller;
    if (!prmi_world_check_transport(ex))
        return false;
    sidl_loop_lock();
    if (!prmi_proxy_is_own(proxy) && !is_decided(caller))
        prmi_caller_fail(caller, PRMI_FAULT_LOST,
                         "the connection belongs to the parent of this forked process.");
    struct prmi_caller_lane *lane = prmi_caller_is_ordinary(caller) ? prmi_caller_lane(caller, 0) : NULL;
    if (lane)
        prmi_proxy_await(proxy, &(struct prmi_awaited){is_ordinary_decided, lane, .method = "_connect"});
    else
        await_connection(proxy, seconds);
    const bool is_connected = caller->is_connected;
    if (is_connected && !proxy->description) {
        const struct sidl_type *type =
            sidl_described_type(caller->description.data, caller->description.size);
        caller->name = type ? type->name : caller->name;
        __atomic_store_n(&proxy->description, type, __ATOMIC_RELEASE);
        sidl_buffer_free(&caller->description);
    }
    /* Neither changes once it is set. */
    const struct sidl_reader faults =
        prmi_bytes_of(prmi_faulty(&caller->refusal) ? &caller->refusal : &caller->faults);
    sidl_loop_unlock();
    if (!is_connected)
        prmi_proxy_raise(proxy, faults, NULL, ex);
    else if (!proxy->description)
        sidl_raise(ex, "sidl.rmi.ProtocolException", "%s: the server's description of it came damaged.",
                   caller->type);
    return is_connected && proxy->description;
}

bool prmi_proxy_get_ready(struct prmi_proxy *proxy, sidl_BaseInterface *ex)
{
    return __atomic_load_n(&proxy->description, __ATOMIC_ACQUIRE) ||
           get_ready(proxy, proxy->is_argument ? proxy->seconds : sidl_settings()->connect_seconds, ex);
}

/* All ranks take rank 0's id, if they have the same URLs. */
static bool agree_on_id(const struct prmi_connection *connection, unsigned char uuid[],
                        sidl_BaseInterface *ex)
{
    struct {
        unsigned char uuid[PRMI_UUID_SIZE];
        uint64_t urls;
    } mine = {{0}, 0};
    char *text = *ex ? NULL : prmi_urls_join(connection->urls, ex);
    uuid_generate_random(mine.uuid);
    mine.urls = text ? XXH3_64bits(text, strlen(text)) : 0;
    free(text);
    if (sidl_settings()->error)
        sidl_raise(ex, PRMI_USAGE_EXCEPTION, "%s", sidl_settings()->error);
    struct sidl_buffer first = {0};
    sidl_put(&first, &mine, sizeof mine);
    prmi_cohort_broadcast(connection->cohort, &first, ex);
    struct sidl_reader theirs = prmi_bytes_of(&first);
    sidl_get(&theirs, uuid, PRMI_UUID_SIZE);
    if (!*ex && sidl_get_u64(&theirs) != mine.urls)
        sidl_raise(ex, PRMI_MISMATCH_EXCEPTION,
                   "caller ranks 0 and %d connect to different objects. All must give the same URLs.",
                   connection->cohort->rank);
    sidl_buffer_free(&first);
    return prmi_cohort_agree(connection->cohort, ex);
}

static bool may_pass_references(const struct sidl_type *type)
{
    const struct sidl_type *each;
    for (size_t i = 0; (each = sidl_type_lineage(type, i)); i++) {
        for (uint32_t m = 0; m < each->method_count; m++) {
            const struct prmi_traits traits = prmi_traits_of(&each->methods[m]);
            if ((each->methods[m].flags & SIDL_METHOD_COLLECTIVE) &&
                (traits.takes_references || traits.returns_references))
                return true;
        }
    }
    return false;
}

void *prmi_proxy_connect(const struct prmi_connection *connection, sidl_BaseInterface *ex)
{
    const struct prmi_cohort *cohort = connection->cohort;
    unsigned char uuid[PRMI_UUID_SIZE];
    if (!agree_on_id(connection, uuid, ex) || (cohort->size > 1 && !prmi_orders_open(ex)))
        return NULL;
    void *object = prmi_proxy_prepare(connection, uuid, ex);
    struct prmi_proxy *proxy = prmi_proxy_of(object);
    if (prmi_cohort_agree(cohort, ex) && proxy) {
        prmi_proxy_dial(proxy);
        const double left = connection->deadline - sidl_now();
        /* Objects among the arguments then become parallel ones without a word between the ranks. */
        if (get_ready(proxy, connection->deadline > 0 ? fmax(left, 0.05) : sidl_settings()->connect_seconds,
                      ex) &&
            cohort->size > 1 && may_pass_references(proxy->description))
            prmi_export_prepare(ex);
    }
    if (!*ex)
        return object;
    sidl_release(object);
    return NULL;
}

bool prmi_url_check(const char *url, bool names_object, sidl_BaseInterface *ex)
{
    const char *server = sidl_url_is_native(url) ? strstr(url, "//") + strlen("//") : "";
    if (!memchr(server, ':', strcspn(server, "/")) || strchr(server, '\n'))
        sidl_raise(ex, "sidl.rmi.MalformedURLException", "'%s' does not have the form prmi://host:port/id.",
                   url ? url : "");
    else if (names_object && !*prmi_id_in_url(url))
        sidl_raise(ex, "sidl.rmi.MalformedURLException",
                   "'%s' names a server and no object. An object's URL has the form prmi://host:port/id.",
                   url);
    else if (sidl_settings()->error)
        sidl_raise(ex, PRMI_USAGE_EXCEPTION, "%s", sidl_settings()->error);
    return !*ex;
}

/* An argument's owner may be stopped, or busy, and so nothing waits for it but the call's outcome. */
void prmi_proxy_dial(struct prmi_proxy *proxy)
{
    struct prmi_caller *caller = &proxy->caller;
    sidl_loop_lock();
    prmi_caller_connect(caller);
    if (proxy->is_argument && !sidl_debt_add(&caller->until_connected))
        prmi_caller_fail(caller, PRMI_FAULT_MEMORY, "out of memory for a reference.");
    prmi_caller_tidy_soon(caller);
    sidl_loop_unlock();
}

/* A server keeps an object that it has returned only while the replier's session lasts. The new session opens
 * before that can end, with no wait, if both keep their order on one link. */
static bool follows(const struct prmi_proxy *replier, const char *url)
{
    return replier && prmi_caller_is_ordinary(&replier->caller) &&
           strncmp(url, replier->urls.items[0], (size_t)(prmi_id_in_url(url) - url)) == 0;
}

void *prmi_proxy_connect_ordinary(const struct sidl_type *type, const char *url, bool was_given,
                                  struct sidl_arrival arrival, sidl_BaseInterface *ex)
{
    if (!prmi_url_check(url, true, ex))
        return NULL;
    const uint64_t uuid[] = {2 * sidl_new_call_id(), sidl_process_id()};
    const struct prmi_urls urls = {(char **)&url, 1};
    void *object =
        prmi_proxy_prepare(&(struct prmi_connection){type, &urls, &prmi_alone, PRMI_ORDINARY, 0, NULL},
                           (const unsigned char *)uuid, ex);
    struct prmi_proxy *proxy = prmi_proxy_of(object);
    if (!proxy)
        return NULL;
    const struct prmi_proxy *leader = was_given && follows(arrival.replier, url) ? arrival.replier : NULL;
    proxy->is_argument = arrival.is_argument;
    proxy->is_clients = arrival.is_callers;
    proxy->caller.opening.was_given = was_given;
    /* Until its own comes. */
    proxy->caller.welcome = leader ? prmi_proxy_welcome(leader)
                                   : (struct prmi_welcome){.window_calls = sidl_settings()->window_calls,
                                                           .window_bytes = sidl_settings()->window_bytes};
    prmi_proxy_dial(proxy);
    if (proxy->is_argument || leader ||
        (prmi_proxy_get_ready(proxy, ex) && sidl_type_is(proxy->description, type->name)))
        return object;
    sidl_release(object);
    return NULL;
}
