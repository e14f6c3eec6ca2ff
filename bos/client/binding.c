/* Takes a binding's call to a parallel proxy if it has one, or else the usual way, and fills its places. */
#include <prmi_binding.h>

#include "prmi/proxy/places.h"
#include "prmi/proxy/proxy.h"
#include "sidl/runtime/io/check.h"
#include "sidl/runtime/rmi/proxy.h"

/* A call that has places, or has failed before it began. */
struct call {
    const struct sidl_method *method;
    void *const *args;
    const struct prmi_place *places;
    const char *type;         /* for messages; NULL for a static method */
    bool has_filled_parallel; /* a parallel proxy has seen to those places */
};

static void raise_faults(const struct call *call, struct sidl_buffer *faults, sidl_BaseInterface *ex)
{
    if (!prmi_faulty(faults))
        return;
    prmi_fault_raise(faults->data, faults->size, call->type ? call->type : call->method->name,
                     call->type ? call->method->name : NULL, ex);
    sidl_buffer_free(faults);
}

/* The place of an inout array may be that array, which a method is free to release. */
static void hold_places(const struct call *call, sidl_BaseInterface *ex)
{
    struct sidl_buffer faults = {0};
    if (!call->places)
        return;
    for (size_t i = 0; i <= call->method->count; i++)
        sidl__array_addRef(call->places[i].array);
    prmi_places_check(call->method, call->places, &faults);
    raise_faults(call, &faults, ex);
}

static void fill_places(const struct call *call, sidl_BaseInterface *ex)
{
    const struct sidl_method *method = call->method;
    struct sidl_buffer faults = {0};
    void *results[method->count + 1];
    for (size_t i = 0; i <= method->count; i++) {
        const bool is_filled = call->has_filled_parallel && (method->params[i].flags & SIDL_PARAM_PARALLEL);
        results[i] = is_filled ? NULL : call->args[i];
    }
    prmi_places_fill(method, results, call->places, NULL, &faults);
    raise_faults(call, &faults, ex);
    if (*ex)
        sidl_discard_results(method, call->args);
}

static void finish(const struct call *call, sidl_BaseInterface *ex)
{
    if (call->places && !*ex)
        fill_places(call, ex);
    for (size_t i = 0; call->places && i <= call->method->count; i++)
        sidl__array_deleteRef(call->places[i].array);
    if (*ex && call->args)
        sidl_clear_results(call->method, call->args);
}

/* The way of a collective call to a parallel proxy. */
struct route {
    struct prmi_proxy *proxy;
    const struct sidl_method *method;
    void *detour;               /* a reference, or NULL */
    sidl_BaseInterface failure; /* what was pending, which the call is to raise on all ranks */
};

/* False if the call takes no such way. Otherwise *ex is NULL, and close_route must follow. */
static bool open_route(struct route *route, void *object, const struct sidl_method *method,
                       sidl_BaseInterface *ex)
{
    if (!(method->flags & SIDL_METHOD_COLLECTIVE) || !object || !sidl_proxy_remote(object))
        return false;
    sidl_library_enter();
    sidl_BaseInterface thrown = NULL;
    route->method = sidl_proxy_method(object, method);
    route->detour = sidl_proxy_detour(object, route->method, &thrown);
    route->proxy = prmi_proxy_of(route->detour ? route->detour : object);
    route->failure = *ex;
    if (route->proxy) {
        *ex = NULL;
        return true;
    }
    sidl_release(route->detour);
    sidl_library_leave();
    if (*ex)
        sidl_release(thrown);
    else
        *ex = thrown;
    return false;
}

static void close_route(const struct route *route)
{
    sidl_release(route->failure);
    sidl_release(route->detour);
    sidl_library_leave();
}

static inline void call_plainly(void *object, const struct sidl_method *method, void *const args[],
                                sidl_BaseInterface *ex)
{
    const bool is_static = method->flags & SIDL_METHOD_STATIC;
    if (sidl_has_thunk(method) && (object || is_static))
        method->thunk(object, args, ex);
    else
        sidl_invoke(object, method, args, ex);
}

__attribute__((noinline)) static void invoke_with_care(void *object, const struct sidl_method *method,
                                                       void *const args[], const struct prmi_place places[],
                                                       sidl_BaseInterface *ex)
{
    struct call call = {method, args, places, .type = object ? sidl_object_type(object)->name : NULL};
    struct route route;
    hold_places(&call, ex);
    if (open_route(&route, object, method, ex)) {
        prmi_proxy_call(route.proxy, route.method, args, route.failure ? NULL : places, route.failure, ex);
        call.has_filled_parallel = true;
        close_route(&route);
    } else if (!*ex) {
        call_plainly(object, method, args, ex);
    }
    finish(&call, ex);
}

void prmi_invoke(void *object, const struct sidl_method *method, void *const args[],
                 const struct prmi_place places[], sidl_BaseInterface *ex)
{
    if (places || *ex) {
        invoke_with_care(object, method, args, places, ex);
        return;
    }
    call_plainly(object, method, args, ex);
    if (*ex)
        sidl_clear_results(method, args);
}

static void need_object(const void *object, const struct sidl_method *method, const char *half,
                        sidl_BaseInterface *ex)
{
    if (!object)
        sidl_raise(ex, PRMI_USAGE_EXCEPTION, "%s_%s needs an object, but was given NULL.", method->name,
                   half);
}

/* The results arrive in arrays of the library's, as those of sidl_send do. */
struct sidl_rmi_Ticket__object *prmi_send(void *object, const struct sidl_method *method, void *const args[],
                                          sidl_BaseInterface *ex)
{
    struct route route;
    need_object(object, method, "send", ex);
    if (!*ex)
        return sidl_send(object, method, args, ex);
    if (!open_route(&route, object, method, ex))
        return NULL;
    void *ticket = prmi_ticket_send(route.proxy, route.method, args, route.failure, ex);
    close_route(&route);
    return ticket;
}

void prmi_receive(void *object, const struct sidl_method *method, struct sidl_rmi_Ticket__object *ticket,
                  void *const args[], const struct prmi_place places[], sidl_BaseInterface *ex)
{
    struct call call = {method, args, places, .type = object ? sidl_object_type(object)->name : NULL};
    need_object(object, method, "recv", ex);
    hold_places(&call, ex);
    if (!*ex && places && ticket && sidl_proxy_remote(object) && prmi_is_ticket(ticket)) {
        sidl_library_enter();
        prmi_ticket_receive(ticket, sidl_proxy_method(object, method), args, places, ex);
        sidl_library_leave();
        call.has_filled_parallel = true;
    } else if (!*ex) {
        sidl_receive(object, method, ticket, args, ex);
    }
    finish(&call, ex);
}

bool prmi_is_joint_call(void *object, const struct sidl_method *method)
{
    const struct prmi_proxy *proxy = method->flags & SIDL_METHOD_COLLECTIVE ? prmi_proxy_of(object) : NULL;
    return proxy && proxy->caller.opening.callers > 1;
}

void prmi_check_while_waiting(void (*check)(void))
{
    sidl_check_set(check);
}
