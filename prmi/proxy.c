/* The life of a parallel proxy: connecting, what its stubs call, and closing. */
#include "prmi/proxy.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <uuid/uuid.h>
#include <xxhash.h>

#include "prmi/site.h"
#include "prmi/trace.h"
#include "sidl/runtime/description.h"
#include "sidl/runtime/handle.h"
#include "sidl/runtime/raise.h"
#include "sidl/runtime/settings.h"
#include "sidl/runtime/text.h"
#include "sidl/runtime/upcalls.h"
#include "sidl_ClassInfoI.h"
#include "sidl_String.h"

static const double CALLBACK_CLOSE_SECONDS = 1;

static const struct sidl_remote parallel;
static struct prmi_proxy *open_proxies;

struct prmi_proxy *prmi_proxy_of(const void *object)
{
    return object && sidl_proxy_remote(object) == &parallel ? sidl_proxy_state(object) : NULL;
}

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

static bool has_ended(void *caller)
{
    return ((const struct prmi_caller *)caller)->is_broken;
}

void prmi_proxy_close(struct prmi_proxy *proxy, sidl_BaseInterface *ex)
{
    if (proxy->is_closed)
        return;
    prmi_proxy_flush(proxy, ex);
    sidl_BaseInterface ignored = NULL;
    bool is_caused;
    sidl_loop_lock();
    struct prmi_track *track = prmi_proxy_track(proxy, &is_caused, &ignored);
    if (track)
        prmi_caller_close(track);
    /* The waiting callee then lets go of its object before the call that it waits in returns. */
    if (track && track->number > 0)
        sidl_loop_wait(has_ended, &proxy->caller, CALLBACK_CLOSE_SECONDS);
    prmi_caller_hang_up(&proxy->caller);
    proxy->is_closed = true;
    DL_DELETE(open_proxies, proxy);
    sidl_channel_settle();
    sidl_loop_unlock();
    sidl_release(ignored);
    prmi_proxy_forget_keepsakes(proxy, NULL, 0);
}

static void close_proxy(void *state, SIDL_UNUSED bool is_heard, sidl_BaseInterface *ex)
{
    prmi_proxy_close(state, ex);
    sidl_loop_lock();
    prmi_proxy_release(state);
    sidl_loop_unlock();
}

/* Needs the lock, and gives it up meanwhile. The first exception is kept. */
static void visit(struct prmi_proxy *proxy, void (*action)(struct prmi_proxy *proxy, sidl_BaseInterface *ex),
                  sidl_BaseInterface *ex)
{
    sidl_BaseInterface thrown = NULL;
    proxy->users++;
    sidl_loop_unlock();
    action(proxy, &thrown);
    if (*ex)
        sidl_release(thrown);
    else
        *ex = thrown;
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

/* All are flushed first, since closing one may end the serve loop that another's calls wait for. */
void prmi_proxies_close(sidl_BaseInterface *ex)
{
    sidl_loop_lock();
    for (struct prmi_proxy *proxy; (proxy = find_unflushed());) {
        proxy->is_flushed = true;
        visit(proxy, prmi_proxy_flush, ex);
    }
    while (open_proxies)
        visit(open_proxies->prev, prmi_proxy_close, ex);
    sidl_loop_unlock();
}

static char *url(void *state, sidl_BaseInterface *ex)
{
    const struct prmi_proxy *proxy = state;
    return sidl_String_strdup_ex(proxy->urls.items[proxy->caller.partners.first], ex);
}

static sidl_bool is_same(const struct prmi_proxy *proxy, void *other, sidl_BaseInterface *ex)
{
    char *its =
        other && (sidl_proxy_remote(other) || prmi_target_find(other)) ? sidl_rmi_url(other, ex) : NULL;
    bool found = false;
    for (int32_t rank = 0; its && rank < proxy->urls.count; rank++)
        found |= strcmp(its, proxy->urls.items[rank]) == 0;
    free(its);
    return found;
}

static sidl_ClassInfoI class_info(const struct sidl_type *type, sidl_BaseInterface *ex)
{
    sidl_ClassInfoI info = sidl_ClassInfoI__create(ex);
    if (!*ex)
        sidl_ClassInfoI_setName(info, type->name, ex);
    if (!*ex)
        sidl_ClassInfoI_setVersion(info, type->version, ex);
    if (!*ex)
        sidl_ClassInfoI_setIORVersion(info, 2, 0, ex);
    return info;
}

/* The proxy knows the answers to these two, whether or not the callee serves. */
static bool answer_here(const struct prmi_proxy *proxy, const struct sidl_method *method, void *const args[],
                        sidl_BaseInterface *ex)
{
    if (method->name[0] == 'i' && strcmp(method->name, "isSame") == 0)
        *(sidl_bool *)args[1] = is_same(proxy, *(void **)args[0], ex);
    else if (method->name[0] == 'g' && strcmp(method->name, "getClassInfo") == 0)
        *(sidl_ClassInfoI *)args[0] = class_info(proxy->description, ex);
    else
        return false;
    return true;
}

static void call(void *state, const struct sidl_method *method, void *const args[], sidl_BaseInterface *ex)
{
    struct prmi_workbench *workbench = answer_here(state, method, args, ex) ? NULL : prmi_workbench_take(ex);
    if (!workbench)
        return;
    const bool is_oneway = method->flags & SIDL_METHOD_ONEWAY;
    struct prmi_call own = {.mode = is_oneway ? PRMI_ONEWAY : PRMI_SYNCHRONOUS, .reply = &workbench->reply};
    const double start = prmi_tracing ? sidl_now() : 0;
    if (prmi_proxy_start(state, &own, method, args, workbench, ex) && !is_oneway)
        prmi_proxy_conclude(state, &own, args, workbench, ex);
    prmi_workbench_give(workbench);
    if (prmi_tracing)
        prmi_proxy_trace(state, &own, method, start);
}

void prmi_proxy_trace(const struct prmi_proxy *proxy, const struct prmi_call *call,
                      const struct sidl_method *method, double start)
{
    uint64_t id;
    memcpy(&id, proxy->caller.opening.uuid, sizeof id);
    prmi_trace(PRMI_PHASE_CALL, false, proxy->caller.name, method->name, id, call->sequence, start,
               sidl_now());
}

static const struct sidl_type *describe(void *state, SIDL_UNUSED sidl_BaseInterface *ex)
{
    return ((const struct prmi_proxy *)state)->description;
}

static bool is_type(void *state, const char *name, sidl_BaseInterface *ex)
{
    return sidl_type_is(describe(state, ex), name);
}

static void add_reference(void *state, sidl_BaseInterface *ex)
{
    char *home = url(state, ex);
    void *ordinary = home ? sidl_rmi_connect(&sidl_BaseInterface__type, home, ex) : NULL;
    if (ordinary)
        sidl_rmi_add_reference(ordinary, ex);
    sidl_release(ordinary);
    free(home);
}

static const struct sidl_remote parallel = {
    call, prmi_ticket_send, prmi_ticket_receive, is_type, url, add_reference, describe, close_proxy};

/* Replaces the bytes by rank 0's, and raises if any rank's differ from those behind the first `free_bytes`.
 */
static void compare_with_rank_0(const struct prmi_cohort *cohort, unsigned char bytes[24], size_t free_bytes,
                                const char *class_name, const char *complaint, sidl_BaseInterface *ex)
{
    enum { SIZE = 24 };
    struct sidl_buffer all = {0};
    prmi_cohort_gather(cohort, bytes, SIZE, &all, ex);
    struct sidl_reader each = prmi_bytes_of(&all);
    for (int32_t rank = 0; rank < cohort->size && !*ex; rank++) {
        const struct sidl_reader theirs = sidl_get_block(&each);
        if (rank == 0)
            memcpy(bytes, theirs.at, SIZE);
        else if (memcmp(bytes + free_bytes, theirs.at + free_bytes, SIZE - free_bytes) != 0)
            sidl_raise(ex, class_name, "caller ranks 0 and %d %s", rank, complaint);
    }
    sidl_buffer_free(&all);
}

static struct prmi_proxy *create(const struct prmi_connection *connection, sidl_BaseInterface *ex)
{
    const struct prmi_cohort *cohort = connection->cohort;
    unsigned char bytes[PRMI_UUID_SIZE + sizeof(uint64_t)];
    char *text = *ex ? NULL : prmi_urls_join(connection->urls, ex);
    struct prmi_proxy *proxy = text ? sidl_allocate(sizeof *proxy, "a proxy", ex) : NULL;
    if (proxy && prmi_urls_split(&proxy->urls, text, ex)) {
        uuid_generate_random(bytes);
        memcpy(bytes + PRMI_UUID_SIZE, &(uint64_t){XXH3_64bits(text, strlen(text))}, sizeof(uint64_t));
    }
    free(text);
    if (sidl_settings()->error)
        sidl_raise(ex, PRMI_USAGE_EXCEPTION, "%s", sidl_settings()->error);
    compare_with_rank_0(cohort, bytes, PRMI_UUID_SIZE, PRMI_MISMATCH_EXCEPTION,
                        "connect to different objects. All must give the same URLs.", ex);
    if (*ex || !proxy) {
        if (proxy)
            prmi_urls_free(&proxy->urls);
        free(proxy);
        return NULL;
    }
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
                                         .routes = NULL};
    memcpy(proxy->caller.opening.uuid, bytes, PRMI_UUID_SIZE);
    proxy->cohort = cohort;
    proxy->seconds = INFINITY;
    proxy->users = 1;
    return proxy;
}

static bool is_welcome(void *context)
{
    const struct prmi_caller *caller = context;
    return caller->unwelcomed == 0 || prmi_faulty(&caller->faults);
}

static void report_stall(void *context, double seconds)
{
    const struct prmi_caller *caller = context;
    if (caller->opening.caller == 0)
        fprintf(stderr, "prmi: %s has waited %g s to connect to the %s at %s\n",
                program_invocation_short_name, seconds, caller->type, caller->urls[0]);
}

static void greet(struct prmi_proxy *proxy, double deadline, sidl_BaseInterface *ex)
{
    struct prmi_caller *caller = &proxy->caller;
    const struct sidl_settings *settings = sidl_settings();
    const struct sidl_wait wait = {is_welcome, report_stall, caller,
                                   .seconds = deadline > 0 ? fmax(deadline - sidl_now(), 0.05)
                                                           : settings->connect_seconds};
    sidl_loop_lock();
    prmi_caller_connect(caller);
    if (!sidl_upcalls_loaded()->wait(&wait))
        prmi_fault_say(&caller->faults, PRMI_FAULT_TIMEOUT,
                       "the server at %s did not answer within %g s (PRMI_CONNECT_SECONDS).",
                       caller->urls[caller->partners.first], settings->connect_seconds);
    struct sidl_buffer faults = {0};
    sidl_put(&faults, caller->faults.data, caller->faults.size);
    const bool has_failed = prmi_faulty(&caller->faults);
    if (settings->window_calls < caller->welcome.window_calls)
        caller->welcome.window_calls = settings->window_calls;
    if (settings->window_bytes < caller->welcome.window_bytes)
        caller->welcome.window_bytes = settings->window_bytes;
    sidl_loop_unlock();
    if (has_failed)
        prmi_fault_raise(faults.data, faults.size, caller->type, NULL, ex);
    else if (!(proxy->description =
                   sidl_description_decode(caller->description.data, caller->description.size)))
        sidl_raise(ex, "sidl.rmi.ProtocolException", "%s: the server's description of it came damaged.",
                   caller->type);
    sidl_buffer_free(&faults);
    sidl_buffer_free(&caller->description);
}

static bool may_take_references(const struct sidl_type *type)
{
    const struct sidl_type *each;
    for (size_t i = 0; (each = prmi_lineage(type, i)); i++)
        for (uint32_t m = 0; m < each->method_count; m++)
            if ((each->methods[m].flags & SIDL_METHOD_COLLECTIVE) &&
                prmi_traits_of(&each->methods[m]).takes_references)
                return true;
    return false;
}

void *prmi_proxy_connect(const struct prmi_connection *connection, sidl_BaseInterface *ex)
{
    struct prmi_proxy *proxy = create(connection, ex);
    if (!proxy)
        return NULL;
    struct prmi_caller *caller = &proxy->caller;
    greet(proxy, connection->deadline, ex);
    uint64_t seen[] = {0, caller->welcome.cohort, caller->welcome.object};
    compare_with_rank_0(proxy->cohort, (unsigned char *)seen, 0, PRMI_RANK_EXCEPTION,
                        "have reached different objects: the URLs are not those of one parallel object.", ex);
    /* Objects among the arguments then become parallel ones without a word between the ranks. */
    if (!*ex && proxy->cohort->size > 1 && may_take_references(proxy->description))
        prmi_site_prepare(ex);
    void *object = *ex ? NULL : sidl_proxy_create(connection->type, &parallel, proxy);
    if (!object)
        sidl_raise_memory(ex, "a proxy");
    sidl_loop_lock();
    if (object) {
        caller->name = proxy->description->name;
        DL_APPEND(open_proxies, proxy);
    } else {
        prmi_caller_fail(caller, PRMI_FAULT_LOST, "connecting has failed.");
        prmi_proxy_release(proxy);
    }
    sidl_loop_unlock();
    return object;
}
