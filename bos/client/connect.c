/* Connects to parallel objects by name or by URLs, and has object servers create objects. */
#include "bos/client/connect.h"

#include <errno.h>
#include <math.h>
#include <prmi.h>
#include <stdio.h>

#include "bos/names/names.h"
#include "bos/server/factory.h"
#include "bos/thread/wait.h"
#include "prmi/by_name/invocation.h"
#include "prmi/proxy/proxy.h"
#include "sidl/runtime/base/settings.h"
#include "sidl/runtime/io/callbacks.h"
#include "sidl/runtime/object/raise.h"
#include "sidl/runtime/object/text.h"
#include "sidl/runtime/rmi/call_log.h"
#include "sidl/runtime/rmi/handle.h"
#include "sidl/runtime/rmi/references.h"
#include "sidl_Exception.h"
#include "sidl_internal_collective_Factory.h"
#include "sidl_rmi_ProtocolFactory.h"

static const double FIRST_PAUSE_SECONDS = 1e-3, LONGEST_PAUSE_SECONDS = 0.05;
static const double STAY_SECONDS = 0.2;    /* of each question at a names server */
static const double VANISHING_SECONDS = 1; /* how long a name may outlast its server */

/* One attempt to connect, with all its waits. */
struct attempt {
    double start, deadline;
    bool has_stalled;
};

static struct attempt begin_attempt(void)
{
    const double now = sidl_now();
    return (struct attempt){now, now + sidl_settings()->connect_seconds, false};
}

static bool never(SIDL_UNUSED void *context)
{
    return false;
}

/* Waits in the loop, so that peers which need this thread get on. */
static void pause_briefly(const struct attempt *attempt)
{
    const double seconds =
        fmin(fmax((sidl_now() - attempt->start) / 8, FIRST_PAUSE_SECONDS), LONGEST_PAUSE_SECONDS);
    sidl_loop_lock();
    bos_wait(&(struct sidl_wait){never, .seconds = seconds});
    sidl_loop_unlock();
}

/* Says once that the wait is long, and raises once it is too long. `entry` is what has been found instead. */
static void mind_time(const struct bos_query *query, const struct bos_name *entry, struct attempt *attempt,
                      sidl_BaseInterface *ex)
{
    const struct sidl_settings *settings = sidl_settings();
    const bool is_hidden = entry->name && entry->life == BOS_HIDDEN;
    if (sidl_is_interrupted(sidl_interrupt_mark())) {
        sidl_raise(ex, SIDL_INTERRUPTED_EXCEPTION, "prmi_interrupt has ended the wait for '%s'.",
                   query->name);
    } else if (sidl_now() >= attempt->deadline && is_hidden) {
        bos_name_check_reach(entry, ex);
    } else if (sidl_now() >= attempt->deadline) {
        sidl_raise(
            ex, PRMI_TIMEOUT_EXCEPTION,
            "no server has published '%s' in %s within %g s (PRMI_CONNECT_SECONDS). Start it, from the same "
            "directory or with the same PRMI_NAMES.",
            query->name, query->place, settings->connect_seconds);
    } else if (!attempt->has_stalled && sidl_now() - attempt->start >= settings->stall_seconds) {
        fprintf(stderr, "prmi: %s has waited %g s for the name '%s' in %s%s\n", program_invocation_short_name,
                settings->stall_seconds, query->name, query->place,
                is_hidden ? "; its last server listened only on another host's loopback (PRMI_LISTEN)" : "");
        attempt->has_stalled = true;
    }
}

/* The searcher's reason says more than the loss of a names server that has ended for that reason. */
static void check_search(const struct bos_search *search, sidl_BaseInterface *ex)
{
    sidl_BaseInterface reason = NULL;
    if (search->check)
        search->check(search->context, &reason);
    if (!reason)
        return;
    sidl_release(*ex);
    *ex = reason;
}

/* A hidden server may be one that has ended, whose successor is yet to come. */
static void await_name(const char *name, const struct bos_search *search, struct attempt *attempt,
                       struct sidl_buffer *urls, sidl_BaseInterface *ex)
{
    const struct bos_query query = {search->place, name, .seconds = sidl_settings()->connect_seconds,
                                    .wait = STAY_SECONDS};
    struct bos_name entry;
    for (;;) {
        const double since = sidl_now();
        if (bos_name_find(&query, &entry, ex) && entry.life <= BOS_SILENT)
            break;
        check_search(search, ex);
        if (!*ex)
            mind_time(&query, &entry, attempt, ex);
        bos_name_free(&entry);
        if (*ex)
            return;
        if (sidl_now() - since < STAY_SECONDS)
            pause_briefly(attempt);
    }
    if (bos_name_check_reach(&entry, ex))
        for (int32_t rank = 0; rank < entry.ranks; rank++)
            sidl_buffer_printf(urls, "%s\n", entry.urls[rank]);
    bos_name_free(&entry);
}

static void find_urls(const char *wanted, const struct bos_search *search, struct attempt *attempt,
                      struct sidl_buffer *text, sidl_BaseInterface *ex)
{
    char name[BOS_NAME_SIZE];
    struct prmi_urls urls;
    if (!strstr(wanted, "://")) {
        if (bos_name_take(wanted, name, ex))
            await_name(name, search, attempt, text, ex);
    } else if (bos_locate(wanted, &urls, ex)) {
        for (int32_t rank = 0; rank < urls.count; rank++)
            sidl_buffer_printf(text, "%s\n", urls.items[rank]);
        prmi_urls_free(&urls);
    }
    sidl_put_u8(text, 0);
}

/* Rank 0 decides, so that all ranks do the same. */
static bool should_try_again(const struct prmi_cohort *cohort, const struct attempt *attempt,
                             sidl_BaseInterface *ex)
{
    const bool is_gone = SIDL_CATCH(*ex, "sidl.rmi.ConnectException") ||
                         SIDL_CATCH(*ex, PRMI_LOST_EXCEPTION) ||
                         SIDL_CATCH(*ex, "sidl.rmi.ObjectDoesNotExistException");
    struct sidl_buffer verdict = {0};
    sidl_BaseInterface failure = NULL;
    sidl_put_u8(&verdict, sidl_now() < attempt->deadline && !sidl_is_interrupted(sidl_interrupt_mark()));
    const bool tries_again = is_gone && prmi_cohort_broadcast(cohort, &verdict, &failure) && verdict.data[0];
    sidl_release(failure);
    sidl_buffer_free(&verdict);
    if (tries_again) {
        SIDL_CLEAR(*ex);
        pause_briefly(attempt);
    }
    return tries_again;
}

/* A server may die, or end, between the reading of its name and the connecting. Its successor is then waited
 * for. */
void *bos_connect_at(const struct sidl_type *type, const char *name, const struct bos_search *search,
                     sidl_BaseInterface *ex)
{
    const struct prmi_cohort *cohort = prmi_cohort(ex);
    char *wanted = bos_trim(name, ex);
    const bool is_url = wanted && strstr(wanted, "://");
    struct attempt attempt = begin_attempt();
    void *proxy = NULL;
    double last_try = 0;
    while (cohort && !proxy) {
        struct sidl_buffer text = {0};
        struct prmi_urls urls = {0};
        if (cohort->rank == 0 && wanted)
            find_urls(wanted, search, &attempt, &text, ex);
        if (prmi_cohort_broadcast(cohort, &text, ex))
            prmi_urls_split(&urls, (const char *)text.data, ex);
        proxy = prmi_proxy_connect(&(struct prmi_connection){type, &urls, cohort, PRMI_CLIENT,
                                                             attempt.deadline, is_url ? NULL : wanted},
                                   ex);
        prmi_urls_free(&urls);
        sidl_buffer_free(&text);
        last_try = last_try > 0 ? last_try : sidl_now() + VANISHING_SECONDS;
        const struct attempt briefly = {attempt.start, fmin(attempt.deadline, last_try), false};
        if (!proxy && (is_url || !should_try_again(cohort, &briefly, ex)))
            break;
    }
    free(wanted);
    return proxy;
}

void *bos_connect_named(const struct sidl_type *type, const char *name, sidl_BaseInterface *ex)
{
    return bos_connect_at(type, name, &(struct bos_search){.place = bos_names_place()}, ex);
}

static void *connect_to(const struct sidl_type *type, struct sidl_string__array *list, const char *suffix,
                        enum prmi_role role, sidl_BaseInterface *ex)
{
    const struct prmi_cohort *cohort = prmi_cohort(ex);
    if (!cohort)
        return NULL;
    struct prmi_urls urls;
    prmi_urls_from_array(&urls, list, suffix, ex);
    void *proxy = prmi_proxy_connect(&(struct prmi_connection){type, &urls, cohort, role, 0, NULL}, ex);
    prmi_urls_free(&urls);
    return proxy;
}

void *bos_connect_parallel(const struct sidl_type *type, struct sidl_string__array *urls,
                           sidl_BaseInterface *ex)
{
    return connect_to(type, urls, "", PRMI_CLIENT, ex);
}

static void *connect_to_factory(struct sidl_string__array *servers, sidl_BaseInterface *ex)
{
    const struct attempt attempt = begin_attempt();
    char *first = sidl_string__array_get1(servers, sidl_string__array_lower(servers, 0));
    /* Any other protocol's server has its factory only from its first serve loop. */
    const bool may_come_later = first && !sidl_url_is_native(first);
    free(first);
    void *factory;
    do
        factory =
            connect_to(&sidl_internal_collective_Factory__type, servers, "/" BOS_FACTORY_ID, PRMI_GUEST, ex);
    while (!factory && may_come_later && prmi_cohort_started() &&
           should_try_again(prmi_cohort_started(), &attempt, ex));
    if (SIDL_CATCH(*ex, "sidl.rmi.ObjectDoesNotExistException")) {
        SIDL_CLEAR(*ex);
        sidl_raise(ex, "sidl.rmi.ObjectDoesNotExistException",
                   "the URLs are not those of an object server. Give those that `prmi serve` prints, which "
                   "end in the port.");
    }
    return factory;
}

/* Takes the factory, or NULL. The new proxy has the stubs' type, if there are any. */
static void *call_factory(void *factory, const char *method, const struct sidl_type *type, const char *name,
                          sidl_BaseInterface *ex)
{
    if (!factory)
        return NULL;
    struct sidl_method create = *sidl_type_method(&sidl_internal_collective_Factory__type, method);
    struct sidl_param params[] = {create.params[0], create.params[1]};
    params[1].type = type;
    create.params = params;
    create.thunk = NULL; /* it is no lasting descriptor */
    void *object = NULL;
    sidl_call(factory, &create, (void *[]){(void *)&name, (void *)&object}, ex);
    sidl_release(factory);
    return *ex ? NULL : object;
}

void *bos_create_parallel(const struct sidl_type *type, struct sidl_string__array *urls,
                          sidl_BaseInterface *ex)
{
    return call_factory(connect_to_factory(urls, ex), "create", type, type->name, ex);
}

/* The call does not wait for the factory's welcome, as on a reference that has been passed on. */
void *bos_create_ordinary(const struct sidl_type *type, const char *name, const char *url,
                          sidl_BaseInterface *ex)
{
    if (!prmi_url_check(url, false, ex))
        return NULL;
    const char *server = strstr(url, "//") + strlen("//");
    char *at = sidl_format(ex, "%.*s/" BOS_FACTORY_ID, (int)(server + strcspn(server, "/") - url), url);
    void *factory =
        at ? sidl_upcalls_loaded()->connect_ordinary(&sidl_internal_collective_Factory__type, at, false,
                                                     (struct sidl_arrival){.is_argument = true}, ex)
           : NULL;
    free(at);
    void *proxy = call_factory(factory, "createAlone", type, name, ex);
    if (SIDL_CATCH(*ex, "sidl.rmi.ObjectDoesNotExistException")) {
        SIDL_CLEAR(*ex);
        sidl_raise(ex, "sidl.rmi.ObjectDoesNotExistException",
                   "the server at %s does not serve the class %.200s. Start `prmi serve` with the library "
                   "that has it.",
                   url, name ? name : "");
    }
    return proxy;
}

/* Calls by the companion must not overtake those by the direct proxy, unless those are waiting for this
 * callback. */
static void await_earlier_calls(void *direct, sidl_BaseInterface *ex)
{
    const struct sidl_cause *cause = sidl_cause_current();
    struct sidl_call_log *call_log = sidl_call_log_of(sidl_proxy_handle(direct));
    if (cause && sidl_chain_has_process(&cause->chain, sidl_process_id()))
        return;
    if (call_log)
        sidl_call_log_drain(call_log, ex);
    else if (prmi_proxy_of(direct))
        prmi_proxy_drain(prmi_proxy_of(direct), ex);
}

void *bos_connect_companion(void *direct, double time_limit, sidl_BaseInterface *ex)
{
    struct prmi_urls urls;
    void *proxy = NULL;
    await_earlier_calls(direct, ex);
    char *url = *ex ? NULL : sidl_rmi_url(direct, ex);
    if (url && bos_locate(url, &urls, ex)) {
        proxy = prmi_proxy_connect(
            &(struct prmi_connection){sidl_object_type(direct), &urls, &prmi_alone, PRMI_GUEST, 0, NULL}, ex);
        prmi_set_timeout(proxy, time_limit);
        prmi_urls_free(&urls);
    } else if (url && !sidl_url_is_native(url) && SIDL_CATCH(*ex, "sidl.rmi.ProtocolException")) {
        SIDL_CLEAR(*ex);
    }
    free(url);
    return proxy;
}

/* One name for all ranks, or the same name for each. */
static char *class_name_of(struct sidl_string__array *types, int32_t ranks, sidl_BaseInterface *ex)
{
    const int32_t count = sidl_string__array_length(types, 0);
    char *name = sidl_string__array_get1(types, sidlLower(types, 0));
    if (!name || (count != 1 && count != ranks))
        sidl_raise(ex, PRMI_RANK_EXCEPTION, "there are %d type names for %d URLs. Give one, or one for each.",
                   count, ranks);
    for (int32_t i = 1; i < count && name && !*ex; i++) {
        char *other = sidl_string__array_get1(types, sidlLower(types, 0) + i);
        if (!other || strcmp(other, name) != 0)
            sidl_raise(ex, PRMI_MISMATCH_EXCEPTION,
                       "a parallel object has one class, but the names are %s and %s.", name,
                       other ? other : "NULL");
        free(other);
    }
    return name;
}

static void *connect_or_create(struct sidl_string__array *urls, struct sidl_string__array *types,
                               enum prmi_role role, sidl_BaseInterface *ex)
{
    if (!types)
        return connect_to(&sidl_BaseInterface__type, urls, "", role, ex);
    const struct prmi_cohort *cohort = prmi_cohort(ex);
    char *name = cohort ? class_name_of(types, sidl_string__array_length(urls, 0), ex) : NULL;
    void *proxy =
        cohort && prmi_cohort_agree(cohort, ex)
            ? call_factory(connect_to_factory(urls, ex), "create", &sidl_BaseInterface__type, name, ex)
            : NULL;
    free(name);
    return proxy;
}

void *bos_parallel_instance(struct sidl_string__array *urls, struct sidl_string__array *types,
                            sidl_BaseInterface *ex)
{
    void *proxy = connect_or_create(urls, types, PRMI_CLIENT, ex);
    return proxy ? prmi_handle_create(proxy, ex) : NULL;
}

/* The handle keeps the parallel proxy, and with it the object on the ranks that are nobody's home. */
void *bos_independent_instance(struct sidl_string__array *urls, struct sidl_string__array *types,
                               bool add_reference, sidl_BaseInterface *ex)
{
    static const char key;
    void *proxy = connect_or_create(urls, types, PRMI_GUEST, ex);
    if (!proxy)
        return NULL;
    char *home = sidl_rmi_url(proxy, ex);
    void *handle =
        home ? sidl_rmi_ProtocolFactory_connectInstance(home, "sidl.BaseInterface", add_reference, ex) : NULL;
    free(home);
    if (prmi_cohort_agree(prmi_cohort_started(), ex) && handle &&
        sidl_attach(handle, &key, proxy, sidl_release))
        return handle;
    sidl_raise_memory(ex, "a handle");
    sidl_release(handle);
    sidl_release(proxy);
    return NULL;
}
