/* What a proxy does for its stubs. */
#include "prmi/proxy/proxy.h"

#include "prmi/cohort/trace.h"
#include "prmi/target/target.h"
#include "sidl_ClassInfoI.h"
#include "sidl_String.h"

struct prmi_proxy *prmi_proxy_of(const void *object)
{
    return object && sidl_proxy_remote(object) == &prmi_proxy_remote ? sidl_proxy_state(object) : NULL;
}

struct prmi_welcome prmi_proxy_welcome(const struct prmi_proxy *proxy)
{
    sidl_loop_lock();
    const struct prmi_welcome welcome = proxy->caller.welcome;
    sidl_loop_unlock();
    return welcome;
}

static void close_proxy(void *state, bool is_heard, sidl_BaseInterface *ex)
{
    if (is_heard)
        prmi_proxy_close(state, ex);
    else
        prmi_proxy_let_go(state);
    sidl_loop_lock();
    prmi_proxy_release(state);
    sidl_loop_unlock();
}

static bool is_clients(const void *state)
{
    return ((const struct prmi_proxy *)state)->is_clients;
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

/* A parallel proxy knows the answers to these two, whether or not the callee serves. */
static bool answer_here(struct prmi_proxy *proxy, const struct sidl_method *method, void *const args[],
                        sidl_BaseInterface *ex)
{
    if (prmi_caller_is_ordinary(&proxy->caller))
        return false;
    if (method->name[0] == 'i' && strcmp(method->name, "isSame") == 0)
        *(sidl_bool *)args[1] = is_same(proxy, *(void **)args[0], ex);
    else if (method->name[0] == 'g' && strcmp(method->name, "getClassInfo") == 0)
        *(sidl_ClassInfoI *)args[0] =
            prmi_proxy_get_ready(proxy, ex) ? class_info(proxy->description, ex) : NULL;
    else
        return false;
    return true;
}

/* Unpacking an `inout` object releases the old one, which may be this very proxy. */
static void hold(struct prmi_proxy *proxy)
{
    sidl_loop_lock();
    proxy->users++;
    proxy->caller.owed_objects++;
    sidl_loop_unlock();
}

static void stop_holding(struct prmi_proxy *proxy)
{
    sidl_loop_lock();
    prmi_caller_stop_owing(&proxy->caller);
    prmi_proxy_release(proxy);
    sidl_loop_unlock();
}

static void call_in_full(struct prmi_proxy *proxy, const struct sidl_method *method, void *const args[],
                         const struct prmi_place *places, sidl_BaseInterface failure, sidl_BaseInterface *ex)
{
    struct prmi_scratch *scratch = answer_here(proxy, method, args, ex) ? NULL : prmi_scratch_take(ex);
    if (!scratch)
        return;
    const bool is_oneway = method->flags & SIDL_METHOD_ONEWAY;
    struct prmi_call own = {.mode = is_oneway ? PRMI_ONEWAY : PRMI_SYNCHRONOUS,
                            .reply = &scratch->reply,
                            .places = places,
                            .failure = failure};
    const double start = prmi_tracing ? sidl_now() : 0;
    const bool has_reply = prmi_proxy_start(proxy, &own, method, args, scratch, ex) && !is_oneway;
    const bool brings_objects = has_reply && own.entry->traits.returns_references;
    if (brings_objects)
        hold(proxy);
    if (has_reply)
        prmi_proxy_conclude(proxy, &own, args, scratch, ex);
    prmi_scratch_give(scratch);
    if (prmi_tracing)
        prmi_proxy_trace(proxy, &own, method, start);
    if (brings_objects)
        stop_holding(proxy);
}

static void call(void *state, const struct sidl_method *method, void *const args[], sidl_BaseInterface *ex)
{
    if (!prmi_proxy_call_plainly(state, method, args, ex))
        call_in_full(state, method, args, NULL, NULL, ex);
}

void prmi_proxy_call(struct prmi_proxy *proxy, const struct sidl_method *method, void *const args[],
                     const struct prmi_place *places, sidl_BaseInterface failure, sidl_BaseInterface *ex)
{
    if (failure || !prmi_proxy_call_plainly(proxy, method, args, ex))
        call_in_full(proxy, method, args, places, failure, ex);
}

static void *send_call(void *state, const struct sidl_method *method, void *const args[],
                       sidl_BaseInterface *ex)
{
    return prmi_ticket_send(state, method, args, NULL, ex);
}

static void receive(SIDL_UNUSED void *state, const struct sidl_method *method, void *ticket,
                    void *const args[], sidl_BaseInterface *ex)
{
    prmi_ticket_receive(ticket, method, args, NULL, ex);
}

void prmi_proxy_trace(const struct prmi_proxy *proxy, const struct prmi_call *call,
                      const struct sidl_method *method, double start)
{
    uint64_t id;
    memcpy(&id, proxy->caller.opening.uuid, sizeof id);
    prmi_trace(PRMI_PHASE_CALL, false, proxy->caller.name, method->name, id, call->sequence, start,
               sidl_now());
}

static const struct sidl_type *describe(void *state, sidl_BaseInterface *ex)
{
    return prmi_proxy_get_ready(state, ex) ? ((const struct prmi_proxy *)state)->description : NULL;
}

static bool is_type(void *state, const char *name, sidl_BaseInterface *ex)
{
    const struct sidl_type *type = describe(state, ex);
    return type && sidl_type_is(type, name);
}

const struct sidl_remote prmi_proxy_remote = {call, send_call, receive,     is_type,
                                              url,  describe,  close_proxy, is_clients};
