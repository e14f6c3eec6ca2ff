/* Makes parallel proxies, and sees them connected. */
#include "prmi/proxy/proxy.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <uuid/uuid.h>
#include <xxhash.h>

#include "prmi/callee/dispatch/orders.h"
#include "prmi/export/export.h"
#include "sidl/runtime/base/settings.h"
#include "sidl/runtime/marshal/description.h"
#include "sidl/runtime/object/raise.h"
#include "sidl/runtime/object/text.h"
#include "sidl/runtime/object/upcalls.h"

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
    proxy->cohort = cohort;
    proxy->seconds = INFINITY;
    prmi_exchanges_start(&proxy->exchanges, prmi_vote_id_of(PRMI_ON_PARTS, uuid, 0, 0));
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

static bool get_ready(struct prmi_proxy *proxy, double seconds, sidl_BaseInterface *ex)
{
    struct prmi_caller *caller = &proxy->caller;
    sidl_loop_lock();
    await_connection(proxy, seconds);
    const bool is_connected = caller->is_connected;
    if (is_connected && !proxy->description) {
        const struct sidl_type *type =
            sidl_description_decode(caller->description.data, caller->description.size);
        caller->name = type ? type->name : caller->name;
        __atomic_store_n(&proxy->description, type, __ATOMIC_RELEASE);
        sidl_buffer_free(&caller->description);
    }
    /* Neither changes once it is set. */
    const struct sidl_reader faults =
        prmi_bytes_of(prmi_faulty(&caller->refusal) ? &caller->refusal : &caller->faults);
    sidl_loop_unlock();
    if (!is_connected)
        prmi_fault_raise(faults.at, faults.left, caller->type, NULL, ex);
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
    } mine = {{0}, 0}, theirs;
    char *text = *ex ? NULL : prmi_urls_join(connection->urls, ex);
    uuid_generate_random(mine.uuid);
    mine.urls = text ? XXH3_64bits(text, strlen(text)) : 0;
    free(text);
    if (sidl_settings()->error)
        sidl_raise(ex, PRMI_USAGE_EXCEPTION, "%s", sidl_settings()->error);
    struct sidl_buffer all = {0};
    prmi_cohort_gather(connection->cohort, &mine, sizeof mine, &all, ex);
    struct sidl_reader each = prmi_bytes_of(&all);
    for (int32_t rank = 0; rank < connection->cohort->size && !*ex; rank++) {
        struct sidl_reader block = sidl_get_block(&each);
        sidl_get(&block, &theirs, sizeof theirs);
        if (rank == 0)
            mine = theirs;
        else if (theirs.urls != mine.urls)
            sidl_raise(ex, PRMI_MISMATCH_EXCEPTION,
                       "caller ranks 0 and %d connect to different objects. All must give the same URLs.",
                       rank);
    }
    memcpy(uuid, mine.uuid, sizeof mine.uuid);
    sidl_buffer_free(&all);
    return !*ex;
}

static bool may_pass_references(const struct sidl_type *type)
{
    const struct sidl_type *each;
    for (size_t i = 0; (each = prmi_lineage(type, i)); i++) {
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
        sidl_loop_lock();
        prmi_caller_connect(&proxy->caller);
        sidl_loop_unlock();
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
