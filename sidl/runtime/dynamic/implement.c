/* Classes that a dispatch function implements. This does for them what a generated skeleton does. */
#include <stdlib.h>

#include "sidl/runtime/marshal/marshal.h"
#include "sidl/runtime/object/state.h"
#include "sidl/runtime/object/text.h"

struct dynamic_class {
    struct sidl_untyped_class untyped;
    struct sidl_dynamic_class user;
};

static const struct sidl_dynamic_class *user_of(const struct sidl_class *implementation)
{
    return &((const struct dynamic_class *)implementation)->user;
}

static void construct_with(struct sidl_instance *self, SIDL_UNUSED void *data, sidl_BaseInterface *ex)
{
    const struct sidl_dynamic_class *user = user_of(self->stage->implementation);
    if (user->construct)
        user->construct(self, user->type, &self->head.data[self->stage->depth], ex);
}

static void construct(struct sidl_instance *self, sidl_BaseInterface *ex)
{
    construct_with(self, NULL, ex);
}

static void destruct(struct sidl_instance *self, sidl_BaseInterface *ex)
{
    const struct sidl_dynamic_class *user = user_of(self->stage->implementation);
    if (user->destruct)
        user->destruct(self, self->head.data[self->stage->depth], ex);
}

static bool is_ordered(const struct sidl_param *param)
{
    return param->kind == SIDL_KIND_ARRAY && param->ordering != sidl_general_order;
}

/* Puts the arrays whose mode has that bit in their declared order. */
static void reorder(const struct sidl_method *method, void *const args[], enum sidl_mode mode,
                    sidl_BaseInterface *ex)
{
    for (size_t i = 0; i <= method->count && !*ex; i++) {
        const struct sidl_param *param = &method->params[i];
        if (is_ordered(param) && param->mode & mode)
            sidl_reorder_array(args[i], param->dimen, param->ordering, ex);
    }
}

static void dispatch_in_order(const struct sidl_dynamic_class *user, void *self,
                              const struct sidl_method *method, void *const args[], sidl_BaseInterface *ex)
{
    /* An `in` array stays its caller's, so it is a second reference that is put in order. */
    void *own_args[method->count + 1];
    struct sidl__array *references[method->count + 1];
    for (size_t i = 0; i <= method->count; i++) {
        const bool is_shared = is_ordered(&method->params[i]) && method->params[i].mode == SIDL_MODE_IN;
        references[i] = is_shared ? *(struct sidl__array **)args[i] : NULL;
        own_args[i] = is_shared ? (void *)&references[i] : args[i];
        sidl__array_addRef(references[i]);
    }
    reorder(method, own_args, SIDL_MODE_IN, ex);
    if (!*ex)
        user->dispatch(self, method, own_args, ex);
    reorder(method, own_args, SIDL_MODE_OUT, ex);
    for (size_t i = 0; i <= method->count; i++)
        sidl__array_deleteRef(references[i]);
}

static void call(const struct sidl_class *implementation, void *self, const struct sidl_method *method,
                 void *const args[], sidl_BaseInterface *ex)
{
    bool is_parallel = false;
    bool has_order = false;
    for (size_t i = 0; i <= method->count; i++) {
        is_parallel |= (method->params[i].flags & SIDL_PARAM_PARALLEL) != 0;
        has_order |= is_ordered(&method->params[i]);
    }
    struct sidl_activation activation = {.args = args};
    sidl_clear_results(method, args);
    if (is_parallel)
        sidl_activation_enter(&activation, self, method);
    if (has_order)
        dispatch_in_order(user_of(implementation), self, method, args, ex);
    else
        user_of(implementation)->dispatch(self, method, args, ex);
    if (is_parallel)
        sidl_activation_leave(&activation);
    if (*ex)
        sidl_discard_results(method, args);
}

void sidl_implement(const struct sidl_dynamic_class *implementation, sidl_BaseInterface *ex)
{
    *ex = NULL;
    const struct sidl_type *type = implementation ? implementation->type : NULL;
    if (!type || type->category != SIDL_CATEGORY_CLASS) {
        sidl_raise(ex, "sidl.PreViolation", "sidl_implement needs the descriptor of a class.");
        return;
    }
    const struct sidl_link *link = sidl_type_link(type, ex);
    struct dynamic_class *class = link ? sidl_allocate(sizeof *class, "a class", ex) : NULL;
    if (!class)
        return;
    class->user = *implementation;
    class->untyped.call = call;
    class->untyped.base = (struct sidl_class){.type = type,
                                              .methods = implementation->dispatch ? sidl_no_table : NULL,
                                              .is_abstract = implementation->is_abstract,
                                              .ctor = (sidl_function)construct,
                                              .ctor2 = (sidl_function)construct_with,
                                              .dtor = (sidl_function)destruct};
    sidl_register_class(&class->untyped.base);
    if (__atomic_load_n(&link->implementation, __ATOMIC_ACQUIRE) == &class->untyped.base)
        return;
    free(class);
    sidl_raise(ex, "sidl.PreViolation", "%s has an implementation in this process already.", type->name);
}

void *sidl_object_data(void *object, const struct sidl_type *type)
{
    const struct sidl_instance *instance = sidl_local_behind(object);
    const struct sidl_loaded_class *class = sidl_object_part(instance, type);
    return class ? instance->head.data[class->depth] : NULL;
}
