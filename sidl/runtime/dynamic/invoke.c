/* Calls by descriptor, as programs make them. */
#include "sidl/runtime/io/interrupt.h"
#include "sidl/runtime/marshal/marshal.h"
#include "sidl/runtime/object/state.h"

const struct sidl_type *sidl_object_class(void *object, sidl_BaseInterface *ex)
{
    *ex = NULL;
    const struct sidl_instance *instance = object;
    if (!instance) {
        sidl_raise(ex, "sidl.PreViolation", "sidl_object_class needs an object, but was given NULL.");
        return NULL;
    }
    if (!instance->remote)
        return instance->type;
    sidl_library_enter();
    const struct sidl_type *type = instance->remote->describe(instance->state, ex);
    sidl_library_leave();
    return type;
}

void sidl_invoke(void *object, const struct sidl_method *method, void *const args[], sidl_BaseInterface *ex)
{
    *ex = NULL;
    if (!object || !method)
        sidl_raise(ex, "sidl.PreViolation", "sidl_invoke needs an object and a method, but was given NULL.");
    else if (method->flags & SIDL_METHOD_STATIC)
        sidl_raise(ex, "sidl.PreViolation", "%s is static. Call it with sidl_invoke_static.", method->name);
    else
        sidl_call_any(object, method, args, ex);
    if (*ex && method)
        sidl_clear_results(method, args);
}

void sidl_invoke_static(const struct sidl_type *type, const struct sidl_method *method, void *const args[],
                        sidl_BaseInterface *ex)
{
    *ex = NULL;
    if (!type || !method || type->category != SIDL_CATEGORY_CLASS || !(method->flags & SIDL_METHOD_STATIC))
        sidl_raise(ex, "sidl.PreViolation", "sidl_invoke_static needs a class and a static method.");
    const struct sidl_loaded_class *class = *ex ? NULL : sidl_class_load(type, ex);
    if (class)
        sidl_class_call(class, NULL, method, args, SIDL_CALL_ANY, ex);
    if (*ex && method)
        sidl_clear_results(method, args);
}

void sidl_invoke_inherited(void *object, const struct sidl_type *parent, const struct sidl_method *method,
                           void *const args[], sidl_BaseInterface *ex)
{
    *ex = NULL;
    struct sidl_instance *instance = sidl_local_behind(object);
    const struct sidl_loaded_class *class = sidl_object_part(instance, parent);
    if (class && method && !(method->flags & SIDL_METHOD_STATIC))
        sidl_class_call(class, instance, method, args, SIDL_CALL_INHERITED, ex);
    else
        sidl_raise(ex, "sidl.PreViolation",
                   "sidl_invoke_inherited needs a local object, one of its classes, and a method that is not "
                   "static.");
    if (*ex && method)
        sidl_clear_results(method, args);
}
