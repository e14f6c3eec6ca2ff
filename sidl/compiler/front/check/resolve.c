/* Finds what each name of a type means. */
#include "sidl/compiler/front/check/analysis.h"

#include <string.h>

void reach(struct analysis *analysis, struct symbol *symbol)
{
    if (symbol->is_reached || symbol->kind == SYMBOL_PACKAGE)
        return;
    symbol->is_reached = true;
    LIST_ADD(analysis->arena, analysis->reached, symbol);
}

/* Old files call the built-in package SIDL. */
static struct symbol *find(const struct model *model, struct arena *arena, const char *package,
                           const char *name)
{
    const char *whole = package ? arena_format(arena, "%s.%s", package, name) : name;
    struct symbol *symbol = model_find(model, whole);
    if (!symbol && strncmp(whole, "SIDL.", strlen("SIDL.")) == 0)
        symbol = model_find(model, arena_format(arena, "sidl%s", strchr(whole, '.')));
    return symbol && symbol->kind != SYMBOL_PACKAGE ? symbol : NULL;
}

struct symbol *look_up(const struct model *model, struct arena *arena, const struct symbol *scope,
                       const char *name)
{
    if (*name == '.')
        return find(model, arena, NULL, name + 1);
    struct symbol *symbol = NULL;
    for (const struct symbol *package = scope->package; package && !symbol; package = package->package)
        symbol = find(model, arena, package->name, name);
    FOR_EACH (directive, scope->unit->directives)
        if (!symbol && directive->is_import)
            symbol = find(model, arena, directive->name, name);
    return symbol ? symbol : find(model, arena, NULL, name);
}

static void report_unknown(struct analysis *analysis, const char *name, struct place place)
{
    const struct symbol *package = model_find(analysis->model, name);
    if (package) {
        complain(analysis, place, "'%s' is a package, not a type", name);
        return;
    }
    const char *dot = strrchr(name, '.');
    FOR_EACH (symbol, analysis->model->symbols) {
        if (symbol->kind != SYMBOL_PACKAGE && strcasecmp(symbol->short_name, dot ? dot + 1 : name) == 0) {
            complain(analysis, place, "unknown type '%s'; did you mean '%s'?", name, symbol->name);
            return;
        }
    }
    complain(analysis, place, "unknown type '%s'", name);
}

static struct symbol *resolve_name(struct analysis *analysis, struct symbol *scope, const char *name,
                                   struct place place)
{
    struct symbol *symbol = look_up(analysis->model, analysis->arena, scope, name);
    if (symbol)
        reach(analysis, symbol);
    else if (!diagnostics_are_full(analysis->diagnostics))
        report_unknown(analysis, name, place);
    return symbol;
}

static void resolve_type(struct analysis *analysis, struct symbol *scope, struct type *type)
{
    static const enum sidl_kind kinds[] = {SIDL_KIND_OBJECT, SIDL_KIND_OBJECT, SIDL_KIND_ENUM,
                                           SIDL_KIND_STRUCT};
    if (!type->name)
        return;
    type->symbol = resolve_name(analysis, scope, type->name, type->place);
    if (type->symbol)
        *(type->kind >= SIDL_KIND_ARRAY ? &type->element : &type->kind) = kinds[type->symbol->kind];
}

static void resolve_method(struct analysis *analysis, struct symbol *scope, struct method *method)
{
    resolve_type(analysis, scope, &method->result.type);
    FOR_EACH (param, method->params)
        resolve_type(analysis, scope, &param->type);
    FOR_EACH (thrown, method->throws)
        thrown->symbol = resolve_name(analysis, scope, thrown->name, thrown->place);
    if (method->from.name)
        method->from.symbol = resolve_name(analysis, scope, method->from.name, method->from.place);
}

/* The parent that the reference names, if it is of that kind. */
static struct symbol *resolve_parent(struct analysis *analysis, struct symbol *type,
                                     struct reference *reference, enum symbol_kind kind, const char *verb)
{
    bool is_old_exception = kind == SYMBOL_CLASS && strcmp(reference->name, "SIDL.BaseException") == 0;
    struct symbol *parent = resolve_name(
        analysis, type, is_old_exception ? ".sidl.SIDLException" : reference->name, reference->place);
    if (parent && parent->kind == kind)
        return reference->symbol = parent;
    if (parent)
        complain(analysis, reference->place, "the %s '%s' cannot %s the %s '%s'",
                 symbol_kind_word(type->kind), type->short_name, verb, symbol_kind_word(parent->kind),
                 parent->name);
    type->is_damaged = true;
    return NULL;
}

static void resolve_interfaces(struct analysis *analysis, struct symbol *type, reference_list references,
                               const char *verb)
{
    FOR_EACH (reference, references) {
        struct symbol *interface = resolve_parent(analysis, type, reference, SYMBOL_INTERFACE, verb);
        if (interface)
            LIST_ADD(analysis->arena, type->interfaces, interface);
    }
}

static void resolve_parents(struct analysis *analysis, struct symbol *type)
{
    bool is_class = type->kind == SYMBOL_CLASS;
    struct symbol *root = model_find(analysis->model, is_class ? "sidl.BaseClass" : "sidl.BaseInterface");
    if (!is_class) {
        resolve_interfaces(analysis, type, type->extends, "extend");
        if (!type->interfaces.count && root && type != root)
            LIST_ADD(analysis->arena, type->interfaces, root);
        return;
    }
    if (type->extends.count)
        type->parent = resolve_parent(analysis, type, type->extends.items[0], SYMBOL_CLASS, "extend");
    if (!type->parent && type != root)
        type->parent = root;
    resolve_interfaces(analysis, type, type->implements, "implement");
    resolve_interfaces(analysis, type, type->implements_all, "implement");
}

void resolve(struct analysis *analysis)
{
    for (size_t i = 0; i < analysis->reached.count; i++) {
        struct symbol *type = analysis->reached.items[i];
        if (type->kind == SYMBOL_CLASS || type->kind == SYMBOL_INTERFACE)
            resolve_parents(analysis, type);
        FOR_EACH (field, type->fields)
            resolve_type(analysis, type, &field->type);
        FOR_EACH (method, type->methods)
            resolve_method(analysis, type, method);
    }
}
