/* Finds which class answers a method, remembers that, and runs it from an argument vector. */
#include <stdlib.h>
#include <string.h>

#include "sidl/runtime/object/state.h"

const struct sidl_implementation sidl_no_table[1];

/* What has been found for one descriptor. A descriptor on the stack may be another at its next call, which
 * its signature shows. */
struct sidl_route {
    const struct sidl_method *method;
    const char *signature;
    bool skips_typed;
    struct sidl_answer answer;
    const struct sidl_method *declared; /* by the class that answers */
    struct sidl_route *next;
};

/* The parent whose version this thread is about to call through a fallback, which could not tell it from a
 * virtual call. */
static _Thread_local const struct sidl_loaded_class *asked_parent __attribute__((tls_model("initial-exec")));

static int compare_names(const void *name, const void *entry)
{
    return strcmp(name, ((const struct sidl_implementation *)entry)->name);
}

static sidl_thunk *thunk_after(const struct sidl_class *table, const struct sidl_implementation *entry)
{
    const struct sidl_implementation *next = entry + 1;
    const bool is_thunk = next < table->methods + table->method_count && strchr(next->name, '*');
    return is_thunk ? (sidl_thunk *)next->function : NULL;
}

struct sidl_answer sidl_class_answer(const struct sidl_loaded_class *class, const char *name,
                                     bool skips_typed)
{
    const struct sidl_class *last_resort = NULL;
    for (; class; class = class->parent) {
        const struct sidl_class *table = class->implementation;
        if (table->methods == sidl_no_table) {
            if (sidl_type_own_method(table->type, name))
                return (struct sidl_answer){.owner = table};
            if (!last_resort && sidl_type_method(table->type, name))
                last_resort = table;
        } else if (table->method_count > 0 && !skips_typed) {
            const struct sidl_implementation *found =
                bsearch(name, table->methods, table->method_count, sizeof *found, compare_names);
            if (found && found->function)
                return (struct sidl_answer){table, found->function, thunk_after(table, found)};
        }
    }
    return (struct sidl_answer){.owner = last_resort};
}

static _Atomic(struct sidl_route *) *routes_like(const struct sidl_loaded_class *class,
                                                 const struct sidl_method *method)
{
    return &((struct sidl_loaded_class *)class)
                ->routes[(uintptr_t)method / sizeof *method % SIDL_ROUTE_LISTS];
}

/* NULL if the class has no such method. The result is `spare` if memory ran out. */
__attribute__((noinline)) static const struct sidl_route *add_route(const struct sidl_loaded_class *class,
                                                                    const struct sidl_method *method,
                                                                    bool skips_typed,
                                                                    struct sidl_route *spare)
{
    const char *name = sidl_type_answer_method(class->implementation->type, method);
    if (!name)
        return NULL;
    const struct sidl_answer answer = sidl_class_answer(class, name, skips_typed);
    _Atomic(struct sidl_route *) *list = routes_like(class, method);
    *spare = (struct sidl_route){method,
                                 method->signature,
                                 skips_typed,
                                 answer,
                                 answer.owner ? sidl_type_method(answer.owner->type, name) : NULL,
                                 atomic_load(list)};
    /* Nothing says how long a descriptor without a thunk lasts. */
    struct sidl_route *route = method->thunk ? malloc(sizeof *route) : NULL;
    if (!route)
        return spare;
    *route = *spare;
    while (!atomic_compare_exchange_weak(list, &route->next, route))
        continue;
    return route;
}

static const struct sidl_route *find_route(const struct sidl_loaded_class *class,
                                           const struct sidl_method *method, bool skips_typed,
                                           struct sidl_route *spare)
{
    for (const struct sidl_route *route = atomic_load(routes_like(class, method)); route; route = route->next)
        if (route->method == method && route->signature == method->signature &&
            route->skips_typed == skips_typed)
            return route;
    return add_route(class, method, skips_typed, spare);
}

static void raise_unanswered(const struct sidl_type *type, const struct sidl_method *method,
                             const struct sidl_route *route, enum sidl_call_kind kind, sidl_BaseInterface *ex)
{
    if (!route && kind == SIDL_CALL_ANY)
        sidl_raise(ex, "sidl.PreViolation", "%s has no method '%s'.", type->name, method->signature);
    else if (route && route->answer.function)
        sidl_raise(ex, "sidl.NotImplementedException",
                   "The version of %s that %s has cannot be called: its skeleton is from an earlier sidlc. "
                   "Generate it again.",
                   method->name, route->answer.owner->type->name);
    else
        sidl_raise(ex, "sidl.NotImplementedException", "%s has no implementation of %s.%s", type->name,
                   method->name,
                   kind == SIDL_CALL_INHERITED ? ""
                                               : " In a constructor or destructor, a call reaches only the "
                                                 "methods of that class and of its ancestors.");
}

void sidl_class_call(const struct sidl_loaded_class *class, void *self, const struct sidl_method *method,
                     void *const args[], enum sidl_call_kind kind, sidl_BaseInterface *ex)
{
    struct sidl_route spare;
    const struct sidl_route *route = find_route(class, method, kind == SIDL_CALL_FALLBACK, &spare);
    const struct sidl_answer *answer = route && route->answer.owner ? &route->answer : NULL;
    if (answer && !answer->function)
        ((const struct sidl_untyped_class *)answer->owner)
            ->call(answer->owner, self, route->declared, args, ex);
    else if (answer && answer->thunk)
        answer->thunk(self, args, ex);
    else if (answer && kind != SIDL_CALL_INHERITED)
        route->declared->thunk(self, args, ex);
    else
        raise_unanswered(class->implementation->type, method, route, kind, ex);
}

sidl_function sidl_inherited(const struct sidl_class *child, const void *self, const struct sidl_type *type,
                             size_t index)
{
    const struct sidl_loaded_class *parent = child->loaded->parent;
    const struct sidl_method *method = &type->methods[index];
    struct sidl_route spare;
    const struct sidl_route *route = find_route(parent, method, false, &spare);
    if (route && !route->answer.function && self && ((const struct sidl_instance *)self)->stage)
        asked_parent = parent;
    return parent->views[type->link->slot][index];
}

void sidl_class_fall_back(struct sidl_instance *object, const struct sidl_method *method, void *const args[],
                          sidl_BaseInterface *ex)
{
    const struct sidl_loaded_class *parent = asked_parent;
    asked_parent = NULL;
    if (parent)
        sidl_class_call(parent, object, method, args, SIDL_CALL_INHERITED, ex);
    else
        sidl_class_call(object->stage, object, method, args, SIDL_CALL_FALLBACK, ex);
}
