/* Checks a class or interface that was built at run time, and registers it. */
#include "sidl/runtime/marshal/description.h"
#include "sidl/runtime/object/state.h"
#include "sidl/runtime/object/text.h"

/* What generated stubs keep in static storage. */
struct definition {
    struct sidl_link link;
    struct sidl_method methods[];
};

/* The flags decide how a method is called, and its signature is what peers compare. */
static bool has_flags_of_signature(const struct sidl_method *method)
{
    const char *word = strstr(method->signature, "collective ");
    const bool is_collective = word && (word == method->signature || word[-1] == ' ');
    bool agrees = is_collective == ((method->flags & SIDL_METHOD_COLLECTIVE) != 0);
    for (size_t i = 0; i <= method->count; i++)
        agrees &=
            is_collective || !((method->params[i].flags & SIDL_PARAM_PARALLEL) || method->params[i].reduce);
    return agrees;
}

/* What is wrong with the type itself, or NULL. */
static const char *flaw_of(const struct sidl_type *type)
{
    if (!type->version || type->category > SIDL_CATEGORY_INTERFACE)
        return "it must be a class or an interface, and have a version";
    if (type->link)
        return "it is defined already";
    for (uint32_t i = 0; i < type->method_count; i++) {
        const struct sidl_method *method = &type->methods[i];
        if (!method->name || !method->signature || !method->params ||
            method->params[method->count].mode != SIDL_MODE_OUT)
            return "each method needs a name, a signature and parameters that end with its result, of mode "
                   "out";
        if (!has_flags_of_signature(method))
            return "a collective method says so in its signature and its flags, and no other has parallel or "
                   "reduced values";
    }
    const struct sidl_type *child = type;
    for (uint32_t i = 0; i < type->ancestor_count; i++) {
        const struct sidl_type *ancestor = type->ancestors[i];
        if (!ancestor || !ancestor->link)
            return "define its ancestors first";
        if (ancestor->category != SIDL_CATEGORY_CLASS)
            continue;
        if (child != type && !sidl_type_is(child, ancestor->name))
            return "the classes among its ancestors must extend one another, and be listed nearest first";
        child = ancestor;
    }
    if (type->category == SIDL_CATEGORY_CLASS && !sidl_type_is(type, "sidl.BaseClass"))
        return "its ancestors must include sidl.BaseClass";
    return sidl_type_is(type, "sidl.BaseInterface") ? NULL : "its ancestors must include sidl.BaseInterface";
}

static bool take_same_values(const struct sidl_method *one, const struct sidl_method *other)
{
    bool same = one->count == other->count;
    for (size_t i = 0; same && i <= one->count; i++) {
        const struct sidl_param *ours = &one->params[i], *theirs = &other->params[i];
        same = ours->kind == theirs->kind && ours->mode == theirs->mode && ours->element == theirs->element &&
               ours->dimen == theirs->dimen &&
               sidl_value_size(ours, false) == sidl_value_size(theirs, false) &&
               sidl_layouts_agree(ours, theirs);
    }
    return same;
}

static void check_params(const struct sidl_type *type, const struct sidl_method *method,
                         sidl_BaseInterface *ex)
{
    for (uint32_t i = 0; i <= method->count; i++)
        if (!sidl_param_is_sound(method->params, method->count + 1U, i))
            sidl_raise(
                ex, "sidl.PreViolation",
                "%s cannot be defined: parameter %u of %s lacks its name, mode, type or extents, or has "
                "one that does not fit its kind. See sidl_descriptor.h.",
                type->name, i, method->name);
    if (!*ex && !sidl_layouts_are_sound(method))
        sidl_raise(ex, "sidl.PreViolation",
                   "%s cannot be defined: a layout of %s breaks SIDL's rules for ragged, routed and like.",
                   type->name, method->name);
}

static void check_ancestor(const struct sidl_type *type, const struct sidl_type *ancestor,
                           sidl_BaseInterface *ex)
{
    for (uint32_t i = 0; i < ancestor->ancestor_count; i++)
        if (!sidl_type_is(type, ancestor->ancestors[i]->name))
            sidl_raise(ex, "sidl.PreViolation",
                       "%s cannot be defined: its ancestors must include %s, as %s's do.", type->name,
                       ancestor->ancestors[i]->name, ancestor->name);
    for (uint32_t i = 0; i < ancestor->method_count; i++) {
        const struct sidl_method *method = &ancestor->methods[i];
        const struct sidl_method *answer =
            sidl_type_method(type, sidl_type_answer(type, ancestor, method->name));
        if (!(method->flags & SIDL_METHOD_STATIC) && (!answer || !take_same_values(answer, method)))
            sidl_raise(ex, "sidl.PreViolation",
                       "%s cannot be defined: its method %s must agree with %s's '%s'.", type->name,
                       method->name, ancestor->name, method->signature);
    }
}

void sidl_define_type(struct sidl_type *type, sidl_BaseInterface *ex)
{
    *ex = NULL;
    const bool is_named = type && type->name;
    const char *flaw = is_named ? flaw_of(type) : "it needs a name";
    if (flaw) {
        sidl_raise(ex, "sidl.PreViolation", "%s cannot be defined: %s.", is_named ? type->name : "A type",
                   flaw);
        return;
    }
    for (uint32_t i = 0; i < type->method_count; i++)
        check_params(type, &type->methods[i], ex);
    for (uint32_t i = 0; i < type->ancestor_count && !*ex; i++)
        check_ancestor(type, type->ancestors[i], ex);
    struct definition *definition =
        *ex ? NULL
            : sidl_allocate(sizeof *definition + type->method_count * sizeof *type->methods, "a type", ex);
    if (!definition)
        return;
    for (uint32_t i = 0; i < type->method_count; i++) {
        definition->methods[i] = type->methods[i];
        definition->methods[i].thunk = sidl_no_thunk;
    }
    type->methods = definition->methods;
    type->link = &definition->link;
    sidl_type_link(type, ex);
}
