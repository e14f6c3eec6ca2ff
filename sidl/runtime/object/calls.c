/* The calls that no typed function answers: those on proxies, stand-ins and untyped classes, and the controls
 * of hooks and contracts. */
#include <string.h>

#include "sidl/runtime/io/interrupt.h"
#include "sidl/runtime/object/state.h"
#include "sidl_BaseClass_Impl.h"

void *sidl_proxy_create(const struct sidl_type *type, const struct sidl_remote *remote, void *state)
{
    struct sidl_instance *proxy = sidl_instance_create(type, 0);
    if (proxy) {
        proxy->remote = remote;
        proxy->state = state;
    }
    return proxy;
}

const struct sidl_remote *sidl_proxy_remote(const void *object)
{
    return ((const struct sidl_instance *)object)->remote;
}

void *sidl_proxy_state(const void *object)
{
    return ((const struct sidl_instance *)object)->state;
}

int sidl_is_remote(const void *object, sidl_BaseInterface *ex)
{
    *ex = NULL;
    return object && sidl_proxy_remote(object);
}

static bool is_named(const struct sidl_method *method, const char *name)
{
    return method->name[0] == name[0] && strcmp(method->name, name) == 0;
}

/* The counts of a proxy or stand-in are its own. True if the call was one for them. */
static bool count_references(struct sidl_instance *instance, const struct sidl_method *method,
                             sidl_BaseInterface *ex)
{
    if (is_named(method, "addRef"))
        sidl_retain(instance);
    else if (is_named(method, "deleteRef"))
        sidl_instance_release(instance, ex);
    else
        return false;
    return true;
}

/* The method to ask the server for, where a from clause gives an ancestor's method another name. */
__attribute__((noinline)) static const struct sidl_method *find_renamed(const struct sidl_type *type,
                                                                        const struct sidl_method *method)
{
    for (uint32_t i = 0; i < type->rename_count; i++) {
        const struct sidl_rename *rename = &type->renames[i];
        if (is_named(method, rename->name) && sidl_type_method(rename->ancestor, rename->name) == method)
            return sidl_type_method(type, rename->new_name);
    }
    return method;
}

static const struct sidl_method *renamed(const struct sidl_type *type, const struct sidl_method *method)
{
    return type->rename_count > 0 ? find_renamed(type, method) : method;
}

const struct sidl_method *sidl_proxy_method(const void *proxy, const struct sidl_method *method)
{
    return renamed(((const struct sidl_instance *)proxy)->type, method);
}

static void call_proxy(struct sidl_instance *proxy, const struct sidl_method *method, void *const args[],
                       sidl_BaseInterface *ex)
{
    if (method->flags & SIDL_METHOD_LOCAL) {
        sidl_raise(ex, "sidl.PreViolation",
                   "%s.%s is a local method, and cannot be called on a remote object.", proxy->type->name,
                   method->name);
    } else if (is_named(method, "isType")) {
        const char *name = *(const char **)args[0];
        *(sidl_bool *)args[1] =
            sidl_type_is(proxy->type, name) || (name && proxy->remote->is_type(proxy->state, name, ex));
    } else {
        proxy->remote->call(proxy->state, renamed(proxy->type, method), args, ex);
    }
}

static void call_stand_in(struct sidl_instance *stand_in, const struct sidl_method *method,
                          void *const args[], sidl_BaseInterface *ex)
{
    sidl_BaseClass self = (sidl_BaseClass)stand_in;
    const struct sidl_method *real = sidl_type_method(stand_in->delegate->type, method->name);
    if (is_named(method, "isType"))
        *(sidl_bool *)args[1] = impl_sidl_BaseClass_isType(self, *(const char **)args[0], ex);
    else if (is_named(method, "isSame"))
        *(sidl_bool *)args[1] = impl_sidl_BaseClass_isSame(self, *(sidl_BaseInterface *)args[0], ex);
    else if (is_named(method, "getClassInfo"))
        *(sidl_ClassInfo *)args[0] = impl_sidl_BaseClass_getClassInfo(self, ex);
    else if (real && strcmp(real->signature, method->signature) == 0)
        real->thunk(stand_in->delegate, args, ex);
    else
        sidl_raise(ex, "sidl.NotImplementedException",
                   "%s.%s cannot be called: the exception came from another process, and its class has no "
                   "implementation in this one. Link the class's implementation into the program.",
                   stand_in->type->name, method->name);
}

void sidl_call(void *object, const struct sidl_method *method, void *const args[], sidl_BaseInterface *ex)
{
    *ex = NULL;
    struct sidl_instance *instance = object;
    if (count_references(instance, method, ex))
        return;
    if (instance->remote) {
        sidl_library_enter();
        call_proxy(instance, method, args, ex);
        sidl_library_leave();
    } else if (instance->rank) {
        sidl_call_rank(instance->rank, method, args, ex);
    } else if (instance->delegate) {
        call_stand_in(instance, method, args, ex);
    } else {
        sidl_class_fall_back(instance, method, args, ex);
    }
}

void sidl_call_any(void *object, const struct sidl_method *method, void *const args[], sidl_BaseInterface *ex)
{
    const struct sidl_instance *instance = object;
    if (method == &sidl_set_hooks_method)
        method->thunk(object, args, ex);
    else if (instance->stage)
        sidl_class_call(instance->stage, object, method, args, SIDL_CALL_ANY, ex);
    else
        sidl_call(object, method, args, ex);
}

void sidl_no_thunk(void *self, SIDL_UNUSED void *const args[], sidl_BaseInterface *ex)
{
    *ex = NULL;
    sidl_raise(ex, "sidl.NotImplementedException",
               "This call of a method of %s needs its stubs, but the method was defined at run time.",
               sidl_object_type(self)->name);
}

void *sidl_proxy_send(void *proxy, const struct sidl_method *method, void *const args[],
                      sidl_BaseInterface *ex)
{
    const struct sidl_instance *instance = proxy;
    sidl_library_enter();
    void *ticket = instance->remote->send(instance->state, renamed(instance->type, method), args, ex);
    sidl_library_leave();
    return ticket;
}

void sidl_proxy_receive(void *proxy, const struct sidl_method *method, void *ticket, void *const args[],
                        sidl_BaseInterface *ex)
{
    const struct sidl_instance *instance = proxy;
    sidl_library_enter();
    instance->remote->receive(instance->state, renamed(instance->type, method), ticket, args, ex);
    sidl_library_leave();
}

static void set_hooks_thunk(void *self, void *const args[], sidl_BaseInterface *ex)
{
    sidl_set_hooks(self, *(sidl_bool *)args[0], ex);
}

static const struct sidl_param set_hooks_params[] = {
    {.name = "enable", .mode = SIDL_MODE_IN, .kind = SIDL_KIND_BOOL},
    {.name = "_retval", .mode = SIDL_MODE_OUT, .kind = SIDL_KIND_VOID},
};

const struct sidl_method sidl_set_hooks_method = {
    "_set_hooks", "void _set_hooks(in bool)", set_hooks_params, set_hooks_thunk, 1, 0};

void sidl_set_hooks(void *object, int on, sidl_BaseInterface *ex)
{
    *ex = NULL;
    struct sidl_instance *instance = sidl_local_behind(object);
    sidl_bool enable = on != 0;
    if (instance->remote)
        sidl_call(instance, &sidl_set_hooks_method, (void *[]){&enable, NULL}, ex);
    else
        __atomic_store_n(&instance->head.hooks, enable, __ATOMIC_RELAXED);
}

void sidl_set_contracts(const struct sidl_type *type, int on, sidl_BaseInterface *ex)
{
    *ex = NULL;
    if (on)
        sidl_raise(ex, "sidl.NotImplementedException",
                   "The contracts of %s cannot be switched on: sidlc checks contracts, but generates no code "
                   "that enforces them.",
                   type->name);
}

void sidl_dump_contract_stats(const struct sidl_type *type, sidl_BaseInterface *ex)
{
    *ex = NULL;
    sidl_raise(
        ex, "sidl.NotImplementedException",
        "There are no statistics on the contracts of %s: sidlc checks contracts, but generates no code "
        "that enforces them.",
        type->name);
}
