/* Works out a type's ancestors, and which declaration answers for each method that it has. */
#include "sidl/compiler/front/check/analysis.h"

#include "sidl/compiler/base/bounds.h"

#include <string.h>

/* A from clause that was found good. */
struct rename {
    const struct method *method;
    const struct slot *target; /* in the clause's interface */
};

struct heir {
    struct analysis *analysis;
    struct symbol *type;
    LIST_OF(struct rename) renames;
};

static void add_ancestor(struct analysis *analysis, struct symbol *type, struct symbol *ancestor)
{
    if (ancestor->mark == analysis->last_mark)
        return;
    ancestor->mark = analysis->last_mark;
    LIST_ADD(analysis->arena, type->ancestors, ancestor);
}

/* Breadth first, so that nearer ones come first. */
static bool list_ancestors(struct analysis *analysis, struct symbol *type)
{
    analysis->last_mark++;
    const struct symbol *from = type;
    for (size_t next = 0; from; from = next < type->ancestors.count ? type->ancestors.items[next++] : NULL) {
        if (from->parent)
            add_ancestor(analysis, type, from->parent);
        FOR_EACH (interface, from->interfaces)
            add_ancestor(analysis, type, interface);
        if (type->ancestors.count > MAX_ANCESTORS) {
            complain(analysis, type->place, "'%s' has more ancestors than the limit of %d", type->name,
                     MAX_ANCESTORS);
            return false;
        }
        if (type->mark == analysis->last_mark) {
            complain(analysis, type->place, "'%s' inherits from itself", type->name);
            return false;
        }
    }
    return true;
}

static bool has_origin(const struct slot *slot, const struct method *method)
{
    FOR_EACH (origin, slot->origins)
        if (origin == method)
            return true;
    return false;
}

static bool share_an_origin(const struct slot *a, const struct slot *b)
{
    FOR_EACH (origin, b->origins)
        if (has_origin(a, origin))
            return true;
    return false;
}

static void add_origins(struct heir *heir, struct slot *slot, const struct slot *from)
{
    FOR_EACH (origin, from->origins)
        if (!has_origin(slot, origin))
            LIST_ADD(heir->analysis->arena, slot->origins, origin);
}

static struct slot *add_slot(struct heir *heir, const struct method *method)
{
    struct slot *slot = arena_alloc(heir->analysis->arena, sizeof *slot);
    slot->method = method;
    LIST_ADD(heir->analysis->arena, heir->type->slots, slot);
    table_add(heir->analysis->arena, &heir->type->slots_by_name, method->name, slot);
    return slot;
}

static void add_rename(struct heir *heir, const struct method *method)
{
    struct analysis *analysis = heir->analysis;
    const struct symbol *interface = method->from.symbol;
    const char *name = arena_format(analysis->arena, "%s%s", method->from_short_name, method->from_suffix);
    if (interface->kind != SYMBOL_INTERFACE || interface == heir->type ||
        !symbol_is_a(heir->type, interface->name)) {
        complain(analysis, method->from.place,
                 "a from clause names an interface that '%s' inherits; '%s' is none", heir->type->short_name,
                 interface->name);
        return;
    }
    const struct slot *target = symbol_find_slot(interface, name);
    if (!target) {
        complain(analysis, method->from.place, "'%s' has no method '%s'", interface->name, name);
        return;
    }
    const char *difference = strcmp(method->short_name, target->method->short_name) != 0
                                 ? "the short name"
                                 : signature_difference(analysis->arena, method, target->method);
    if (difference)
        complain(analysis, method->place, "a from clause may change only the suffix, but this changes %s",
                 difference);
    if (strcmp(method->name, name) == 0) {
        caution(analysis, method->from.place, "this from clause changes nothing");
        return;
    }
    struct rename *rename = arena_alloc(analysis->arena, sizeof *rename);
    *rename = (struct rename){method, target};
    LIST_ADD(analysis->arena, heir->renames, rename);
    heir->type->has_renames = true;
}

/* Whether a from clause takes the inherited slot, or has taken it in an ancestor. */
static bool take_renamed(struct heir *heir, const struct slot *inherited)
{
    FOR_EACH (rename, heir->renames) {
        if (!share_an_origin(rename->target, inherited) ||
            strcmp(rename->target->method->name, inherited->method->name) != 0)
            continue;
        struct slot *slot = symbol_find_slot(heir->type, rename->method->name);
        add_origins(heir, slot ? slot : add_slot(heir, rename->method), inherited);
        return true;
    }
    FOR_EACH (slot, heir->type->slots)
        if (strcmp(slot->method->name, inherited->method->name) != 0 &&
            has_origin(slot, inherited->origins.items[inherited->origins.count - 1]))
            return true;
    return false;
}

static void take_slot(struct heir *heir, const struct slot *inherited)
{
    const struct method *method = inherited->method;
    if (heir->type->has_renames && take_renamed(heir, inherited))
        return;
    struct slot *slot = symbol_find_slot(heir->type, method->name);
    if (!slot) {
        add_origins(heir, add_slot(heir, method), inherited);
        return;
    }
    const char *difference =
        slot->method == method ? NULL : signature_difference(heir->analysis->arena, slot->method, method);
    if (difference) {
        complain(
            heir->analysis, heir->type->place,
            "'%s' inherits '%s' from both %s and %s, and they differ in %s; rename one with a from clause",
            heir->type->short_name, method->name, slot->method->owner->name, method->owner->name, difference);
        heir->type->is_damaged = true;
        return;
    }
    if (slot->method != method && slot->method->is_abstract &&
        symbol_is_a(method->owner, slot->method->owner->name))
        slot->method = method;
    add_origins(heir, slot, inherited);
}

static void declare_method(struct heir *heir, const struct method *method)
{
    struct slot *slot = symbol_find_slot(heir->type, method->name);
    if (!slot || slot->method == method) {
        slot = slot ? slot : add_slot(heir, method);
        LIST_ADD(heir->analysis->arena, slot->origins, method);
        return;
    }
    if (slot->method->owner == heir->type)
        return; /* check_methods reports the repeat */
    check_override(heir->analysis, method, slot->method);
    slot->overridden = slot->method->is_abstract ? NULL : slot->method;
    slot->method = method;
}

/* An argument or, past the last, the result. */
static const struct param *value_at(const struct method *method, size_t index)
{
    return index < method->params.count ? method->params.items[index] : &method->result;
}

/* Gives an implied method's values reduce[first] where `model` has it; with `is_exact`, only there. The model
 * is another declaration of the method or, for a twin, of its primal. */
static void take_firsts(struct method *method, const struct method *model, bool is_exact)
{
    for (size_t i = 0; i <= method->params.count; i++) {
        struct param *value = i < method->params.count ? method->params.items[i] : &method->result;
        bool follows_primal = i >= model->params.count && (value->flags & SIDL_PARAM_TANGENT);
        if (is_exact)
            value->flags &= ~(unsigned)SIDL_PARAM_FIRST;
        value->flags |= value_at(model, follows_primal ? value->primal : i)->flags & SIDL_PARAM_FIRST;
    }
}

/* `primal` is the type's own declaration of the method whose twin this is, or NULL. */
static void implement(struct heir *heir, struct slot *slot, const struct method *primal)
{
    if (!slot || !slot->method->is_abstract || slot->method->owner == heir->type)
        return;
    struct method *method = arena_alloc(heir->analysis->arena, sizeof *method);
    *method = *slot->method;
    method->owner = heir->type;
    method->is_abstract = false;
    method->is_implied = true;
    method->params = copy_params(heir->analysis->arena, method->params);
    /* The order in which a class names its interfaces must not matter. */
    FOR_EACH (origin, slot->origins)
        if (!symbol_is_a(slot->method->owner, origin->owner->name))
            take_firsts(method, origin, false);
    if (primal)
        take_firsts(method, primal, true);
    LIST_ADD(heir->analysis->arena, heir->type->methods, method);
    slot->method = method;
}

static void implement_implied(struct heir *heir)
{
    struct symbol *type = heir->type;
    /* Who implements a method with tangents implements its twin, even without repeating the attribute. */
    FOR_EACH (slot, type->slots) {
        const struct slot *primal =
            slot->method->primal ? symbol_find_slot(type, slot->method->primal->name) : NULL;
        if (primal && primal->method->owner == type && !primal->method->is_abstract)
            implement(heir, slot, primal->method);
    }
    FOR_EACH (reference, type->implements_all)
        if (reference->symbol)
            FOR_EACH (slot, reference->symbol->slots)
                if (!(slot->method->flags & SIDL_METHOD_STATIC))
                    implement(heir, (struct slot *)symbol_dispatch(type, slot), NULL);
}

static bool is_within_limit(struct analysis *analysis, const struct symbol *type)
{
    if (analysis->inherited > MAX_INHERITED)
        return false;
    analysis->inherited += type->ancestors.count + (type->parent ? type->parent->slots.count : 0);
    FOR_EACH (interface, type->interfaces)
        analysis->inherited += interface->slots.count;
    if (analysis->inherited > MAX_INHERITED)
        complain(analysis, type->place, "the types of this run inherit more methods than the limit of %d",
                 MAX_INHERITED);
    return analysis->inherited <= MAX_INHERITED;
}

static void make_slots(struct heir *heir)
{
    struct symbol *type = heir->type;
    FOR_EACH (method, type->methods)
        if (method->from.symbol)
            add_rename(heir, method);
    if (type->parent)
        FOR_EACH (slot, type->parent->slots)
            take_slot(heir, slot);
    FOR_EACH (interface, type->interfaces)
        FOR_EACH (slot, interface->slots)
            if (!(slot->method->flags & SIDL_METHOD_STATIC))
                take_slot(heir, slot);
    FOR_EACH (method, type->methods)
        declare_method(heir, method);
    implement_implied(heir);
}

static void disown(struct symbol *type)
{
    type->parent = NULL;
    type->interfaces.count = type->ancestors.count = type->implements_all.count = 0;
    type->is_damaged = true;
}

void inherit(struct analysis *analysis, struct symbol *type)
{
    if (type->progress != PROGRESS_NONE)
        return;
    type->progress = PROGRESS_BEGUN;
    /* This refuses cycles and long chains before they are followed. */
    if (analysis->inherited > MAX_INHERITED || !list_ancestors(analysis, type))
        disown(type);
    if (type->parent)
        inherit(analysis, type->parent);
    FOR_EACH (interface, type->interfaces)
        inherit(analysis, interface);
    FOR_EACH (ancestor, type->ancestors) {
        type->is_damaged |= ancestor->is_damaged;
        type->has_renames |= ancestor->has_renames;
    }
    if (!is_within_limit(analysis, type))
        disown(type);
    make_slots(&(struct heir){.analysis = analysis, .type = type});
    type->progress = PROGRESS_DONE;
}
